package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"jgload/internal/cli/settings"
	"jgload/loader"
)

type statsFlags struct {
	given loader.StatsOptions
	scanFlags
}

func newStatsCommand() *cobra.Command {
	var f statsFlags
	command := &cobra.Command{
		Use:   "stats",
		Short: "Count the graph's vertices, edges, properties and index entries",
		Long: `Stats reads the whole graph once, and changes nothing in it. It counts vertices and edges by label, edges by the labels
of their ends, the uses of each property key, and vertices by degree. It lists the largest vertices, and each index's state and size.

The counts are exact, and the same as those of g.V().count() and its like, but come much sooner.`,
		Example: `  jgload stats
  jgload stats --report stats.html
  jgload stats --json`,
		Args: cobra.NoArgs,
		RunE: f.stats,
	}
	flags := command.Flags()
	flags.StringVar(&f.given.ReportFile, "report", "", "also write the figures, with plots, to `FILE.html`")
	flags.StringVar(&f.given.Key, "key", "",
		"`PROPERTY` that names the largest vertices (default: the key of their load, or one with a unique index)")
	settings.MarkPaths(flags, "report")
	f.add(flags, "10 bytes an element and some SSTables")
	groupFlags(command, "report key json gremlin graph")
	return command
}

func (f *statsFlags) stats(verb *cobra.Command, _ []string) error {
	o := f.given
	fields := scanFields{&o.Connection, &o.Workers, &o.Memory, &o.TempDir, &o.Notice, &o.Progress}
	s, err := runScan(verb, &f.scanFlags, fields, func() (*loader.Statistics, error) { return loader.Stats(verb.Context(), o) })
	switch {
	case s == nil:
		return err
	case f.run.json:
		return cmp.Or(err, printJSON(verb, s))
	case err != nil: // only the report is missing
		return cmp.Or(err, printStats(verb.OutOrStdout(), s, ""))
	}
	return printStats(verb.OutOrStdout(), s, f.given.ReportFile)
}
