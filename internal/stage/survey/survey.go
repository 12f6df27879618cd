// Package survey counts what a stored graph has, as JanusGraph would, in one scan of each table.
//
// A vertex is a row that says that it exists, and an edge is a cell in the row of its source. So all but one figure follow from
// single rows, in which nothing is decoded that can be passed over. The label of an edge's target does not, since the cell at
// that end may be missing, and a unidirected label has none. For that, Join meets edges and vertices in bins by their ids.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/report"
	"jgload/internal/stage/figures"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Source is the graph that is read.
type Source struct {
	Cells store.Reader
	Info  *store.Info
	// Ranges cut each table for its scan.
	Ranges []store.TokenRange
	// Vertices is a guess of their number.
	Vertices int64
	// Keys are those by which to name vertices, the best first.
	Keys []*janus.RelationType
}

// Survey is the figures of one graph while they are counted. Call ScanElements, ScanIndexes if the store can do that, and then Join.
type Survey struct {
	space     *work.Space
	from      Source
	labels    *labels
	ends      *ends
	counters  []*counter                // of each worker
	composite map[string]*compositeSize // by name; nil until ScanIndexes
}

func New(space *work.Space, from Source) *Survey {
	s := &Survey{space: space, from: from, labels: newLabels(from.Info.Catalog), ends: newEnds(space, space.Workers, from.Vertices, 0)}
	for worker := range space.Workers {
		s.counters = append(s.counters, newCounter(from, s.labels, s.ends.writer(worker)))
	}
	return s
}

// ScanElements reads edgestore, and counts its ranges as progress.
func (s *Survey) ScanElements(ctx context.Context) error {
	pieces := newPieces(s.space, s.from.Info.Settings.IDLayout())
	err := s.scan(ctx, janus.EdgeStore, func(worker int) rowCounter {
		return &rows{counter: s.counters[worker], pieces: pieces, worker: worker}
	})
	if err != nil {
		return err
	}
	return pieces.count(ctx, s.counters)
}

// rowCounter takes the cells of one range.
type rowCounter interface {
	add(*store.Cell) bool
	endRow()
}

func (s *Survey) scan(ctx context.Context, table janus.Table, counterOf func(worker int) rowCounter) error {
	return s.space.Each(ctx, len(s.from.Ranges), func(ctx context.Context, worker, i int) error {
		counter := counterOf(worker)
		if err := s.from.Cells.Scan(ctx, store.Scan{Table: table, Tokens: s.from.Ranges[i]}, counter.add); err != nil {
			return fmt.Errorf("reading %s: %w", table, err)
		}
		counter.endRow()
		s.space.Done.Add(1)
		return nil
	})
}

// JoinSteps is the progress that Join makes in all.
func (s *Survey) JoinSteps() int64 { return int64(s.ends.vertices.Len()) }

// Join finds the labels of the edges' targets, and returns all figures but the sizes of mixed indexes.
func (s *Survey) Join(ctx context.Context) (*report.Graph, error) {
	routes := figures.NewRoutes(s.space)
	dangling, err := s.ends.join(ctx, routes, s.labels.missing())
	if err != nil {
		return nil, err
	}
	catalog := s.from.Info.Catalog
	all := newSums(catalog, s.labels)
	for _, c := range s.counters {
		all.add(&c.sums)
	}
	g := &report.Graph{
		Shape: all.vertices.Shape(s.labels.names), Keys: describeKeys(catalog, all.keys), Indexes: s.describeIndexes(all.copies),
		GhostVertices: all.ghosts, DanglingEdges: dangling, UnreadableCells: all.unreadable, OpaqueValues: all.opaque,
	}
	g.Shape.IsOfGraph = true
	g.Shape.Indexes = s.sharedValues()
	for _, v := range all.largest.List {
		g.Shape.Largest = append(g.Shape.Largest, v.describe())
	}
	for _, label := range g.Shape.Labels {
		g.Vertices += label.Vertices
	}
	var edgeLabels []string
	for i, label := range catalog.EdgeLabels {
		edgeLabels = append(edgeLabels, label.Name)
		g.Edges += all.edges[i]
		if all.edges[i] > 0 {
			g.EdgeLabels = append(g.EdgeLabels, report.EdgeLabel{Name: label.Name, Edges: all.edges[i]})
		}
	}
	slices.SortFunc(g.EdgeLabels, func(a, b report.EdgeLabel) int {
		return cmp.Or(cmp.Compare(b.Edges, a.Edges), cmp.Compare(a.Name, b.Name))
	})
	return g, routes.List(ctx, s.labels.names, edgeLabels, g.Shape)
}

func describeKeys(catalog *janus.Catalog, uses []keyUses) (keys []report.Key) {
	for i, key := range catalog.Keys {
		keys = append(keys, report.Key{
			Name: key.Name, Type: key.TypeName, Cardinality: key.Cardinality,
			Vertices: uses[i].vertices, Values: uses[i].values, Edges: uses[i].edges, Meta: uses[i].meta,
		})
	}
	slices.SortFunc(keys, func(a, b report.Key) int { return cmp.Compare(a.Name, b.Name) })
	return keys
}
