package main

import (
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/internal/cli/progress"
	"jgload/internal/cli/settings"
	"jgload/loader"
)

type syncFlags struct {
	given      loader.SyncOptions
	renames    []string
	connection connectionFlags
	run        runFlags
}

func newSyncCommand() *cobra.Command {
	var f syncFlags
	command := &cobra.Command{
		Use:   "sync --job FILE",
		Short: "Follow MySQL tables into the graph: a snapshot, then the binlog",
		Long: `Sync loads a snapshot of the job's tables, and then applies each insert, update and delete from the binlog.
It runs until it is stopped, and reconnects by itself. Its position is stored with the graph, so the same command goes on.`,
		Example: `  export JGLOAD_MYSQL='sync:PASSWORD@tcp(db:3306)/shop'
  jgload sync --job job.yaml
  jgload sync --job job.yaml --until-caught-up
  jgload sync --job job.yaml --resnapshot --dry-run`,
		Args: cobra.NoArgs,
		RunE: f.sync,
	}
	flags := command.Flags()
	o := &f.given
	flags.BoolVar(&o.UntilCaughtUp, "until-caught-up", false, "exit once the graph is level with MySQL")
	flags.StringVar(&o.Start, "start", "snapshot",
		"`WHERE` a sync with no position starts: snapshot, latest, FILE:OFFSET, or after some GTIDs")
	flags.BoolVar(&o.Resnapshot, "resnapshot", false,
		"take a new snapshot, and remove what the sync has given of the rows that it lacks")
	flags.StringVar(&o.Replaces, "replaces", "", "with --resnapshot, take over all that the retired sync `NAME` has given")
	flags.BoolVar(&o.DryRun, "dry-run", false, "count what a snapshot would change in the graph, and change nothing")
	flags.StringVar(&o.Name, "name", "", "`NAME` of the position, for jobs that share a table and a graph (default: by the tables)")
	addMappingFlags(flags, &o.Options, &f.renames)
	addMissingVertexFlag(flags, &o.Options)
	addRejectFlags(flags, &o.Options)
	addEngineFlags(flags, &o.Options)
	f.connection.addForWriting(flags)
	f.run.addWithMetrics(flags)
	flags.Lookup("max-errors").Usage = "stop at the first bad record beyond `N` in this run; -1 for no limit"
	flags.Lookup("rejects").Usage = "JSON Lines `FILE` for the bad records (default: in the sync's folder under JGLOAD_HOME)"
	groupFlags(command, "job mysql until-caught-up dry-run gremlin graph")
	return command
}

func (f *syncFlags) options(verb *cobra.Command) (o loader.SyncOptions, err error) {
	o = f.given
	o.Connection = f.connection.options()
	o.Sources, err = settings.JobFile(verb).Tables(o.Parse)
	if err != nil {
		return o, err
	}
	o.Renames, err = parseRenames(f.renames)
	return o, err
}

func (f *syncFlags) sync(verb *cobra.Command, _ []string) error {
	options, err := f.options(verb)
	if err != nil {
		return err
	}
	result, err := runJob(verb, f.run, options.Options, func(o loader.Options) (*loader.SyncResult, error) {
		options.Options = o
		options.Progress = collectLessWhileFollowing(o.Progress)
		return loader.Sync(verb.Context(), options)
	})
	var printErr error
	switch {
	case result == nil:
		return err
	case f.run.json:
		printErr = printJSON(verb, result)
	case result.Position != "" || result.DryRun:
		printSyncResult(verb.OutOrStdout(), result)
	}
	return outcome(err, printErr, result.Rejected)
}

// collectLessWhileFollowing retunes the runtime after the snapshot: unlike a load, changes make many small objects.
// The memory limit still holds.
func collectLessWhileFollowing(show func(loader.Progress)) func(loader.Progress) {
	collectLess := sync.OnceFunc(func() { debug.SetGCPercent(400) })
	return func(p loader.Progress) {
		show(p)
		if p.Phase == loader.PhaseFollow {
			collectLess()
		}
	}
}

func printSyncResult(out io.Writer, result *loader.SyncResult) {
	if result.Snapshot != nil {
		printCounts(out, result.Snapshot)
	}
	hasEffect := result.SyncEffect != loader.SyncEffect{} || result.DryRun
	if result.Inserts+result.Updates+result.Deletes > 0 || !hasEffect {
		fmt.Fprintln(out, "changes: ", progress.SyncChanges(result.SyncStatus))
	} else if result.Rejected+result.Skipped+result.Detached > 0 {
		fmt.Fprintln(out, "left out:", progress.SyncLeftOut(result.SyncStatus))
	}
	if hasEffect {
		printEffect(out, result.SyncEffect)
	}
	if result.RejectsFile != "" {
		fmt.Fprintln(out, "rejects: ", result.RejectsFile)
	}
	if result.DryRun {
		fmt.Fprintln(out, "This was a dry run: nothing was changed.")
	} else {
		fmt.Fprintf(out, "Sync %s is at %s.\n", result.Name, result.Position)
	}
}

func printEffect(out io.Writer, e loader.SyncEffect) {
	counts := func(created, updated, deleted int64) string {
		return fmt.Sprintf("%s created, %s updated, %s deleted", humanize.Comma(created), humanize.Comma(updated), humanize.Comma(deleted))
	}
	vertices := counts(e.Vertices.Created, e.Vertices.Updated, e.Vertices.Deleted)
	if e.Kept > 0 {
		vertices += fmt.Sprintf("; %s without a row kept for others", humanize.Comma(e.Kept))
	}
	fmt.Fprintln(out, "vertices:", vertices)
	fmt.Fprintln(out, "values:  ", counts(e.Values.Created, e.Values.Updated, e.Values.Deleted))
	fmt.Fprintln(out, "edges:   ", counts(e.Edges.Created, e.Edges.Updated, e.Edges.Deleted))
}
