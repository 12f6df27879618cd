package main

import (
	"encoding/json"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/loader"
)

type exportOptions struct {
	loadOptions
	out, format   string
	live, fullTTL bool
}

func newExportCommand() *cobra.Command {
	var o exportOptions
	command := &cobra.Command{
		Use:   "export --out DIR",
		Short: "Write the whole graph and its schema to a folder",
		Long: `Export reads the whole graph, and changes nothing in it. It reads it twice, and exits 2 if it was written meanwhile.

The default format keeps every type, meta-property and TTL, and is what restore reads. The others are for other databases,
and export says what they cannot hold.`,
		Example: `  jgload export --out backup
  jgload export --out for-neo4j --format neo4j`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.out, "out", "", "new or empty `DIR` for the export")
	flags.StringVar(&o.format, "format", "jgload", "`FORMAT`: jgload, graphson, neo4j or neptune")
	flags.BoolVar(&o.live, "live", false, "read the graph once, and accept some of what is written meanwhile without the rest")
	flags.BoolVar(&o.fullTTL, "full-ttl", false, "leave out when elements expire, so that a restore gives each its whole TTL again")
	command.MarkFlagRequired("out")
	markPaths(flags, "out")
	o.addResourceFlags(flags)
	o.storage.addFlags(flags)
	o.addOutputFlags(flags)
	flags.Lookup("temp-dir").Usage = "`DIR` for temporary data, about the size of the graph without compression (default: under JGLOAD_HOME)"
	flags.Lookup("workers").Usage = "`N` workers, of which each reads two token ranges at once (default: all cores)"
	flags.Lookup("server-only").Usage = "read the graph through JanusGraph Server alone"
	return command
}

func (o *exportOptions) run(command *cobra.Command, _ []string) error {
	if err := o.completeRun(); err != nil {
		return err
	}
	var r *loader.Exported
	if err := o.measured(command, func() (err error) {
		r, err = loader.Export(command.Context(), loader.ExportOptions{
			Connection: o.Connection, Out: o.out, Format: loader.ExportFormat(o.format), Live: o.live, FullTTL: o.fullTTL,
			Workers: o.Workers, Memory: o.Memory, TempDir: o.TempDir, Notice: o.Notice, Progress: o.Progress,
		})
		return err
	}); err != nil {
		return err
	} else if o.json {
		return json.NewEncoder(command.OutOrStdout()).Encode(r)
	}
	fmt.Fprintf(command.OutOrStdout(), "Exported %s vertices and %s edges to %s: %s in %.1f s.\n",
		humanize.Comma(r.Vertices), humanize.Comma(r.Edges), o.out, humanize.IBytes(uint64(r.Bytes)), r.Seconds)
	return nil
}
