package mirror

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/store"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
	"jgload/schema"
)

// allEdges is the part of a vertex's row that has its edges.
var allEdges = store.Slice{From: janus.FirstEdgeColumn, Until: []byte{0xff}}

const (
	edgesPerPage = 2000
	// edgesAround is how many cells are read to learn what keeps a vertex. Most that go have only a few.
	edgesAround = 256
)

// pairOf returns the ends of an edge that was read from a vertex's row.
func pairOf(vertex uint64, r *janus.Relation) pairKey {
	if r.Incoming {
		return pairKey{r.Type, r.Other, vertex}
	}
	return pairKey{r.Type, vertex, r.Other}
}

// readPairs reads the edges that links withdraw, and those beside which a SIMPLE label allows no other.
func (g *model) readPairs(ctx context.Context, n *needs) error {
	wanted := map[pairKey]bool{}
	for i, l := range slices.Concat(n.withdrawn, n.added) {
		key := g.keyOf(l)
		around := g.around[key.from]
		isKnown := key.from == 0 || key.to == 0 || around != nil && around.isWhole && !around.hasUnread
		if !isKnown && (i < len(n.withdrawn) || rules.OnePerPair.Applies(key.label)) {
			wanted[key] = true
		}
	}
	keys := slices.Collect(maps.Keys(wanted))
	queries := make([]stored.EdgeQuery, len(keys))
	for i, key := range keys {
		queries[i] = stored.EdgeQuery{Label: key.label, From: key.from, To: key.to}
	}
	answers, err := g.m.graph.Edges(ctx, queries)
	if err != nil {
		return err
	}
	for i, edges := range answers {
		for _, found := range edges {
			if err := g.addMappedEdge(keys[i], found); err != nil {
				return err
			}
		}
	}
	return nil
}

// readLabel reads all edges with a label at one end of some vertices.
func (g *model) readLabel(ctx context.Context, label *janus.RelationType, end schema.Direction, vertices []uint64) (err error) {
	failure := g.m.eachEdge(ctx, vertices, store.Prefixed(label.Head(end)), func(vertex uint64, r *janus.Relation, c *store.Cell) {
		if err == nil {
			err = g.addMappedEdge(pairOf(vertex, r), stored.ReadEdge(g.m.graph.Decoder, r, c))
		}
	})
	return cmp.Or(failure, err)
}

func (g *model) addMappedEdge(key pairKey, found stored.Edge) error {
	if found.Opaque {
		return work.Refuse("an edge %q has properties that jgload cannot read, so sync cannot tell which row it belongs to", key.label.Name)
	}
	g.addStoredEdge(key, found)
	return nil
}

// addStoredEdge returns nil for an edge that a dry run has removed.
func (g *model) addStoredEdge(key pairKey, found stored.Edge) *edge {
	if e := g.edges[found.Relation]; e != nil || g.m.rehearsed.has(key.from) || g.m.rehearsed.has(key.to) {
		return e
	}
	e := &edge{state{id: found.Relation, stored: true, exists: true, old: found.Properties, values: found.Properties}, key}
	p := g.pair(key)
	p.live = push(p.live, g.signature(key.label, e.values), e)
	g.edges[e.id], g.newest = e, max(g.newest, found.Time)
	return e
}

// readEdgeMarks reads those of all stored edges in the model.
func (g *model) readEdgeMarks(ctx context.Context) error {
	return g.readMarksOf(ctx, slices.Collect(maps.Values(g.edges)))
}

// readMarksOf passes over the edges that only this sync has made and that it still maps, as no other takes those over.
func (g *model) readMarksOf(ctx context.Context, edges []*edge) error {
	var keys []string
	for _, e := range edges {
		hasMade := func(s *owners.Sync) bool { return s.HasMade(e.element()) }
		if !hasMade(g.m.Self) || !g.m.Self.Reach.HasEdgeLabel(e.label.Name) || slices.ContainsFunc(g.m.Partners, hasMade) {
			keys = append(keys, e.element().Key())
		}
	}
	return g.readMarks(ctx, keys)
}

// readAround reads the first edges of some stored vertices, whatever their labels.
func (g *model) readAround(ctx context.Context, vertices []*vertex) error {
	var ids []uint64
	for _, v := range vertices {
		if g.around[v.id] == nil {
			g.around[v.id] = &surroundings{}
			ids = append(ids, v.id)
		}
	}
	return g.readPageAround(ctx, ids, store.Slice{From: allEdges.From, Until: allEdges.Until, Limit: edgesAround})
}

