// Package metis reads the graph files of METIS, as docs/formats/lists.md describes them:
//
//	% vertices edges [fmt [ncon]]
//	3 2 011
//	% line n is vertex n: [size] [weights], and each neighbour with [its edge's weight]
//	7 2 5
//	8 1 5 3 6
//	9 2 6
package metis

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/parsers"
)

// grammar is a format.Decoder, since a line's vertex follows from all lines before it. An item is a line's number, its
// vertex and its text.
type grammar struct {
	header
	notes       *format.Notes
	body        format.Body
	columnList  []format.Column
	vertexLabel []byte
}

// Inspect is a format.InspectFunc.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{LongLines: true})
	if err != nil {
		return format.Layout{}, err
	}
	header, ok := readHeader(h)
	if !ok {
		return format.Layout{}, h.Errorf(h.Start.Line, "expected the header of METIS: the numbers of vertices and edges, then any fmt and ncon")
	}
	g := &grammar{
		header: header, notes: src.Notes, body: header.body(h), columnList: header.columns(), vertexLabel: []byte(src.Options.VertexLabel),
	}
	return format.Layout{
		Format: parsers.METIS, Grammar: g, Body: g.body, Columns: header.columns(),
		Vertices: header.vertexValues() > 0, Edges: true, Creates: true, OwnNumbers: true, OwnNull: true, OwnDirections: true,
		Mapping: "a graph of METIS; line n below the header has the neighbours of vertex n, so each edge is loaded in both directions",
	}, nil
}

func (h *header) body(head *format.Head) format.Body {
	body := head.Body
	body.Start = h.line.End
	return body
}

// isVertexLine is given the number of vertices before the line. An empty line is a vertex, until all have had theirs.
func (h *header) isVertexLine(line []byte, before int64) bool {
	return !isComment(line) && (before < h.vertices || len(value.TrimSpace(line)) > 0)
}

func (g *grammar) Decode(text io.Reader, emit func([]byte) bool) error {
	lines := format.NewLineScanner(text, g.body)
	var vertex, entries int64
	var item []byte
	for lines.Scan() {
		line := lines.Text()
		if !g.isVertexLine(line, vertex) {
			continue
		}
		vertex++
		if vertex > g.vertices {
			continue // only counted, for the error
		}
		for rest, _ := g.neighbours(line); len(rest) > 0; entries++ {
			_, _, rest = g.cutNeighbour(rest)
		}
		item = binary.AppendUvarint(item[:0], uint64(lines.Line))
		item = binary.AppendUvarint(item, uint64(vertex))
		item = format.AppendText(item, line)
		if !emit(item) {
			return format.ErrStopped
		}
	}
	if err := lines.Err(g.notes.Path); err != nil {
		return err
	}
	return g.checkCounts(vertex, entries)
}

func (g *grammar) checkCounts(vertices, entries int64) error {
	line := g.line.Start.Line
	err := format.Count{Line: line, What: "vertices, with a line each,", Declared: g.vertices}.Check(g.notes, vertices)
	if err == nil {
		what := fmt.Sprintf("neighbours, two for each of %d edges,", g.edges)
		err = format.Count{Line: line, What: what, Declared: 2 * g.edges}.Check(g.notes, entries)
	}
	if fault, ok := errors.AsType[*parsers.Error](err); ok {
		fault.Err = fmt.Errorf("%w; if it is an ordinary list and not METIS, put a line with # above it", fault.Err)
	}
	return err
}

func (g *grammar) Parse(p *format.Parser, chunk []byte) {
	for in := format.Items(chunk); len(in) > 0; {
		p.Record.Line = int64(in.Number())
		p.Text = strconv.AppendUint(p.Text[:0], in.Number(), 10)
		g.parseLine(p, in.Text())
	}
}

// parseLine finds the vertex's number in p.Text.
func (g *grammar) parseLine(p *format.Parser, line []byte) {
	r := &p.Record
	key := p.Text
	p.Scratch = p.Scratch[:0]
	r.SameFrom = false
	r.Text = line
	rest, _ := g.neighbours(line)
	keyErr := format.NamedError("vertex", key, p.ParseKey(&r.From.Key, key))
	r.Err = keyErr
	switch {
	case g.vertexValues() > 0:
		r.Kind = parsers.Vertex
		if keyErr == nil {
			r.Err = g.fillVertex(p, line)
		}
		p.Yield(r)
	case len(rest) == 0:
		r.Kind = format.LoneSource
		p.Yield(r)
	}
	r.Kind = parsers.Edge
	r.Label = p.EdgeLabel
	for good := false; len(rest) > 0; {
		neighbour, weight, after := g.cutNeighbour(rest)
		p.Text = append(append(p.Text[:len(key)], ' '), value.TrimSpace(rest[:len(rest)-len(after)])...)
		r.Text = p.Text
		r.Err = keyErr
		if keyErr == nil {
			r.Err = g.fillEdge(p, neighbour, weight)
		}
		r.SameFrom = good && r.Err == nil
		good = r.Err == nil
		p.Yield(r)
		rest = after
	}
}

func (g *grammar) fillVertex(p *format.Parser, line []byte) error {
	r := &p.Record
	r.Key = r.From.Key
	r.Label = g.vertexLabel
	r.Properties = r.Properties[:0]
	for column := range g.vertexValues() {
		var word []byte
		word, line = cutWord(line)
		if err := g.addNumber(p, column, word); err != nil {
			return err
		}
	}
	return nil
}

func (g *grammar) fillEdge(p *format.Parser, neighbour, weight []byte) error {
	r := &p.Record
	if g.vertexNumber(neighbour) == 0 {
		return format.NamedError("neighbour", neighbour, fmt.Errorf("expected a number from 1 to %d, as the header says", g.vertices))
	}
	for neighbour[0] == '0' {
		neighbour = neighbour[1:]
	}
	if err := p.ParseKey(&r.To.Key, neighbour); err != nil {
		return format.NamedError("neighbour", neighbour, err)
	}
	r.Properties = r.Properties[:0]
	if g.hasEdgeWeights {
		return g.addNumber(p, g.vertexValues(), weight)
	}
	return nil
}

// addNumber takes fractions too, which METIS does not, but NetworKit writes.
func (g *grammar) addNumber(p *format.Parser, column int, word []byte) error {
	name := g.columnList[column].Name
	if _, err := strconv.ParseFloat(value.Borrow(word), 64); err != nil {
		return format.NamedError(name, word, errors.New("expected a number, as the header's fmt says"))
	}
	return format.NamedError(name, word, p.AddProperty(column, word))
}
