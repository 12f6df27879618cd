package figures

import (
	"cmp"
	"context"
	"encoding/binary"

	"jgload/internal/report"
	"jgload/internal/work"
)

const (
	// heldRoutes bounds a worker's own counts, since a thousand labels of each kind make a billion routes.
	heldRoutes = 1 << 14
	// labelBits lets three labels share a number. JanusGraph keeps its whole schema in memory, so no graph comes near that many.
	labelBits = 21
)

// Routes counts edges by their label and those of their ends. All workers share it.
type Routes struct {
	held  []heldCounts // of each worker
	tally *Tally
}

type heldCounts struct {
	Table
	_ [64]byte // keeps the tables of two workers out of one cache line
}

func NewRoutes(space *work.Space) *Routes {
	r := &Routes{held: make([]heldCounts, space.Workers), tally: NewTally(space, 0)}
	for worker := range r.held {
		r.held[worker].Reset(heldRoutes)
	}
	return r
}

// Add counts one edge.
func (r *Routes) Add(worker int, source, label, target uint64) {
	held := &r.held[worker]
	held.Add(((1<<labelBits|source)<<labelBits|label)<<labelBits|target, 1)
	if held.Len() == heldRoutes {
		r.flush(worker)
	}
}

func (r *Routes) flush(worker int) {
	var subject []byte
	for route, count := range r.held[worker].All {
		subject = binary.BigEndian.AppendUint64(subject[:0], route)
		r.tally.Add(worker, subject, int64(count))
	}
	r.held[worker].Reset(heldRoutes)
}

// List gives a shape its routes, once the workers are done.
func (r *Routes) List(ctx context.Context, vertexLabels, edgeLabels []string, shape *report.Shape) error {
	for worker := range r.held {
		r.flush(worker)
	}
	largest := Top[report.Route]{
		Limit: listedRoutes, Size: func(r report.Route) int64 { return r.Edges },
		Tie: func(a, b report.Route) int {
			return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Target, b.Target))
		},
	}
	err := r.tally.Each(ctx, func(subject []byte, count int64) {
		const mask = 1<<labelBits - 1
		route := binary.BigEndian.Uint64(subject)
		source, label, target := route>>(2*labelBits)&mask, route>>labelBits&mask, route&mask
		largest.Add(report.Route{Source: vertexLabels[source], Label: edgeLabels[label], Target: vertexLabels[target], Edges: count})
		shape.AllRoutes++
	})
	shape.Routes = largest.List
	return err
}
