package write

import (
	"context"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/step"
	"jgload/internal/step/record"
	"jgload/internal/step/resolve"
)

// finish closes the job, unless other shards have parts left. Each records its parts before it looks for the others',
// so of two that end at once, at least one sees all.
func finish(
	ctx context.Context, t step.Target, plan *resolve.Plan, rec record.Job, hold *hold, log *partLog, done written, recheck Recheck,
) (shardsLeft []int, _ error) {
	if t.Shard.HasPeers() && log.unread == "" {
		left, err := log.shardsLeft(ctx)
		if err != nil {
			return nil, err
		}
		if len(left) > 0 {
			return left, hold.check(ctx)
		}
		if err := t.AwaitTurnToClose(ctx); err != nil {
			return nil, err
		}
		if err := hold.check(ctx); err != nil {
			return nil, err
		}
	}
	if err := t.Graph.ClearCache(ctx); err != nil {
		return nil, err
	}
	if err := done.mixed.writeDocuments(ctx, t, rec, &hold.lease); err != nil {
		return nil, err
	}
	if err := checkIndexes(ctx, t, plan); err != nil {
		return nil, err
	}
	isUndisturbed := t.Graph.IsUndisturbed(ctx, rec.Mark)
	look := lastLook{Target: t, job: rec, expected: done.expected, unread: string(log.unread), isUndisturbed: isUndisturbed}
	err := look.confirm(ctx, plan.Keys.Matches, done.totals.Edges.Created > 0, recheck)
	if rec.Entry.Outdated { // the recheck has mended it
		hold.followMending()
	}
	if err != nil {
		return nil, err
	}
	if err := done.mixed.reindex(ctx, t, rec.Entry, done.totals.Vertices.Created); err != nil {
		return nil, err
	}
	if isUndisturbed {
		// Later jobs can trust the ledger for as long as the graph stays as this one leaves it.
		if mark := t.Graph.EndMark(ctx, rec.Mark); mark != "" {
			rec.Entry.EndMark = mark
			rec.Entry.Keys = done.keyList
		}
	}
	return nil, t.Graph.EndJob(ctx, rec.Entry, ledger.Done, t.Route.Dir)
}

// checkIndexes keeps a job from ending as a success if an index was added while it wrote, since that may lack its cells.
func checkIndexes(ctx context.Context, t step.Target, plan *resolve.Plan) error {
	if t.Route.ByServer() {
		return nil
	}
	now, err := t.Graph.Describe(ctx)
	if err != nil || slices.Equal(plan.Shapes(now.Catalog), plan.Shapes(t.Graph.Info.Catalog)) && haveSameKeys(plan.Mixed, now.Catalog) {
		return err
	}
	t.Route.Reindex = true // what it has written is in no new mixed index either
	return step.Outdated{Reason: "an index was added or removed while it wrote"}
}
