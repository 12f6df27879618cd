package compare

import (
	"context"
	"fmt"
	"maps"

	"jgload/internal/definitions"
	"jgload/internal/graph/walk"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

// Census counts what a scan has met.
type Census struct {
	Vertices, Edges, IndexEntries int64
	// Unchecked counts the cells that only JanusGraph could read.
	Unchecked int64
}

func (c *Census) add(other Census) {
	c.Vertices += other.Vertices
	c.Edges += other.Edges
	c.IndexEntries += other.IndexEntries
	c.Unchecked += other.Unchecked
}

// Scanned is what a graph's cells say of each other.
type Scanned struct {
	Census Census

	graph        Graph
	faults       faults
	structure    *facts
	mixedIndexes []*mixedIndex
	opaqueLabels map[uint64]bool // some edge has properties that cannot be read, so its index entries are unknown
	samples      []*sample
}

func (g Graph) ranges() []store.TokenRange {
	const least = 8 // so that every worker has a share in a small graph
	if ranges := g.Cells.Ranges(g.Rows); len(ranges) > least {
		return ranges
	}
	return store.SplitRing(least)
}

// ScanSteps is the progress that Scan counts.
func ScanSteps(graph Graph) int64 { return int64(janus.Tables * len(graph.ranges())) }

// Scan reads both tables. The input may be nil.
func Scan(ctx context.Context, space *work.Space, graph Graph, input *Input, findings *Findings) (*Scanned, error) {
	all := &Scanned{
		graph: graph, faults: faults{findings: findings, input: input}, structure: newFacts(space, graph.factBytes()),
		mixedIndexes: newMixedIndexes(graph.Mixed), opaqueLabels: map[uint64]bool{},
	}
	scanners := make([]*scanner, space.Workers)
	for lane := range scanners {
		scanners[lane] = newScanner(graph, all.structure, all.mixedIndexes, all.faults.in(lane))
	}
	ranges := graph.ranges()
	err := space.Each(ctx, janus.Tables*len(ranges), func(ctx context.Context, lane, task int) error {
		s := scanners[lane]
		i := task / janus.Tables
		scan := store.Scan{Table: janus.Table(task % janus.Tables), Tokens: ranges[i], Detail: store.WithTimes}
		add := s.addEntry
		if scan.Table == janus.EdgeStore {
			add = s.addCell
			s.sampler.beginRange(i, len(ranges))
		}
		if err := graph.Cells.Scan(ctx, scan, add); err != nil {
			return fmt.Errorf("reading %s: %w", scan.Table, err)
		}
		s.walker.End()
		space.Done.Add(1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, s := range scanners {
		all.Census.add(s.census)
		all.samples = append(all.samples, s.sampler.taken...)
		maps.Copy(all.opaqueLabels, s.opaqueLabels)
	}
	return all, nil
}

// scanner turns one worker's cells into facts.
type scanner struct {
	walker    *walk.Walker
	layout    janus.IDLayout
	structure *facts
	indexes   *indexFacts
	elements  *storedElements // nil without an input
	faults    faults
	sampler   sampler

	census       Census
	opaqueLabels map[uint64]bool

	edge             janus.Edge
	subject, content []byte
}

func newScanner(graph Graph, structure *facts, mixedIndexes []*mixedIndex, faults faults) *scanner {
	s := &scanner{
		structure: structure, indexes: newIndexFacts(graph, mixedIndexes, structure, faults.lane), faults: faults,
		layout: graph.Layout, opaqueLabels: map[uint64]bool{},
	}
	s.walker = walk.New(graph.Catalog, graph.Layout, walk.Options{Properties: true, OnVertex: s.endRow})
	if faults.input != nil {
		s.elements = &storedElements{input: faults.input, lane: faults.lane}
	}
	return s
}

// addEntry takes a cell of graphindex.
func (s *scanner) addEntry(c *store.Cell) bool {
	e, err := s.walker.Decoder.Entry(c.Key, c.Value)
	switch {
	case e.Index == nil:
	case err == janus.ErrUncovered || !checks(e.Index):
		s.census.Unchecked++
	case err != nil:
		const format = "the index %q has an entry for %s that is not in JanusGraph's format"
		s.faults.findings.Add(Unreadable, format, e.Index.Name, e.Index.Text(c.Key))
	default:
		s.census.IndexEntries++
		s.indexes.stateEntry(accounted, e, c.Key, c.Column)
	}
	return true
}

// addCell takes a cell of edgestore.
func (s *scanner) addCell(c *store.Cell) bool {
	r, err := s.walker.Read(c.Key, c.Column, c.Value)
	if r != nil && s.walker.Vertex.Cells == 1 {
		s.sampler.beginRow(s.walker.Vertex.ID)
	}
	if r != nil && s.sampler.open != nil {
		s.sampler.open.version.add(c)
	}
	switch {
	case err == walk.ErrSchemaRow:
	case err == walk.ErrStringID, err == janus.ErrUncovered:
		s.census.Unchecked++
		s.sampler.passOver()
	case err != nil, r.Kind == janus.LabelCell && s.walker.Vertex.Label == nil:
		s.unreadable(c)
	case r.Copy != nil:
		s.addCopy(r, c)
	case r.Kind == janus.ExistsCell && s.elements != nil:
		s.elements.addExistence(r, c.Time)
	case r.Kind == janus.PropertyCell:
		s.addProperty(r, c)
	case r.Kind == janus.EdgeCell:
		s.addEdge(r, c)
	}
	return true
}

func (s *scanner) unreadable(c *store.Cell) {
	s.sampler.passOver()
	if s.walker.Vertex.IsGhost() && s.faults.findings.Suspect != nil {
		return // a repair removes it with its row
	}
	s.faults.add(aVertex(s.walker.Vertex.ID), Unreadable, "has the cell %.40x=%.40x, which is not in JanusGraph's format", c.Column, c.Value)
}

func (s *scanner) addCopy(r *janus.Relation, c *store.Cell) {
	if r.Copy.Status == definitions.Enabled {
		s.census.IndexEntries++
		source, target := s.walker.Ends(r)
		s.indexes.addCopy(r, source, target, c.Column, c.Value)
	}
}

func (s *scanner) addProperty(r *janus.Relation, c *store.Cell) {
	s.indexes.wantCopies(r, s.walker.Vertex.ID, 0, nil, false)
	if r.Value == nil {
		s.sampler.passOver()
		return
	}
	s.sampler.add(r)
	if s.elements != nil {
		s.elements.addValue(r, s.metaOf(r), c.Time)
	}
}

func (s *scanner) metaOf(r *janus.Relation) []janus.Property {
	if len(r.Tail) == 0 {
		return nil
	}
	meta, err := s.walker.Decoder.Properties(r)
	if err != nil {
		s.census.Unchecked++
	}
	return meta
}

func (s *scanner) addEdge(r *janus.Relation, c *store.Cell) {
	source, target := s.walker.Ends(r)
	s.sampler.add(r)
	s.addHalf(r, source, target)
	properties, err := s.walker.Decoder.Properties(r)
	s.indexes.wantCopies(r, source, target, properties, err == nil)
	if err == janus.ErrMalformed {
		s.unreadable(c)
	}
	if r.Incoming {
		return
	}
	s.census.Edges++
	isOpaque := err == janus.ErrUncovered
	if isOpaque {
		s.census.Unchecked++
		s.opaqueLabels[r.Type.ID] = true
	}
	s.edge = janus.Edge{Label: r.Type, Relation: r.ID, Out: source, In: target, Properties: properties}
	s.indexes.wantEdge(&s.edge)
	if s.elements != nil {
		s.elements.addEdge(&s.edge, isOpaque, c.Time)
	}
}

// addHalf lets the cell at an edge's source want an equal one at its target, unless the label is unidirected.
func (s *scanner) addHalf(r *janus.Relation, source, target uint64) {
	by := wanted
	if r.Incoming {
		by = accounted
	} else if r.Type.Head(schema.In) == nil {
		return
	}
	s.subject = appendSubject(s.subject[:0], halfSubject, source, target, r.Type.ID, r.ID)
	s.content = append(append(s.content[:0], r.SortKey...), r.Tail...)
	s.structure.add(s.faults.lane, s.subject, by, s.content, nil)
}

func (s *scanner) endRow(v *walk.Vertex) {
	if v.IsGhost() {
		s.faults.add(aVertex(v.ID), GhostVertex, "does not exist, yet has cells (%d)", v.Cells)
	}
	if janus.IsPartitioned(v.ID) {
		s.addPiece(v)
	}
	if v.Exists {
		s.census.Vertices++
		s.indexes.wantVertex(&v.Vertex)
		s.sampler.addVertex(v)
	}
	if s.elements != nil {
		s.elements.endRow(v)
	}
}

// addPiece lets each row of a partitioned vertex want the one that says that it exists.
func (s *scanner) addPiece(v *walk.Vertex) {
	s.subject = appendSubject(s.subject[:0], vertexSubject, s.layout.Home(v.ID))
	s.structure.add(s.faults.lane, s.subject, wantedOnce, nil, nil)
	if v.Exists {
		s.structure.add(s.faults.lane, s.subject, accounted, nil, nil)
	}
}
