package format

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"jgload/schema"
)

// A copy of Records is this line, each record as an item after its length, the length 0, and a suppliedSummary as JSON.
const suppliedMagic = "jgload records 1\n"

type suppliedSummary struct {
	Vertices, Edges bool
	Columns         []suppliedColumn
}

type suppliedColumn struct {
	Name    string
	On      Place
	Several bool
}

// CopyRecords writes what the format Supplied reads, and counts the records. The same records give the same bytes.
func CopyRecords(ctx context.Context, to io.Writer, records Records) (count int64, err error) {
	out, copier := bufio.NewWriterSize(to, 64<<10), recordCopier{indexes: map[columnKey]int{}}
	out.WriteString(suppliedMagic) // a later call repeats any error
	for record, err := range records {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return 0, err
		}
		count++
		record.Line = cmp.Or(record.Line, count)
		if _, err := out.Write(appendText(out.AvailableBuffer(), copier.item(record))); err != nil {
			return 0, err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return 0, err // a source may end early, and quietly, when its context does
	}
	summary, _ := json.Marshal(copier.suppliedSummary)
	out.Write(append([]byte{0}, summary...))
	return count, out.Flush()
}

type recordCopier struct {
	suppliedSummary
	indexes map[columnKey]int
	element element
	buffer  []byte
}

// item is valid until the next call.
func (c *recordCopier) item(r TextRecord) []byte {
	e, on := &c.element, OnVertex
	if e.reset(Vertex, r.Line); r.Kind == Edge {
		e.kind, on = Edge, OnEdge
	}
	c.Vertices, c.Edges = c.Vertices || e.kind == Vertex, c.Edges || e.kind == Edge
	e.text = append(e.text, strings.ToValidUTF8(r.Text[:min(len(r.Text), maxRecordSize)], "\ufffd")...)
	if err := check(&r); err != nil {
		e.failf("%.4000s", cmp.Or(err.Error(), "bad record"))
	} else {
		if e.labels = append(e.labels, []byte(r.Label)); on == OnVertex {
			e.id = []byte(r.Key)
		} else {
			e.from, e.to = []byte(r.From), []byte(r.To)
		}
		for _, name := range slices.Sorted(maps.Keys(r.Values)) {
			c.addValues(columnKey{name, on}, r.Values[name])
		}
	}
	c.buffer = e.appendTo(c.buffer[:0])
	return c.buffer
}

func check(r *TextRecord) error {
	switch {
	case r.Err != nil:
		return r.Err
	case r.Kind != Vertex && r.Kind != Edge:
		return errors.New("expected the Kind of a vertex or an edge")
	case r.Kind == Vertex && (r.From != "" || r.To != ""), r.Kind == Edge && r.Key != "":
		return errors.New("expected a Key for the Kind Vertex, or From and To for the Kind Edge, but not both")
	}
	texts := []string{r.Label, r.Key, r.From, r.To}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		if name == "" {
			return errors.New("a property has an empty name")
		} else if n := len(r.Values[name]); n > 1 && r.Kind == Edge {
			return fmt.Errorf("property %q: found %d values, expected one, as an edge cannot have several", name, n)
		}
		texts = append(append(texts, name), r.Values[name]...)
	}
	size := 0
	for _, text := range texts {
		if size += len(text); size > maxRecordSize {
			return fmt.Errorf("the record is longer than the limit of %d MiB", maxRecordSize>>20)
		} else if !utf8.ValidString(text) {
			return fmt.Errorf("found %s, expected UTF-8", show([]byte(text)))
		}
	}
	return nil
}

func (c *recordCopier) addValues(key columnKey, values []string) {
	column, known := c.indexes[key]
	switch {
	case len(values) == 0:
		return
	case !known && len(c.Columns) == maxColumns:
		c.element.failf("the source has more than %d property names, the limit", maxColumns)
		return
	case !known:
		column = len(c.Columns)
		c.indexes[key], c.Columns = column, append(c.Columns, suppliedColumn{Name: key.name, On: key.on})
	}
	c.Columns[column].Several = c.Columns[column].Several || len(values) > 1
	for _, text := range values {
		c.element.add(elementValue{column: column, text: []byte(text)})
	}
}

// supplied is the grammar of a copy of Records.
type supplied struct{ elements }

func (f *File) inspectSupplied(ctx context.Context) error {
	g := &supplied{elements{path: f.Path}}
	f.grammar, f.PlainSize, f.encoding = g, f.Size, nil
	src, err := f.openSource(ctx)
	if err != nil {
		return err
	}
	defer src.close()
	summary, err := g.read(src, func([]byte) bool { return ctx.Err() == nil })
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	f.Vertices, f.Edges = summary.Vertices, summary.Edges
	for _, c := range summary.Columns {
		column := Column{Name: c.Name, On: c.On}
		if c.Several {
			column.Cardinality, column.Declared = schema.List, true
		}
		f.Columns = append(f.Columns, column)
	}
	f.finishElements(&g.elements, false)
	return nil
}

func (g *supplied) decode(src *source, emit func([]byte) bool) error {
	_, err := g.read(src, emit)
	return err
}

func (g *supplied) read(src *source, emit func([]byte) bool) (summary suppliedSummary, err error) {
	damaged := func(cause error) error {
		return errors.Join(fmt.Errorf("%s: this is no whole copy of a program's records", g.path), cause)
	}
	in, item := bufio.NewReaderSize(src.text, 64<<10), make([]byte, len(suppliedMagic))
	if _, err := io.ReadFull(in, item); err != nil || string(item) != suppliedMagic {
		return summary, damaged(err)
	}
	for {
		size, err := binary.ReadUvarint(in)
		if err != nil || size > 4*maxRecordSize {
			return summary, damaged(err)
		} else if size == 0 {
			break
		}
		item = slices.Grow(item[:0], int(size))[:size]
		if _, err := io.ReadFull(in, item); err != nil {
			return summary, damaged(err)
		} else if !emit(item) {
			return summary, errStopped
		}
	}
	if rest, err := io.ReadAll(in); err != nil || json.Unmarshal(rest, &summary) != nil {
		return summary, damaged(err)
	}
	return summary, nil
}
