package mirror

import (
	"bytes"
	"context"
	"time"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// Surprises are where the graph turned out to differ from what a plan knew of it.
type Surprises struct {
	Detached int64 // edges that went with a vertex
	Kept     int64 // vertices that did not go, since something had been added to them
}

// Apply writes a part of a plan, which with again may have been written in part or in whole.
func (m *Mirror) Apply(ctx context.Context, stored []byte, fence store.Fence, again bool) (met Surprises, err error) {
	p := decodePart(stored)
	if met.Detached, err = m.applyChanges(ctx, p.changes, fence, again); err != nil {
		return met, err
	}
	if met.Kept, err = m.revive(ctx, p, fence); err != nil {
		return met, err
	}
	return met, m.Ledger.PutMarks(ctx, p.marks)
}

func (m *Mirror) applyChanges(ctx context.Context, changes []byte, fence store.Fence, again bool) (detached int64, err error) {
	const cellHeaderSize = 9
	if len(changes) == 0 {
		return 0, nil
	}
	if at, hasCells := timeOfCells(changes); hasCells {
		return m.applyCells(ctx, at, changes[cellHeaderSize:])
	}
	return m.script.Apply(ctx, changes[1:], fence, again)
}

// revive brings back the vertices to which somebody has added something since they were found bare.
// It counts them, and those that the server has not removed for that reason.
func (m *Mirror) revive(ctx context.Context, p part, fence store.Fence) (kept int64, _ error) {
	ids := make([]uint64, len(p.bare))
	for i, v := range p.bare {
		ids[i] = v.id
	}
	removedAt, hasCells := timeOfCells(p.changes)
	var wanted []bareVertex
	firstCell := store.Slice{From: janus.ExistsColumn, Until: allEdges.Until, Limit: 1}
	err := m.Cells.Read(ctx, janus.EdgeStore, m.rowsOf(ids), firstCell, func(i int, c *store.Cell) {
		kept++
		// After a plan of cells, a vertex exists only if an earlier try has revived it, perhaps without its index entries.
		if hasCells || !bytes.Equal(c.Column, janus.ExistsColumn) {
			wanted = append(wanted, p.bare[i])
		}
	})
	if err != nil || len(wanted) == 0 {
		return kept, err
	}
	const idsOfEach = 3 // that it exists, its label and its key
	if err := m.reserve(ctx, &needs{relationIDs: idsOfEach * len(wanted)}); err != nil {
		return kept, err
	}
	var revived []*vertex
	for _, bare := range wanted {
		key := janus.Property{Key: m.info.Catalog.Key(bare.key), Value: bare.value, Relation: m.newID(janus.RelationIDs)}
		label := m.info.Catalog.VertexLabelByID(bare.label)
		revived = append(revived, &vertex{state: state{id: bare.id, exists: true, values: []janus.Property{key}}, label: label})
	}
	out := m.newPlanWriter(0)
	out.vertices(revived)
	_, err = m.applyChanges(ctx, append(out.header(removedAt), *out.records()...), fence, false)
	return kept, err
}

// Sweep keeps the rows readable in which a part has just deleted. It may wait for long.
func (m *Mirror) Sweep(ctx context.Context, stored []byte) error {
	if m.Sweeper == nil {
		return nil
	}
	p := decodePart(stored)
	for _, c := range p.sample {
		m.Sweeper.Note(c.table, c.key, c.column)
	}
	// With its plan's own time, the earlier of two syncs never waits for the later.
	at, hasCells := timeOfCells(p.changes)
	if !hasCells {
		at = m.info.Settings.Time(time.Now())
	}
	return m.Sweeper.Sweep(ctx, at-1)
}
