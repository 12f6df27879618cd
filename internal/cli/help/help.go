// Package help prints the help of a verb that has many flags: the few that a newcomer needs first, then the others by topic.
package help

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/terminal"
)

const (
	// Main is the title of a verb's first group.
	Main = "Main flags"
	// Other is the title of the last group, which has the flags that were put in none.
	Other = "Other flags"

	groupsAnnotation = "jgload-flag-groups" // a line for each group: its title, a tab, and the names
)

// Group is a title, and the names of its flags with white space between them.
type Group struct{ Title, Flags string }

// SetGroups has a verb's help show its flags in these groups, and in their order. A flag goes in the first group that
// names it. A name that the verb lacks is passed over, so that verbs can share groups.
func SetGroups(verb *cobra.Command, groups ...Group) {
	var lines strings.Builder
	for _, group := range groups {
		fmt.Fprintf(&lines, "%s\t%s\n", group.Title, strings.ReplaceAll(group.Flags, "\n", " "))
	}
	if verb.Annotations == nil {
		verb.Annotations = map[string]string{}
	}
	verb.Annotations[groupsAnnotation] = lines.String()
}

// IsGrouped reports whether SetGroups was called for a verb.
func IsGrouped(verb *cobra.Command) bool { return verb.Annotations[groupsAnnotation] != "" }

// Section is the flags that a verb has of one group.
type Section struct {
	Title string
	Flags []*pflag.Flag
}

// Sections returns each flag that a verb shows, once. No section is empty.
func Sections(verb *cobra.Command) []Section {
	var all []string
	left := map[string]*pflag.Flag{}
	note := func(flag *pflag.Flag) {
		if !flag.Hidden {
			all = append(all, flag.Name)
			left[flag.Name] = flag
		}
	}
	verb.LocalFlags().VisitAll(note)
	verb.InheritedFlags().VisitAll(note)

	var sections []Section
	add := func(title string, names []string) {
		section := Section{Title: title}
		for _, name := range names {
			if flag, ok := left[name]; ok {
				section.Flags = append(section.Flags, flag)
				delete(left, name)
			}
		}
		if len(section.Flags) > 0 {
			sections = append(sections, section)
		}
	}
	for line := range strings.Lines(verb.Annotations[groupsAnnotation]) {
		title, names, _ := strings.Cut(line, "\t")
		add(title, strings.Fields(names))
	}
	add(Other, all)
	return sections
}

// Print writes a verb's help, in the form of cobra's but for the groups. It wraps the flags' lines to fit a terminal.
func Print(verb *cobra.Command) {
	out := verb.OutOrStdout()
	fmt.Fprintf(out, "%s\n\nUsage:\n  %s\n", cmp.Or(verb.Long, verb.Short), verb.UseLine())
	if verb.HasExample() {
		fmt.Fprintf(out, "\nExamples:\n%s\n", verb.Example)
	}
	for _, section := range Sections(verb) {
		flags := pflag.NewFlagSet(section.Title, pflag.ContinueOnError)
		flags.SortFlags = false
		for _, flag := range section.Flags {
			flags.AddFlag(flag)
		}
		fmt.Fprintf(out, "\n%s:\n%s", section.Title, flags.FlagUsagesWrapped(terminal.Width(out)))
	}
}
