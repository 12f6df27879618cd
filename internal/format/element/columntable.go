package element

import (
	"strings"

	"jgload/internal/format"
	"jgload/schema"
)

// maxNameSize bounds the memory of a file's columns.
const maxNameSize = 4096

// columnTable has the columns of a Document. It does not change after the survey.
type columnTable struct {
	list    []surveyedColumn
	indexes map[columnID]int
}

type columnID struct {
	name string
	on   format.Place
	made bool
}

type surveyedColumn struct {
	format.Column
	contents
	made     bool
	line     int64 // where it was first met
	hasLists bool
	skipsNaN bool
}

// contents is what the survey has seen of a column, or of all those with one name.
type contents struct {
	types           typeSet
	hasNaN, hasReal bool // a real is any other Float or Double
	hasDigits       bool
	hasHuge         bool // a whole number that no Long holds, though the file says so
	hasEmptyList    bool
}

type typeSet uint32

const (
	realTypes   typeSet = 1<<schema.Float | 1<<schema.Double
	numberTypes typeSet = 1<<schema.Byte | 1<<schema.Short | 1<<schema.Integer | 1<<schema.Long | realTypes
	wordTypes   typeSet = 1<<schema.String | 1<<schema.Boolean
)

func (s *typeSet) add(t schema.Type) { *s |= 1 << t }

func (t *columnTable) add(c format.Column, made bool, line int64) int {
	if t.indexes == nil {
		t.indexes = map[columnID]int{}
	}
	kept := format.Column{Name: strings.Clone(c.Name), On: c.On, Detect: c.Detect, Weak: c.Weak}
	t.indexes[columnID{kept.Name, kept.On, made}] = len(t.list)
	t.list = append(t.list, surveyedColumn{Column: kept, made: made, line: line})
	return len(t.list) - 1
}

// settle gives each column its name and its type.
func (t *columnTable) settle(notes *format.Notes) *Columns {
	byName := map[string]contents{}
	for i := range t.list {
		c := &t.list[i]
		t.giveWay(c, notes)
		if c.hasEmptyList && c.Cardinality == schema.List {
			notes.Noticef(c.line, "JanusGraph has no empty LIST, so a vertex whose %q is empty does not get that property", c.Name)
		} else if c.hasEmptyList {
			c.types.add(schema.String)
		}
		all := byName[c.Name]
		all.types |= c.types
		all.hasNaN = all.hasNaN || c.hasNaN
		all.hasReal = all.hasReal || c.hasReal
		all.hasHuge = all.hasHuge || c.hasHuge
		byName[c.Name] = all
	}
	columns := NewColumns(notes)
	for i := range t.list {
		c := &t.list[i]
		c.settleOddValues(byName[c.Name], notes)
		column := c.Column
		for typ := schema.String; typ <= schema.Geoshape; typ++ {
			if c.types&(1<<typ) != 0 {
				columns.Widen(&column, typ, c.line)
			}
		}
		column.Detect = column.Detect && byName[c.Name].types&^(1<<schema.Untyped) == 0
		columns.Add(column)
	}
	return columns
}

// giveWay renames a made column whose name the file uses on the same kind of element.
func (t *columnTable) giveWay(c *surveyedColumn, notes *format.Notes) {
	wanted := c.Name
	for c.made {
		if _, taken := t.indexes[columnID{c.Name, c.On, false}]; !taken {
			break
		}
		c.Name += "_"
	}
	if c.Name != wanted {
		notes.Noticef(c.line, "the file has an attribute called %q, so what would go to that property goes to %q", wanted, c.Name)
	}
}

// settleOddValues decides on the values whose meaning depends on all others of the name.
func (c *surveyedColumn) settleOddValues(all contents, notes *format.Notes) {
	if c.hasDigits && all.types&numberTypes != 0 {
		c.types.add(schema.Long)
	} else if c.hasDigits {
		if all.types&wordTypes == 0 {
			notes.Noticef(c.line, "%q has only long numbers in quotes, as NetworkX writes those beyond 32 bits; "+
				"it is a String unless a schema file makes it a Long", c.Name)
		}
		c.types.add(schema.String)
	}
	// Python's integers have no limit, and NetworkX calls each a long.
	if all.hasHuge {
		c.types, c.Weak = 1<<schema.String, true
	}
	if c.hasHuge {
		notes.Noticef(c.line, "%q has a whole number that no Long holds, so it is a String unless the schema says otherwise", c.Name)
	}
	// pandas marks missing text with NaN, which NetworkX then writes as a number.
	c.skipsNaN = c.hasNaN && !all.hasReal && all.types&wordTypes != 0
	if c.skipsNaN {
		c.types &^= realTypes
		notes.Noticef(c.line, "%q has NaN among values that are no numbers, so NaN is read as no value", c.Name)
	}
}
