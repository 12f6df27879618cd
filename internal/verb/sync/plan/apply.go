package plan

import (
	"bytes"
	"context"
	"time"

	"jgload/internal/change"
	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Applier writes the parts of plans, in whichever form they are. They may be a partner's, or an earlier run's.
type Applier struct {
	Graph   *graph.Graph
	Space   *work.Space
	Script  store.SyncScript
	Encoder *Encoder // for the vertices that it has to bring back
}

// Surprises are where the graph turned out to differ from what a plan knew of it.
type Surprises struct {
	Detached int64 // edges that went with a vertex
	Kept     int64 // vertices that did not go, since something had been added to them
}

// Limit returns the size above which a plan should be made for fewer changes.
func (a *Applier) Limit(ctx context.Context) (int, error) {
	const maxCellPlan = 8 << 20 // larger ones are no quicker for each change
	if !a.Encoder.ByServer() || a.Encoder.DryRun {
		return maxCellPlan, nil
	}
	return a.Script.Limit(ctx)
}

// Apply writes a part, which with again may have been written in part or in whole.
func (a *Applier) Apply(ctx context.Context, p Part, fence store.Fence, again bool) (met Surprises, err error) {
	met.Detached, err = a.applyChanges(ctx, p, fence, again)
	if err != nil {
		return met, err
	}
	met.Kept, err = a.revive(ctx, p, fence)
	if err != nil {
		return met, err
	}
	return met, a.Graph.Ledger.PutMarks(ctx, p.marks)
}

func (a *Applier) applyChanges(ctx context.Context, p Part, fence store.Fence, again bool) (detached int64, _ error) {
	if len(p.changes) == 0 {
		return 0, nil
	}
	at, hasCells := p.timeOfCells()
	if !hasCells {
		return a.Script.Apply(ctx, p.changes[1:], fence, again)
	}
	if !a.Graph.IsDirect() {
		return 0, work.Refuse("a sync has left changes to be written to Cassandra itself; run once without --engine gremlin and --server-only")
	}
	w := cellWriter{graph: a.Graph, space: a.Space, sweeper: a.Encoder.Sweeper, time: at}
	return w.apply(ctx, readCellChanges(p.changes[cellHeaderSize:]))
}

// revive brings back the vertices to which somebody has added something since they were found bare.
// It counts them, and those that the server has not removed for that reason.
func (a *Applier) revive(ctx context.Context, p Part, fence store.Fence) (kept int64, _ error) {
	ids := make([]uint64, len(p.bare))
	for i, v := range p.bare {
		ids[i] = v.id
	}
	removedAt, hasCells := p.timeOfCells()
	var wanted []bareVertex
	firstCell := store.Slice{From: janus.ExistsColumn, Until: stored.AllEdges.Until, Limit: 1}
	err := a.Graph.Cells.Read(ctx, janus.EdgeStore, stored.RowKeys(a.Encoder.IDs.Layout, ids), firstCell, func(i int, c *store.Cell) {
		kept++
		// After a plan of cells, a vertex exists only if an earlier try has revived it, perhaps without its index entries.
		if hasCells || !bytes.Equal(c.Column, janus.ExistsColumn) {
			wanted = append(wanted, p.bare[i])
		}
	})
	if err != nil || len(wanted) == 0 {
		return kept, err
	}
	return kept, a.create(ctx, wanted, removedAt, fence)
}

// create gives vertices their own cells and their keys, with a later time than their removal had.
func (a *Applier) create(ctx context.Context, vertices []bareVertex, removedAt int64, fence store.Fence) error {
	ids := a.Encoder.IDs
	if err := ids.Reserve(ctx, 0, RelationsOfAVertex*len(vertices)); err != nil {
		return err
	}
	catalog := a.Graph.Info.Catalog
	var changes []change.Vertex
	for _, v := range vertices {
		key := janus.Property{Key: catalog.Key(v.key), Value: v.value, Relation: ids.Next(janus.RelationIDs)}
		created := &janus.Vertex{ID: v.id, Label: catalog.VertexLabelByID(v.label), Properties: []janus.Property{key}}
		changes = append(changes, change.Vertex{New: created})
	}
	b := a.Encoder.Begin(0, nil)
	b.Vertices(changes)
	_, err := a.applyChanges(ctx, Decode(b.Finish(nil, removedAt)[0]), fence, false)
	return err
}

// Sweep keeps the rows readable in which a part has just deleted. It may wait for long.
func (a *Applier) Sweep(ctx context.Context, p Part) error {
	sweeper := a.Encoder.Sweeper
	if sweeper == nil {
		return nil
	}
	for _, c := range p.sample {
		sweeper.Note(c.table, c.key, c.column)
	}
	// With its plan's own time, the earlier of two syncs never waits for the later.
	at, hasCells := p.timeOfCells()
	if !hasCells {
		at = a.Graph.Info.Settings.Time(time.Now())
	}
	return sweeper.Sweep(ctx, at-1)
}
