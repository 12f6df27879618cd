package format

import (
	"bytes"
	"errors"
	"fmt"

	"jgload/schema"
)

// labelsProperty holds all the labels of a vertex that has several, as JanusGraph keeps only one.
const labelsProperty = "labels"

// addLabelsColumn returns the column for a vertex's labels, or -1 if the file has a single-valued one of that name.
func (f *File) addLabelsColumn() int {
	own := f.columnIndex(labelsProperty)
	switch {
	case own < 0:
		f.Columns = append(f.Columns, Column{Name: labelsProperty, Type: schema.String, Cardinality: schema.Set, Declared: true, Implicit: true})
		return len(f.Columns) - 1
	case f.Columns[own].Cardinality == schema.Single:
		return -1
	}
	return own
}

// labelSet takes the labels of one record. The first is its label, and if there are several, all go to a column.
type labelSet struct {
	first   []byte
	several bool
}

func (s *labelSet) add(p *parser, column int, label []byte) error {
	switch {
	case len(label) == 0 || bytes.Equal(label, s.first):
		return nil
	case s.first == nil:
		s.first, p.record.Label = label, label
		return nil
	case p.record.Kind == Edge:
		return errors.New("expected one label, as an edge cannot have several")
	case column < 0:
		return fmt.Errorf("expected one label: several go to the property %s, which this file has as a column that is not a set", labelsProperty)
	case !s.several:
		s.several = true
		if err := p.addProperty(column, s.first); err != nil {
			return err
		}
	}
	return p.addProperty(column, label)
}
