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
	found := &survey{columns: element.NewColumns(src.Notes), inexact: map[string]bool{}}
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

func (s *survey) addElement(e *element.Element) {
	s.vertices = true
	s.edges = s.edges || e.Kind == parsers.Edge
	s.severalLabels = s.severalLabels || len(e.Labels) > 1
}
