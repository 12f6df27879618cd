package identify

import (
	"context"
	"slices"
	"strings"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/step"
	"jgload/internal/step/input"
	"jgload/parsers"
)

// resume fails unless this command can go on with the half-written job as it was planned.
func resume(ctx context.Context, t step.Target, records *input.Records, half, fresh *ledger.Job) error {
	g := t.Graph
	if half.Kind != ledger.Load {
		return g.RefuseWhileUnfinished(ctx, half, "and comes first")
	}
	if half.State == ledger.Undoing {
		return graph.RefuseUnfinished("the job %s is half undone; %s", half.ID, g.WaysOut(ctx, half))
	}
	if !records.IsInputOf(half) {
		files, err := g.Ledger.Files(ctx, half)
		if err != nil {
			return err
		}
		return graph.RefuseUnfinished("the job %s is half written, and %s; finish it by running its command again on the same files "+
			"(`jgload jobs show %[1]s` lists them), or %[3]s", half.ID, difference(files, fresh.Files), g.WaysOut(ctx, half))
	}
	if err := matchEngine(t, half); err != nil {
		return err
	}
	obstacle, err := obstacleToResuming(ctx, g, half)
	if err != nil {
		return err
	}
	if obstacle != "" {
		return graph.RefuseUnfinished("the job %s cannot be resumed, as %s; %s", half.ID, obstacle, g.WaysOut(ctx, half))
	}
	if !half.ByServer() {
		t.Route.Reindex = true // it cannot turn to the server, even for a mixed index whose documents only that can write
	}
	switch {
	case half.Outdated:
		return step.Outdated{Reason: "an earlier command found it out of date"}
	case half.Fingerprint != fresh.Fingerprint:
		return step.Outdated{Reason: "--on-existing-vertex or --on-empty has changed"}
	case t.Shard.HasPeers():
		t.Run.Notice("joining the job " + half.ID)
	default:
		t.Run.Notice("resuming the job " + half.ID)
	}
	return nil
}

// matchEngine keeps a job to its side of the server. The direct engines can finish each other's jobs.
func matchEngine(t step.Target, half *ledger.Job) error {
	switch {
	case half.ByServer() == t.Route.ByServer():
		return nil
	case !half.ByServer():
		return graph.RefuseUnfinished("the job %s is half written, and began with the %s engine; leave out --engine and --server-only",
			half.ID, half.Engine)
	case !t.Route.Asked.MayUseServer():
		return graph.RefuseUnfinished("the job %s is half written, and began with the gremlin engine; leave out --engine and --deliver", half.ID)
	}
	return t.UseServer(", with which the job began")
}

// difference says why a command with these files is not the job that had those.
func difference(then, now []ledger.File) string {
	digests := map[string]string{}
	for _, file := range then {
		digests[file.Path] = file.Digest
	}
	for _, file := range now {
		if digest := digests[file.Path]; digest == "" || digest == file.Digest {
			continue
		}
		if strings.HasPrefix(file.Path, parsers.Stdin) { // or a member of an archive in it
			return "the pipe gave other content then, which the same command takes from the job's copy if the pipe is empty (</dev/null)"
		}
		return file.Path + " has changed since"
	}
	if slices.EqualFunc(then, now, func(a, b ledger.File) bool { return a.Digest == b.Digest }) {
		return "this command reads the same files with other options"
	}
	return "this command has other input"
}

// obstacleToResuming says why a job's ids and timestamp are no longer safe to use, or nothing.
func obstacleToResuming(ctx context.Context, g *graph.Graph, entry *ledger.Job) (string, error) {
	held, err := g.HoldsIDs(ctx, entry)
	if err != nil {
		return "", err
	}
	if !held {
		return "its claims on ids are gone from the graph", nil
	}
	// Once tombstones may have been purged, writing old cells again would bring back what users have deleted.
	table, err := g.Marks.MayHavePurged(ctx, entry.Created)
	if err != nil || table == "" {
		return "", err
	}
	return "it is older than the gc_grace_seconds of " + table, nil
}
