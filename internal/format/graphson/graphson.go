// Package graphson reads GraphSON, as docs/formats/graphson.md describes it.
package graphson

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/parsers"
	"jgload/schema"
)

// grammar reads TinkerPop's adjacency lines, in the versions 1 to 4. It holds one edge at a time, so a
// vertex may have any number.
type grammar struct {
	element.Grammar
	path    string
	body    format.Body
	columns map[element.ColumnKey]int
}

// Inspect is a format.InspectFunc. It reads the whole file, since only its values say which properties there are.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	text, err := src.OpenText(ctx, h.Body)
	if err != nil {
		return format.Layout{}, err
	}
	defer text.Close()
	found := &survey{columns: element.NewColumns(src.Notes), notes: src.Notes, inexact: map[string]bool{}, said: map[[2]string]bool{}}
	g := &grammar{path: src.Path, body: h.Body, columns: found.columns.Indexes}
	d := g.newDecoder(text, func([]byte) bool { return ctx.Err() == nil })
	d.survey = found
	if err := d.run(); err != nil {
		return format.Layout{}, cmp.Or(context.Cause(ctx), err)
	}
	for i := range found.columns.List {
		if c := &found.columns.List[i]; c.Type == schema.Double && found.inexact[c.Name] {
			found.columns.Widen(c, schema.String, h.Start.Line)
		}
	}
	layout := format.Layout{Format: parsers.GraphSON, Grammar: g, Body: h.Body, Vertices: found.vertices, Edges: found.edges}
	return found.columns.Finish(layout, &g.Grammar, found.severalLabels), nil
}

func (g *grammar) Decode(text io.Reader, emit func([]byte) bool) error {
	return g.newDecoder(text, emit).run()
}

// survey is what the first pass over a file learns.
type survey struct {
	columns         *element.Columns
	inexact         map[string]bool // the names that have a whole number which a Double cannot hold
	notes           *format.Notes
	said            map[[2]string]bool // a name, and what it had in place of a value
	severalLabels   bool
	vertices, edges bool
}

// addValue notes a value of an element, and whether it is one of several.
func (s *survey) addValue(e *element.Element, column format.Column, text []byte, listed bool) error {
	i, err := s.columns.AddOrWiden(column, e.Line)
	if err != nil {
		return err
	}
	known := &s.columns.List[i]
	if listed {
		known.Cardinality, known.Declared = schema.List, true
	}
	if column.On == format.OnVertex && bytes.Equal(text, e.ID) {
		known.EqualsKey = true
	}
	if column.Type == schema.Long && !fitsDouble(text) {
		s.inexact[column.Name] = true
	}
	return nil
}

// maxNothings bounds the notices of a file whose property names are data.
const maxNothings = 20

// addNothing tells once for each property that it has a null or an empty list.
func (s *survey) addNothing(name []byte, what string, line int64) {
	key := [2]string{string(name), what}
	if len(s.said) > maxNothings || s.said[key] {
		return
	}
	s.said[key] = true
	if len(s.said) > maxNothings {
		s.notes.Noticef(line, "more properties have a null or an empty list, which JanusGraph cannot store; those are left out too")
		return
	}
	s.notes.Noticef(line, "%q has %s, which JanusGraph cannot store; it is left out, here and wherever else it occurs", name, what)
}

func (s *survey) addElement(e *element.Element) {
	s.vertices = true
	s.edges = s.edges || e.Kind == parsers.Edge
	s.severalLabels = s.severalLabels || len(e.Labels) > 1
}
