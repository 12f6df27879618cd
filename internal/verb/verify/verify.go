// Package verify compares a graph's cells with each other, and with an input, in bounded memory.
//
// One scan of both tables turns every cell into facts: what is stored, and what must be stored if that is. An edge's
// cell at its source wants one at its target, a vertex wants its index entries, and the input wants its elements. Facts
// about one subject meet in a bin, where those that agree cancel out. What is left is a finding.
package verify

import (
	"context"
	"sync"

	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Graph is what is verified.
type Graph struct {
	Cells   store.Reader
	Catalog *janus.Catalog
	Layout  janus.IDLayout
	// Vertices is about how many rows edgestore has, deleted ones too.
	Vertices int64
	// Accounted has the timestamps of the jobs whose cells are not extra.
	Accounted map[int64]bool
	// AccountedIDs has the ids of those jobs, for cells that have another time: the server's, or an update's.
	AccountedIDs []ids.Owned
	// Own has the ids of the job which loaded the input.
	Own ids.Owned
	// EdgeKey, if set, tells apart edges with the same label and ends.
	EdgeKey *janus.RelationType
	// UpdatesEdges says that an edge may have more properties than the input gives it.
	UpdatesEdges bool
}

// Census counts what a scan has met.
type Census struct {
	Vertices, Edges, IndexEntries int64
	// Unchecked counts the cells that only JanusGraph could read.
	Unchecked int64
}

// Run is one verification. Call Scan and AddDocuments; then, if there is an input, AddVertex and AddEdge; then Compare and AskServer.
type Run struct {
	Findings
	Census Census

	graph        Graph
	space        *work.Space
	vertexLabels map[uint64]*janus.VertexLabel
	types        map[uint64]*janus.RelationType
	mixedIndexes []*mixedIndex
	structure    *facts

	// These are nil without an input.
	input    *mapping.Mapping
	elements *facts
	slotKeys []*janus.RelationType // nil for a key that the graph lacks
	keySlots map[uint64]int        // the id spaces, by the id of their key
	wanters  []wanter

	mu           sync.Mutex
	opaqueLabels map[uint64]bool // some edge has properties that cannot be read, so its index entries are unknown
	samples      []*sample
}

// factBytesPerVertex is typical, and only sizes the bins.
const factBytesPerVertex = 600

// New prepares a run. The input may be nil.
func New(space *work.Space, graph Graph, input *mapping.Mapping, allowExtra bool) *Run {
	r := &Run{
		graph: graph, space: space, input: input, structure: newFacts(space, graph.Vertices*factBytesPerVertex),
		vertexLabels: map[uint64]*janus.VertexLabel{}, types: map[uint64]*janus.RelationType{}, opaqueLabels: map[uint64]bool{},
	}
	r.Findings.init(space, allowExtra)
	r.mixedIndexes = mixedIndexesOf(graph.Catalog)
	for _, label := range graph.Catalog.VertexLabels {
		r.vertexLabels[label.ID] = label
	}
	for _, list := range [][]*janus.RelationType{graph.Catalog.Keys, graph.Catalog.EdgeLabels} {
		for _, t := range list {
			r.types[t.ID] = t
			for _, index := range t.Copies {
				r.types[index.ID] = index
			}
		}
	}
	if input != nil {
		r.elements, r.wanters = newFacts(space, graph.Vertices*factBytesPerVertex), make([]wanter, space.Workers)
		for _, slot := range input.Slots {
			r.slotKeys = append(r.slotKeys, graph.Catalog.Key(slot.Name))
		}
		r.keySlots = map[uint64]int{}
		for _, slot := range input.Keys {
			if key := r.slotKeys[slot]; key != nil {
				r.keySlots[key.ID] = slot
			}
		}
	}
	return r
}

// Steps is the progress that Compare counts.
func (r *Run) Steps() int64 {
	if r.input == nil {
		return int64(r.structure.bins.Len())
	}
	return int64(2 * r.structure.bins.Len())
}

// Compare turns the facts into findings. The graph's own faults come first, so that each can be given an input line.
func (r *Run) Compare(ctx context.Context) error {
	err := r.structure.match(ctx, func(lane int) judge {
		return &structureJudge{Run: r, lane: lane, decoder: janus.NewDecoder(r.graph.Catalog)}
	})
	if err != nil || r.input == nil {
		return err
	}
	return r.elements.match(ctx, func(int) judge { return elementJudge{r} })
}
