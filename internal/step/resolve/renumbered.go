package resolve

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/work"
)

// refuseRenumbered keeps a plan from doubling the edges of a job in whose input an earlier release found fewer records.
// The same job knows its edges by their ids, which follow from their places among the records.
func (p *Plan) refuseRenumbered(ctx context.Context, t step.Target, id identify.Job) error {
	const why = "this release finds records in the input that the one which ran the job %s passed over, " +
		"so it cannot tell which edges that job wrote; "
	const merge = "run the command again with --on-existing-edge keep"
	switch {
	case id.IsResumed() && p.renumbersEdgesOf(id.Entry):
		return graph.RefuseUnfinished(why+"%s; then "+merge, id.Entry.ID, t.Graph.WaysOut(ctx, id.Entry))
	case id.Earlier.Last != nil && p.renumbersEdgesOf(id.Earlier.Last):
		return work.Refuse(why+merge, id.Earlier.Last.ID)
	}
	return nil
}

func (p *Plan) renumbersEdgesOf(entry *ledger.Job) bool {
	hasMore := p.Totals.Edges.Read > entry.Edges.Read || p.Totals.Vertices.Read > entry.Vertices.Read
	return hasMore && !entry.KeepsGaps && entry.Edges.Created > 0 && !p.Options.OnExistingEdge.MergesEdges()
}
