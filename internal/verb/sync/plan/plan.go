// Package plan is what a sync is about to do to the graph, as bytes, and the writing of those.
//
// A plan names each element by its id, so applying it twice does no more than applying it once. A sync stores each Part in
// the ledger before it applies it, and the part then takes effect exactly once. Its changes have one of two forms: cells for
// the store (cells.go), or records for a script on the server (script.go).
package plan

import (
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
)

// Plan is what some rows do to the graph.
type Plan struct {
	// Parts are each to be stored and applied in turn. A plan of the binlog's changes has at most one.
	Parts    [][]byte
	HasMarks bool
	Effect   Effect
	// Cut, if set, is all that the plan has. So many of the changes must be made before the rest can be planned.
	Cut int

	Rejects  []facts.Reject
	Skipped  int64 // edges with a missing end
	Detached int64 // edges that go with a vertex, though no change withdrew them
	// LacksEdges says that some part of a row is left out, and Postponed that this may be due to a stale graph.
	LacksEdges, Postponed bool

	Suspects Suspects
	// Notes are for the partners, by their Owner.
	Notes map[string][]Note
}

// Note names a vertex that a partner should compare with its tables.
type Note struct {
	owners.Kind
	Value []byte `json:"value"` // of its key
}

// Size is that of all parts.
func (p *Plan) Size() (size int) {
	for _, part := range p.Parts {
		size += len(part)
	}
	return size
}

// Counts is what happened to one kind of element.
type Counts struct {
	Created int64 `json:"created"`
	Updated int64 `json:"updated"`
	Deleted int64 `json:"deleted"`
}

// Effect is what plans do to the graph.
type Effect struct {
	Vertices Counts `json:"vertices"`
	Edges    Counts `json:"edges"`
	// Values are those of vertices that were there before, and stay.
	Values Counts `json:"values"`
	// Kept vertices have no row, and stay because others have made them or put something on them.
	Kept int64 `json:"kept"`
}

func (e *Effect) Add(other Effect) {
	e.Vertices.add(other.Vertices)
	e.Edges.add(other.Edges)
	e.Values.add(other.Values)
	e.Kept += other.Kept
}

func (c *Counts) add(other Counts) {
	c.Created += other.Created
	c.Updated += other.Updated
	c.Deleted += other.Deleted
}
