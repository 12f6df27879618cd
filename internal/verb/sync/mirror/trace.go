package mirror

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/store"
	"jgload/internal/verb/sync/owners"
	"jgload/parsers"
	"jgload/schema"
)

// A cascade takes rows away without a trace in the binlog, but the graph still has what they gave. If the mapping has a vertex
// for the foreign key's column, the edges at that vertex mostly lead to all of it. A cascade then costs no scan.

// ErrUntraceable says that all vertices have to be compared, since the graph does not lead to those that may differ.
var ErrUntraceable = errors.New("the mapping does not lead to the changed rows")

// trace is the vertices to compare.
type trace struct {
	m *Mirror
	// isComplete says that each row's vertex is in the graph.
	isComplete bool
	// vertices is true for those whose edges are compared too.
	vertices map[name]bool
	followed map[seed]bool
}

// route leads from a foreign key's column to all that a source's rows give. Each of their edges is at the start, which is the
// vertex for that column, or at the row's own vertex, which an edge joins to the start.
type route struct {
	start, row *rule // row may be nil
	join       parsers.MappedEdge
}

func routeOf(s *Source, column string) (route, bool) {
	for _, start := range s.rules {
		if !strings.EqualFold(start.column, column) || start.Label.Column != "" {
			continue
		}
		for _, row := range s.rules {
			i := slices.IndexFunc(s.Mapping.Edges, func(e parsers.MappedEdge) bool { return touches(e, start) && touches(e, row) })
			if row != start && i >= 0 && row.ownsRow(s.Table.Layout) && isStar(s, start, row) {
				return route{start, row, s.Mapping.Edges[i]}, true
			}
		}
		if isStar(s, start, start) {
			return route{start: start}, true
		}
	}
	return route{}, false
}

func touches(e parsers.MappedEdge, r *rule) bool {
	return slices.Contains(e.From, r.Name) || slices.Contains(e.To, r.Name)
}

// isStar reports whether each edge of a source is at one of two vertices, and each further vertex has an edge.
func isStar(s *Source, a, b *rule) bool {
	for _, e := range s.Mapping.Edges {
		if len(e.From) > 1 || len(e.To) > 1 || !touches(e, a) && !touches(e, b) {
			return false
		}
	}
	for _, r := range s.rules {
		if r != a && !slices.ContainsFunc(s.Mapping.Edges, func(e parsers.MappedEdge) bool { return touches(e, r) }) {
			return false
		}
	}
	return true
}

// follow adds the vertices of the rows that referred to some values by a key, and goes on to those that referred to these.
func (t *trace) follow(ctx context.Context, key *binlog.ForeignKey, values []string) error {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		isKnown := t.followed[seed{key, value}]
		t.followed[seed{key, value}] = true
		return isKnown
	})
	if len(values) == 0 {
		return nil
	}
	if len(key.Columns) > 1 || !key.Child.IsWhole(key.Columns[0]) || key.Updates() && key.Child.UsesGenerated() {
		return ErrUntraceable
	}
	lost := map[string][]string{strings.ToLower(key.Columns[0]): values} // by the column
	for _, s := range t.m.Sources {
		if s.Table != key.Child || s.Mapping == nil {
			continue
		}
		if err := t.followSource(ctx, s, key, values, lost); err != nil {
			return err
		}
	}
	for _, next := range key.Next {
		if !key.SetsOff(next) {
			continue
		}
		referred, isKnown := lost[strings.ToLower(next.ParentColumns[0])]
		if !isKnown {
			return ErrUntraceable
		}
		if err := t.follow(ctx, next, referred); err != nil {
			return err
		}
	}
	return nil
}

// followSource adds to lost the primary keys of the rows that it finds, if it can tell them.
func (t *trace) followSource(ctx context.Context, s *Source, key *binlog.ForeignKey, values []string, lost map[string][]string) error {
	way, exists := routeOf(s, key.Columns[0])
	isKeyedToo := func(r *rule) bool { return r != way.start && strings.EqualFold(r.column, key.Columns[0]) }
	if key.Updates() && slices.ContainsFunc(s.rules, isKeyedToo) {
		return ErrUntraceable // no edge leads to the second vertex for the new value
	}
	if !exists || t.m.Self.LacksEdges || t.m.othersMayDrop(way.start) {
		return ErrUntraceable
	}
	var names []name
	for _, value := range values {
		n, err := t.m.nameOfNumber(way.start, value)
		if err != nil {
			return err
		}
		names = append(names, n)
	}
	starts, err := t.addWithNeighbours(ctx, way.start, names)
	if err != nil {
		return err
	}
	if len(starts) < len(names) && !t.m.isKeptBySyncs(way.start) {
		return ErrUntraceable // whoever dropped it took the edges that would lead on
	}
	if way.row == nil {
		return nil
	}

	end := schema.Out
	if way.join.To[0] == way.start.Name {
		end = schema.In
	}
	rows, err := t.neighbours(ctx, starts, way.start, end)
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(n name) bool { return !t.m.canName(way.row, n) })
	if _, err := t.addWithNeighbours(ctx, way.row, rows); err != nil {
		return err
	}
	if t.isComplete && s.Table.IsWhole(way.row.column) {
		keys := []string{}
		for _, n := range rows {
			text, err := t.m.spell(way.row, n)
			if err != nil {
				return err
			}
			keys = append(keys, text)
		}
		lost[strings.ToLower(way.row.column)] = keys
	}
	return nil
}

