package loader

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
)

// earlierJobs is what the ledger knows of a job's input. It says which elements to look for, and never that they are there.
type earlierJobs struct {
	last *ledger.Job // the latest other job that has written the input, or nil
	ids  ids.Earlier // of all such jobs
}

// unfinished reports whether the last job that wrote the input did not see it through.
func (h earlierJobs) unfinished() bool { return h.last != nil && h.last.State != ledger.Done }

// findEarlier looks for the other jobs that had the same input.
func (j *job) findEarlier(ctx context.Context) error {
	j.earlier = earlierJobs{}
	continued := map[string]bool{j.entry.Continues: true}
	for _, other := range slices.Backward(j.ledger.Jobs) {
		if other.ID == j.entry.ID || !other.Stands() || other.Fingerprint != j.entry.Fingerprint && !continued[other.ID] {
			continue
		}
		continued[other.Continues] = true
		held, err := j.holdsIDs(ctx, other)
		if err != nil {
			return err
		}
		if held {
			j.earlier.ids = append(j.earlier.ids, j.owned(other))
		}
		if j.earlier.last == nil && (held || other.ID == j.entry.Continues) {
			j.earlier.last = other
		}
	}
	return nil
}

// isUntouched reports whether a finished job wrote all its input, and it is certain that the graph has not changed since.
func (j *job) isUntouched(ctx context.Context, done *ledger.Job) bool {
	if done.PassedOver || done.Vertices.Rejected+done.Edges.Rejected > 0 || j.opt.Rescan {
		return false
	}
	return done.EndMark != "" && done.EndMark == j.tableMark(ctx)
}

// endAsLoaded ends a run that has nothing to write, since the graph holds what a finished job made of the same input.
func (j *job) endAsLoaded(done *ledger.Job, vertices, edges Counts) {
	j.notice(fmt.Sprintf("the job %s has loaded this input already; nothing was written", done.ID))
	again := func(c Counts) Counts {
		c.Existing, c.Created = c.Existing+c.Created, 0
		return c
	}
	j.result.Job, j.result.Engine, j.result.State = done.ID, done.Engine, AlreadyLoaded
	j.result.Vertices, j.result.Edges = again(vertices), again(edges)
}

// tallyOf scans the graph for a job's elements, until it has seen enough.
func (g *graph) tallyOf(ctx context.Context, entry *ledger.Job, enough func(stored.Tally) bool) (stored.Tally, error) {
	if held, err := g.holdsIDs(ctx, entry); !held || err != nil {
		return stored.Tally{}, err
	}
	graph := g.before(&ledger.Job{})
	vertices, err := graph.EstimateVertices(ctx)
	if err != nil || vertices == 0 {
		return stored.Tally{}, err
	}
	return graph.Count(ctx, g.info.Catalog, g.owned(entry), vertices, enough)
}
