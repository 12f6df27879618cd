package resolve

import (
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/step"
	"jgload/internal/store"
)

// What rows take beside their values. These are typical, not bounds, and leave out compression.
const (
	vertexRowSize = 12
	relationSize  = 8
	edgeSize      = 42
	// compactEdgeSize is what a plain edge takes in the shuffle.
	compactEdgeSize = 26
	// fileGrowth is how much larger a vertex or an index entry is in an SSTable than as a row. An edge is no larger.
	fileGrowth = 1.45
)

// rowSizes are estimates of a job's rows, in bytes.
type rowSizes struct {
	vertices, edges, entries int64
	// compactSaves is how much smaller they are in the shuffle.
	compactSaves int64
}

// Changed is the number of vertices and of edges that the job creates or updates.
func (p *Plan) Changed() (vertices, edges int64) {
	return int64(p.Keys.Vertices) + p.Keys.Updates, p.Edges.Counts.Created + p.Edges.Updates
}

// FileSizes estimates the SSTables of each table, in bytes.
func (p *Plan) FileSizes() [janus.Tables]int64 {
	rows := p.rowSizes()
	return [janus.Tables]int64{
		janus.EdgeStore:  int64(fileGrowth*float64(rows.vertices)) + rows.edges,
		janus.GraphIndex: int64(fileGrowth * float64(rows.entries)),
	}
}

// ShuffleSizes estimates what the shuffle holds of each table, in bytes.
func (p *Plan) ShuffleSizes() [janus.Tables]int64 {
	rows := p.rowSizes()
	return [janus.Tables]int64{janus.EdgeStore: rows.vertices + rows.edges - rows.compactSaves, janus.GraphIndex: rows.entries}
}

func (p *Plan) rowSizes() (sizes rowSizes) {
	vertices, edges := p.Changed()
	spool := p.Spool
	copies := 0 // of an edge, in vertex-centric indexes
	arePlain := spool.EdgeBytes == 0
	for _, label := range p.Mapping.EdgeLabels.List {
		if label.Used() && label.Edge != nil {
			copies = max(copies, len(label.Edge.Copies))
			arePlain = arePlain && label.Edge.IsPlain()
		}
	}
	values := spool.VertexBytes * min(vertices, spool.VertexRecords) / max(spool.VertexRecords, 1)
	relations := int64(p.Keys.Relations) * relationSize
	sizes.vertices = vertices*vertexRowSize + relations + values
	sizes.edges = (edges*edgeSize + 2*spool.EdgeBytes) * int64(1+copies)
	if !p.AllCells {
		sizes.compactSaves = relations
	}
	if !p.AllCells && arePlain {
		sizes.compactSaves += edges * (edgeSize - compactEdgeSize)
	}

	entrySize := step.IndexEntrySize + spool.VertexBytes/max(spool.VertexProperties, 1)
	for _, slot := range p.Mapping.Slots {
		if slot.Used() {
			sizes.entries += p.indexSize(slot, vertices*entrySize, 2*edges*entrySize)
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
	sizes := p.FileSizes()
	share := float64(sizes[part.Table]) / float64(max(sizes[janus.EdgeStore]+sizes[janus.GraphIndex], 1))
	return share * float64(p.Totals.Elements()) / float64(part.Of)
}
