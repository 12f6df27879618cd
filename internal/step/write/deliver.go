package write

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/step"
	"jgload/internal/step/resolve"
	"jgload/internal/store"
)

// maxDeliveries bounds the parts that are on their way at once. Each may have two connections to every node.
const maxDeliveries = 16

// writeAndDeliver delivers parts while later ones are being written.
func writeAndDeliver(ctx context.Context, feed *feed, out *output, keys *keyList, d deliverer) error {
	group, ctx := errgroup.WithContext(ctx)
	if keys != nil {
		group.Go(func() error { return keys.store(ctx, d.Run.Space, d.Graph.Ledger) })
	}
	if out.courier != nil && len(feed.parts)+len(feed.waiting) > 0 {
		group.Go(func() error {
			out.courier.Prepare(ctx)
			return nil
		})
	}
	ready := make(chan *store.Written)
	group.Go(func() error {
		defer close(ready)
		defer d.Run.Begin("deliver", 0)
		return feed.run(ctx, out, d.log, func(ctx context.Context, part *store.Written) error {
			select {
			case ready <- part:
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		})
	})
	for range min(2*d.Run.Space.Workers, maxDeliveries) {
		group.Go(func() error {
			for part := range ready {
				if err := d.deliver(ctx, part); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// deliverer brings written parts into the graph, and records them.
type deliverer struct {
	step.Target
	plan   *resolve.Plan
	isHeld func(context.Context) error
	log    *partLog
}

// deliver records a part only after JanusGraph has read it back: a tool's word that it is done proves little.
func (d deliverer) deliver(ctx context.Context, part *store.Written) error {
	if part.Deliver != nil {
		if err := d.isHeld(ctx); err != nil {
			return err
		}
		if err := part.Deliver(ctx); err != nil {
			return err
		}
	}
	readBack := func() error { return d.Graph.Reference.ReadBack(ctx, part.Part.Table, part.Samples) }
	if err := d.Route.AwaitReplicas(ctx, readBack); err != nil {
		if !d.isAnyChanged(ctx, part) {
			return err
		}
		return d.log.putOff(ctx, err)
	}
	if err := d.log.record(ctx, ledger.Delivery{Table: part.Part.Table, Index: part.Part.Index, Samples: part.Samples}); err != nil {
		return err
	}
	elements := d.plan.ElementsIn(part.Part)
	d.Run.Count(func(t *job.Totals) {
		t.BytesDelivered += part.Bytes
		t.ElementsDelivered += elements
	})
	return nil
}

// isAnyChanged reports whether Cassandra is seen to hold one of a part's samples no longer as the job wrote it, or to lack
// its vertex.
func (d deliverer) isAnyChanged(ctx context.Context, part *store.Written) bool {
	table := part.Part.Table
	return slices.ContainsFunc(part.Samples, func(cell store.Sample) bool {
		stands := false
		exists := table != janus.EdgeStore
		columns := slices.CompactFunc([][]byte{janus.ExistsColumn, cell.Column}, bytes.Equal)
		err := d.Graph.Cells.Read(ctx, table, [][]byte{cell.Key}, store.Slice{Columns: columns}, func(_ int, c *store.Cell) {
			exists = exists || bytes.Equal(c.Column, janus.ExistsColumn)
			stands = stands || bytes.Equal(c.Column, cell.Column) && c.Time == d.log.entry.Timestamp
		})
		return err == nil && !(stands && exists)
	})
}
