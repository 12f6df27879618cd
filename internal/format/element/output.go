package element

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

// Parent is the property for the id of the node that holds another.
const Parent = "parent"

// Output takes what the reader of a Document finds, in either pass.
type Output struct {
	*documentGrammar
	survey *survey // nil in the second pass
	emit   func(item []byte) bool
	item   []byte
	err    error
}

// Column returns the index of the column with a name that the file gives. Its type is to hold values of c.Type.
// The name is not kept.
func (o *Output) Column(c format.Column, line int64) int { return o.column(c, false, line) }

// MadeColumn is like Column, for a name that the format makes up. It gives way if the file has that name too.
func (o *Output) MadeColumn(c format.Column, line int64) int { return o.column(c, true, line) }

func (o *Output) column(c format.Column, made bool, line int64) int {
	t := o.columns
	index, known := t.indexes[columnID{c.Name, c.On, made}]
	switch {
	case o.survey == nil && !known:
		o.Failf(line, "the file changed after it was first read")
	case !known && len(t.list) == format.MaxColumns:
		o.Failf(line, "the file has more than %d property names, the limit", format.MaxColumns)
	case !known && len(c.Name) > maxNameSize:
		o.Failf(line, "the property name %s is longer than the limit of %d bytes", format.Show([]byte(c.Name)), maxNameSize)
		return t.add(format.Column{}, made, line) // so that the index is valid
	case !known:
		index = t.add(c, made, line)
	}
	if o.survey != nil {
		t.list[index].types.add(c.Type)
	}
	return index
}

// HasMade reports whether some element of the file has a made column. In the survey, that is only known so far.
func (o *Output) HasMade(name string, on format.Place) bool {
	_, known := o.columns.indexes[columnID{name, on, true}]
	return known
}

// Add gives an element a value that the file has as the given type. Blank text is a value only if it is a String,
// or is Untyped and not to be detected. Add reports whether there was a value.
func (o *Output) Add(e *Element, column int, typ schema.Type, text []byte) bool {
	if o.err != nil {
		return false
	}
	c := &o.columns.list[column]
	isText := typ == schema.String || typ == schema.Untyped && !c.Detect
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 && !isText && (typ != schema.Character || len(text) == 0) {
		return false
	}
	if format.OrString(typ) != schema.String && len(trimmed) > 0 {
		text = trimmed
	}
	isReal := typ == schema.Float || typ == schema.Double
	isNaN := isReal && value.IsAnyOf(text, "NaN")
	switch {
	case o.survey != nil:
		c.types.add(typ)
		c.hasNaN = c.hasNaN || isNaN
		c.hasReal = c.hasReal || isReal && !isNaN
		c.hasHuge = c.hasHuge || typ == schema.Long && isBeyondLong(text)
	case !isNaN || !c.skipsNaN:
		e.Add(Value{Column: column, Text: e.Keep(text)})
	}
	return true
}

// AddText gives an element a String in a made column, unless the text is blank.
func (o *Output) AddText(e *Element, name string, text []byte) {
	if len(bytes.TrimSpace(text)) > 0 {
		o.Add(e, o.MadeColumn(format.Column{Name: name, On: e.Place(), Weak: true}, e.Line), schema.String, text)
	}
}

// AddDigits adds a String that is a Long if the column also has numbers.
func (o *Output) AddDigits(e *Element, column int, text []byte) {
	if o.survey == nil {
		o.Add(e, column, schema.Long, text)
	} else {
		o.columns.list[column].hasDigits = true
	}
}

// AddEmptyList adds nothing to a column of lists. In any other, the text is a String.
func (o *Output) AddEmptyList(e *Element, column int, text []byte) {
	if o.err != nil {
		return
	}
	if c := &o.columns.list[column]; o.survey != nil {
		c.hasEmptyList = true
	} else if c.Cardinality != schema.List {
		o.Add(e, column, schema.String, text)
	}
}

// DeclareList makes a column of vertices a LIST. An edge cannot have one, so its lists must be added as text.
func (o *Output) DeclareList(column int, line int64) {
	if o.survey == nil || o.columns.list[column].hasLists {
		return
	}
	c := &o.columns.list[column]
	c.hasLists = true
	if c.On == format.OnVertex {
		c.Cardinality, c.Declared = schema.List, true
	} else {
		o.Noticef(line, "an edge cannot have a LIST, so the lists in %q are kept as text", c.Name)
	}
}

// Emit passes on an element, which the caller may then reuse.
func (o *Output) Emit(e *Element) {
	if o.err != nil {
		return
	}
	if o.survey != nil {
		o.survey.countDirection(e)
	} else {
		e.bothWays = o.undirected.loadsBothWays(e)
		slices.SortStableFunc(e.Values, func(a, b Value) int { return a.Column - b.Column })
		o.item = e.AppendTo(o.item[:0])
	}
	if !o.emit(o.item) {
		o.err = format.ErrStopped
	}
}

// SetUndirected says that the edges are undirected, unless they say otherwise. It may come after them.
func (o *Output) SetUndirected(line int64) {
	if o.survey != nil {
		o.survey.undirectedLine = line
	}
}

// SkipGraphAttribute notes a value of the graph as a whole, for which JanusGraph has no place.
func (o *Output) SkipGraphAttribute(name string, line int64) {
	if o.survey != nil {
		o.survey.addGraphAttribute(strings.Clone(name), line)
	}
}

// Noticef tells the user something, once for each file. The message must not hold a record's values.
func (o *Output) Noticef(line int64, format string, args ...any) {
	if o.survey == nil {
		return
	}
	if message := fmt.Sprintf(format, args...); !o.survey.said[message] {
		o.survey.said[message] = true
		o.survey.notes.Noticef(line, "%s", message)
	}
}

// CheckCount ends the reading unless the file has as many as it declares.
func (o *Output) CheckCount(declared format.Count, found int64) {
	if o.err == nil {
		o.err = declared.Check(&format.Notes{Path: o.path}, found)
	}
}

// Failf ends the reading with a fault of the file.
func (o *Output) Failf(line int64, format string, args ...any) {
	if o.err == nil {
		o.err = &parsers.Error{File: o.path, Line: line, Err: fmt.Errorf(format, args...)}
	}
}
