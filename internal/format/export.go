package format

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"jgload/internal/archive"
	"jgload/schema"
)

// exportPart is the grammar of a part of an export. An item is a record after its number, which stands for a line.
type exportPart struct {
	*archive.Header
	path       string
	labels     [][]byte
	own, metas []int // the column of each key
}

func (f *File) inspectExport(ctx context.Context) error {
	src, err := f.openSource(ctx)
	if err != nil {
		return err
	}
	defer src.close()
	g := &exportPart{path: f.Path}
	if g.Header, f.start.offset, err = archive.ReadHeader(src.text); err != nil {
		return readError(f.Path, 1, err)
	}
	f.grammar, f.Vertices, f.Edges, f.PlainSize = g, !g.Edges, g.Edges, src.estimatePlainSize(f.Size)
	for _, label := range g.Labels {
		g.labels = append(g.labels, []byte(label))
	}
	column := func(key archive.Key, used bool, on Place) int {
		if used {
			f.Columns = append(f.Columns, Column{Name: key.Name, Type: key.Type, On: on})
		}
		return len(f.Columns) - 1
	}
	on := OnVertex
	if g.Edges {
		on = OnEdge
	}
	for _, key := range g.Keys {
		g.own, g.metas = append(g.own, column(key, key.Used, on)), append(g.metas, column(key, key.Meta, OnProperty))
	}
	return nil
}

func (g *exportPart) decode(src *source, emit func([]byte) bool) (err error) {
	in := bufio.NewReaderSize(src.text, 64<<10)
	var record, item []byte
	for number := int64(1); ; number++ {
		if record, err = archive.Next(in, record); err == io.EOF {
			return nil
		} else if err != nil {
			return readError(g.path, number, err)
		}
		if item = appendText(binary.AppendUvarint(item[:0], uint64(number)), record); !emit(item) {
			return nil
		}
	}
}

func (g *exportPart) parse(p *parser, text []byte) {
	var e archive.Record
	id := func(n uint64) schema.Value { return schema.Value{Type: schema.Long, Int: int64(n)} }
	for in, r := items(text), &p.record; len(in) > 0; p.yield(r) {
		r.Line, r.Properties = int64(in.number()), r.Properties[:0]
		if r.Err = g.Parse(&e, in.text()); g.Edges {
			r.Kind, r.From.Key, r.To.Key = Edge, id(e.From), id(e.To)
		} else {
			r.Kind, r.Key = Vertex, id(e.ID)
		}
		if p.describe {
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
			if key := &g.Keys[v.Key]; p.types[column] != key.Type {
				r.Err = fmt.Errorf("property %q: found a value of the type %s, expected %s", key.Name, key.Type, p.types[column])
			}
			r.Properties = append(r.Properties, Property{column, schema.Value{Stored: true, Bytes: v.Bare}})
		}
	}
}
