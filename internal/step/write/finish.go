package write

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/stage/update"
	"jgload/internal/step"
)

// finish closes the job, unless other shards have parts left. Each records its parts before it looks for the others',
// so of two that end at once, at least one sees all.
func finish(ctx context.Context, t task, done written, recheck Recheck) (shardsLeft []int, _ error) {
	if t.Shard.HasPeers() && t.parts.unread == "" {
		left, err := t.parts.shardsLeft(ctx)
		if err != nil {
			return nil, err
		}
		if len(left) > 0 {
			return left, t.hold.check(ctx)
		}
	}
	if err := t.Graph.ClearCache(ctx); err != nil {
		return nil, err
	}
	if err := checkIndexes(ctx, t); err != nil {
		return nil, err
	}
	isUndisturbed := t.hold.isUndisturbed(ctx)
	if err := confirm(ctx, t, done, isUndisturbed, recheck); err != nil {
		return nil, err
	}
	if err := fillMixedIndexes(ctx, t, done); err != nil {
		return nil, err
	}
	if isUndisturbed {
		// Later jobs can trust the ledger for as long as the graph stays as this one leaves it.
		if mark := t.Graph.EndMark(ctx, t.hold.mark); mark != "" {
			t.entry.EndMark = mark
			t.entry.Keys = done.keyList
		}
	}
	return nil, t.Graph.EndJob(ctx, t.entry, ledger.Done, t.Route.Dir)
}

// checkIndexes keeps a job from ending as a success if an index was added while it wrote, since that may lack its cells.
func checkIndexes(ctx context.Context, t task) error {
	if t.Route.ByServer() {
		return nil
	}
	now, err := t.Graph.Describe(ctx)
	if err != nil || slices.Equal(t.plan.Shapes(now.Catalog), t.plan.Shapes(t.Graph.Info.Catalog)) {
		return err
	}
	t.Route.Reindex = true // what it has written is in no new mixed index either
	return step.Outdated{Reason: "an index was added or removed while it wrote"}
}

// confirm takes a last look at what the job built on, since it holds no lock. It returns a step.Outdated if somebody was in its way.
func confirm(ctx context.Context, t task, done written, isUndisturbed bool, recheck Recheck) error {
	unread := string(t.parts.unread)
	if unread != "" && !t.Route.ByServer() {
		return step.Outdated{Reason: unread}
	}
	if !isUndisturbed {
		if err := confirmVertices(ctx, t, done); err != nil {
			return err
		}
	}
	if !isUndisturbed || t.resumed || t.expected.Uncertain() {
		if err := confirmUpdates(ctx, t); err != nil {
			return err
		}
	}
	if unread != "" {
		return step.Outdated{Reason: unread, Harmless: true}
	}
	if isUndisturbed || !t.resumed && !t.Shard.HasPeers() {
		return nil
	}
	err := recheck(ctx)
	if t.entry.Outdated { // it was mended, which changes the ledger
		t.hold.check = t.Graph.Ledger.Holder()
	}
	return err
}

// confirmVertices looks for the vertices that the job's edges and values may have reached after they were dropped.
func confirmVertices(ctx context.Context, t task, done written) error {
	vertices := t.plan.Keys.Matches
	if done.totals.Edges.Created > 0 && !hasAllNewVertices(ctx, t) {
		vertices = slices.Concat(vertices, t.expected.NewVertices())
	}
	total := update.CountIDs(vertices)
	if total == 0 {
		return nil
	}
	t.Run.Begin("confirm vertices", total)
	dropped, err := update.Dropped(ctx, t.Run.Space, t.Graph.Elements(), vertices, func(ctx context.Context, ghosts []uint64) error {
		if !t.Route.ByServer() {
			return nil
		}
		return t.Graph.Transactions.RemoveGhosts(ctx, ghosts)
	})
	if err != nil || dropped == 0 {
		return err
	}
	return step.Outdated{
		Reason:   fmt.Sprintf("%d of the vertices that it names were dropped while it wrote", dropped),
		Harmless: t.Route.ByServer(),
	}
}

// hasAllNewVertices counts them if the graph has few others, since a scan passes a vertex much sooner than a look-up finds it.
// If the scan fails, the look-ups decide.
func hasAllNewVertices(ctx context.Context, t task) bool {
	created := update.CountIDs(t.expected.NewVertices())
	if created == 0 || !t.entry.StartedEmpty {
		return false
	}
	t.Run.Begin("count vertices", 0)
	found, err := t.Graph.Elements().CountOrdinary(ctx, t.Graph.IDsOf(t.entry), created)
	return err == nil && found == created
}

func confirmUpdates(ctx context.Context, t task) error {
	if t.expected.Len() == 0 {
		return nil
	}
	t.Run.Begin("confirm updates", t.expected.Len())
	unmet, err := t.expected.Unmet(ctx, t.Graph.Elements(), t.Graph.Info.Catalog)
	if err != nil || unmet == 0 {
		return err
	}
	return step.Outdated{
		Reason:   fmt.Sprintf("%d of the elements that it updated have other values", unmet),
		Harmless: t.Route.ByServer() || !t.resumed && !t.expected.Indexed(),
	}
}
