package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"jgload/schema"
)

// element is a vertex or an edge of GraphSON or GraphML, with all values as text. Their decoders pass it to the
// workers as an item: each field below in turn, a number as a uvarint and a text after its length.
type element struct {
	kind          Kind
	line          int64
	text, problem []byte
	id, from, to  []byte // an edge's id may be empty
	labels        [][]byte
	values        []elementValue
	size          int // of the values' texts; it is not part of the item
}

type elementValue struct {
	column int
	text   []byte
	whole  bool // the file has it as an integer
}

// add makes the element a bad record once it is full. A default or a meta-property may be added many times, so the
// size of the element's own text is no bound.
func (e *element) add(v elementValue) {
	if e.size += len(v.text); len(e.values) == maxValues || e.isBeyondLimits() {
		e.failf("the record is beyond the limits of %d values and %d MiB", maxValues, maxRecordSize>>20)
		e.size = maxRecordSize + 1
		return
	}
	e.values = append(e.values, v)
}

func (e *element) isBeyondLimits() bool { return e.size > maxRecordSize }

func (e *element) reset(kind Kind, line int64) {
	*e = element{kind: kind, line: line, text: e.text[:0], labels: e.labels[:0], values: e.values[:0]}
}

// failf makes the element a bad record. The first cause stands.
func (e *element) failf(format string, args ...any) {
	if len(e.problem) == 0 {
		e.problem = fmt.Appendf(nil, format, args...)
	}
}

func appendText(item, text []byte) []byte {
	return append(binary.AppendUvarint(item, uint64(len(text))), text...)
}

func (e *element) appendTo(item []byte) []byte {
	item = binary.AppendUvarint(append(item, byte(e.kind)), uint64(e.line))
	for _, text := range [...][]byte{e.text, e.problem, e.id, e.from, e.to} {
		item = appendText(item, text)
	}
	item = binary.AppendUvarint(item, uint64(len(e.labels)))
	for _, label := range e.labels {
		item = appendText(item, label)
	}
	item = binary.AppendUvarint(item, uint64(len(e.values)))
	for _, v := range e.values {
		tag := uint64(v.column) << 1
		if v.whole {
			tag |= 1
		}
		item = appendText(binary.AppendUvarint(item, tag), v.text)
	}
	return item
}

// items is what is left of a chunk that a decoder made.
type items []byte

func (in *items) number() uint64 {
	n, size := binary.Uvarint(*in)
	*in = (*in)[size:]
	return n
}

// flag reads a byte that is 0 or 1. Unlike number, it is small enough to be inlined.
func (in *items) flag() bool {
	set := (*in)[0] == 1
	*in = (*in)[1:]
	return set
}

func (in *items) text() []byte {
	size := in.number()
	text := (*in)[:size:size]
	*in = (*in)[size:]
	return text
}

func (e *element) read(in *items) {
	e.kind, e.line = Kind(in.number()), int64(in.number())
	e.text, e.problem, e.id, e.from, e.to = in.text(), in.text(), in.text(), in.text(), in.text()
	e.labels, e.values = e.labels[:0], e.values[:0]
	for range in.number() {
		e.labels = append(e.labels, in.text())
	}
	for range in.number() {
		tag := in.number()
		e.values = append(e.values, elementValue{int(tag >> 1), in.text(), tag&1 == 1})
	}
}

// elements is the part of a grammar that makes records of elements.
type elements struct {
	path         string
	firstLine    int64
	names        []string // of the columns
	labelsColumn int
}

// finishElements is called once the file's columns are known. A name has one type, whatever it is on.
func (f *File) finishElements(g *elements, severalLabels bool) {
	if g.labelsColumn = -1; severalLabels {
		g.labelsColumn = f.addLabelsColumn()
	}
	first := map[string]*Column{}
	for i := range f.Columns {
		c := &f.Columns[i]
		if g.names = append(g.names, c.Name); first[c.Name] == nil {
			first[c.Name] = c
		}
		f.widen(first[c.Name], c.Type, f.start.line)
	}
	for i := range f.Columns {
		f.Columns[i].Type = first[f.Columns[i].Name].Type
	}
	// These formats have their own ways to write a number, and no value.
	f.notation.decimalComma, f.notation.null = false, nil
}

func (g *elements) parse(p *parser, text []byte) {
	var e element
	for in, r := items(text), &p.record; len(in) > 0; p.yield(r) {
		e.read(&in)
		p.scratch = p.scratch[:0]
		r.Kind, r.Line, r.Text = e.kind, e.line, e.text
		r.Err = g.fill(p, &e)
	}
}

func (g *elements) fill(p *parser, e *element) error {
	r := &p.record
	switch {
	case len(e.problem) > 0:
		return errors.New(string(e.problem))
	case !p.validText(e.text):
		return errEncoding
	}
	r.Label, r.EdgeID, r.Properties = nil, nil, r.Properties[:0]
	var err error
	if e.kind == Vertex {
		err = namedError("id", e.id, p.parseKey(&r.Key, e.id))
	} else {
		if r.Label = p.edgeLabel; len(e.id) > 0 {
			r.EdgeID = e.id
		}
		if err = namedError("source", e.from, p.parseKey(&r.From.Key, e.from)); err == nil {
			err = namedError("target", e.to, p.parseKey(&r.To.Key, e.to))
		}
	}
	for i := 0; i < len(e.values) && err == nil; i++ {
		v := e.values[i]
		if err = p.addProperty(v.column, p.trimUnlessText(v.column, v.text)); err == nil && v.whole {
			err = checkExact(&r.Properties[len(r.Properties)-1].Value, v.text)
		}
		if err != nil {
			err = namedError(fmt.Sprintf("property %q", g.names[v.column]), v.text, err)
		}
	}
	var labels labelSet
	for i := 0; i < len(e.labels) && err == nil; i++ {
		err = namedError("label", e.labels[i], labels.add(p, g.labelsColumn, e.labels[i]))
	}
	return err
}

// namedError describes a bad value in a format whose values have no order. It is nil if the cause is.
func namedError(name string, value []byte, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s: found %s, %w", name, show(value), cause)
}

// columnKey finds a column by what it is called and what it is on.
type columnKey struct {
	name string
	on   Place
}

// addOrWiden returns the index of a column, having made its type wide enough for one more kind of value.
func (f *File) addOrWiden(indexes map[columnKey]int, column Column, line int64) (int, error) {
	i, known := indexes[columnKey{column.Name, column.On}]
	switch {
	case known:
		f.widen(&f.Columns[i], column.Type, line)
		return i, nil
	case len(f.Columns) == maxColumns:
		return 0, f.errorf(line, "the file has more than %d property names, the limit", maxColumns)
	}
	indexes[columnKey{column.Name, column.On}] = len(f.Columns)
	f.Columns = append(f.Columns, column)
	return len(f.Columns) - 1, nil
}

func (f *File) widen(column *Column, t schema.Type, line int64) {
	wider, fits := Wider(column.Type, t)
	if !fits && !slices.Contains(f.mixed, column.Name) {
		f.noticef(line, "%q has values of the types %s and %s, so it is a String unless the schema says otherwise", column.Name, column.Type, t)
		f.mixed = append(f.mixed, column.Name)
	}
	column.Type = wider
}
