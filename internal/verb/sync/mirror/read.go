package mirror

import (
	"context"
	"maps"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/store"
	"jgload/internal/verb/sync/owners"
)

// needs is what a model must know, and the most ids that it can use.
type needs struct {
	names                  []name
	given                  []naming
	withdrawn, added       []link
	vertexIDs, relationIDs int
}

func (n *needs) add(m *Mirror, f *facts, withdrawn bool) {
	const ownCells = 3 // that it exists, its label and its key
	name := func(v naming) {
		n.names = append(n.names, v.name)
		n.relationIDs += mapping.CountProperties(v.values)
		if !withdrawn {
			n.vertexIDs++
			n.relationIDs += ownCells
		}
	}
	for _, v := range f.namings {
		name(v)
		if m.hasUnique && !withdrawn {
			n.given = append(n.given, v)
		}
	}
	for _, l := range f.links {
		for _, end := range []naming{l.from, l.to} {
			if !f.names(end.name) {
				name(end)
			}
		}
	}
	if withdrawn {
		n.withdrawn = append(n.withdrawn, f.links...)
	} else {
		n.added = append(n.added, f.links...)
		n.relationIDs += len(f.links)
	}
}

func (g *model) keyIndex(n name, indexes map[int][]*janus.Index) *janus.Index {
	if indexes[n.slot] == nil {
		indexes[n.slot] = g.m.mapping.Slots[n.slot].KeyIndexes()
	}
	i := slices.IndexFunc(indexes[n.slot], func(ix *janus.Index) bool { return ix.Covers(janus.OnVertex, n.label) })
	return indexes[n.slot][i]
}

// readVertices reads the graph's cells, past the server's cache. It trusts a hint or an index entry only if the vertex has
// the key. Of several such, it takes the first.
func (g *model) readVertices(ctx context.Context, names []name) error {
	var wanted []*vertex
	hinted := map[uint64][]*vertex{}
	for _, n := range names {
		if g.vertices[n] != nil {
			continue
		}
		v := &vertex{name: n, isNew: true}
		g.vertices[n], wanted = v, append(wanted, v)
		if id, isHinted := g.m.hints[hashOf(n)]; isHinted {
			push(hinted, id, v)
		}
	}
	if err := g.readLeads(ctx, hinted); err != nil {
		return err
	}
	indexed, err := g.lookUp(ctx, slices.DeleteFunc(wanted, func(v *vertex) bool { return v.exists }))
	if err != nil {
		return err
	}
	return g.readLeads(ctx, indexed)
}

// lookUp returns the ids to which their indexes lead for some vertices.
func (g *model) lookUp(ctx context.Context, vertices []*vertex) (map[uint64][]*vertex, error) {
	var rows [][]byte
	seekers, indexes := map[string][]*vertex{}, map[int][]*janus.Index{}
	for _, v := range vertices {
		ix := g.keyIndex(v.name, indexes)
		row := ix.RowKey([]byte(v.name.key))
		if seekers[string(row)] == nil {
			rows = append(rows, row)
		}
		push(seekers, string(row), v)
		if _, isKnown := g.holders[string(row)]; ix.Unique() && !isKnown {
			g.holders[string(row)] = 0
		}
	}
	leads := map[uint64][]*vertex{}
	return leads, g.m.Cells.Read(ctx, janus.GraphIndex, rows, store.Prefixed([]byte{0}), func(row int, c *store.Cell) {
		id := janus.IndexedVertex(c.Value)
		leads[id] = append(leads[id], seekers[string(rows[row])]...)
	})
}

// readLeads reads vertices by their ids, for those that may be them.
func (g *model) readLeads(ctx context.Context, leads map[uint64][]*vertex) error {
	ids := slices.Sorted(maps.Keys(leads))
	found, err := g.m.graph.Values(ctx, ids)
	if err != nil {
		return err
	}
	var keys []string
	for i, id := range ids {
		g.addStoredVertex(id, found[i], leads[id])
		if g.hasMarks() && !g.needsNoVertexMarks {
			keys = append(keys, owners.Element{Vertex: id}.Key())
		}
	}
	return g.readMarks(ctx, keys)
}

// addStoredVertex gives a vertex to those that seek it.
func (g *model) addStoredVertex(id uint64, found stored.Values, seekers []*vertex) {
	holder := &vertex{label: g.m.info.Catalog.VertexLabelByID(found.LabelID)}
	g.newest = max(g.newest, found.Newest)
	g.eachUnique(holder, found.Properties, func(_ *janus.Index, row string) { g.holders[row] = id })
	for _, v := range seekers {
		hasKey := func(p janus.Property) bool { return p.Key == g.keyOfVertex(v) && string(p.Value) == v.name.key }
		if v.exists || v.name.label != "" && v.name.label != holder.labelName() || !slices.ContainsFunc(found.Properties, hasKey) {
			continue
		}
		if g.m.rehearsed.has(id) {
			v.wasRemoved = true
			continue
		}
		v.state = state{id: id, stored: true, exists: true, old: found.Properties, values: found.Properties}
		v.label, v.isNew, v.unread, v.newest = holder.label, false, len(found.Unread) > 0, found.Newest
	}
}

// hasMarks is false in a graph where none can concern this sync.
func (g *model) hasMarks() bool { return g.m.Marked || len(g.m.Partners) > 0 }

// readMarks gives the book those rows of marks that it lacks.
func (g *model) readMarks(ctx context.Context, keys []string) error {
	if !g.hasMarks() {
		return nil
	}
	var unread []string
	for _, key := range keys {
		if !g.marked[key] {
			g.marked[key] = true
			unread = append(unread, key)
		}
	}
	return g.m.Ledger.Marks(ctx, unread, g.book.Add)
}

// readConstraints reads what may stand in the way of the values and edges that are to be given.
func (g *model) readConstraints(ctx context.Context, n *needs) error {
	var unique []string
	for _, given := range n.given {
		v := g.vertices[given.name]
		values := g.m.mapping.Unpack([]janus.Property{{Key: g.keyOfVertex(v), Value: []byte(v.name.key)}}, given.values)
		g.eachUnique(v, values, func(_ *janus.Index, row string) { unique = append(unique, row) })
	}
	if err := g.readHolders(ctx, unique); err != nil {
		return err
	}
	ends := map[endKey]bool{}
	for _, l := range n.added {
		key := g.keyOf(l)
		if p := g.pairs[key]; p != nil && len(p.spare) > 0 {
			continue // the edge that holds its ends is withdrawn, and is to be taken up again
		}
		for _, end := range limitedEnds(key) {
			if end.vertex != 0 {
				ends[end] = true
			}
		}
	}
	return g.readEnds(ctx, slices.Collect(maps.Keys(ends)))
}

// readHolders reads those rows of unique indexes that are not known yet.
func (g *model) readHolders(ctx context.Context, rows []string) error {
	var unknown [][]byte
	for _, row := range rows {
		if _, known := g.holders[row]; !known {
			g.holders[row] = 0
			unknown = append(unknown, []byte(row))
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	holders, err := g.m.graph.Holders(ctx, unknown)
	for i, holder := range holders {
		g.holders[string(unknown[i])] = holder
	}
	return err
}
