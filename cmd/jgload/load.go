package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/loader"
)

type loadOptions struct {
	loader.Options
	storage
	inputFlags
	memory, cpuProfile string
	shard, metrics     string
	json, verbose      bool
}

func newLoadCommand() *cobra.Command {
	var o loadOptions
	command := &cobra.Command{
		Use:   "load [PATH...]",
		Short: "Load vertices and edges from files",
		Long: `Load reads and checks all input, and only then writes it to the graph.
A PATH without a flag is Neptune CSV, GraphSON or GraphML. Any other CSV, JSON Lines or Parquet is mapped in a --job file.
A path is a file, a folder, a glob, an s3:// address, or - for standard input. Each input flag repeats.

The same command resumes an unfinished job. After a finished one, it writes only what the graph lacks.`,
		Example: `  # job.yaml, for a spreadsheet's CSV:
  #   date-format: M/d/yyyy
  #   sources:
  #     - file: people.csv
  #       vertices:
  #         person: {label: person, key: personId, properties: {personId: ID, born: {column: Born, type: Date}}}
  jgload load --job job.yaml --report report.html
  jgload load --schema schema.yaml --points point.v --adjacency edge.e
  jgload load neptune-export/
  jgload load --nodes Person=people.csv --relationships KNOWS=knows.csv
  jgload load --edge-list web-graph.txt.gz`,
		RunE: func(command *cobra.Command, paths []string) error { return o.run(command, paths) },
	}
	o.addJobFlags(command.Flags())
	command.Flags().Lookup("report").Hidden = false
	return command
}

func (o *loadOptions) complete(command *cobra.Command, paths []string) error {
	if err := o.completeInputs(command, paths); err != nil {
		return err
	}
	return o.completeRun()
}

func (o *loadOptions) completeRun() error {
	o.Connection = o.forLoader()
	memory, err := humanize.ParseBytes(o.memory)
	if err != nil || memory == 0 || memory > 1<<50 {
		return usagef("--memory is %q; expected a size such as 512MiB or 4GiB", o.memory)
	}
	o.Memory = int64(memory)
	if o.shard != "" {
		index, count, _ := strings.Cut(o.shard, "/")
		var badIndex error
		o.Shard, badIndex = strconv.Atoi(index)
		if o.Shards, err = strconv.Atoi(count); badIndex != nil || err != nil || o.Shards == 0 {
			return usagef("--shard is %q; expected I/N with I from 0 to N-1, such as 0/4", o.shard)
		}
	}
	return nil
}

func (o *loadOptions) run(command *cobra.Command, paths []string) error {
	if err := o.complete(command, paths); err != nil {
		return err
	}
	return o.report(command, func() (*loader.Result, error) { return loader.Load(command.Context(), o.Options) })
}

// report runs a job, and prints its result.
func (o *loadOptions) report(command *cobra.Command, job func() (*loader.Result, error)) error {
	var result *loader.Result
	err := o.measured(command, func() (err error) {
		result, err = job()
		return err
	})
	if !o.DryRun {
		err = resumable(err)
	}
	if result == nil {
		return err
	}
	if o.json {
		err = cmp.Or(err, json.NewEncoder(command.OutOrStdout()).Encode(result))
	} else {
		printResult(command.OutOrStdout(), result)
	}
	if err == nil && result.Vertices.Rejected+result.Edges.Rejected > 0 {
		return exitStatus(exitRejects)
	}
	return err
}

func printResult(out io.Writer, r *loader.Result) {
	for _, problem := range r.Problems {
		printEscaped(out, "%s × %s\n", humanize.Comma(problem.Count), problem.Kind)
		for _, example := range problem.Examples {
			printEscaped(out, "  %s:%d: %s\n", example.File, example.Line, example.Reason)
		}
	}
	fmt.Fprintf(out, "vertices: %s\nedges:    %s\n", formatCounts(r.Vertices), formatCounts(r.Edges))
	if r.RejectsFile != "" {
		fmt.Fprintln(out, "rejects: ", r.RejectsFile)
	}
	if r.ReportFile != "" {
		fmt.Fprintln(out, "report:  ", r.ReportFile)
	}
	switch r.State {
	case loader.DryRun:
		fmt.Fprintln(out, "Dry run: nothing was written.")
	case loader.AlreadyLoaded:
		fmt.Fprintf(out, "Job %s was done already: nothing was written.\n", r.Job)
	case loader.NoNewRows:
		fmt.Fprintln(out, "No new rows: nothing was written.")
	case loader.ShardDone:
		fmt.Fprintf(out, "This shard of job %s is done. Unfinished shards: %s. The last to finish closes the job.\n",
			r.Job, strings.Trim(fmt.Sprint(r.ShardsLeft), "[]"))
	case loader.Undelivered:
		fmt.Fprintf(out, "Job %s is unfinished: its SSTables are in %s. The same command with another --deliver finishes it.\n", r.Job, r.SSTableDir)
	default:
		fmt.Fprintf(out, "Job %s is done: %.1f s by %s, %s elements a second.\n",
			r.Job, r.Seconds, r.Engine, humanize.Comma(int64(math.Round(float64(r.Vertices.Created+r.Edges.Created+r.Updates)/r.Seconds))))
	}
}

func formatCounts(c loader.Counts) string {
	return fmt.Sprintf("%s read, %s created, %s existing, %s skipped, %s rejected", humanize.Comma(c.Read),
		humanize.Comma(c.Created), humanize.Comma(c.Existing), humanize.Comma(c.Skipped), humanize.Comma(c.Rejected))
}
