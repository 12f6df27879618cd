// Package export reads the parts of an export, whose form is that of package archive.
package export

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"jgload/internal/archive"
	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

// grammar reads a part of an export. An item is a record after its number, which stands for a line.
type grammar struct {
	header     *archive.Header
	path       string
	labels     [][]byte
	own, metas []int // the column of each key; -1 where the header says that no record has it
}

// Inspect is a format.InspectFunc.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	body := format.Body{Encoding: src.Encoding}
	text, err := src.OpenText(ctx, body)
	if err != nil {
		return format.Layout{}, err
	}
	defer text.Close()
	header, size, err := archive.ReadHeader(text)
	if err != nil {
		return format.Layout{}, format.ReadError(src.Path, 1, err)
	}
	body.Start.Offset = size
	body.PlainSize = text.EstimateSize()
	g := &grammar{header: header, path: src.Path}
	for _, label := range g.header.Labels {
		g.labels = append(g.labels, []byte(label))
	}
	var columns format.Columns
	add := func(key archive.Key, used bool, on format.Place) int {
		if !used {
			return -1
		}
		return columns.Add(format.Column{Name: key.Name, Type: key.Type, On: on})
	}
	on := format.OnVertex
	if g.header.Edges {
		on = format.OnEdge
	}
	for _, key := range g.header.Keys {
		g.own = append(g.own, add(key, key.Used, on))
		g.metas = append(g.metas, add(key, key.Meta, format.OnProperty))
	}
	return format.Layout{
		Format: parsers.Export, Grammar: g, Body: body,
		Vertices: !g.header.Edges, Edges: g.header.Edges, Columns: columns.List,
	}, nil
}

func (g *grammar) Decode(text io.Reader, emit func([]byte) bool) (err error) {
	in := bufio.NewReaderSize(text, 64<<10)
	var record, item []byte
	for number := int64(1); ; number++ {
		record, err = archive.Next(in, record)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return format.ReadError(g.path, number, err)
		}
		item = format.AppendText(binary.AppendUvarint(item[:0], uint64(number)), record)
		if !emit(item) {
			return nil
		}
	}
}

func (g *grammar) Parse(p *format.Parser, text []byte) {
	var e archive.Record
	id := func(n uint64) janus.Value { return janus.Value{Type: schema.Long, Int: int64(n)} }
	for in, r := format.Items(text), &p.Record; len(in) > 0; p.Yield(r) {
		r.Line = int64(in.Number())
		r.Properties = r.Properties[:0]
		r.Err = g.header.Parse(&e, in.Text())
		if g.header.Edges {
			r.Kind = parsers.Edge
			r.From.Key = id(e.From)
			r.To.Key = id(e.To)
		} else {
			r.Kind = parsers.Vertex
			r.Key = id(e.ID)
		}
		if p.Describe {
			r.Text = fmt.Appendf(nil, "id %d", e.ID)
		}
		if r.Err != nil {
			continue
		}
		r.Label = g.labels[e.Label]
		for _, v := range e.Values {
			column := g.own[v.Key]
			if v.Meta {
				column = g.metas[v.Key]
			}
			// No conversion is possible, as the bytes go to the graph as they are.
			if key := &g.header.Keys[v.Key]; p.ColumnTypes[column] != key.Type {
				r.Err = fmt.Errorf("property %q: found a value of the type %s, expected %s", key.Name, key.Type, p.ColumnTypes[column])
			}
			r.Properties = append(r.Properties, format.Property{Column: column, Value: janus.Value{Stored: true, Bytes: v.Bare}})
		}
	}
}
