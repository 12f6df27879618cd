package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/internal/cli/settings"
	"jgload/loader"
)

type exportFlags struct {
	given loader.ExportOptions
	scanFlags
}

func newExportCommand() *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "export --out DIR",
		Short: "Write the graph, or a part of it, and its schema to a folder",
		Long: `Export reads the graph, and changes nothing in it. It reads it twice, and exits 2 if it was written meanwhile.

The default format keeps every type, meta-property and TTL, and is what restore reads. GraphML, CSV and Parquet have your keys
as their ids, and load reads them back. The others are for other databases. Export says what a format cannot hold.`,
		Example: `  jgload export --out backup
  jgload export --out tables --format parquet --label person
  jgload export --out around-ann --format graphml --from ann --hops 2`,
		Args: cobra.NoArgs,
		RunE: f.export,
	}
	flags := command.Flags()
	flags.StringVar(&f.given.Out, "out", "", "new or empty `DIR` for the export")
	flags.StringVar((*string)(&f.given.Format), "format", "jgload", "`FORMAT`: jgload, graphml, csv, parquet, graphson, neo4j or neptune")
	flags.StringArrayVar(&f.given.Labels, "label", nil, "export only the vertices or edges with the label `NAME`; repeatable")
	flags.StringArrayVar(&f.given.From, "from", nil, "export only what lies around the vertex with this `KEY`; repeatable")
	flags.IntVar(&f.given.Hops, "hops", 1, "with --from, go `N` edges far, in either direction")
	flags.StringVar(&f.given.Key, "key", "", "`PROPERTY` with the keys for --from and for ids (default: that of the graph's loads)")
	flags.BoolVar(&f.given.Live, "live", false, "read the graph once, and accept some of what is written meanwhile without the rest")
	flags.BoolVar(&f.given.FullTTL, "full-ttl", false, "leave out when elements expire, so that a restore gives each its whole TTL again")
	command.MarkFlagRequired("out")
	settings.MarkPaths(flags, "out")
	settings.MarkChoices(flags, "format", "jgload", "graphml", "csv", "parquet", "graphson", "neo4j", "neptune")
	f.add(flags, "the size of the graph without compression")
	groupFlags(command, "out format live full-ttl gremlin graph")
	return command
}

func (f *exportFlags) export(verb *cobra.Command, _ []string) error {
	if len(f.given.From) == 0 && !verb.Flags().Changed("hops") {
		f.given.Hops = 0
	}
	o := f.given
	fields := scanFields{&o.Connection, &o.Workers, &o.Memory, &o.TempDir, &o.Notice, &o.Progress}
	r, err := runScan(verb, &f.scanFlags, fields, func() (*loader.Exported, error) { return loader.Export(verb.Context(), o) })
	if err != nil {
		return err
	}
	if f.run.json {
		return printJSON(verb, r)
	}
	fmt.Fprintf(verb.OutOrStdout(), "Exported %s vertices and %s edges to %s: %s in %.1f s.\n",
		humanize.Comma(r.Vertices), humanize.Comma(r.Edges), f.given.Out, humanize.IBytes(uint64(r.Bytes)), r.Seconds)
	if r.Unrestorable != "" {
		fmt.Fprintln(verb.OutOrStdout(), "It would not restore as it is: see `jgload restore --dry-run`.")
	}
	return nil
}
