package export

import (
	"context"
	"slices"
	"sync"

	"jgload/internal/archive"
	"jgload/internal/spill"
	"jgload/internal/work"
)

const (
	verticesPerBin = 1 << 16 // few enough to be searched in a core's cache
	maxMissing     = 1 << 20 // they are kept in memory
)

// FindDangling takes out the edges whose target is no vertex: a ghost, or one that came or went during the scan.
func (g *Graph) FindDangling(ctx context.Context) error {
	bins := min(work.PowerOfTwo(g.Vertices/verticesPerBin), max(g.space.MaxBins/2, 1))
	ids, targets := g.space.NewBins(g.space.Workers, bins), g.space.NewBins(g.space.Workers, bins)
	if err := g.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		scatter := func(e *elements, to spill.Lane, id func(*archive.Record) uint64) error {
			defer to.Finish()
			return g.each(ctx, e, e.streams[lane].Read(), func(r *archive.Record, _ []byte) error {
				const golden = 0x9e3779b97f4a7c15
				to.For(id(r) * golden).AppendUint64(id(r))
				return nil
			})
		}
		if err := scatter(&g.vertices, ids.Lane(lane), func(r *archive.Record) uint64 { return r.ID }); err != nil {
			return err
		}
		return scatter(&g.edges, targets.Lane(lane), func(r *archive.Record) uint64 { return r.To })
	}); err != nil {
		return err
	}

	var mu sync.Mutex
	g.missing = map[uint64]bool{}
	return g.space.Each(ctx, bins, func(_ context.Context, _, bin int) error {
		var present []uint64
		drain(ids.Bin(bin), func(id uint64) { present = append(present, id) })
		slices.Sort(present)
		tooMany := false
		drain(targets.Bin(bin), func(id uint64) {
			if _, found := slices.BinarySearch(present, id); !found && !tooMany {
				mu.Lock()
				defer mu.Unlock()
				g.missing[id], g.Edges, g.Dangling = true, g.Edges-1, g.Dangling+1
				tooMany = len(g.missing) > maxMissing
			}
		})
		if tooMany {
			return work.Refuse("edges lead to more than %d vertices that do not exist, so nothing was exported; "+
				"stop what writes to the graph, or run `jgload verify` to see them", maxMissing)
		}
		return nil
	})
}

func drain(streams []*spill.Stream, yield func(uint64)) {
	for _, stream := range streams {
		left, in := stream.Size()/8, stream.Drain()
		for range left {
			yield(in.Uint64())
		}
		in.Close()
	}
}

// each yields records, parsed and as they are, less the dangling edges that are known. It counts them as progress.
func (g *Graph) each(ctx context.Context, e *elements, in *spill.Reader, yield func(*archive.Record, []byte) error) error {
	const step = 1 << 12
	var r archive.Record
	count := 0
	for record := range in.All {
		err := e.Parse(&r, record)
		if err == nil && !g.missing[r.To] {
			err = yield(&r, record)
		}
		if count++; err == nil && count%step == 0 {
			g.space.Done.Add(step)
			err = context.Cause(ctx)
		}
		if err != nil {
			return err
		}
	}
	return g.space.Check(ctx)
}
