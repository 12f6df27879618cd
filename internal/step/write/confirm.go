package write

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/spill"
	"jgload/internal/stage/readback"
	"jgload/internal/step"
	"jgload/internal/step/record"
)

// lastLook checks what the job built on, since it holds no lock.
type lastLook struct {
	step.Target
	job      record.Job
	expected *readback.Expected
	// unread is why a part did not read back, if one did not.
	unread        string
	isUndisturbed bool
}

// confirm returns a step.Outdated if somebody was in the job's way. The job has matched some stored vertices.
func (l lastLook) confirm(ctx context.Context, matched []*spill.Stream, hasNewEdges bool, recheck Recheck) error {
	if l.unread != "" && !l.Route.ByServer() {
		return step.Outdated{Reason: l.unread}
	}
	if !l.isUndisturbed {
		if err := l.confirmVertices(ctx, matched, hasNewEdges); err != nil {
			return err
		}
	}
	if !l.isUndisturbed || l.job.Resumed || l.expected.Uncertain() {
		if err := l.confirmUpdates(ctx); err != nil {
			return err
		}
	}
	if l.unread != "" {
		return step.Outdated{Reason: l.unread, Harmless: true}
	}
	if l.isUndisturbed || !l.job.Resumed && !l.Shard.HasPeers() {
		return nil
	}
	return recheck(ctx)
}

// confirmVertices looks for the vertices that the job's edges and values may have reached after they were dropped.
func (l lastLook) confirmVertices(ctx context.Context, vertices []*spill.Stream, hasNewEdges bool) error {
	if hasNewEdges && !l.hasAllNewVertices(ctx) {
		vertices = slices.Concat(vertices, l.expected.NewVertices())
	}
	total := readback.CountIDs(vertices)
	if total == 0 {
		return nil
	}
	l.Run.Begin("confirm vertices", total)
	dropped, err := readback.Dropped(ctx, l.Run.Space, l.Graph.Elements(), vertices, func(ctx context.Context, ghosts []uint64) error {
		if !l.Route.ByServer() {
			return nil
		}
		return l.Graph.Transactions.RemoveGhosts(ctx, ghosts)
	})
	if err != nil || dropped == 0 {
		return err
	}
	return step.Outdated{
		Reason:   fmt.Sprintf("%d of the vertices that it names were dropped while it wrote", dropped),
		Harmless: l.Route.ByServer(),
	}
}

// hasAllNewVertices counts them if the graph has few others, since a scan passes a vertex much sooner than a look-up finds it.
// If the scan fails, the look-ups decide.
func (l lastLook) hasAllNewVertices(ctx context.Context) bool {
	created := readback.CountIDs(l.expected.NewVertices())
	if created == 0 || !l.job.Entry.StartedEmpty {
		return false
	}
	l.Run.Begin("count vertices", 0)
	found, err := l.Graph.Elements().CountOrdinary(ctx, l.Graph.IDsOf(l.job.Entry), created)
	return err == nil && found == created
}

func (l lastLook) confirmUpdates(ctx context.Context) error {
	if l.expected.Len() == 0 {
		return nil
	}
	l.Run.Begin("confirm updates", l.expected.Len())
	unmet, err := l.expected.Unmet(ctx, l.Graph.Elements(), l.Graph.Info.Catalog)
	if err != nil || unmet == 0 {
		return err
	}
	return step.Outdated{
		Reason:   fmt.Sprintf("%d of the elements that it updated have other values", unmet),
		Harmless: l.Route.ByServer() || !l.job.Resumed && !l.expected.Indexed(),
	}
}
