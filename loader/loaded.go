package loader

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"jgload/internal/cassandra"
	"jgload/internal/janus"
	"jgload/loader/internal/ledger"
	"jgload/loader/internal/stored"
	"jgload/loader/internal/work"
	"jgload/parsers"
)

// recogniseDone ends the run if the job's elements are still in the graph. If none is, the job is a new one.
func (j *job) recogniseDone(ctx context.Context, done *ledger.Job) error {
	all, some, err := j.remains(ctx, done)
	switch {
	case err != nil || !some:
		return err
	case !all:
		return fmt.Errorf("the job %s loaded this input, and only some of its elements are still in the graph, so nothing was written; "+
			"`jgload verify` on the same input names what is missing, and `jgload jobs undo %[1]s` takes out the rest", done.ID)
	}
	j.notice(fmt.Sprintf("the job %s has loaded this input already; nothing was written", done.ID))
	again := func(t ledger.Tally) Counts {
		t.Existing, t.Created = t.Existing+t.Created, 0
		return Counts(t)
	}
	j.result.Engine = done.Engine
	j.result.Job, j.result.State, j.result.Vertices, j.result.Edges = done.ID, AlreadyLoaded, again(done.Vertices), again(done.Edges)
	return nil
}

// remains tells whether all of a job's samples are still in the graph, and whether anything at all of the job is.
func (g *graph) remains(ctx context.Context, entry *ledger.Job) (all, some bool, err error) {
	if held, err := g.holdsIDs(ctx, entry); !held || err != nil {
		return false, false, err
	}
	deliveries, err := g.ledger.Deliveries(ctx, entry)
	if err != nil {
		return false, false, err
	}
	var sampled, found int
	for _, d := range deliveries {
		if d.Table == janus.EdgeStore {
			n, err := g.countStored(ctx, entry, d)
			if err != nil {
				return false, false, err
			}
			sampled, found = sampled+len(d.Samples), found+n
		}
	}
	if found > 0 {
		return found == sampled, true, nil
	} else if g.session == nil || entry.Engine == engineGremlin {
		return sampled == 0, sampled == 0, nil
	}
	for _, tokens := range stored.RangesFor(g.ledger.Buried() + entry.Vertices.Created) {
		if err := g.session.Scan(ctx, janus.EdgeStore.String(), tokens, nil, func(c *cassandra.Cell) bool {
			some = c.Time == entry.Timestamp
			return !some
		}); some || err != nil {
			return false, some, err
		}
	}
	return false, false, nil
}

// countStored returns how many of a delivery's samples the graph still has.
func (g *graph) countStored(ctx context.Context, entry *ledger.Job, d ledger.Delivery) (int, error) {
	var found atomic.Int64
	err := stored.Concurrently(ctx, len(d.Samples), func(ctx context.Context, i int) error {
		slice := stored.Slice{Columns: [][]byte{d.Samples[i].Column}}
		if entry.Engine == engineGremlin {
			slice = stored.Prefixed(d.Samples[i].Column)
		}
		slice.Limit = 1
		return g.cells().Read(ctx, d.Table, [][]byte{d.Samples[i].Key}, slice, func(int, *cassandra.Cell) { found.Add(1) })
	})
	return int(found.Load()), err
}

// refuseLoadedEdges keeps a mended or moved edge file from doubling the edges that it gave before.
func (j *job) refuseLoadedEdges(ctx context.Context) error {
	if j.opt.OnExistingEdge != "" {
		return nil
	}
	paths, digests := map[string]string{}, map[string]string{}
	for _, file := range j.entry.Files {
		if file.Edges && !j.continues(file.Path) {
			paths[file.Path], digests[file.Digest] = file.Path, file.Path
		}
	}
	delete(paths, parsers.Stdin) // a pipe is known by its content alone
	if len(digests) == 0 {
		return nil
	}
	for _, earlier := range slices.Backward(j.ledger.Jobs) {
		files, err := j.ledger.Files(ctx, earlier)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(files, func(f ledger.File) bool { return f.Edges && paths[f.Path]+digests[f.Digest] != "" })
		if i < 0 || !earlier.Stands() || earlier.Edges.Created == 0 {
			continue
		}
		if _, some, err := j.remains(ctx, earlier); err != nil {
			return err
		} else if some {
			path, likeness := digests[files[i].Digest], "content"
			if path == "" {
				path, likeness = files[i].Path, "path"
			}
			return work.Refuse("%s has the %s of an edge file that the job %s loaded, so its edges could be doubled; "+
				"give --on-existing-edge keep to load only the new ones, or add to load them all again, "+
				"or take that job out first with `jgload jobs undo %[3]s`", path, likeness, earlier.ID)
		}
	}
	return nil
}
