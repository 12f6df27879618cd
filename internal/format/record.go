package format

import "jgload/schema"

// LoneSource is a record that names a vertex as an edge would, as does an adjacency line that has no targets. Only From is set.
const LoneSource = Edge + 1

// Record is one vertex or edge of the input. It and all that it points to are reused for the next record.
type Record struct {
	Kind Kind
	Line int64  // where the record starts, from 1; in Parquet, its row
	Text []byte // the record as written, for the rejects file; see Chunk.Describe
	// Err makes this a bad record, of which only Kind, Line and Text are meaningful. It gives the column, the value
	// and what was expected, but not the file or the line.
	Err error

	Label      []byte       // empty for the default label
	Key        schema.Value // of a vertex
	KeyColumn  KeyColumn    // of a vertex
	From, To   Endpoint     // of an edge
	SameFrom   bool         // if set, From equals that of the chunk's previous record, which was a good edge
	EdgeID     []byte       // the source's own id for an edge, or nil; edges that share one are merged
	Listed     []int        // of a vertex: those of the columns with Lists whose values came in an array
	Properties []Property   // a column with several values appears once for each, with no other column of the element between
}

// KeyColumn is the id space of a key: JobKey, or one more than the index of a Column that has a Key.
type KeyColumn int

// JobKey is the id space of the property that the job names.
const JobKey KeyColumn = 0

// Endpoint names the vertex at one end of an edge.
type Endpoint struct {
	Key       schema.Value
	KeyColumn KeyColumn
	Label     []byte // the label that the vertex must have; empty for any
	Creates   bool   // the vertex is created if it is missing, whatever the job's policy
}

// Property is one value of a record.
type Property struct {
	Column int // index into File.Columns
	Value  schema.Value
}

// Place is what a column's values belong to.
type Place uint8

// The places.
const (
	OnVertex Place = iota
	OnEdge
	OnProperty // a meta-property, of the last value before it that is on the vertex
)

// Column is a property that a file's records can carry.
type Column struct {
	Name string // of a key column, empty for the job's key property
	On   Place
	// Type is what the header declares, or Untyped. The caller may change it before File.Open; values are parsed as
	// this type, and as String if it is left Untyped.
	Type schema.Type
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
	case low == schema.Untyped || low == high, isInteger(low) && isInteger(high), low == schema.Date && high == schema.Instant:
		return high, true
	case low >= schema.Byte && high <= schema.Double:
		return schema.Double, true
	case high == schema.Character:
		return schema.String, true
	}
	return schema.String, false
}
