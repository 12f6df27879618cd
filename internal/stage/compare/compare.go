// Package compare compares a graph's cells with each other, and with an input, in bounded memory.
//
// One scan of both tables turns every cell into facts: what is stored, and what must be stored if that is. An edge's
// cell at its source wants one at its target, a vertex wants its index entries, and the input wants its elements. Facts
// about one subject meet in a bin, where those that agree cancel out. What is left is a finding.
//
// The calls come in this order. Those in brackets are for an input.
//
//	NewFindings [NewInput] Scan Scanned.AddDocuments [Input.AddVertex Input.AddEdge] Scanned.Compare [Input.Compare]
//	Scanned.CompareSamples Findings.List
package compare

import (
	"fmt"

	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// Graph is what is compared.
type Graph struct {
	Cells   store.Reader
	Catalog *janus.Catalog
	Layout  janus.IDLayout
	// Rows is about how many rows edgestore has, deleted ones too.
	Rows int64
	// Mixed are the catalog's MixedIndexes.
	Mixed []*graph.MixedIndex
}

// factBytes is about the size of one set of facts. It only decides the number of bins.
func (g Graph) factBytes() int64 {
	const perVertex = 600
	return g.Rows * perVertex
}

// types is a catalog's TypesByID.
type types map[uint64]*janus.RelationType

// name is the id itself if a damaged cell has one that the catalog lacks.
func (all types) name(id uint64) string {
	if t := all[id]; t != nil {
		return t.Name
	}
	return fmt.Sprint(id)
}

func labelName(label *janus.VertexLabel) string {
	if label == nil {
		return janus.DefaultLabel
	}
	return label.Name
}
