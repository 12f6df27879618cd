package supplied

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/parsers"
)

// Copy writes what the format Supplied reads, and counts the records. The same records give the same bytes.
func Copy(ctx context.Context, to io.Writer, records parsers.Records) (count int64, err error) {
	out := bufio.NewWriterSize(to, 64<<10)
	copier := copier{indexes: map[element.ColumnKey]int{}}
	out.WriteString(magic) // a later call repeats any error
	for record, err := range records {
		err = cmp.Or(err, context.Cause(ctx))
		if err != nil {
			return 0, err
		}
		count++
		record.Line = cmp.Or(record.Line, count)
		if _, err := out.Write(format.AppendText(out.AvailableBuffer(), copier.item(record))); err != nil {
			return 0, err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return 0, err // a source may end early, and quietly, when its context does
	}
	summary, _ := json.Marshal(copier.summary)
	out.Write(append([]byte{0}, summary...))
	return count, out.Flush()
}

type copier struct {
	summary
	indexes map[element.ColumnKey]int
	element element.Element
	buffer  []byte
}

// item is valid until the next call.
func (c *copier) item(r parsers.TextRecord) []byte {
	e := &c.element
	on := format.OnVertex
	e.Reset(parsers.Vertex, r.Line)
	if r.Kind == parsers.Edge {
		e.Kind = parsers.Edge
		on = format.OnEdge
	}
	c.Vertices = c.Vertices || e.Kind == parsers.Vertex
	c.Edges = c.Edges || e.Kind == parsers.Edge
	e.Text = append(e.Text, strings.ToValidUTF8(r.Text[:min(len(r.Text), format.MaxRecordSize)], "\ufffd")...)
	if err := check(&r); err != nil {
		e.Failf("%.4000s", cmp.Or(err.Error(), "bad record"))
	} else {
		e.Labels = append(e.Labels, []byte(r.Label))
		if on == format.OnVertex {
			e.ID = []byte(r.Key)
		} else {
			e.From, e.To = []byte(r.From), []byte(r.To)
		}
		for _, name := range slices.Sorted(maps.Keys(r.Values)) {
			c.addValues(element.ColumnKey{Name: name, On: on}, r.Values[name])
		}
	}
	c.buffer = e.AppendTo(c.buffer[:0])
	return c.buffer
}

func check(r *parsers.TextRecord) error {
	switch {
	case r.Err != nil:
		return r.Err
	case r.Kind != parsers.Vertex && r.Kind != parsers.Edge:
		return errors.New("expected the Kind of a vertex or an edge")
	case r.Kind == parsers.Vertex && (r.From != "" || r.To != ""), r.Kind == parsers.Edge && r.Key != "":
		return errors.New("expected a Key for the Kind Vertex, or From and To for the Kind Edge, but not both")
	}
	texts := []string{r.Label, r.Key, r.From, r.To}
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		if name == "" {
			return errors.New("a property has an empty name")
		}
		if n := len(r.Values[name]); n > 1 && r.Kind == parsers.Edge {
			return fmt.Errorf("property %q: found %d values, expected one, as an edge cannot have several", name, n)
		}
		texts = append(append(texts, name), r.Values[name]...)
	}
	size := 0
	for _, text := range texts {
		size += len(text)
		if size > format.MaxRecordSize {
			return format.ErrLongRecord
		}
		if !utf8.ValidString(text) {
			return fmt.Errorf("found %s, expected UTF-8", format.Show([]byte(text)))
		}
	}
	return nil
}

func (c *copier) addValues(key element.ColumnKey, values []string) {
	column, known := c.indexes[key]
	switch {
	case len(values) == 0:
		return
	case !known && len(c.Columns) == format.MaxColumns:
		c.element.Failf("the source has more than %d property names, the limit", format.MaxColumns)
		return
	case !known:
		column = len(c.Columns)
		c.indexes[key] = column
		c.Columns = append(c.Columns, summaryColumn{Name: key.Name, On: key.On})
	}
	c.Columns[column].Several = c.Columns[column].Several || len(values) > 1
	for _, text := range values {
		c.element.Add(element.Value{Column: column, Text: []byte(text)})
	}
}
