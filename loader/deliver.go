package loader

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/cassandra"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store/engine"
	"jgload/internal/store/preflight"
	"jgload/internal/store/sample"
)

// writeAndDeliver delivers parts while later ones are being written.
func (w *writer) writeAndDeliver(ctx context.Context) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return w.storeKeyList(groupCtx) })
	if w.route.prepare != nil && len(w.parts)+len(w.waiting) > 0 {
		group.Go(func() error {
			w.route.prepare(groupCtx)
			return nil
		})
	}
	written := make(chan *engine.Written)
	group.Go(func() error {
		defer close(written)
		defer w.begin(Progress{Phase: "deliver"})
		return w.writeParts(groupCtx, func(ctx context.Context, part *engine.Written) error {
			select {
			case written <- part:
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		})
	})
	for range 2 * w.space.Workers {
		group.Go(func() error {
			for part := range written {
				if err := w.deliver(groupCtx, part); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// deliver records a part only after JanusGraph has read it back: a tool's word that it is done proves little.
func (w *writer) deliver(ctx context.Context, part *engine.Written) error {
	if part.Deliver != nil {
		if err := w.held(ctx); err != nil {
			return err
		}
		if err := part.Deliver(ctx); err != nil {
			return err
		}
	}
	// A server that reads below QUORUM may ask a replica that was away, and whose hints have not yet arrived.
	mayLag := w.session.Ring.Replicas > 1 && w.route.engine == engineCQL
	if err := w.session.RetryIf(ctx, func() error { return preflight.ReadBack(ctx, w.server, part.Part.Table, part.Samples) },
		func(error) bool { return mayLag }); err != nil {
		if !w.anyChanged(ctx, part) {
			return err
		}
		return w.putOff(ctx, err)
	}
	if err := w.ledger.AddDelivery(ctx, w.entry, ledger.Delivery{Table: part.Part.Table, Index: part.Part.Index, Samples: part.Samples}); err != nil {
		return err
	}
	elements := w.elementsIn(part.Part)
	w.count(func(t *Totals) {
		t.PartsDelivered, t.BytesDelivered, t.ElementsDelivered = t.PartsDelivered+1, t.BytesDelivered+part.Bytes, t.ElementsDelivered+elements
	})
	return nil
}

// anyChanged reports whether Cassandra is seen to hold one of a part's samples no longer as the job wrote it, or to lack
// its vertex.
func (w *writer) anyChanged(ctx context.Context, part *engine.Written) bool {
	table := part.Part.Table
	return slices.ContainsFunc(part.Samples, func(cell sample.Cell) bool {
		stands, exists := false, table != janus.EdgeStore
		columns := slices.CompactFunc([][]byte{janus.ExistsColumn, cell.Column}, bytes.Equal)
		err := w.cells().Read(ctx, table, [][]byte{cell.Key}, stored.Slice{Columns: columns}, func(_ int, c *cassandra.Cell) {
			exists = exists || bytes.Equal(c.Column, janus.ExistsColumn)
			stands = stands || bytes.Equal(c.Column, cell.Column) && c.Time == w.entry.Timestamp
		})
		return err == nil && !(stands && exists)
	})
}

// putOff lets the other parts go on if a part may not read back only because somebody has changed it since. The part is
// not recorded, and confirm then has the graph mended.
func (w *writer) putOff(ctx context.Context, failure error) error {
	unread, isUnread := errors.AsType[preflight.Unread](failure)
	if !isUnread || w.isUndisturbed(ctx) {
		return failure
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unread = unread
	return nil
}
