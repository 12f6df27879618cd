// Package identify tells by the content of the input whether a job is new, is to be resumed, or has been done.
package identify

import (
	"context"
	"slices"

	"jgload/internal/graph"
	"jgload/internal/graph/folder"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/step"
	"jgload/internal/step/input"
)

// Job is what the ledger knows of an input.
type Job struct {
	// Entry is as an earlier command left it, or else Fresh.
	Entry *ledger.Job
	// Fresh has not been recorded. It takes the place of a planned Entry that no longer fits the graph.
	Fresh   *ledger.Job
	Earlier Earlier
	// Finished is set if a job has written all of the input, and it is certain that the graph has not changed since.
	Finished *ledger.Job
}

// IsResumed reports whether an earlier command has begun to write the job.
func (j Job) IsResumed() bool { return j.Entry.State == ledger.Writing }

// Earlier is the other jobs that have written the input. It says which elements to look for, and never that they are there.
type Earlier struct {
	Jobs []*ledger.Job
	// These leave out a job whose ids have gone with a clearing of the graph.
	Last *ledger.Job // or nil
	IDs  ids.Earlier
}

// Unfinished reports whether the last job that wrote the input did not see it through.
func (e Earlier) Unfinished() bool { return e.Last != nil && e.Last.State != ledger.Done }

// Options adjust Run.
type Options struct {
	// Rescan takes no mark for proof that the graph is unchanged.
	Rescan bool
	// NoKeys says that the records cannot be matched with stored vertices, so that no job can go on from an abandoned one.
	NoKeys bool
}

// Run looks the records up in the ledger. A shard must have awaited its turn.
// With a step.Outdated, the Entry is the job that has to be mended.
func Run(ctx context.Context, t step.Target, records *input.Records, opt Options) (Job, error) {
	g := t.Graph
	if !t.DryRun {
		folder.RemoveLeftovers(g.Ledger, t.Route.Dir)
	}
	fresh := records.NewEntry(g.Info.Settings.BlockSize)
	if half := g.Ledger.HalfWritten(); half != nil {
		if err := resume(ctx, t, records, half, fresh); err != nil {
			return Job{Entry: half}, err
		}
		return withEarlier(ctx, g, half, fresh)
	}
	same := g.Ledger.Latest(func(e *ledger.Job) bool { return e.Fingerprint == fresh.Fingerprint })
	switch {
	case same == nil:
		return Job{Entry: fresh, Fresh: fresh}, records.RefuseOverlap(g.Ledger)
	case same.State == ledger.Planned:
		fresh.Continues = same.Continues
		obstacle, err := obstacleToResuming(ctx, g, same)
		if err != nil {
			return Job{}, err
		}
		if obstacle == "" {
			return withEarlier(ctx, g, same, fresh)
		}
	case same.State == ledger.Done && !opt.Rescan && wroteAll(same) && g.IsUnchanged(ctx, same.EndMark):
		return Job{Finished: same}, nil
	case same.State == ledger.Abandoned && same.Began && !same.Outdated && !opt.NoKeys:
		return Job{Entry: same}, step.Outdated{Reason: "it was abandoned with some of its elements half written"}
	}
	return withEarlier(ctx, g, fresh, fresh)
}

// Successor returns a new job that writes what the graph lacks of an outdated one.
func Successor(ctx context.Context, g *graph.Graph, records *input.Records, outdated *ledger.Job) (Job, error) {
	fresh := records.NewEntry(g.Info.Settings.BlockSize)
	fresh.Continues = outdated.ID
	return withEarlier(ctx, g, fresh, fresh)
}

func wroteAll(done *ledger.Job) bool {
	return !done.PassedOver && done.Vertices.Rejected+done.Edges.Rejected == 0
}

func withEarlier(ctx context.Context, g *graph.Graph, entry, fresh *ledger.Job) (Job, error) {
	earlier, err := FindEarlier(ctx, g, entry)
	if err != nil {
		return Job{}, err
	}
	return Job{Entry: entry, Fresh: fresh, Earlier: earlier}, nil
}

// FindEarlier looks for the other jobs that had an entry's input.
func FindEarlier(ctx context.Context, g *graph.Graph, entry *ledger.Job) (Earlier, error) {
	var earlier Earlier
	isContinued := map[string]bool{entry.Continues: true}
	for _, other := range slices.Backward(g.Ledger.Jobs) {
		hadInput := other.Fingerprint == entry.Fingerprint || isContinued[other.ID]
		if other.ID == entry.ID || !other.Stands() || !hadInput {
			continue
		}
		isContinued[other.Continues] = true
		earlier.Jobs = append(earlier.Jobs, other)
		held, err := g.HoldsIDs(ctx, other)
		if err != nil {
			return Earlier{}, err
		}
		if held {
			earlier.IDs = append(earlier.IDs, g.IDsOf(other))
		}
		if earlier.Last == nil && (held || other.ID == entry.Continues) {
			earlier.Last = other
		}
	}
	return earlier, nil
}
