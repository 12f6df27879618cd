// Package encode is the pass that gives a job's vertices and edges their ids, and turns them into rows for the shuffle.
//
// New vertices and plain edges, which are most of a load, go there as compact records. Their cells, and the index entries of those
// vertices, are made only as their range of tokens is written.
//
// Vertices, Edges and EdgeUpdates are its three kinds of task. Run is the driver for one machine.
package encode

import (
	"context"

	"jgload/internal/graph/erase"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/readback"
	"jgload/internal/stage/reread"
	"jgload/internal/stage/scan"
	"jgload/internal/stage/shuffle"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Job is what the cells depend on, beside the records and their ids.
type Job struct {
	Mapping *mapping.Mapping // bound to the graph's catalog
	Layout  janus.IDLayout
	// KeepsGaps leaves unused the relation numbers that a vertex does not need. Without it they go to the bin's next vertices,
	// whose ids then depend on the number of bins, and so on the workers. A job must go on as it began.
	KeepsGaps bool
	// These are for updates, whose deletions must be applied before any row is written.
	Graph     *stored.Graph
	Catalog   *janus.Catalog
	Timestamp int64
	Now       func() int64 // the latest timestamp that a writer with a good clock can have used
	Resumed   bool         // an earlier command may have written some of the cells
	Unchanged bool         // nobody has written between the matching of the elements and Timestamp
	// BuildsOn, if set, is told the latest time at which each element that changes may have changed before. It is called concurrently.
	BuildsOn func(time int64)
}

// Input is a job's checked records, and the ids for them.
type Input struct {
	Job
	Spool                  *scan.Spool
	Keys                   *keymap.Map
	Edges                  *edges.Set
	VertexIDs, RelationIDs ids.Pool
	// AllCells has every cell made at once, so that the shuffle knows their size before any is written.
	AllCells bool
	// These are for updates.
	Deletions *erase.Plan
	Expected  *readback.Expected
	Observer  Observer // may be nil
	// KeyBlocks, if set, has a stream for each worker, which gets the blocks of the new vertices' key list.
	KeyBlocks []*spill.Stream
	// KeyProperty is the one that the key list is for.
	KeyProperty *janus.RelationType
}

// Observer hears of all the job's elements that have values, whichever of its parts are written. A worker is one goroutine.
type Observer interface {
	Created(worker int, e store.Element, on, label string, properties []janus.Property)
	// Updated is for an element that this command changes, or that an earlier one may have changed. The touched properties have only
	// their keys, which are those whose values may differ. The removed ones are what empty cells take away, or may have.
	// The final ones are all that it is left with.
	Updated(worker int, e store.Element, on, label string, touched, removed, final []janus.Property)
}

// Run drains the input into a shuffle, counting elements as progress.
func Run(ctx context.Context, space *work.Space, in Input, rows *shuffle.Shuffle) error {
	plan := in.plan(rows)
	var err error
	plan.later, err = in.scanForUpdates(ctx, space)
	if err != nil {
		return err
	}
	if !in.AllCells {
		rows.ExpandBy(plan.NewExpander)
	}
	outputs := make([]Output, space.Workers)
	for worker := range outputs {
		outputs[worker] = in.output(worker, rows)
	}
	err = space.Each(ctx, len(in.Keys.Bins), func(ctx context.Context, worker, bin int) error {
		return Vertices(ctx, space, plan, in.Keys.Bins[bin], outputs[worker])
	})
	if err != nil {
		return err
	}
	for _, out := range outputs {
		if out.keys != nil {
			out.keys.finishBlock()
		}
	}
	err = space.Each(ctx, len(in.Edges.Parts), func(ctx context.Context, worker, part int) error {
		Edges(ctx, space, plan, in.Edges.Parts[part], outputs[worker])
		return nil
	})
	if err != nil {
		return err
	}
	err = space.Each(ctx, len(in.Edges.UpdateParts), func(ctx context.Context, worker, part int) error {
		return EdgeUpdates(ctx, space, plan, in.Edges.UpdateParts[part], outputs[worker])
	})
	if err != nil || plan.later == nil {
		return err
	}
	updaters := make([]*updater, space.Workers)
	for worker := range updaters {
		updaters[worker] = newUpdater(plan, outputs[worker])
	}
	return plan.later.Answer(ctx, func(worker int, note []byte, cells stored.Cells) error { return updaters[worker].answer(note, cells) })
}

// scanForUpdates returns nil unless so many elements must be read again that a scan is better.
func (in Input) scanForUpdates(ctx context.Context, space *work.Space) (*reread.Set, error) {
	edges := in.Edges.Changed
	if in.Resumed {
		edges = in.Edges.Updates
	}
	if in.Unchanged || in.Keys.Updates+edges == 0 {
		return nil, nil
	}
	return reread.New(ctx, space, in.Graph, stored.ReachOf(edges), in.Keys.Updates+edges)
}

func (in Input) plan(rows *shuffle.Shuffle) *Plan {
	return &Plan{
		Job:         in.Job,
		VertexIDs:   in.VertexIDs.Numbering(in.Layout, janus.VertexIDs),
		RelationIDs: in.RelationIDs.Numbering(in.Layout, janus.RelationIDs),
		EdgeNumbers: in.Spool.EdgeNumbers,
		EdgeRecords: uint64(in.Spool.EdgeRecords),
		Wanted:      rows.Filter(),
		kinds:       newEndKinds(in.Mapping.EdgeLabels.List),
	}
}

func (in Input) output(worker int, rows *shuffle.Shuffle) Output {
	out := Output{
		Rows: rows.Writer(worker).Add, Observer: in.Observer, worker: worker,
		Delete: func(table janus.Table, d store.Deletion) { in.Deletions.Add(worker, erase.StageOf(table), d) },
	}
	if !in.AllCells {
		out.Compact = rows.Writer(worker).AddCompact
	}
	if in.Expected != nil {
		out.Expected = in.Expected.Writer(worker)
	}
	if in.KeyBlocks != nil {
		out.keys = &keyList{key: in.KeyProperty, out: in.KeyBlocks[worker]}
	}
	return out
}
