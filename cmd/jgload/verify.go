package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/terminal"
	"jgload/loader"
)

// maxListed keeps the list in memory.
const maxListed = 1_000_000

type verifyFlags struct {
	load       loadFlags
	allowExtra bool
	list       int
}

func newVerifyCommand() *cobra.Command {
	var f verifyFlags
	command := &cobra.Command{
		Use:   "verify [PATH...]",
		Short: "Compare the graph with its input, and with itself",
		Long: `Verify reads the whole graph. It checks both halves of every edge and every index entry both ways, and with
inputs, that the graph holds exactly their vertices, edges and properties. It changes nothing, and exits 5 if it finds
a difference.

Give it the flags that the load had, --max-errors among them. It ignores those that only concern writing.`,
		Example: `  jgload verify --schema schema.yaml --points point.v --adjacency edge.e
  jgload verify`,
		RunE: f.verify,
	}
	flags := command.Flags()
	flags.BoolVar(&f.allowExtra, "allow-extra", false, "accept vertices, edges and properties that neither the input has nor a job wrote")
	flags.IntVar(&f.list, "list", 100, "name the first `N` differences; all are counted")
	f.load.add(flags)
	hideFlags(flags, writingFlags)
	groupFlags(command, "job schema allow-extra list gremlin graph")
	return command
}

func (f *verifyFlags) verify(verb *cobra.Command, paths []string) error {
	options, err := f.load.options(verb, paths)
	if err != nil {
		return err
	}
	if f.list < 0 || f.list > maxListed {
		return exit.Usagef("--list is %d; expected 0 to %d", f.list, maxListed)
	}
	listed := []loader.Difference{}
	verdict, err := runJob(verb, f.load.run, options, func(o loader.Options) (*loader.Verdict, error) {
		verify := loader.VerifyOptions{Options: o, AllowExtra: f.allowExtra}
		if f.list > 0 {
			verify.Difference = func(d loader.Difference) bool {
				listed = append(listed, d)
				return len(listed) < f.list
			}
		}
		return loader.Verify(verb.Context(), verify)
	})
	switch {
	case err != nil:
	case f.load.run.json:
		err = printJSON(verb, struct {
			*loader.Verdict
			Listed []loader.Difference `json:"listed"`
		}{verdict, listed})
	default:
		printVerdict(verb.OutOrStdout(), verdict, listed)
	}
	if err == nil && verdict.Differences > 0 {
		return exit.Status(exit.Difference)
	}
	return err
}

func printVerdict(out io.Writer, v *loader.Verdict, listed []loader.Difference) {
	for _, d := range listed {
		if d.File != "" {
			terminal.Printf(out, "%s:%d: ", d.File, d.Line)
		}
		terminal.Printf(out, "%s: %s\n", d.Kind, d.Text)
	}
	fmt.Fprintf(out, "Read %s vertices, %s edges and %s index entries in %.1f s.\n",
		humanize.Comma(v.Vertices), humanize.Comma(v.Edges), humanize.Comma(v.IndexEntries), v.Seconds)
	for _, aside := range []struct {
		count int64
		text  string
	}{
		{v.Rejected, "Bad records, left out"}, {v.Skipped, "Skipped records"},
		{v.AllowedExtra, "Extra, and allowed"}, {v.UncheckedCells, "Cells of kinds that jgload does not check"},
		{v.Differences - int64(len(listed)), "Differences beyond --list"},
	} {
		if aside.count > 0 {
			fmt.Fprintf(out, "%s: %s.\n", aside.text, humanize.Comma(aside.count))
		}
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(v.Kinds)) {
		kinds = append(kinds, humanize.Comma(v.Kinds[kind])+" "+kind)
	}
	if len(kinds) == 0 {
		fmt.Fprintln(out, "No difference.")
	} else {
		fmt.Fprintf(out, "Differences: %s.\n", strings.Join(kinds, ", "))
	}
}
