package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/dispatch"
	"jgload/internal/cli/settings"
	"jgload/internal/testing/manual"
)

//go:generate go test -run TestTheReferenceIsCurrent . -args -write-reference

var writeReference = flag.Bool("write-reference", false, "rewrite docs/reference.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/reference.md"
	want := reference(wholeTree(t))
	if *writeReference {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/reference.md is stale (%v); run go generate ./cmd/jgload\n%s", err, cmp.Diff(string(got), want))
	}
}

// reference is one page that describes most flags once. Cobra's own generator would repeat load's in four files.
func reference(root *cobra.Command) string {
	var out strings.Builder
	out.WriteString("# Command reference\n\n<!-- go generate ./cmd/jgload writes this page from the commands' help. -->\n\n")
	fmt.Fprintf(&out, "%s\n\n| Command | Does |\n|---|---|\n", escapeMarkdown(root.Long))
	verbs := verbsUnder(root)
	for _, verb := range verbs {
		fmt.Fprintf(&out, "| %s | %s |\n", linkTo(verb), escapeMarkdown(verb.Short))
	}
	out.WriteString("\nEvery command takes `--help`, and:\n" + tableHead + flagRow(root.PersistentFlags().Lookup(settings.JobFlag)))
	describedAt := map[string]*cobra.Command{}
	for _, verb := range verbs {
		fmt.Fprintf(&out, "\n## %s\n\n`%s`\n", dispatch.VerbName(verb), strings.TrimSuffix(verb.UseLine(), " [flags]"))
		if verb.Long != "" {
			fmt.Fprintf(&out, "\n%s\n", escapeMarkdown(strings.TrimSpace(verb.Long)))
		} else {
			fmt.Fprintf(&out, "\n%s.\n", escapeMarkdown(verb.Short))
		}
		if verb.Example != "" {
			fmt.Fprintf(&out, "\n```sh needs=\"your files\"%s\n```\n", strings.ReplaceAll("\n"+verb.Example, "\n  ", "\n"))
		}
		for _, section := range helpSections(verb) {
			writeSection(&out, verb, section, describedAt)
		}
	}
	return out.String()
}

// verbsUnder puts load first, since the others share its flags. Cobra's completion counts as one verb.
func verbsUnder(group *cobra.Command) (verbs []*cobra.Command) {
	for _, verb := range group.Commands() {
		switch {
		case !verb.IsAvailableCommand():
		case verb.Name() == "load":
			verbs = append([]*cobra.Command{verb}, verbs...)
		case verb.HasSubCommands() && verb.Name() != "completion":
			verbs = append(verbs, verbsUnder(verb)...)
		default:
			verbs = append(verbs, verb)
		}
	}
	return verbs
}

const tableHead = "\n| Flag | Default | Meaning |\n|---|---|---|\n"

// writeSection describes a verb's main flags, and those of the others that no earlier verb has. It links to the rest.
func writeSection(out *strings.Builder, verb *cobra.Command, section helpSection, describedAt map[string]*cobra.Command) {
	var rows string
	var owners []*cobra.Command
	shared := map[*cobra.Command][]string{}
	for _, f := range section.Flags {
		row := flagRow(f)
		owner := describedAt[row]
		switch {
		case section.Title == mainFlags:
			rows += row
			if owner == nil {
				describedAt[row] = verb
			}
		case f.Name == settings.JobFlag || settings.IsRequest(f):
		case owner == nil:
			rows += row
			describedAt[row] = verb
		default:
			if shared[owner] == nil {
				owners = append(owners, owner)
			}
			shared[owner] = append(shared[owner], "`--"+f.Name+"`")
		}
	}
	lead := "As"
	switch {
	case !isGrouped(verb):
	case rows == "":
		lead = "**" + section.Title + "**, as"
	default:
		fmt.Fprintf(out, "\n**%s**\n", section.Title)
	}
	if rows != "" {
		out.WriteString(tableHead + rows)
	}
	for _, owner := range owners {
		fmt.Fprintf(out, "\n%s for %s: %s.\n", lead, linkTo(owner), strings.Join(shared[owner], ", "))
	}
}

func flagRow(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	name, byDefault := strings.TrimSpace("--"+f.Name+" "+value), ""
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
		byDefault = "`" + f.DefValue + "`"
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", strings.ReplaceAll(name, "|", `\|`), byDefault, escapeMarkdown(usage))
}

func linkTo(verb *cobra.Command) string {
	return fmt.Sprintf("[`%s`](#%s)", dispatch.VerbName(verb), manual.Anchor(dispatch.VerbName(verb)))
}

var escapeMarkdown = strings.NewReplacer(`|`, `\|`, `<`, `\<`, `*`, `\*`, `\`, `\\`).Replace
