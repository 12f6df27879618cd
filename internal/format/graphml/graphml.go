// Package graphml reads GraphML, as docs/formats/graphml.md describes it.
package graphml

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

// grammar reads GraphML. Its keys come first and are its header.
type grammar struct {
	element.Grammar
	path string
	body format.Body
	keys keyTable
}

// Recognise takes any XML.
func Recognise(h *format.Head) bool { return h.StartsWith(`<`) }

// Inspect is a format.InspectFunc.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	g := &grammar{path: src.Path, body: h.Body}
	if name, ok := declaredEncoding(h); ok && src.Options.Encoding == "" {
		g.body.Encoding, err = format.LookupEncoding(name)
		if err != nil {
			return format.Layout{}, h.Errorf(h.Start.Line, "the encoding %q is unknown; name the file's with --encoding", name)
		}
	}
	text, err := src.OpenText(ctx, g.body)
	if err != nil {
		return format.Layout{}, err
	}
	defer text.Close()
	g.body.Transcoded = text.Transcoded()
	columns := element.NewColumns(src.Notes)
	g.keys, err = readKeys(g.newScanner(text), src.Notes, columns)
	if err != nil {
		return format.Layout{}, err
	}
	layout := format.Layout{Format: parsers.GraphML, Grammar: g, Body: g.body, Vertices: true, Edges: true}
	return columns.Finish(layout, &g.Grammar, true), nil
}

var xmlEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)

// declaredEncoding returns the encoding that the file names, unless the head shows that it has another.
func declaredEncoding(h *format.Head) (name string, ok bool) {
	m := xmlEncoding.FindSubmatch(h.Text[h.Start.Offset:])
	// A file that was saved again as UTF-8 may still claim UTF-16, in which it could not have been read so far.
	if m == nil || h.Transcoded || value.IsAnyOf(m[1], "utf-16") {
		return "", false
	}
	return string(m[1]), true
}

func (g *grammar) Decode(text io.Reader, emit func([]byte) bool) error {
	x := g.newScanner(text)
	var e element.Element
	var item []byte
	inGraph := false
	for {
		start, err := x.child()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
		case start == nil:
			inGraph = false
		case x.depth == 1 && x.roots > 1:
			err = errors.New("found a second document; give each a file of its own")
		case x.depth == 1:
		case x.depth == 2 && start.Name.Local == "graph":
			inGraph = true
		case inGraph && (start.Name.Local == "node" || start.Name.Local == "edge"):
			err = g.readElement(x, start, &e)
			if err == nil {
				item = e.AppendTo(item[:0])
				if !emit(item) {
					return nil
				}
			}
		case slices.Contains([]string{"key", "desc", "data"}, start.Name.Local): // of the graph as a whole, which has no properties
			_, _, err = x.text()
		default:
			err = fmt.Errorf("found the element <%s>, expected a <node> or an <edge> in a <graph>", start.Name.Local)
		}
		if err != nil {
			return x.blame(err)
		}
	}
}

func (g *grammar) readElement(x *xmlScanner, start *xml.StartElement, e *element.Element) error {
	x.holding = true
	defer func() { x.holding = false }()
	e.Reset(parsers.Vertex, x.window.CurrentLine())
	if start.Name.Local == "edge" {
		// Its id is left out: some writers number the edges of each pair of nodes from 0.
		e.Kind = parsers.Edge
		e.From = []byte(attribute(start, "source"))
		e.To = []byte(attribute(start, "target"))
		addData(e, dataKey{role: keyOfLabel}, []byte(attribute(start, "label")))
	} else {
		e.ID = []byte(attribute(start, "id"))
		addData(e, dataKey{role: keyOfLabels}, []byte(attribute(start, "labels")))
	}
	given := map[string]bool{}
	labels := attribute(start, "labels")
	for {
		child, err := x.child()
		if err != nil {
			return err
		}
		if child == nil {
			break
		}
		if child.Name.Local == "graph" {
			return errors.New("found a graph inside a node or an edge; nested graphs are not read")
		}
		text, nested, err := x.text()
		id := attribute(child, "key")
		switch key, known := g.keys.byID[e.Kind][id]; {
		case err != nil:
			return err
		case child.Name.Local != "data" || key.role == keyIgnored:
		case key.role == keyOfLabels && string(text) == labels: // APOC writes them twice
		case !known:
			e.Failf("found data for the key %q, expected a key that the file declares for each %s", id, start.Name.Local)
		case nested:
			e.Failf("the data for the key %q holds elements; expected text", id)
		default:
			given[id] = addData(e, key, text)
		}
	}
	for _, id := range g.keys.defaults[e.Kind] {
		if key := g.keys.byID[e.Kind][id]; !given[id] && (key.role == keyOfValue || len(e.Labels) == 0) {
			addData(e, key, key.fallback)
		}
	}
	slices.SortStableFunc(e.Values, func(a, b element.Value) int { return a.Column - b.Column })
	e.Text = append(e.Text, x.window.UpTo(x.in.InputOffset())...)
	return nil
}

// addData returns false for empty data that is no value.
func addData(e *element.Element, key dataKey, text []byte) bool {
	if key.role != keyOfValue || format.OrString(key.typ) != schema.String {
		text = bytes.TrimSpace(text)
		if len(text) == 0 {
			return false
		}
	}
	switch key.role {
	case keyOfLabel:
		e.Labels = append(e.Labels, text)
	case keyOfLabels: // Neo4j writes :A:B
		e.Labels = append(e.Labels, bytes.SplitN(text, []byte(":"), max(format.MaxValues+2-len(e.Labels), 1))...)
		if len(e.Labels) > format.MaxValues {
			e.Failf("labels: %v", format.ErrManyValues)
		}
	case keyOfValue:
		if (key.typ == schema.Float || key.typ == schema.Double) && value.IsAnyOf(bytes.TrimLeft(text, "+-"), "INF") { // as XML Schema spells it
			text = append(text, "inity"...)
		}
		e.Add(element.Value{Column: key.column, Text: text, Whole: value.IsInteger(key.typ)})
	}
	return true
}
