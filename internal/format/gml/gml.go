// Package gml reads the Graph Modelling Language, as docs/formats/gml.md describes it.
package gml

import (
	"context"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/parsers"
)

const mapping = "GML; a node's id is the key, and any label is the property " + format.CaptionProperty

// Recognise takes a file that starts with a graph, or with keys and their values before one.
func Recognise(h *format.Head) bool {
	var key []byte
	depth := 0
	for text := h.Text[h.Start.Offset:]; ; {
		token, size := measure(text)
		switch {
		case size == 0:
			return false
		case token == blank:
		case key == nil && token == word && isKey(text):
			key = text[:size]
		case key == nil && token == listEnd && depth > 0:
			depth--
		case key == nil || token == listEnd:
			return false
		case token == listStart && depth == 0 && value.IsAnyOf(key, "graph"):
			return true
		case token == listStart:
			depth++
			key = nil
		default:
			key = nil
		}
		text = text[size:]
	}
}

// Inspect is a format.InspectFunc. It reads the whole file, as only its values say which properties there are.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	latin1 := src.Options.Encoding == "" && !h.Transcoded
	read := func(text *element.Window, out *element.Output) error {
		r := &reader{s: &scanner{window: text, out: out, latin1: latin1}, out: out}
		r.readFile()
		return r.s.err
	}
	layout := format.Layout{Format: parsers.GML, Body: h.Body, Mapping: mapping}
	return element.Document{Layout: layout, Read: read}.Inspect(ctx, src)
}

// reader makes one pass over a file.
type reader struct {
	s   *scanner
	out *element.Output

	// These are of the current record.
	e      element.Element
	name   []byte   // of the current value, with dots
	values []field  // in the file's order
	marked []string // the names that NetworkX has marked as lists
	buffer []byte
}

func (r *reader) line() int64 { return r.s.window.CurrentLine() }

func (r *reader) readFile() {
	found := false
	for key := range r.s.pairs {
		switch isGraph := value.IsAnyOf(key, "graph") && r.s.token == listStart; {
		case isGraph && found:
			r.s.failf("found a second graph; give each a file of its own")
		case isGraph:
			found = true
			r.readGraph()
		case value.IsAnyOf(key, "node", "edge"):
			r.s.failf("found %s outside the graph, which has ended at a ] too many", key)
		case !value.IsAnyOf(key, "Creator", "Version"):
			r.out.SkipGraphAttribute(value.Borrow(key), r.line())
		}
	}
	if !found {
		r.s.failf("the file has no graph")
	}
}

func (r *reader) readGraph() {
	line := r.line()
	direction := element.Undirected
	for key := range r.s.pairs {
		switch {
		case value.IsAnyOf(key, "node"):
			r.readRecord(parsers.Vertex)
		case value.IsAnyOf(key, "edge"):
			r.readRecord(parsers.Edge)
		case value.IsAnyOf(key, "graph") && r.s.token == listStart:
			r.s.failf("found a graph inside the graph; expected nodes and edges")
		case value.IsAnyOf(key, "directed"):
			direction = r.direction()
			if direction == element.AsGraph {
				r.s.failf("directed: found %s, expected 0 or 1", format.Show(r.s.text))
			}
		case value.IsAnyOf(key, "multigraph", "hierarchic", "Creator", "Version"): // each edge is loaded anyway
		case r.s.token == listStart || len(r.s.text) > 0:
			r.out.SkipGraphAttribute(value.Borrow(key), r.line())
		}
	}
	if direction == element.Undirected {
		r.out.SetUndirected(line)
	}
}

// direction reads the value of the key directed. It returns AsGraph for a value that says neither.
func (r *reader) direction() element.Direction {
	switch {
	case r.s.token == listStart:
	case value.IsAnyOf(r.s.text, "1", "true"):
		return element.Directed
	case value.IsAnyOf(r.s.text, "0", "false"):
		return element.Undirected
	}
	return element.AsGraph
}

func (r *reader) readRecord(kind parsers.Kind) {
	e := &r.e
	e.Reset(kind, r.line())
	r.values, r.marked = r.values[:0], r.marked[:0]
	r.s.holding = true
	if r.s.token == listStart {
		for key := range r.s.pairs {
			r.readPair(key)
		}
	} else {
		e.Failf("found %s, expected a list in brackets", format.Show(r.s.text))
	}
	e.Text = r.s.release(e.Text)
	if r.s.err == nil {
		r.addValues()
		r.out.Emit(e)
	}
}

// readPair reads a key that stands directly in a node or an edge.
func (r *reader) readPair(key []byte) {
	e := &r.e
	isEdge := e.Kind == parsers.Edge
	switch name := value.Borrow(key); {
	case !isEdge && name == "id":
		r.readKey(&e.ID)
	case isEdge && name == "source":
		r.readKey(&e.From)
	case isEdge && name == "target":
		r.readKey(&e.To)
	case isEdge && name == "directed" && r.direction() != element.AsGraph:
		e.Direction = r.direction()
	case r.s.token == listStart && (name == "node" || name == "edge" || name == "graph"):
		r.s.failf("found %s inside a node or an edge; a ] may be missing above it", key)
	default:
		r.name = append(r.name[:0], key...)
		r.readValue()
	}
}

func (r *reader) readKey(key *[]byte) {
	switch {
	case r.s.token == listStart:
		r.e.Failf("%s: found a list, expected a number or a string", r.s.key)
	case len(*key) > 0:
		r.e.Failf("%s: found a second one, %s", r.s.key, format.Show(r.s.text))
	default:
		*key = r.e.Keep(r.s.text)
	}
}
