// Package draft holds the part of a graph that some rows touch, while these withdraw from it and give to it.
//
// A Draft is used in three steps. It reads the elements in question. It is changed, under the graph's constraints and as far
// as package owners allows. Finish then turns the difference into a plan. What is withdrawn and given again keeps its id, and
// is not written.
//
// A vertex goes when no row names it and nothing of anybody else's is left on it, unless its mapping owns it. An orphan is a
// vertex that some sync made, that no row names any more, and that has stayed for the sake of edges.
package draft

import (
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/plan"
)

// Config is what a draft reads, and where it gets ids from.
type Config struct {
	Mapping  *facts.Mapping
	Elements *stored.Graph
	Ledger   *ledger.Ledger
	IDs      *plan.IDs
	// DryRun is nil unless the plans are only counted.
	DryRun *DryRun
	Terms
}

// Terms differ from one draft to the next.
type Terms struct {
	Owners owners.Group
	// TakeOver has the rows take for their own what outsiders have given, where they give just the same.
	TakeOver bool
	// LikelyID, if set, spares reading the index for a vertex. It may be wrong.
	LikelyID func(facts.Name) (uint64, bool)
	// OnlyEdges promises that no vertex or value is to change, so that their marks need not be read.
	OnlyEdges bool
	// TellsOfOrphans is off while the notes of partners are acted on, or two syncs could pass one back and forth.
	TellsOfOrphans bool
}

// Draft is some elements, each as it was last flushed and as it is to be.
type Draft struct {
	// Plan has no Parts until Finish.
	Plan *plan.Plan

	config   *Config
	marks    *marks
	vertices *vertices
	edges    *edges
	// These may go at the next flush.
	unnamed, orphans []*vertex
}

// New returns a draft that has read nothing yet.
func New(config Config) *Draft {
	marks := newMarks(config.Owners, config.Ledger)
	return &Draft{Plan: &plan.Plan{}, config: &config, marks: marks, vertices: newVertices(&config, marks), edges: newEdges(&config, marks)}
}

// ID returns that of a vertex which has been read, if it exists.
func (d *Draft) ID(n facts.Name) (id uint64, exists bool) {
	v := d.vertices.byName[n]
	return v.id, v.exists
}

// Has reports whether a vertex which has been read exists.
func (d *Draft) Has(n facts.Name) bool { return d.vertices.byName[n].exists }

// HasRivals reports whether the name of a vertex which has been read fits several.
func (d *Draft) HasRivals(n facts.Name) bool { return d.vertices.byName[n].rivals != nil }

// pairOf has 0 for an end that never existed.
func (d *Draft) pairOf(l facts.Link) pairKey {
	return pairKey{d.config.Mapping.Catalog.EdgeLabel(l.Label), d.vertices.byName[l.From.Name].id, d.vertices.byName[l.To.Name].id}
}

func (d *Draft) takes(m facts.Mention) bool { return d.config.Mapping.Takes(m, d.config.TakeOver) }
