package reconcile

import (
	"slices"
	"strconv"
	"strings"

	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/internal/verb/sync/facts"
	"jgload/parsers"
	"jgload/schema"
)

// route leads from a foreign key's column to all that a source's rows give. Each of their edges is at the start, which is the
// vertex for that column, or at the row's own vertex, which an edge joins to the start.
type route struct {
	start, row *facts.Role // row may be nil
	// toRow is the end of that edge at the start.
	toRow schema.Direction
}

func routeOf(s *facts.Source, column string) (route, bool) {
	for _, start := range s.Roles {
		if !strings.EqualFold(start.Column, column) || start.Label.Column != "" {
			continue
		}
		for _, row := range s.Roles {
			i := slices.IndexFunc(s.Mapping.Edges, func(e parsers.MappedEdge) bool { return touches(e, start) && touches(e, row) })
			if row == start || i < 0 || !row.IsPrimaryKey(s.Table.Layout) || !isStar(s, start, row) {
				continue
			}
			if s.Mapping.Edges[i].To[0] == start.Name {
				return route{start, row, schema.In}, true
			}
			return route{start, row, schema.Out}, true
		}
		if isStar(s, start, start) {
			return route{start: start}, true
		}
	}
	return route{}, false
}

func touches(e parsers.MappedEdge, r *facts.Role) bool {
	return slices.Contains(e.From, r.Name) || slices.Contains(e.To, r.Name)
}

// isStar reports whether each edge of a source is at one of two vertices, and each further vertex has an edge.
func isStar(s *facts.Source, a, b *facts.Role) bool {
	for _, e := range s.Mapping.Edges {
		if len(e.From) > 1 || len(e.To) > 1 || !touches(e, a) && !touches(e, b) {
			return false
		}
	}
	for _, r := range s.Roles {
		if r != a && !slices.ContainsFunc(s.Mapping.Edges, func(e parsers.MappedEdge) bool { return touches(e, r) }) {
			return false
		}
	}
	return true
}

// nameOfNumber returns the vertex that a role names where its column has a whole number.
func nameOfNumber(m *facts.Mapping, r *facts.Role, number string) (facts.Name, error) {
	key := janus.Value{Type: m.Slots[r.Slot].Type, Bytes: []byte(number)}
	if key.Type != schema.String {
		n, err := strconv.ParseInt(number, 10, 64)
		if err != nil || !value.IsInteger(key.Type) {
			return facts.Name{}, ErrUntraceable
		}
		key.Int = n
	}
	return facts.Name{Slot: r.Slot, Label: m.KindOf(r).Label, Key: string(janus.AppendValue(nil, &key))}, nil
}

// textOfKey returns the one text that a role's column must have to name a vertex.
func textOfKey(m *facts.Mapping, r *facts.Role, n facts.Name) (string, error) {
	table := r.Source.Table
	key, isExact := janus.ReadValue(m.Slots[n.Slot].Type, []byte(n.Key))
	switch {
	case isExact && key.Type == schema.String && (table.IsWhole(r.Column) || table.IsText(r.Column)):
		return string(key.Bytes), nil
	case value.IsInteger(key.Type) && table.IsWhole(r.Column):
		return strconv.FormatInt(key.Int, 10), nil
	}
	return "", ErrUntraceable
}
