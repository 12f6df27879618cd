package write

import (
	"context"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/spill"
	"jgload/internal/step"
	"jgload/internal/step/resolve"
	"jgload/internal/work"
)

// keyList is the keys of a job's new vertices, which spare the next job a scan. It goes on from the lists of earlier jobs.
type keyList struct {
	keys   *ledger.Keys
	blocks []*spill.Stream // one for each worker
}

// mayLeaveKeyList reports whether the next job could trust a list of this one's keys, if nobody else writes. Only SSTables
// for a single node leave a mark that can prove it complete.
func mayLeaveKeyList(t step.Target, plan *resolve.Plan) bool {
	return !t.Shard.HasPeers() && plan.Totals.Updates == 0 && plan.Stored.Listed != nil && t.Route.DeliversToOneNode()
}

func newKeyList(space *work.Space, plan *resolve.Plan) *keyList {
	listed := plan.Stored.Listed
	l := &keyList{keys: &ledger.Keys{
		Property: listed.Property, Lists: slices.Clone(listed.Lists), EdgeLabels: slices.Clone(listed.EdgeLabels),
	}}
	for _, label := range plan.Mapping.EdgeLabels.List {
		if label.Used() && plan.Stored.HasNoEdges(label.Name) {
			l.keys.EdgeLabels = append(l.keys.EdgeLabels, label.Name)
		}
	}
	for range space.Workers {
		l.blocks = append(l.blocks, space.NewStream())
	}
	return l
}

func (l *keyList) store(ctx context.Context, space *work.Space, in *ledger.Ledger) error {
	writer := in.NewKeyList()
	for _, blocks := range l.blocks {
		for block := range blocks.Drain().All {
			if err := writer.Write(ctx, block); err != nil {
				return err
			}
		}
	}
	l.keys.Lists = append(l.keys.Lists, writer.List())
	return space.Check(ctx)
}
