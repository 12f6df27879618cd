// Package graphml reads GraphML, as docs/formats/graphml.md describes it.
package graphml

import (
	"bytes"
	"context"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/internal/format/xmlscan"
	"jgload/parsers"
)

// Recognise takes any XML.
func Recognise(h *format.Head) bool { return h.StartsWith(`<`) }

// Inspect is a format.InspectFunc. It reads the whole file, as any element may use a key that is not declared.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	body, err := xmlscan.FindBody(ctx, src)
	if err != nil {
		return format.Layout{}, err
	}
	read := func(text *element.Window, out *element.Output) error { return readFile(text, out, src.Exported) }
	return element.Document{Layout: format.Layout{Format: parsers.GraphML, Body: body}, Read: read, SeveralLabels: true}.Inspect(ctx, src)
}

// reader makes one pass over a file.
type reader struct {
	x       *xmlscan.Scanner
	out     *element.Output
	records *xmlscan.Records
	keys    *keyTable
	lists   listReader
	given   []*dataKey // the keys with a default for which the open records have data
	graphs  int        // at the top, so far
}

func readFile(text *element.Window, out *element.Output, exported *format.Exported) error {
	x := xmlscan.New(text)
	r := &reader{x: x, out: out, records: xmlscan.NewRecords(x, out), keys: newKeyTable(x, out, exported)}
	return x.Document("graphml", func() {
		for name := range x.Children {
			if string(name) == "graph" {
				r.readTopGraph()
			} else {
				r.readAside(name)
			}
		}
		r.keys.settleLabels()
	})
}

func (r *reader) readTopGraph() {
	r.graphs++
	if r.graphs == 1 && value.IsAnyOf(r.x.Attr("edgedefault"), "undirected") {
		r.out.SetUndirected(r.x.Line())
	}
	r.readGraph(nil, element.Directed)
}

// readGraph takes the id of the node that holds the graph, and the direction of the edges around it.
func (r *reader) readGraph(parent []byte, direction element.Direction) {
	direction = directionOf(r.x.Attr("edgedefault"), direction)
	nodes := r.records.Count(parsers.Vertex, "parse.nodes")
	edges := r.records.Count(parsers.Edge, "parse.edges")
	for name := range r.x.Children {
		switch string(name) {
		case "node":
			nodes.Children++
			r.readNode(parent, direction)
		case "edge":
			edges.Children++
			r.readEdge(direction)
		default:
			r.readAside(name)
		}
	}
	r.records.Check(nodes)
	r.records.Check(edges)
}

// directionOf reads a graph's edgedefault, or an edge's directed.
func directionOf(text []byte, otherwise element.Direction) element.Direction {
	switch {
	case value.IsAnyOf(text, "directed", "true", "1"):
		return element.Directed
	case value.IsAnyOf(text, "undirected", "false", "0"):
		return element.Undirected
	}
	return otherwise
}

// readAside reads a child of the document or of a graph that makes no record.
func (r *reader) readAside(name []byte) {
	line := r.x.Line()
	switch string(name) {
	case "key": // some writers put the keys inside the graph
		r.keys.read()
	case "desc":
		r.skipDescription(line)
	case "data":
		name, isDrawing := r.keys.nameOf(r.x.Attr("key"))
		if !isDrawing && r.hasContent() {
			r.out.SkipGraphAttribute(name, line)
		}
	default:
		r.x.Failf("found the element <%s>, expected a <node> or an <edge> in a <graph>", name)
	}
}

func (r *reader) hasContent() bool {
	text, nested := r.x.Text()
	return nested || len(bytes.TrimSpace(text)) > 0
}

func (r *reader) skipDescription(line int64) {
	if r.hasContent() {
		r.out.Noticef(line, "the comments in <desc> are not loaded")
	}
}

func (r *reader) readNode(parent []byte, direction element.Direction) {
	e := r.records.Begin(parsers.Vertex)
	if len(parent) > 0 {
		r.out.AddText(e, element.Parent, parent)
	}
	labels := e.Keep(r.x.Attr("labels"))
	addLabels(e, labels)
	r.readContent(e, labels, direction)
}

func (r *reader) readEdge(direction element.Direction) {
	e := r.records.Begin(parsers.Edge)
	e.Direction = directionOf(r.x.Attr("directed"), direction)
	addLabel(e, r.x.Attr("label"))
	r.readContent(e, nil, direction)
}

// readContent reads to the end of a node or an edge. It takes the labels that the node's tag has.
func (r *reader) readContent(e *element.Element, labels []byte, direction element.Direction) {
	r.keys.settleLabels()
	given := len(r.given)
	captions := 0
	for name := range r.x.Children {
		r.x.Hold() // again, after a graph
		switch string(name) {
		case "data":
			key := r.keys.find(e, r.x.Attr("key"))
			if key.role == keyOfDrawing {
				r.readDrawing(e, &captions)
			} else if r.readData(e, key, labels) && key.fallback != nil {
				r.given = append(r.given, key)
			}
		case "graph":
			r.noticeNesting(e)
			r.records.Suspend()
			r.readGraph(e.ID, direction)
		case "desc":
			r.skipDescription(e.Line)
		case "port":
			r.out.Noticef(e.Line, "ports are not loaded; their edges join the nodes themselves")
		default:
			r.out.Noticef(e.Line, "a node or an edge holds an element that is neither <data> nor <graph>; such elements are not loaded")
		}
	}
	r.addDefaults(e, r.given[given:])
	r.given = r.given[:given]
	r.records.End()
}

func (r *reader) noticeNesting(e *element.Element) {
	if e.Kind == parsers.Vertex {
		r.out.Noticef(e.Line, "a node that holds a graph is a vertex too, and each of its members has its id as the property %q", element.Parent)
	} else {
		r.out.Noticef(e.Line, "an edge holds a graph, which is loaded as if it stood beside the edge")
	}
}