// othersMayDrop reports whether a partner may remove a rule's vertices with this sync's edges, and even make them again.
func (m *Mirror) othersMayDrop(r *rule) bool {
	owns := func(s *owners.Sync) bool { return s.Reach.Has(m.kindOf(r), func(u owners.Use) bool { return u.Owns }) }
	return slices.ContainsFunc(m.Partners, owns)
}

// isKeptBySyncs reports whether a rule's vertices are those of tables, which nobody else is to remove.
func (m *Mirror) isKeptBySyncs(r *rule) bool {
	creates := createsKind(m.kindOf(r))
	return creates(m.Self) || slices.ContainsFunc(m.Partners, creates)
}

// addWithNeighbours adds vertices with their edges, and those at the far ends of a rule's edges. It returns the ids of the first.
func (t *trace) addWithNeighbours(ctx context.Context, r *rule, names []name) (ids []uint64, _ error) {
	for some := range slices.Chunk(names, recordsPerPlan) {
		g := t.m.newModel(false)
		if err := g.readVertices(ctx, some); err != nil {
			return nil, err
		}
		for _, n := range some {
			t.vertices[n] = true
			if v := g.vertices[n]; v.exists {
				ids = append(ids, v.id)
			}
		}
	}
	for _, end := range []schema.Direction{schema.Out, schema.In} {
		near, err := t.neighbours(ctx, ids, r, end)
		if err != nil {
			return nil, err
		}
		for _, n := range near {
			if !t.vertices[n] {
				t.vertices[n] = false
			}
		}
	}
	if len(t.vertices) > maxSuspects {
		return nil, ErrUntraceable
	}
	return ids, nil
}

// neighbours returns the mapped vertices at the far ends of the edges that a rule may have given some vertices.
func (t *trace) neighbours(ctx context.Context, vertices []uint64, r *rule, end schema.Direction) (names []name, _ error) {
	m, far := t.m, map[uint64]bool{}
	for _, label := range m.labelsAt(r, end) {
		if label.Head(end) == nil {
			return nil, ErrUntraceable
		}
		err := m.eachEdge(ctx, vertices, store.Prefixed(label.Head(end)), func(_ uint64, edge *janus.Relation, _ *store.Cell) {
			if len(far) <= maxSuspects {
				far[edge.Other] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if len(far) > maxSuspects {
		return nil, ErrUntraceable
	}
	err := m.graph.EachValues(ctx, slices.Collect(maps.Keys(far)), func(_ int, found stored.Values) error {
		for _, p := range found.Properties {
			for _, slot := range m.mapping.Keys {
				if m.mapping.Slots[slot].Key != p.Key {
					continue
				}
				if n, isMapped := m.nameOf(slot, m.labelName(found.LabelID), p.Value); isMapped {
					names = append(names, n)
				}
			}
		}
		return nil
	})
	return names, err
}

func isWholeType(t schema.Type) bool {
	return t == schema.Byte || t == schema.Short || t == schema.Integer || t == schema.Long
}

// nameOfNumber returns the vertex that a rule names where its column has a whole number.
func (m *Mirror) nameOfNumber(r *rule, number string) (name, error) {
	value := schema.Value{Type: m.mapping.Slots[r.slot].Type, Bytes: []byte(number)}
	var err error
	if value.Type != schema.String {
		value.Int, err = strconv.ParseInt(number, 10, 64)
		if err != nil || !isWholeType(value.Type) {
			return name{}, ErrUntraceable
		}
	}
	return name{r.slot, m.kindOf(r).Label, string(janus.AppendValue(nil, &value))}, nil
}

// spell returns the one text that a rule's column must have to name a vertex.
func (m *Mirror) spell(r *rule, n name) (string, error) {
	table := r.source.Table
	value, isExact := janus.ReadValue(m.mapping.Slots[n.slot].Type, []byte(n.key))
	switch {
	case isExact && value.Type == schema.String && (table.IsWhole(r.column) || table.IsText(r.column)):
		return string(value.Bytes), nil
	case isWholeType(value.Type) && table.IsWhole(r.column):
		return strconv.FormatInt(value.Int, 10), nil
	}
	return "", ErrUntraceable
}
