package format

import (
	"jgload/internal/format/value"
	"jgload/schema"
)

// Place is what a column's values belong to.
type Place uint8

const (
	OnVertex Place = iota
	OnEdge
	OnProperty // a meta-property, of the last value before it that is on the vertex
)

// Column is a property that a file's records can carry.
type Column struct {
	Name string // of a key column, empty for the job's key property
	On   Place
	// Type is what the header declares, or Untyped.
	Type schema.Type
	// Detect marks a column that nothing declares, so that its type is found from its values.
	Detect bool
	// Weak marks a Type that gives way to the graph's, and unless it is String, to that of any header. An Untyped
	// column holds text if nothing else gives it a type, but a Weak one takes the type of any other column.
	Weak bool
	// Cardinality is what the header declares. It is only meaningful if Declared is set.
	Cardinality schema.Cardinality
	Declared    bool
	// Lists marks a column in which one record may have several values, though no header says so.
	Lists bool
	// EqualsKey marks a column of GraphSON in which some vertex has its own id.
	EqualsKey bool
	// Implicit marks a column that the format adds by itself, such as "labels". It may never get a value.
	Implicit bool
	// Key is set if the column is an id space. Its values are then those of Record.Key and Endpoint.Key.
	Key *KeyUse
	// Reading is set by the caller before it opens the file.
	Reading Reading
}

// KeyUse says how a file uses an id space.
type KeyUse struct {
	Records bool   // vertex records have such keys, and not only the ends of edges
	InLabel bool   // a key names a vertex only together with a label
	Label   string // that label, if it is always the same
}

// Wider returns the type that holds the values of two others, and whether it does so other than as text.
func Wider(a, b schema.Type) (schema.Type, bool) {
	switch low, high := min(a, b), max(a, b); {
	case low == schema.Untyped || low == high, value.IsInteger(low) && value.IsInteger(high), low == schema.Date && high == schema.Instant:
		return high, true
	case low >= schema.Byte && high <= schema.Double:
		return schema.Double, true
	case high == schema.Character:
		return schema.String, true
	}
	return schema.String, false
}

// OrString returns the type that a column's values are parsed as.
func OrString(t schema.Type) schema.Type {
	if t == schema.Untyped {
		return schema.String
	}
	return t
}

// Columns collects a file's columns. The zero value is empty.
type Columns struct {
	List   []Column
	byName map[string]int // so that a wide header is not read in quadratic time
}

// Add returns the index of the new column.
func (c *Columns) Add(column Column) int {
	index := len(c.List)
	c.List = append(c.List, column)
	if column.Key == nil && c.Index(column.Name) < 0 {
		if c.byName == nil {
			c.byName = map[string]int{}
		}
		c.byName[column.Name] = index
	}
	return index
}

// AddKey adds a column that has a Key, and returns its id space.
func (c *Columns) AddKey(column Column) KeyColumn { return KeyColumn(c.Add(column) + 1) }

// Index returns the first column of that name which is no id space, or -1.
func (c *Columns) Index(name string) int {
	if i, ok := c.byName[name]; ok {
		return i
	}
	return -1
}

// RowKeyProperty holds the keys that are made up for neo4j-admin's nodes without an id.
const RowKeyProperty = "bulkLoader.row"
