// Package definitions is a graph's schema as JanusGraph Server reports it, in the answer to groovy.Describe.
// Both a schema.Schema and a janus.Catalog are derived from it. Names of constants, such as MULTI or ENABLED, are JanusGraph's.
package definitions

import "encoding/json"

// Request says which of its optional parts the answer to groovy.Describe is to have.
type Request struct {
	// Server adds the graph's configuration and the server's clock beside the definitions.
	Server bool
	// Details adds the fields marked as such. They decide no stored byte, and cost further reads for each definition.
	Details bool
}

// Bindings returns the bindings for groovy.Describe.
func (r Request) Bindings() map[string]any {
	return map[string]any{"withServer": r.Server, "withDetails": r.Details}
}

// All is everything that a graph declares. Its lists are in no fixed order, but ids grow in the order of creation.
type All struct {
	VertexLabels []VertexLabel
	EdgeLabels   []RelationType
	Keys         []RelationType
	Indexes      []Index

	Backends        []string // the names of the graph's indexing backends
	ElasticBackends []string // those of them that are Elasticsearch or OpenSearch
	HasTTL          bool     // the storage backend lets cells expire
	HasInlineKeys   bool     // this version of JanusGraph can copy values into a composite index
}

// The statuses of an index: three on the way to use, and two that mean that somebody is removing it.
const (
	Installed  = "INSTALLED" // not all instances know it yet
	Registered = "REGISTERED"
	Enabled    = "ENABLED" // it has entries for all elements

	Disabled  = "DISABLED" // the server writes to an index in every status but this
	Discarded = "DISCARDED"
)

// Ref is the id and the name of a definition.
type Ref struct {
	ID   uint64
	Name string
}

func IDs(refs []Ref) (ids []uint64) {
	for _, ref := range refs {
		ids = append(ids, ref.ID)
	}
	return ids
}

func Names(refs []Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}

type VertexLabel struct {
	Ref
	Static      bool
	Partitioned bool
	TTL         int      // in seconds
	Properties  []string // a detail: the keys that schema.constraints allows
}

// Layout is what decides the cells of a property key, an edge label, or a vertex-centric index.
type Layout struct {
	Ref
	Status    string
	Direction string // the ends at which an edge has a cell
	SortKey   []Ref
	SortOrder string
	Signature []Ref
}

// RelationType is a property key or an edge label.
type RelationType struct {
	Layout
	Type         string // of a key: its Java class, by the simple name if it is Java's or JanusGraph's own
	Cardinality  string // of a key
	Multiplicity string // of an edge label
	TTL          int    // in seconds
	// Indexes are the vertex-centric indexes on it. JanusGraph names each OWNER-ID:NAME.
	Indexes []Layout

	Consistency string       // a detail
	Properties  []string     // a detail of an edge label: the keys that schema.constraints allows
	Connections []Connection // a detail of an edge label: the ends that schema.constraints allows
}

// Connection is a pair of vertex labels that an edge may join.
type Connection struct{ From, To string }

// Index is a composite or a mixed index.
type Index struct {
	Ref
	On     string // VERTEX, EDGE or PROPERTY
	Only   string // the one label that is indexed, if any
	Fields []Field

	Backend string // empty for a composite index, which alone has the fields below

	Status      string
	Cardinality string // SINGLE if unique; LIST if some field has many values; else SET
	InlineKeys  []string
	Consistency string // a detail
}

// Mixed reports whether the index lives in an indexing backend.
func (ix Index) Mixed() bool { return ix.Backend != "" }

// Field is a key of an index. In a composite index it has only its Ref.
type Field struct {
	Ref
	Status     string
	MappedName string      // what the backend calls the field
	Mapping    string      // in capitals; empty if none was given
	Parameters []Parameter // those besides the status and the mapping that JanusGraph would not set by itself
}

// TwinSuffix ends the name of the second field that a key with the mapping TEXTSTRING has.
const TwinSuffix = "__STRING"

// Parameter is a setting that a mixed index passes to its backend.
type Parameter struct {
	Name  string
	Value json.RawMessage // absent unless it is a number, a boolean, or a string that is not empty
	Text  string          // the value as Java prints it
}