// readFurther goes on after readAround until the row ends, or unless toTheEnd, until an edge is somebody else's.
func (g *model) readFurther(ctx context.Context, v *vertex, toTheEnd bool) error {
	around := g.around[v.id]
	for !around.isWhole {
		known := len(around.edges)
		next := store.Slice{From: store.Next(around.last), Until: allEdges.Until, Limit: edgesPerPage}
		if err := g.readPageAround(ctx, []uint64{v.id}, next); err != nil {
			return err
		}
		page := around.edges[known:]
		if err := g.readMarksOf(ctx, page); err != nil {
			return err
		}
		if !toTheEnd && (around.hasUnread || slices.ContainsFunc(page, func(e *edge) bool { return !g.isOwn(e) })) {
			break
		}
	}
	return nil
}

func (g *model) readPageAround(ctx context.Context, vertices []uint64, slice store.Slice) error {
	counts := make([]int, len(vertices))
	err := g.m.Cells.Read(ctx, janus.EdgeStore, g.m.rowsOf(vertices), slice, func(i int, c *store.Cell) {
		counts[i]++
		around := g.around[vertices[i]]
		around.last, around.newest = bytes.Clone(c.Column), max(around.newest, c.Time)
		g.newest = max(g.newest, c.Time)
		r, err := g.m.graph.Decoder.Relation(around.last, bytes.Clone(c.Value))
		if r.Copy != nil {
			return
		}
		found := stored.Edge{Opaque: true}
		if err == nil && r.Kind == janus.EdgeCell {
			found = stored.ReadEdge(g.m.graph.Decoder, r, c)
		}
		if found.Opaque {
			around.hasUnread = true
		} else if e := g.addStoredEdge(pairOf(vertices[i], r), found); e != nil {
			around.edges = append(around.edges, e)
		}
	})
	for i, id := range vertices {
		g.around[id].isWhole = counts[i] < slice.Limit
	}
	return err
}

func (g *model) readEnds(ctx context.Context, ends []endKey) error {
	kinds := map[endKey][]uint64{} // with no vertex
	for _, end := range ends {
		push(kinds, endKey{end.label, 0, end.end}, end.vertex)
	}
	for kind, vertices := range kinds {
		head := kind.label.Head(kind.end)
		if head == nil {
			continue
		}
		err := g.m.eachEdge(ctx, vertices, store.Prefixed(head), func(vertex uint64, r *janus.Relation, _ *store.Cell) {
			if !g.m.rehearsed.has(r.Other) {
				g.ends[endKey{kind.label, vertex, kind.end}] = &edge{state{id: r.ID}, pairOf(vertex, r)}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) rowsOf(vertices []uint64) [][]byte {
	rows := make([][]byte, len(vertices))
	for i, id := range vertices {
		rows[i] = m.graph.IDs.AppendRowKey(nil, id)
	}
	return rows
}

// eachEdge yields the edges in a slice of some vertices' rows, which it reads in pages.
func (m *Mirror) eachEdge(ctx context.Context, vertices []uint64, slice store.Slice, yield func(vertex uint64, r *janus.Relation, c *store.Cell)) error {
	rows, counts, last := m.rowsOf(vertices), make([]int, len(vertices)), make([][]byte, len(vertices))
	slice.Limit = edgesPerPage
	take := func(i int, c *store.Cell) {
		counts[i]++
		last[i] = append(last[i][:0], c.Column...)
		r, err := m.graph.Decoder.Relation(bytes.Clone(c.Column), bytes.Clone(c.Value))
		if err == nil && r.Kind == janus.EdgeCell && r.Copy == nil {
			yield(vertices[i], r, c)
		}
	}
	err := m.Cells.Read(ctx, janus.EdgeStore, rows, slice, take)
	for i := range rows {
		for err == nil && counts[i] == edgesPerPage {
			counts[i], slice.From = 0, store.Next(last[i])
			err = m.Cells.Read(ctx, janus.EdgeStore, rows[i:i+1], slice, func(_ int, c *store.Cell) { take(i, c) })
		}
	}
	return err
}
