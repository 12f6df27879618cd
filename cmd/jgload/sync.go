package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/loader"
)

type syncOptions struct {
	loadOptions
	sync loader.SyncOptions
}

func newSyncCommand() *cobra.Command {
	var o syncOptions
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
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.sync.UntilCaughtUp, "until-caught-up", false, "exit once the graph is level with MySQL")
	flags.StringVar(&o.sync.Start, "start", "snapshot", "`WHERE` a sync with no position starts: snapshot, latest, FILE:OFFSET, or after some GTIDs")
	flags.BoolVar(&o.sync.Resnapshot, "resnapshot", false, "take a new snapshot, and remove what the sync has given of the rows that it lacks")
	flags.StringVar(&o.sync.Replaces, "replaces", "", "with --resnapshot, take over all that the retired sync `NAME` has given")
	flags.BoolVar(&o.DryRun, "dry-run", false, "count what a snapshot would change in the graph, and change nothing")
	flags.StringVar(&o.sync.Name, "name", "", "`NAME` of the position, for jobs that share a table and a graph (default: by the tables)")
	o.addMappingFlags(flags)
	flags.StringVar((*string)(&o.OnMissingVertex), "on-missing-vertex", "reject", "`POLICY` for an edge to an unknown key: reject, skip or create")
	o.addRejectFlags(flags)
	o.addEngineFlags(flags)
	o.addResourceFlags(flags)
	o.addTargetFlags(flags)
	o.addOutputFlags(flags)
	flags.Lookup("max-errors").Usage = "stop at the first bad record beyond `N` in this run; -1 for no limit"
	flags.Lookup("rejects").Usage = "JSON Lines `FILE` for the bad records (default: in the sync's folder under JGLOAD_HOME)"
	return command
}

func (o *syncOptions) run(command *cobra.Command) (err error) {
	if sources, ok := command.Context().Value(sourcesKey{}).(*jobSources); ok {
		if o.sync.Sources, err = sources.tables(o.Parse); err != nil {
			return err
		}
	}
	if err := cmp.Or(o.completeRenames(), o.completeRun()); err != nil {
		return err
	}
	var result *loader.SyncResult
	err = o.measured(command, func() (err error) {
		o.sync.Options = o.Options
		// Unlike a load, changes make many small objects. The memory limit still holds.
		collectLess := sync.OnceFunc(func() { debug.SetGCPercent(400) })
		o.sync.Progress = func(p loader.Progress) {
			if o.Progress(p); p.Phase == loader.PhaseFollow {
				collectLess()
			}
		}
		result, err = loader.Sync(command.Context(), o.sync)
		return err
	})
	switch out := command.OutOrStdout(); {
	case result == nil:
		return err
	case o.json:
		err = cmp.Or(err, json.NewEncoder(out).Encode(result))
	case result.Position != "" || result.DryRun:
		printSyncResult(out, result)
	}
	if err == nil && result.Rejected > 0 {
		return exitStatus(exitRejects)
	}
	return err
}

func printSyncResult(out io.Writer, result *loader.SyncResult) {
	if r := result.Snapshot; r != nil {
		fmt.Fprintf(out, "vertices: %s\nedges:    %s\n", formatCounts(r.Vertices), formatCounts(r.Edges))
	}
	hasEffect := result.SyncEffect != loader.SyncEffect{} || result.DryRun
	if result.Inserts+result.Updates+result.Deletes > 0 || !hasEffect {
		fmt.Fprintln(out, "changes: ", formatChanges(result.SyncStatus))
	} else if result.Rejected+result.Skipped+result.Detached > 0 {
		fmt.Fprintln(out, "left out:", formatLeftOut(result.SyncStatus))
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

func formatChanges(s loader.SyncStatus) string {
	return fmt.Sprintf("%s inserts, %s updates, %s deletes, %s",
		humanize.Comma(s.Inserts), humanize.Comma(s.Updates), humanize.Comma(s.Deletes), formatLeftOut(s))
}

func formatLeftOut(s loader.SyncStatus) string {
	text := humanize.Comma(s.Rejected) + " rejected"
	if s.Skipped+s.Detached > 0 {
		text += fmt.Sprintf("; edges: %s skipped, %s detached", humanize.Comma(s.Skipped), humanize.Comma(s.Detached))
	}
	return text
}
