package subgraph

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

const verticesPerRead = 256

// limits say when a neighbourhood is no longer small.
type limits struct {
	perHop int // new vertices, above which a scan is quicker than reading their rows
	inAll  int // vertices, for the memory
}

func limitsFor(space *work.Space, vertices int64) limits {
	const leastPerHop, scannedPerRead, bytesPerVertex = 2000, 50, 256
	return limits{perHop: int(max(leastPerHop, vertices/scannedPerRead)), inAll: int(space.Area / bytesPerVertex)}
}

var errLarge = errors.New("the neighbourhood is too large to walk")

// walk reads its way outwards from the starts. It returns the vertices that it reaches, in order, or nil if they are too many.
func (p *Part) walk(ctx context.Context) ([]uint64, error) {
	reached := slices.Clone(p.starts)
	seen := map[uint64]bool{}
	for _, id := range p.starts {
		seen[id] = true
	}
	front := p.starts
	for hop := 0; hop < p.opt.Hops && len(front) > 0; hop++ {
		met, err := p.neighbours(ctx, front, seen)
		if err == errLarge {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(seen, met)
		front, err = p.chosenAmong(ctx, slices.Sorted(maps.Keys(met)))
		if err != nil {
			return nil, err
		}
		reached = append(reached, front...)
	}
	slices.Sort(reached)
	return reached, nil
}

// neighbours returns those that have not been seen, along the chosen edges in either direction.
func (p *Part) neighbours(ctx context.Context, vertices []uint64, seen map[uint64]bool) (map[uint64]bool, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	met := map[uint64]bool{}
	room := min(p.limits.perHop, p.limits.inAll-len(seen))
	meet := func(_ uint64, r *janus.Relation, _ *store.Cell) {
		if len(met) > room {
			stop()
		} else if !seen[r.Other] {
			met[r.Other] = true
		}
	}
	for batch := range slices.Chunk(vertices, verticesPerRead) {
		for _, slice := range p.edgeSlices() {
			err := p.graph.EachEdgeIn(ctx, batch, slice, meet)
			if len(met) > room {
				return nil, errLarge
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return met, nil
}

// edgeSlices are the stretches of a row that have the chosen edges.
func (p *Part) edgeSlices() (all []store.Slice) {
	if len(p.labels.edges) == 0 {
		return []store.Slice{stored.AllEdges}
	}
	for _, label := range p.labels.edges {
		for _, end := range []schema.Direction{schema.Out, schema.In} {
			if head := label.Head(end); head != nil {
				all = append(all, store.Prefixed(head))
			}
		}
	}
	return all
}

// chosenAmong returns those of some vertices that exist, and have a chosen label.
func (p *Part) chosenAmong(ctx context.Context, vertices []uint64) (chosen []uint64, _ error) {
	exists := make([]bool, len(vertices))
	labels := make([]uint64, len(vertices))
	start := store.Slice{From: janus.ExistsColumn, Until: store.After(janus.LabelColumn)}
	err := p.graph.Cells.Read(ctx, janus.EdgeStore, stored.RowKeys(p.graph.IDs, vertices), start, func(row int, c *store.Cell) {
		switch {
		case bytes.Equal(c.Column, janus.ExistsColumn):
			exists[row] = true
		case bytes.Equal(c.Column, janus.LabelColumn):
			labels[row] = janus.LabelID(c.Value)
		}
	})
	for i, id := range vertices {
		if exists[i] && p.labels.hasVertex(labels[i]) {
			chosen = append(chosen, id)
		}
	}
	return chosen, err
}
