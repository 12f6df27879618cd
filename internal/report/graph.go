package report

import (
	"io"
	"time"
)

// GraphPage is all that the report of a whole graph says.
type GraphPage struct {
	Name  string
	Began time.Time
	Took  time.Duration
	Notes []string // what the figures leave out
	*Graph
}

// Write writes the page.
func (p *GraphPage) Write(out io.Writer) error { return write(out, "graph.html", p) }

// Graph is the figures of a whole graph. loader.Statistics says what each counts.
type Graph struct {
	Vertices, Edges int64
	Shape           *Shape
	EdgeLabels      []EdgeLabel // the commonest first
	Keys            []Key       // by name
	Indexes         []IndexSize // by name

	GhostVertices, DanglingEdges  int64
	UnreadableCells, OpaqueValues int64
}

// EdgeLabel counts edges.
type EdgeLabel struct {
	Name  string
	Edges int64
}

// Key says how often a property key is set.
type Key struct {
	Name, Type, Cardinality string
	// Vertices have Values in all. Meta is the number of values that have the key as a meta-property.
	Vertices, Values, Edges, Meta int64
}

// The kinds of index.
const (
	Composite     = "composite"
	VertexCentric = "vertex-centric"
	Mixed         = "mixed"
)

// IndexSize is the state and the size of an index of any kind.
type IndexSize struct {
	Name, Kind string
	// On is vertex, edge or property, and Only the one label or key that is indexed, if any.
	On, Only string
	Keys     []string
	Unique   bool
	State    string

	// A size is nil if it could not be counted, or if an index of that kind does not have it.
	Entries, Values, Bytes *int64
	Shared                 []Value
}

// Uses is the number of vertices, edges and values that have the key.
func (k Key) Uses() int64 { return k.Vertices + k.Edges + k.Meta }

// MostUses is that of the commonest key.
func (g *Graph) MostUses() (most int64) {
	for _, key := range g.Keys {
		most = max(most, key.Uses())
	}
	return most
}
