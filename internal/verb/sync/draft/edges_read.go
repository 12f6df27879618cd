package draft

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
)

// surroundings is what is known of the edges at a vertex that may go.
type surroundings struct {
	edges     []*edge // as far as they have been read
	isWhole   bool    // no more follow
	hasUnread bool    // some cannot be read, and so are somebody else's
	last      []byte  // the last column that was read
	newest    int64
}

// edgesAround is how many cells are read to learn what keeps a vertex. Most that go have only a few.
const edgesAround = 256

func pairKeyOf(vertex uint64, r *janus.Relation) pairKey {
	from, to := stored.Ends(vertex, r)
	return pairKey{r.Type, from, to}
}

// addStored returns nil for an edge that a dry run has removed.
func (s *edges) addStored(key pairKey, found stored.Edge) *edge {
	if e := s.byID[found.Relation]; e != nil || s.DryRun.hasRemoved(key.from) || s.DryRun.hasRemoved(key.to) {
		return e
	}
	e := &edge{storedState(found.Relation, found.Properties), key}
	s.pair(key).live.push(s.signature(key.label, e.values), e)
	s.byID[e.id] = e
	s.newest = max(s.newest, found.Time)
	return e
}

// addMapped is for an edge that a row may have given.
func (s *edges) addMapped(key pairKey, found stored.Edge) error {
	if found.Opaque {
		return work.Refuse("an edge %q has properties that jgload cannot read, so sync cannot tell which row it belongs to", key.label.Name)
	}
	s.addStored(key, found)
	return nil
}

// isKnown reports whether the draft has all edges of a pair without reading them.
func (s *edges) isKnown(key pairKey) bool {
	around := s.around[key.from]
	return key.from == 0 || key.to == 0 || around != nil && around.isWhole && !around.hasUnread
}

func (s *edges) readPairs(ctx context.Context, keys []pairKey) error {
	queries := make([]stored.EdgeQuery, len(keys))
	for i, key := range keys {
		queries[i] = stored.EdgeQuery{Label: key.label, From: key.from, To: key.to}
	}
	answers, err := s.Elements.Edges(ctx, queries)
	if err != nil {
		return err
	}
	for i, answer := range answers {
		for _, found := range answer {
			if err := s.addMapped(keys[i], found); err != nil {
				return err
			}
		}
	}
	return nil
}

// readSide reads all edges at one side of some vertices.
func (s *edges) readSide(ctx context.Context, at side, vertices []uint64) error {
	var refusal error
	add := func(vertex uint64, r *janus.Relation, c *store.Cell) {
		if refusal == nil {
			refusal = s.addMapped(pairKeyOf(vertex, r), stored.ReadEdge(s.Elements.Decoder, r, c))
		}
	}
	if err := s.Elements.EachEdgeIn(ctx, vertices, store.Prefixed(at.label.Head(at.end)), add); err != nil {
		return err
	}
	return refusal
}

// readMarks reads those of all stored edges in the draft.
func (s *edges) readMarks(ctx context.Context) error {
	return s.marks.readOfEdges(ctx, slices.Collect(maps.Values(s.byID)))
}

// readEnds reads the one edge that some vertices may have at a side.
func (s *edges) readEnds(ctx context.Context, ends map[endKey]bool) error {
	var bySide lists[side, uint64]
	for end := range ends {
		bySide.push(end.side, end.vertex)
	}
	for at, vertices := range bySide {
		head := at.label.Head(at.end)
		if head == nil {
			continue
		}
		err := s.Elements.EachEdgeIn(ctx, vertices, store.Prefixed(head), func(vertex uint64, r *janus.Relation, _ *store.Cell) {
			if !s.DryRun.hasRemoved(r.Other) {
				s.ends[endKey{at, vertex}] = &edge{state{id: r.ID}, pairKeyOf(vertex, r)}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readAround reads the first edges of some stored vertices, whatever their labels.
func (s *edges) readAround(ctx context.Context, vertices []*vertex) error {
	var ids []uint64
	for _, v := range vertices {
		if s.around[v.id] == nil {
			s.around[v.id] = &surroundings{}
			ids = append(ids, v.id)
		}
	}
	return s.readPageAround(ctx, ids, stored.AllEdges.From, edgesAround)
}

// readFurther goes on after readAround until the row ends, or unless toTheEnd, until an edge is somebody else's.
func (s *edges) readFurther(ctx context.Context, vertex uint64, toTheEnd bool) error {
	around := s.around[vertex]
	for !around.isWhole {
		known := len(around.edges)
		if err := s.readPageAround(ctx, []uint64{vertex}, store.Next(around.last), stored.EdgesPerPage); err != nil {
			return err
		}
		page := around.edges[known:]
		if err := s.marks.readOfEdges(ctx, page); err != nil {
			return err
		}
		if !toTheEnd && (around.hasUnread || slices.ContainsFunc(page, func(e *edge) bool { return !s.isOwn(e) })) {
			break
		}
	}
	return nil
}

func (s *edges) readPageAround(ctx context.Context, vertices []uint64, from []byte, limit int) error {
	counts := make([]int, len(vertices))
	page := store.Slice{From: from, Until: stored.AllEdges.Until, Limit: limit}
	err := s.Elements.Cells.Read(ctx, janus.EdgeStore, stored.RowKeys(s.Elements.IDs, vertices), page, func(i int, c *store.Cell) {
		counts[i]++
		s.addAround(vertices[i], c)
	})
	for i, id := range vertices {
		s.around[id].isWhole = counts[i] < limit
	}
	return err
}

func (s *edges) addAround(vertex uint64, c *store.Cell) {
	around := s.around[vertex]
	around.last = bytes.Clone(c.Column)
	around.newest = max(around.newest, c.Time)
	s.newest = max(s.newest, c.Time)
	r, err := s.Elements.Decoder.Relation(around.last, bytes.Clone(c.Value))
	if r.Copy != nil {
		return
	}
	found := stored.Edge{Opaque: true}
	if err == nil && r.Kind == janus.EdgeCell {
		found = stored.ReadEdge(s.Elements.Decoder, r, c)
	}
	if found.Opaque {
		around.hasUnread = true
		return
	}
	if e := s.addStored(pairKeyOf(vertex, r), found); e != nil {
		around.edges = append(around.edges, e)
	}
}
