package resolve

import (
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/step"
	"jgload/internal/store"
)

// What the rows of the shuffle take beside their values. These are typical, not bounds.
const (
	vertexRowSize = 12
	relationSize  = 8
	edgeSize      = 42
)

// Changed is the number of vertices and of edges that the job creates or updates.
func (p *Plan) Changed() (vertices, edges int64) {
	return int64(p.Keys.Vertices) + p.Keys.Updates, p.Edges.Counts.Created + p.Edges.Updates
}

// TableSizes estimates the shuffle's rows for each table, in bytes.
func (p *Plan) TableSizes() (sizes [janus.Tables]int64) {
	vertices, edges := p.Changed()
	spool := p.Spool
	copies := 0 // of an edge, in vertex-centric indexes
	for _, label := range p.Mapping.EdgeLabels.List {
		if label.Used() && label.Edge != nil {
			copies = max(copies, len(label.Edge.Copies))
		}
	}
	values := spool.VertexBytes * min(vertices, spool.VertexRecords) / max(spool.VertexRecords, 1)
	ofVertices := vertices*vertexRowSize + int64(p.Keys.Relations)*relationSize + values
	ofEdges := (edges*edgeSize + 2*spool.EdgeBytes) * int64(1+copies)
	sizes[janus.EdgeStore] = ofVertices + ofEdges

	entrySize := step.IndexEntrySize + spool.VertexBytes/max(spool.VertexProperties, 1)
	for _, slot := range p.Mapping.Slots {
		if slot.Used() {
			sizes[janus.GraphIndex] += p.indexSize(slot, vertices*entrySize, 2*edges*entrySize)
		}
	}
	return sizes
}

// indexSize estimates the entries that begin with a slot, given the size of one entry for each vertex and for each edge.
func (p *Plan) indexSize(slot *mapping.Slot, ofVertices, ofEdges int64) (size int64) {
	if slot.Space != nil { // each vertex has only one of the job's keys
		ofVertices /= int64(len(p.Mapping.Keys))
		if slot.Key == nil { // an index is to be inferred
			return ofVertices
		}
	}
	if slot.Key == nil {
		return 0
	}
	for _, ix := range slot.Key.Indexes {
		switch {
		case ix.Fields[0] != slot.Key:
		case ix.On == janus.OnVertex:
			size += ofVertices
		default:
			size += ofEdges
		}
	}
	return size
}

// ElementsIn is a part's share of the job's vertices and edges, by its share of their cells' estimated size.
func (p *Plan) ElementsIn(part store.Part) float64 {
	sizes := p.TableSizes()
	share := float64(sizes[part.Table]) / float64(max(sizes[janus.EdgeStore]+sizes[janus.GraphIndex], 1))
	return share * float64(p.Totals.Elements()) / float64(part.Of)
}
