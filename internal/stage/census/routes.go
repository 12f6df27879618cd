package census

import (
	"cmp"
	"context"

	"jgload/internal/report"
)

const (
	listedRoutes = 1000
	// heldRoutes bounds a worker's own counts, since a thousand labels of each kind make a billion routes.
	heldRoutes = 1 << 14
)

// route is a kind of edge, as label numbers.
type route struct{ source, label, target uint32 }

func (c *Census) countRoute(lane int, r route) {
	routes := c.lanes[lane].routes
	routes[r]++
	if len(routes) > heldRoutes {
		c.flushRoutes(lane)
	}
}

func (c *Census) flushRoutes(lane int) {
	l := &c.lanes[lane]
	for r, count := range l.routes {
		c.routes.add(lane, l.record(handle(r.source), uint64(r.label), uint64(r.target), nil), count)
	}
	clear(l.routes)
}

func (c *Census) listRoutes(ctx context.Context, shape *report.Shape) error {
	largest := top[report.Route]{
		limit: listedRoutes, size: func(r report.Route) int64 { return r.Edges },
		tie: func(a, b report.Route) int {
			return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Target, b.Target))
		},
	}
	vertexLabels, edgeLabels := c.mapping.VertexLabels.List, c.mapping.EdgeLabels.List
	err := c.routes.each(ctx, func(subject []byte, count int64) {
		source, label, target, _ := parse(subject)
		largest.add(report.Route{
			Source: vertexLabels[source].Name, Label: edgeLabels[label].Name, Target: vertexLabels[target].Name, Edges: count,
		})
		shape.AllRoutes++
	})
	shape.Routes = largest.list
	return err
}
