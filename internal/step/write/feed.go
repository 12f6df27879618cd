package write

import (
	"context"
	"slices"

	"jgload/internal/graph/route"
	"jgload/internal/janus"
	"jgload/internal/stage/shuffle"
	"jgload/internal/step"
	"jgload/internal/step/resolve"
	"jgload/internal/store"
)

// feed gives the parts of a job to an output, at the pace of --rate.
type feed struct {
	step.Target
	plan    *resolve.Plan
	waiting []*store.Written // the parts whose files an earlier command left
	parts   []store.Part     // the others
	rows    *shuffle.Shuffle // of those
	time    int64
}

// run gives each part to the output, and then to next. It takes one table after the other, as the shuffle demands.
func (f *feed) run(ctx context.Context, out *output, log *partLog, next func(context.Context, *store.Written) error) error {
	sizes := f.sizes()
	f.Run.BeginBytes("write", sizes[janus.EdgeStore]+max(sizes[janus.GraphIndex], f.expectedIndexSize()))
	pace := f.pacer()
	written := func(ctx context.Context, part *store.Written) error {
		log.addVolume(Volume{Parts: 1, Bytes: part.Bytes, PlainBytes: part.PlainBytes, PeakTempBytes: out.peakDisk(f.Run.Space)})
		return next(ctx, part)
	}
	if err := f.runTable(ctx, janus.EdgeStore, out.parts, pace, written); err != nil {
		return err
	}
	f.Run.CorrectTotal(sizes[janus.EdgeStore] + f.sizes()[janus.GraphIndex])
	return f.runTable(ctx, janus.GraphIndex, out.parts, pace, written)
}

// runTable writes the parts of one table on all workers.
func (f *feed) runTable(
	ctx context.Context, table janus.Table, to store.PartWriter, pace *pacer, next func(context.Context, *store.Written) error,
) error {
	waiting := slices.DeleteFunc(slices.Clone(f.waiting), func(w *store.Written) bool { return w.Part.Table != table })
	parts := slices.DeleteFunc(slices.Clone(f.parts), func(part store.Part) bool { return part.Table != table })
	return f.Run.Space.Each(ctx, len(waiting)+len(parts), func(ctx context.Context, lane, i int) (err error) {
		var part *store.Written
		if i < len(waiting) {
			part = waiting[i]
			err = pace.wait(ctx, f.plan.ElementsIn(part.Part))
		} else {
			part, err = to.Write(ctx, pace.slow(ctx, f.source(ctx, lane, parts[i-len(waiting)])))
		}
		if err != nil {
			return err
		}
		return next(ctx, part)
	})
}

// sizes are the bytes that the shuffle now holds of each table.
func (f *feed) sizes() (sizes [janus.Tables]int64) {
	for _, part := range f.parts {
		size, _ := f.rows.Size(part)
		sizes[part.Table] += size
	}
	return sizes
}

func (f *feed) expectedIndexSize() (size int64) {
	whole := f.plan.ShuffleSizes()[janus.GraphIndex]
	for _, part := range f.parts {
		if part.Table == janus.GraphIndex {
			size += whole / int64(part.Of)
		}
	}
	return size
}

func (f *feed) pacer() *pacer {
	if f.Route.Asked.Rate == 0 || f.Route.Delivery == route.None {
		return nil
	}
	p := newPacer(f.Route.Asked.Rate)
	for _, part := range f.parts {
		p.perByte += f.plan.ElementsIn(part)
	}
	p.perByte /= float64(max(f.rows.CellBytes(), 1))
	return p
}

func (f *feed) source(ctx context.Context, lane int, part store.Part) store.Source {
	rows := f.rows
	_, partitions := rows.Size(part)
	if part.Table == janus.EdgeStore {
		partitions = min(partitions, f.plan.Keys.Touched/int64(part.Of)*21/20)
	}
	drain := func(sink store.Sink) error { return rows.Drain(ctx, lane, part, sink) }
	return store.Source{Part: part, Time: f.time, MaxPartitions: partitions, Drain: drain}
}
