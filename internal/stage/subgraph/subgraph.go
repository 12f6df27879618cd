// Package subgraph narrows an export to a part of the graph: the elements of some labels, or those around some vertices.
//
// Choose works out the part. Its Source then gives package extract only the cells that the part may need, and Trim takes
// out of the scanned elements what single cells could not show to be outside.
package subgraph

import (
	"context"
	"slices"

	"jgload/internal/archive"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/extract"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Options say which part is wanted.
type Options struct {
	archive.Part
	// Keys are the properties in which the keys of From may be, the best first.
	Keys   []*janus.RelationType
	Notice func(string)
}

// Part is a chosen part of a graph.
type Part struct {
	graph   *stored.Graph
	catalog *janus.Catalog
	labels  labels
	opt     Options
	limits  limits

	starts []uint64
	rows   []uint64 // the whole neighbourhood, in order, if it is small
}

// Choose refuses labels and keys that the graph lacks.
func Choose(ctx context.Context, space *work.Space, g *stored.Graph, catalog *janus.Catalog, opt Options) (*Part, error) {
	chosen, err := findLabels(catalog, opt.Labels)
	if err != nil {
		return nil, err
	}
	p := &Part{graph: g, catalog: catalog, labels: chosen, opt: opt}
	if len(opt.From) == 0 {
		return p, nil
	}
	vertices, err := g.EstimateVertices(ctx)
	if err != nil {
		return nil, err
	}
	p.limits = limitsFor(space, vertices)
	p.starts, err = p.findStarts(ctx, space, g.Ranges(vertices))
	if err != nil {
		return nil, err
	}
	p.rows, err = p.walk(ctx)
	return p, err
}

// IsNeighbourhood reports whether the part lies around some vertices.
func (p *Part) IsNeighbourhood() bool { return len(p.starts) > 0 }

// IsSmall reports whether the part is read row by row, with no scan of the graph.
func (p *Part) IsSmall() bool { return p.rows != nil }

// Source narrows that of the whole graph.
func (p *Part) Source(space *work.Space, whole extract.Source) extract.Source {
	cells := whole.Graph.Cells
	if p.IsSmall() {
		const rowsPerRange = 256
		cells = newRowReader(cells, stored.RowKeys(p.graph.IDs, p.rows))
		whole.Ranges = store.SplitRing(work.PowerOfTwo(int64(min(len(p.rows)/rowsPerRange, 8*space.Workers))))
	}
	if len(p.opt.Labels) > 0 {
		cells = labelReader{cells, p.labels}
	}
	whole.Graph = &stored.Graph{Cells: cells, Decoder: whole.Graph.Decoder, IDs: whole.Graph.IDs, DeletedRows: whole.Graph.DeletedRows}
	return whole
}

// HasMoved walks a small part again. An edge that has come to lead into it is in none of the cells that a scan of it reads.
func (p *Part) HasMoved(ctx context.Context) (bool, error) {
	if !p.IsSmall() {
		return false, nil
	}
	rows, err := p.walk(ctx)
	return !slices.Equal(rows, p.rows), err
}
