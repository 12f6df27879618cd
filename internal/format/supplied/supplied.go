// Package supplied writes and reads the copy of the records that a program supplies. An unfinished job keeps its copy, so the
// form is a stored one.
package supplied

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/parsers"
	"jgload/schema"
)

// A copy of Records is this line, each record as an item after its length, the length 0, and a summary as JSON.
const magic = "jgload records 1\n"

type summary struct {
	Vertices, Edges bool
	Columns         []summaryColumn
}

type summaryColumn struct {
	Name    string
	On      format.Place
	Several bool
}

// grammar reads a copy of Records.
type grammar struct {
	element.Grammar
	path string
}

// Inspect is a format.InspectFunc. It reads the whole copy, whose columns are at its end.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	body := format.Body{PlainSize: src.Size}
	text, err := src.OpenText(ctx, body)
	if err != nil {
		return format.Layout{}, err
	}
	defer text.Close()
	g := &grammar{path: src.Path}
	summary, err := g.read(text, func([]byte) bool { return ctx.Err() == nil })
	if err != nil {
		return format.Layout{}, cmp.Or(context.Cause(ctx), err)
	}
	columns := element.NewColumns(src.Notes)
	for _, c := range summary.Columns {
		column := format.Column{Name: c.Name, On: c.On}
		if c.Several {
			column.Cardinality, column.Declared = schema.List, true
		}
		columns.Add(column)
	}
	layout := format.Layout{Format: parsers.Supplied, Grammar: g, Body: body, Vertices: summary.Vertices, Edges: summary.Edges}
	return columns.Finish(layout, &g.Grammar, false), nil
}

func (g *grammar) Decode(text io.Reader, emit func([]byte) bool) error {
	_, err := g.read(text, emit)
	return err
}

func (g *grammar) read(text io.Reader, emit func([]byte) bool) (summary summary, err error) {
	damaged := func(cause error) error {
		return errors.Join(fmt.Errorf("%s: this is no whole copy of a program's records", g.path), cause)
	}
	in := bufio.NewReaderSize(text, 64<<10)
	item := make([]byte, len(magic))
	if _, err := io.ReadFull(in, item); err != nil || string(item) != magic {
		return summary, damaged(err)
	}
	for {
		size, err := binary.ReadUvarint(in)
		if err != nil || size > 4*format.MaxRecordSize {
			return summary, damaged(err)
		}
		if size == 0 {
			break
		}
		item = slices.Grow(item[:0], int(size))[:size]
		if _, err := io.ReadFull(in, item); err != nil {
			return summary, damaged(err)
		} else if !emit(item) {
			return summary, format.ErrStopped
		}
	}
	if rest, err := io.ReadAll(in); err != nil || json.Unmarshal(rest, &summary) != nil {
		return summary, damaged(err)
	}
	return summary, nil
}
