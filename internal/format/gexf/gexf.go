// Package gexf reads GEXF 1.1 to 1.3, as docs/formats/gexf.md describes it.
package gexf

import (
	"bytes"
	"context"
	"time"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/internal/format/xmlscan"
	"jgload/parsers"
)

const mapping = "GEXF; a node's id is the key, any label is the property " + format.CaptionProperty + ", and an edge's kind is its label"

// Recognise takes XML whose root is <gexf>.
func Recognise(h *format.Head) bool { return xmlscan.Root(h) == "gexf" }

// Inspect is a format.InspectFunc. It reads the whole file, as only some properties are declared.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	body, err := xmlscan.FindBody(ctx, src)
	if err != nil {
		return format.Layout{}, err
	}
	layout := format.Layout{Format: parsers.GEXF, Body: body, Mapping: mapping}
	return element.Document{Layout: layout, Read: read}.Inspect(ctx, src)
}

// reader makes one pass over a file.
type reader struct {
	x       *xmlscan.Scanner
	out     *element.Output
	records *xmlscan.Records

	byGephi, byNetworkX bool
	graphs              int
	direction           element.Direction // of the edges that name none
	zone                *time.Location    // of the times that name none, if the graph has one

	attributes [2]map[string]*attribute // by kind and id
	defaults   [2][]*attribute          // in the file's order
	size       int                      // of the attributes' ids and defaults
	values     []*attribute             // that the open records have
	buffer     []byte
}

func read(text *element.Window, out *element.Output) error {
	x := xmlscan.New(text)
	r := &reader{x: x, out: out, records: xmlscan.NewRecords(x, out), attributes: [2]map[string]*attribute{{}, {}}}
	return x.Document("gexf", func() {
		for name := range x.Children {
			switch string(name) {
			case "meta":
				r.readMeta()
			case "graph":
				r.readGraph()
			default:
				x.Failf("found the element <%s>, expected <meta> or <graph>", name)
			}
		}
		if r.graphs == 0 {
			x.Failf("the file has no <graph>")
		}
	})
}

func (r *reader) readMeta() {
	for child := range r.x.Children {
		name, line := string(child), r.x.Line()
		text, _ := r.x.Text()
		text = bytes.TrimSpace(text)
		if name == "creator" {
			r.byGephi = bytes.HasPrefix(text, []byte("Gephi"))
			r.byNetworkX = bytes.HasPrefix(text, []byte("NetworkX"))
		} else if len(text) > 0 {
			r.out.SkipGraphAttribute(name, line)
		}
	}
}

func (r *reader) readGraph() {
	r.graphs++
	if r.graphs > 1 {
		r.x.Failf("found a second graph; give each a file of its own")
	}
	r.readGraphTag()
	for name := range r.x.Children {
		switch string(name) {
		case "attributes":
			r.readAttributes()
		case "nodes":
			r.readNodes(nil)
		case "edges":
			r.readEdges()
		case "attvalues":
			for range r.x.Children {
				r.out.SkipGraphAttribute(string(r.x.Attr("for")), r.x.Line())
			}
		default:
			r.x.Failf("found the element <%s>, expected <attributes>, <nodes> or <edges>", name)
		}
	}
}

func (r *reader) readGraphTag() {
	edgeType := r.x.Attr("defaultedgetype")
	direction, known := directionOf(edgeType)
	switch {
	case len(edgeType) == 0 || direction == element.Undirected:
		r.out.SetUndirected(r.x.Line())
	case known:
		r.direction = direction
	default:
		r.x.Failf("found the defaultedgetype %s, expected directed, undirected or mutual", format.Show(edgeType))
	}
	r.readZone()
	for _, a := range r.x.Attrs() {
		if len(a.Value) > 0 && (isTime(a.Name) || string(a.Name) == "name") {
			r.out.SkipGraphAttribute(string(a.Name), r.x.Line())
		}
	}
}

func directionOf(edgeType []byte) (direction element.Direction, known bool) {
	switch {
	case value.IsAnyOf(edgeType, "directed"):
		return element.Directed, true
	case value.IsAnyOf(edgeType, "undirected"):
		return element.Undirected, true
	case value.IsAnyOf(edgeType, "mutual"):
		return element.Mutual, true
	}
	return element.AsGraph, false
}

// readNodes takes the id of the node that holds them, if one does.
func (r *reader) readNodes(parent []byte) {
	count := r.records.Count(parsers.Vertex, "count")
	for name := range r.x.Children {
		if string(name) != "node" {
			r.x.Failf("found the element <%s>, expected a <node>", name)
		}
		count.Children++
		r.readNode(parent)
	}
	r.records.Check(count)
}

func (r *reader) readEdges() {
	count := r.records.Count(parsers.Edge, "count")
	for name := range r.x.Children {
		if string(name) != "edge" {
			r.x.Failf("found the element <%s>, expected an <edge>", name)
		}
		count.Children++
		r.readEdge()
	}
	r.records.Check(count)
}
