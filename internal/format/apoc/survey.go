package apoc

import (
	"slices"

	"jgload/internal/format"
	"jgload/parsers"
	"jgload/schema"
)

// survey is what the first pass over a file learns.
type survey struct {
	vertices, edges bool
	severalLabels   bool
}

// property is what the values of one property, of the nodes or of the relationships, have been.
type property struct {
	name string
	on   format.Place
	typ  schema.Type // that a header declares
	// isText marks a property that is known to have strings, whatever they look like.
	isText bool

	arrays, emptyArrays bool
	points, others      bool // among the values, or the elements of the arrays
}

func placeOf(kind parsers.Kind) format.Place {
	if kind == parsers.Edge {
		return format.OnEdge
	}
	return format.OnVertex
}

func (s *survey) addKind(kind parsers.Kind) {
	s.vertices = s.vertices || kind == parsers.Vertex
	s.edges = s.edges || kind == parsers.Edge
}

// isList reports whether the property's arrays are taken apart. An edge has only one value for each key.
func (p *property) isList() bool { return p.arrays && p.on == format.OnVertex }

func (p *property) column() format.Column {
	column := format.Column{Name: p.name, On: p.on, Type: p.typ}
	if p.isList() {
		column.Cardinality, column.Declared = schema.List, true
	}
	switch {
	case p.typ != schema.Untyped || p.isText:
	case p.points && !p.others && p.arrays == p.isList():
		column.Type, column.Weak = schema.Geoshape, true
	default:
		column.Detect = true
	}
	return column
}

// finish returns a layout that has a column for each property, in their order, and the column for several labels.
func (s *survey) finish(properties []*property, notes *format.Notes, line int64) (layout format.Layout, labelsColumn int) {
	var columns format.Columns
	var flattened, emptied []string
	for _, p := range properties {
		columns.Add(p.column())
		if p.arrays && !p.isList() {
			flattened = append(flattened, p.name)
		}
		if p.emptyArrays && p.isList() {
			emptied = append(emptied, p.name)
		}
	}
	if len(flattened) > 0 {
		notes.Noticef(line, "an edge of JanusGraph has one value for each key, so each of the arrays %q is stored as one String, in JSON",
			firstFew(flattened))
	}
	if len(emptied) > 0 {
		notes.Noticef(line, "JanusGraph has no empty list, so a node that has one for %q goes without the property", firstFew(emptied))
	}
	labelsColumn = -1
	if s.severalLabels {
		labelsColumn = columns.AddLabels()
	}
	return format.Layout{Format: parsers.APOC, Vertices: s.vertices, Edges: s.edges, Columns: columns.List}, labelsColumn
}

func firstFew(names []string) []string {
	const limit = 10
	if len(names) <= limit {
		return names
	}
	return append(slices.Clip(names[:limit]), "...")
}
