package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
	"jgload/internal/cli/terminal"
	"jgload/loader"
)

// loadFlags are all the flags of load. Verify and schema infer take them too, so that one command line serves all three.
type loadFlags struct {
	given      loader.Options // those that need no further work
	renames    []string
	shard      string
	input      inputFlags
	connection connectionFlags
	run        runFlags
}

// writingFlags are those of loadFlags that a verb which only reads has no use for.
const writingFlags = `engine reindex consistency deliver sstable-dir cassandra-home import-group jmx jmx-user jmx-password-file
	shard rate rescan dry-run rejects report`

// connectingFlags are those of loadFlags that a verb which needs no server has no use for.
const connectingFlags = `gremlin graph cassandra keyspace search graph-config server-only retry-for scan
	gremlin-user gremlin-password-file gremlin-ca gremlin-cert gremlin-key gremlin-verify
	cassandra-user cassandra-password-file cassandra-tls cassandra-ca cassandra-cert cassandra-key cassandra-verify
	stream-tls stream-ca stream-cert stream-key stream-verify
	search-user search-password-file search-tls search-ca search-cert search-key search-verify`

func newLoadCommand() *cobra.Command {
	var f loadFlags
	command := &cobra.Command{
		Use:   "load [PATH...]",
		Short: "Load vertices and edges from files",
		Long: `Load reads and checks all input, and only then writes it to the graph.
A PATH without a flag is known by its content: a table in CSV, JSON or Parquet with the columns id, or source and target;
Neptune's or neo4j-admin's CSV; an export of APOC; GraphSON, GraphML, GEXF or GML. For any other table, begin with init.
A path is a file, a folder, a glob, an s3:// address, or - for standard input. Each input flag repeats.

The same command resumes an unfinished job. After a finished one, it writes only what the graph lacks.`,
		Example: `  jgload load nodes.csv edges.csv
  jgload load --job job.yaml --report report.html
  jgload load --schema schema.yaml --points point.v --adjacency edge.e
  jgload load neptune-export/
  jgload load --nodes Person=people.csv --relationships KNOWS=knows.csv
  jgload load --edge-list web-graph.txt.gz`,
		RunE: f.load,
	}
	f.add(command.Flags())
	groupFlags(command, "job schema dry-run max-errors gremlin graph")
	return command
}

func (f *loadFlags) add(flags *pflag.FlagSet) {
	o := &f.given
	f.input.add(flags, o)
	addMappingFlags(flags, o, &f.renames)
	addRejectFlags(flags, o)
	addPolicyFlags(flags, o)
	addEngineFlags(flags, o)
	addShareFlags(flags, o, &f.shard)
	f.connection.addForWriting(flags)
	f.run.addWithMetrics(flags)
	flags.BoolVar(&o.DryRun, "dry-run", false,
		"check everything, list each kind of problem, and change nothing; with --schema it needs no server")
	flags.StringVar(&o.ReportFile, "report", "",
		"write a page on the job's schema, speed, largest rows and bad records to `FILE.html`; costs three passes over the edges")
	settings.MarkPaths(flags, "report")
}

func (f *loadFlags) options(verb *cobra.Command, paths []string) (o loader.Options, err error) {
	if err := f.input.neo4j.SetPolicies(); err != nil {
		return o, err
	}
	paths, err = expandGenerated(verb.Flags(), paths)
	if err != nil {
		return o, err
	}
	o = f.given
	o.Connection = f.connection.options()
	o.Inputs, err = f.input.inputs(verb, paths, o.Parse)
	if err != nil {
		return o, err
	}
	o.Renames, err = parseRenames(f.renames)
	if err != nil {
		return o, err
	}
	o.Shard, o.Shards, err = parseShard(f.shard)
	return o, err
}

func (f *loadFlags) load(verb *cobra.Command, paths []string) error {
	options, err := f.options(verb, paths)
	if err != nil {
		return err
	}
	result, err := runJob(verb, f.run, options, func(o loader.Options) (*loader.Result, error) {
		return loader.Load(verb.Context(), o)
	})
	if !options.DryRun {
		err = exit.Resumable(err)
	}
	return reportLoad(verb, f.run.json, result, err)
}

// reportLoad prints the result of a load or a restore, which a failed one may have too, and returns the verb's error.
func reportLoad(verb *cobra.Command, asJSON bool, result *loader.Result, failure error) error {
	var printErr error
	switch {
	case result == nil:
		return failure
	case asJSON:
		printErr = printJSON(verb, result)
	default:
		printResult(verb.OutOrStdout(), result)
	}
	return outcome(failure, printErr, result.Vertices.Rejected+result.Edges.Rejected)
}

// outcome is the error of a verb that has written data and printed its result.
func outcome(failure, printErr error, rejected int64) error {
	if failure == nil && printErr == nil && rejected > 0 {
		return exit.Status(exit.Rejects)
	}
	return cmp.Or(failure, printErr)
}

func printResult(out io.Writer, r *loader.Result) {
	for _, problem := range r.Problems {
		terminal.Printf(out, "%s × %s\n", humanize.Comma(problem.Count), problem.Kind)
		for _, example := range problem.Examples {
			terminal.Printf(out, "  %s: %s\n", example.Place(), example.Reason)
		}
	}
	printCounts(out, r)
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
		fmt.Fprintf(out, "Job %s is unfinished: its SSTables are in %s. The same command with another --deliver finishes it.\n",
			r.Job, r.SSTableDir)
	default:
		printDone(out, r.Job, r.Engine, r.Vertices.Created+r.Edges.Created+r.Updates+r.Vertices.Deleted+r.Edges.Deleted, r.Seconds)
	}
}

func printDone(out io.Writer, job, engine string, elements int64, seconds float64) {
	perSecond := math.Round(float64(elements) / seconds)
	fmt.Fprintf(out, "Job %s is done: %.1f s by %s, %s elements a second.\n", job, seconds, engine, humanize.Comma(int64(perSecond)))
}

func printCounts(out io.Writer, r *loader.Result) {
	fmt.Fprintf(out, "vertices: %s\nedges:    %s\n", formatCounts(r.Vertices), formatCounts(r.Edges))
	if r.State == loader.AlreadyLoaded {
		return
	}
	v, e := r.Vertices, r.Edges
	if r.Updates > 0 {
		fmt.Fprintf(out, "updated:  %s in %s\n", countOf(r.ValuesUpdated, "value", "values"), countElements(v.Updated, e.Updated))
	}
	fmt.Fprint(out, deletedLine(v, e))
}

// deletedLine gives a line, or nothing for a job that names nothing to delete.
func deletedLine(v, e loader.Counts) string {
	if v.Deleted+e.Deleted+v.NotFound+e.NotFound == 0 {
		return ""
	}
	return fmt.Sprintf("deleted:  %s; not found: %s\n", countElements(v.Deleted, e.Deleted), countElements(v.NotFound, e.NotFound))
}

func countElements(vertices, edges int64) string {
	return countOf(vertices, "vertex", "vertices") + " and " + countOf(edges, "edge", "edges")
}

func countOf(n int64, one, many string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), one, many)
}

func formatCounts(c loader.Counts) string {
	return fmt.Sprintf("%s read, %s created, %s existing, %s skipped, %s rejected", humanize.Comma(c.Read),
		humanize.Comma(c.Created), humanize.Comma(c.Existing), humanize.Comma(c.Skipped), humanize.Comma(c.Rejected))
}
