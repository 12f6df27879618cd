package element

import (
	"slices"

	"jgload/internal/format"
	"jgload/schema"
)

// ColumnKey finds a column by what it is called and what it is on.
type ColumnKey struct {
	Name string
	On   format.Place
}

// Columns collects the columns of a file whose values may be of unlike types.
type Columns struct {
	format.Columns
	Indexes map[ColumnKey]int
	notes   *format.Notes
	mixed   []string // the names whose values are of unlike types
}

// NewColumns takes the notes that tell of unlike types.
func NewColumns(notes *format.Notes) *Columns {
	return &Columns{Indexes: map[ColumnKey]int{}, notes: notes}
}

// AddOrWiden returns the index of a column, having made its type wide enough for one more kind of value.
func (c *Columns) AddOrWiden(column format.Column, line int64) (int, error) {
	key := ColumnKey{column.Name, column.On}
	if i, known := c.Indexes[key]; known {
		c.Widen(&c.List[i], column.Type, line)
		return i, nil
	}
	if len(c.List) == format.MaxColumns {
		return 0, c.notes.Errorf(line, "the file has more than %d property names, the limit", format.MaxColumns)
	}
	c.Indexes[key] = c.Add(column)
	return c.Indexes[key], nil
}

// Widen makes a column's type hold the values of another too.
func (c *Columns) Widen(column *format.Column, t schema.Type, line int64) {
	wider, fits := format.Wider(column.Type, t)
	if !fits && !slices.Contains(c.mixed, column.Name) {
		c.notes.Noticef(line, "%q has values of the types %s and %s, so it is a String unless the schema says otherwise",
			column.Name, column.Type, t)
		c.mixed = append(c.mixed, column.Name)
	}
	column.Type = wider
}

// Finish is called once all columns are known. A name gets one type, whatever it is on. It sets up g, which the
// layout's grammar embeds, and completes the layout.
func (c *Columns) Finish(layout format.Layout, g *Grammar, severalLabels bool) format.Layout {
	g.labelsColumn = -1
	if severalLabels {
		g.labelsColumn = c.AddLabels()
	}
	first := map[string]*format.Column{}
	for i, column := range c.List {
		g.names = append(g.names, column.Name)
		if first[column.Name] == nil {
			first[column.Name] = &c.List[i]
		}
		c.Widen(first[column.Name], column.Type, layout.Body.Start.Line)
	}
	for i, column := range c.List {
		c.List[i].Type = first[column.Name].Type
	}
	layout.Columns = c.List
	layout.OwnNumbers, layout.OwnNull = true, true
	return layout
}
