package census

import (
	"cmp"
	"context"

	"jgload/internal/report"
	"jgload/internal/stage/mapping"
)

const (
	listedRoutes = 1000
	// heldRoutes bounds a worker's own counts, since a thousand labels of each kind make a billion routes.
	heldRoutes = 1 << 14
)

// route is a kind of edge, as label numbers.
type route struct{ source, label, target uint32 }

// routeCounter counts one worker's routes, and hands them to a tally when they are many.
type routeCounter struct {
	counts map[route]int64
	tally  *tally
	worker int
}

func (c *routeCounter) add(r route) {
	c.counts[r]++
	if len(c.counts) > heldRoutes {
		c.flush()
	}
}

func (c *routeCounter) flush() {
	var subjects recorder
	for r, count := range c.counts {
		c.tally.add(c.worker, subjects.record(handle(r.source), uint64(r.label), uint64(r.target), nil), count)
	}
	clear(c.counts)
}

func listRoutes(ctx context.Context, routes *tally, m *mapping.Mapping, shape *report.Shape) error {
	largest := top[report.Route]{
		limit: listedRoutes, size: func(r report.Route) int64 { return r.Edges },
		tie: func(a, b report.Route) int {
			return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Target, b.Target))
		},
	}
	vertexLabels, edgeLabels := m.VertexLabels.List, m.EdgeLabels.List
	err := routes.each(ctx, func(subject []byte, count int64) {
		source, label, target, _ := parse(subject)
		largest.add(report.Route{
			Source: vertexLabels[source].Name, Label: edgeLabels[label].Name, Target: vertexLabels[target].Name, Edges: count,
		})
		shape.AllRoutes++
	})
	shape.Routes = largest.list
	return err
}
