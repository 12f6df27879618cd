package store

import (
	"context"
	"errors"
	"time"

	"jgload/internal/archive"
	"jgload/internal/document"
	"jgload/internal/janus"
	"jgload/schema"
)

// Schema reads and extends a graph's schema.
type Schema interface {
	// Describe returns the graph's settings and catalog as they are now. The catalog includes assumed, if that is not nil.
	Describe(ctx context.Context, assumed *schema.Schema) (*Info, error)
	Dump(ctx context.Context) (*schema.Schema, error)
	// Apply creates what the graph lacks of a schema, and returns that.
	Apply(ctx context.Context, want *schema.Schema, opt schema.ApplyOptions) ([]schema.Change, error)
	// Rows returns the keys of the rows in which the schema is stored, by the name of their table.
	Rows(ctx context.Context) (map[string][][]byte, error)
}

// Reference is JanusGraph's own encoder and decoder, so that jgload's are never their own judge.
type Reference interface {
	// Probe encodes elements without storing them, and returns a refusal unless they get the cells that jgload gave them.
	Probe(ctx context.Context, probes []Probe) error
	// ProbeDocuments returns an Uncovered unless sample elements get the documents that a format gives them. It stores nothing.
	ProbeDocuments(ctx context.Context, format *document.Format) error
	// ReadBack returns an Unread unless it finds the cells, and can decode them. Once it returns, the server's clock is past
	// their timestamp.
	ReadBack(ctx context.Context, table janus.Table, samples []Sample) error
	// ReadVertices leaves out the vertices that cannot be read.
	ReadVertices(ctx context.Context, ids []uint64) (map[uint64]VertexText, error)
}

// Probe is a sample vertex, or a sample edge if it has a target. Each of its keys has the ProbeValue of its type.
type Probe struct {
	Vertex   uint64   `json:"vertex"`
	Target   uint64   `json:"target,omitempty"`
	Label    uint64   `json:"label,omitempty"`
	Relation uint64   `json:"relation"`
	Keys     []uint64 `json:"keys"`
	// Meta are the keys of the meta-properties that each of a vertex's properties has.
	Meta []uint64 `json:"meta,omitempty"`
	// Cells are jgload's, each as its table's name, and its key, column and value in hexadecimal.
	Cells []string `json:"-"`
}

// ProbeValue returns the value that a Probe has for the keys of a type.
func ProbeValue(t schema.Type) janus.Value {
	value := probeValues[t]
	value.Type = t
	return value
}

// probeValues are those of probe.groovy.
var probeValues = map[schema.Type]janus.Value{
	schema.String:    {Bytes: []byte("aé😀")},
	schema.Character: {Int: '€'},
	schema.Boolean:   {Int: 1},
	schema.Byte:      {Int: -3},
	schema.Short:     {Int: -300},
	schema.Integer:   {Int: -70000},
	schema.Long:      {Int: -5000000000},
	schema.Float:     {Float: -1.5},
	schema.Double:    {Float: 2.25},
	schema.Date:      {Int: -1234},
	schema.Instant:   {Int: 1700000000, Nanos: 5},
	schema.UUID:      {Bytes: []byte("\x00\x00\x00\x00\x00\x00\x00\x01\xff\xff\xff\xff\xff\xff\xff\xfe")},
	schema.Geoshape:  {Float: 59.5, Lon: -10.25},
}

// Unread is the error for a cell that JanusGraph does not find as it was written.
type Unread string

func (u Unread) Error() string { return string(u) }

// IsUnread finds an Unread in an error.
func IsUnread(err error) bool {
	_, is := errors.AsType[Unread](err)
	return is
}

// VertexText describes a vertex.
type VertexText struct {
	Label string
	// Lines has one for each value and each end of an edge: "ID KEY", "ID LABEL to VERTEX" or "ID LABEL from VERTEX".
	// "=VALUE" follows the key of a Boolean or a whole number.
	Lines []string
	// Unlisted has the indexes that do not find the vertex.
	Unlisted []string
}

// Cache is the server's cache.db-cache, which does not hear of cells that a Writer changes.
type Cache interface {
	Clear(ctx context.Context) error
}

// Commits tells of transactions that may still be writing. JanusGraph stamps all cells of a commit with the time of its start.
type Commits interface {
	// UnderWay counts the server's own that have a timestamp up to some time, and the other processes that have the graph open.
	UnderWay(ctx context.Context, until time.Time) (commits, otherInstances int, _ error)
}

// MixedIndexes has the server work on them, in any search backend.
type MixedIndexes interface {
	// Reach fails if an index is in Elasticsearch, and that is absent or refuses JanusGraph's login.
	Reach(ctx context.Context, index string) error
	// Steady keeps a Lucene index usable when a change of schema is announced during a write, and mends one that was not.
	Steady(ctx context.Context, index string) error
	// Reindex fills an index from the whole graph as it is now.
	Reindex(ctx context.Context, index string, progress func(scanned int64)) (Reindexed, error)
	// Await gives a search backend that shows its writes only after a while the time to show so many documents.
	Await(ctx context.Context, index string, documents int64) error
	// Publish returns once an index in Elasticsearch shows all that it has accepted.
	Publish(ctx context.Context, index string) error
	// Count returns the number of documents that an index shows now.
	Count(ctx context.Context, index string) (int64, error)
	// Documents yields each element that has a document. It leaves out vertices with String ids; those ends of an edge are 0.
	Documents(ctx context.Context, index string, yield func(Element)) error
	// Remove takes out the documents of some elements, if there are any. Restore writes them anew from the elements as they are,
	// and removes those of elements that are gone. The elements must be of the kind that the index is on.
	Remove(ctx context.Context, index string, elements []Element) error
	Restore(ctx context.Context, index string, elements []Element) error
}

// Reindexed is what a finished reindex says of itself. Without failures, the search backend has accepted all its documents.
type Reindexed struct{ Scanned, Failures, Documents int64 }

// Variables are those of the graph, less those of the ledger.
type Variables interface {
	Read(ctx context.Context) (VariableList, error)
	Set(ctx context.Context, variables []archive.Variable) error
}

// VariableList is in order of name.
type VariableList struct {
	Kept []archive.Variable
	// LeftOut names those whose values are of none of the schema's types.
	LeftOut []string
}
