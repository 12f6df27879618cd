package write

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
)

// writeAndDeliver delivers parts while later ones are being written.
func (e *cellEngine) writeAndDeliver(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	if list := e.encoded.keyList; list != nil {
		group.Go(func() error { return list.store(ctx, e.Run.Space, e.Graph.Ledger) })
	}
	if e.courier != nil && len(e.encoded.parts)+len(e.encoded.waiting) > 0 {
		group.Go(func() error {
			e.courier.Prepare(ctx)
			return nil
		})
	}
	ready := make(chan *store.Written)
	group.Go(func() error {
		defer close(ready)
		defer e.Run.Begin("deliver", 0)
		return e.writeParts(ctx, func(ctx context.Context, part *store.Written) error {
			select {
			case ready <- part:
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		})
	})
	for range 2 * e.Run.Space.Workers {
		group.Go(func() error {
			for part := range ready {
				if err := e.deliver(ctx, part); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// writeParts gives each part to the sink, on all workers, and then to next.
func (e *cellEngine) writeParts(ctx context.Context, next func(context.Context, *store.Written) error) error {
	waiting, parts := e.encoded.waiting, e.encoded.parts
	var total int64
	for _, part := range parts {
		size, _ := e.encoded.rows.Size(part)
		total += size
	}
	e.Run.BeginBytes("write", total)
	pace := e.pacer()
	return e.Run.Space.Each(ctx, len(waiting)+len(parts), func(ctx context.Context, lane, i int) (err error) {
		var part *store.Written
		if i < len(waiting) {
			part = waiting[i]
			err = pace.wait(ctx, e.plan.ElementsIn(part.Part))
		} else {
			part, err = e.sink.Write(ctx, pace.slow(ctx, e.source(ctx, lane, parts[i-len(waiting)])))
		}
		if err != nil {
			return err
		}
		e.parts.addVolume(Volume{Parts: 1, Bytes: part.Bytes, PlainBytes: part.PlainBytes, PeakTempBytes: e.peakDisk()})
		return next(ctx, part)
	})
}

func (e *cellEngine) pacer() *pacer {
	if e.Route.Asked.Rate == 0 || e.Route.Delivery == route.None {
		return nil
	}
	p := newPacer(e.Route.Asked.Rate)
	for _, part := range e.encoded.parts {
		p.perByte += e.plan.ElementsIn(part)
	}
	p.perByte /= float64(max(e.encoded.rows.CellBytes(), 1))
	return p
}

func (e *cellEngine) source(ctx context.Context, lane int, part store.Part) store.Source {
	rows := e.encoded.rows
	_, partitions := rows.Size(part)
	if part.Table == janus.EdgeStore {
		partitions = min(partitions, e.plan.Keys.Touched/int64(part.Of)*21/20)
	}
	drain := func(sink store.Sink) error { return rows.Drain(ctx, lane, part, sink) }
	return store.Source{Part: part, Time: e.entry.Timestamp, MaxPartitions: partitions, Drain: drain}
}

func (e *cellEngine) peakDisk() int64 {
	now, peak := e.Run.Space.Disk()
	if e.files != nil {
		now += e.files.OnDisk.Load()
	}
	return max(now, peak)
}

// deliver records a part only after JanusGraph has read it back: a tool's word that it is done proves little.
func (e *cellEngine) deliver(ctx context.Context, part *store.Written) error {
	if part.Deliver != nil {
		if err := e.hold.check(ctx); err != nil {
			return err
		}
		if err := part.Deliver(ctx); err != nil {
			return err
		}
	}
	if err := e.readBack(ctx, part); err != nil {
		if !e.isAnyChanged(ctx, part) {
			return err
		}
		return e.parts.putOff(ctx, e.hold, err)
	}
	if err := e.parts.record(ctx, ledger.Delivery{Table: part.Part.Table, Index: part.Part.Index, Samples: part.Samples}); err != nil {
		return err
	}
	elements := e.plan.ElementsIn(part.Part)
	e.Run.Count(func(t *job.Totals) {
		t.BytesDelivered += part.Bytes
		t.ElementsDelivered += elements
	})
	return nil
}

func (e *cellEngine) readBack(ctx context.Context, part *store.Written) error {
	return e.Route.AwaitReplicas(ctx, func() error { return e.Graph.Reference.ReadBack(ctx, part.Part.Table, part.Samples) })
}

// isAnyChanged reports whether Cassandra is seen to hold one of a part's samples no longer as the job wrote it, or to lack
// its vertex.
func (e *cellEngine) isAnyChanged(ctx context.Context, part *store.Written) bool {
	table := part.Part.Table
	return slices.ContainsFunc(part.Samples, func(cell store.Sample) bool {
		stands := false
		exists := table != janus.EdgeStore
		columns := slices.CompactFunc([][]byte{janus.ExistsColumn, cell.Column}, bytes.Equal)
		err := e.Graph.Cells.Read(ctx, table, [][]byte{cell.Key}, store.Slice{Columns: columns}, func(_ int, c *store.Cell) {
			exists = exists || bytes.Equal(c.Column, janus.ExistsColumn)
			stands = stands || bytes.Equal(c.Column, cell.Column) && c.Time == e.entry.Timestamp
		})
		return err == nil && !(stands && exists)
	})
}
