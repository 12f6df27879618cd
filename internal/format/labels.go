package format

import (
	"bytes"
	"errors"
	"fmt"

	"jgload/parsers"
	"jgload/schema"
)

// labelsProperty holds all the labels of a vertex that has several, as JanusGraph keeps only one.
const labelsProperty = "labels"

// DefaultEdgeLabel is that of an edge to which neither its file nor the options give one.
const DefaultEdgeLabel = "link"

// CaptionProperty takes what a file calls a label and is only the text that an element is shown with, as JanusGraph
// reserves that name.
const CaptionProperty = "caption"

// AddLabels returns the column for a vertex's labels, or -1 if the file has a single-valued one of that name.
func (c *Columns) AddLabels() int {
	own := c.Index(labelsProperty)
	switch {
	case own < 0:
		return c.Add(Column{Name: labelsProperty, Type: schema.String, Cardinality: schema.Set, Declared: true, Implicit: true})
	case c.List[own].Cardinality == schema.Single:
		return -1
	}
	return own
}

// LabelSet takes the labels of one record. The first is its label, and if there are several, all go to a column.
type LabelSet struct {
	first   []byte
	several bool
}

// Add takes the column that Columns.AddLabels gave.
func (s *LabelSet) Add(p *Parser, column int, label []byte) error {
	switch {
	case len(label) == 0 || bytes.Equal(label, s.first):
		return nil
	case s.first == nil:
		s.first = label
		p.Record.Label = label
		return nil
	case p.Record.Kind == parsers.Edge:
		return errors.New("expected one label, as an edge cannot have several")
	case column < 0:
		return fmt.Errorf("expected one label: several go to the property %s, which this file has as a column that is not a set", labelsProperty)
	case !s.several:
		s.several = true
		if err := p.AddProperty(column, s.first); err != nil {
			return err
		}
	}
	return p.AddProperty(column, label)
}
