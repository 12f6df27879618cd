package write

import (
	"context"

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

// run gives each part to the output, on all workers, and then to next.
func (f *feed) run(ctx context.Context, out *output, log *partLog, next func(context.Context, *store.Written) error) error {
	waiting, parts := f.waiting, f.parts
	var total int64
	for _, part := range parts {
		size, _ := f.rows.Size(part)
		total += size
	}
	f.Run.BeginBytes("write", total)
	pace := f.pacer()
	return f.Run.Space.Each(ctx, len(waiting)+len(parts), func(ctx context.Context, lane, i int) (err error) {
		var part *store.Written
		if i < len(waiting) {
			part = waiting[i]
			err = pace.wait(ctx, f.plan.ElementsIn(part.Part))
		} else {
			part, err = out.parts.Write(ctx, pace.slow(ctx, f.source(ctx, lane, parts[i-len(waiting)])))
		}
		if err != nil {
			return err
		}
		log.addVolume(Volume{Parts: 1, Bytes: part.Bytes, PlainBytes: part.PlainBytes, PeakTempBytes: out.peakDisk(f.Run.Space)})
		return next(ctx, part)
	})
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
