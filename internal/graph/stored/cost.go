package stored

import (
	"context"
	"time"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// What reading costs jgload and Cassandra together, in time of a core.
const (
	// RowRead is for a look-up of a few cells of one row.
	RowRead = 100 * time.Microsecond

	cqlScanStart, cqlRow, cqlCell = 100 * time.Millisecond, 5 * time.Microsecond, 1200 * time.Nanosecond
	fileScanStart, fileCell       = 500 * time.Millisecond, 80 * time.Nanosecond

	// unnoticed is what a scan may cost beyond the look-ups where it is preferred.
	unnoticed = time.Second
)

// What a graph is taken to have for each vertex, where nothing better is known.
const ownCells, indexEntries, leastEdges = 10, 3, 2

// Reach is what a scan is for.
type Reach int

// The reaches. Each of the first three takes in those before it.
const (
	OfKeys Reach = iota
	OfValues
	OfEdges
	OfIndexes
)

// ReachOf is for the values of vertices, and for so many edges.
func ReachOf(edges int64) Reach {
	if edges > 0 {
		return OfEdges
	}
	return OfValues
}

// Table is the one that is scanned.
func (r Reach) Table() janus.Table {
	if r == OfIndexes {
		return janus.GraphIndex
	}
	return janus.EdgeStore
}

// ScanCost estimates a scan of a graph with so many vertices. Files cost the same whatever is wanted of them.
func (g *Graph) ScanCost(reach Reach, vertices int64) time.Duration {
	rows := time.Duration(vertices)
	all := ownCells*rows + 2*max(time.Duration(g.KnownEdges), leastEdges*rows)
	wanted := all
	switch reach {
	case OfKeys:
		wanted = 3 * rows
	case OfValues:
		wanted = ownCells * rows
	case OfIndexes:
		rows *= indexEntries
		all, wanted = rows, rows
	}
	if g.Cells.ScansFiles() {
		return fileScanStart + all*fileCell
	}
	return cqlScanStart + rows*cqlRow + wanted*cqlCell
}

// MayScanInPlaceOf reports whether any scan could be better than look-ups that take so long.
// Only a direct store gives the times of cells, and the rows in order.
func (g *Graph) MayScanInPlaceOf(lookups time.Duration) bool {
	return g.IsDirect && lookups > 0 && (g.PrefersScans || lookups > cqlScanStart)
}

// ScanPays reports whether a scan of a graph with so many vertices is better than look-ups that take so long.
func (g *Graph) ScanPays(reach Reach, vertices int64, lookups time.Duration) bool {
	if !g.MayScanInPlaceOf(lookups) {
		return false
	}
	if g.PrefersScans {
		lookups += unnoticed
	}
	return g.ScanCost(reach, vertices) < lookups
}

// RangesInPlaceOf returns the ranges of a scan that is better than so many look-ups, or nil if none is.
func (g *Graph) RangesInPlaceOf(ctx context.Context, reach Reach, lookups int64) ([]store.TokenRange, error) {
	cost := time.Duration(lookups) * RowRead
	if !g.MayScanInPlaceOf(cost) {
		return nil, nil
	}
	vertices, err := g.EstimateVertices(ctx)
	if err != nil || !g.ScanPays(reach, vertices, cost) {
		return nil, err
	}
	if reach == OfIndexes {
		vertices *= indexEntries
	}
	return g.Ranges(vertices), nil
}
