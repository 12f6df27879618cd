package loader

import (
	"context"
	"slices"
	"sync/atomic"

	"jgload/internal/client/cassandra"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/shuffle"
	"jgload/internal/work"
)

const (
	// maxPartSize bounds what a resumed job writes again, and the disk that files take while they wait for delivery.
	maxPartSize = 2 << 30
	// minPartSize keeps workers from making small files, which would only be work for compaction.
	minPartSize = 8 << 20
	maxParts    = 256
	// partSeconds is how much of --rate a part should take, since SSTables reach Cassandra a part at a time.
	partSeconds = 5
)

// countParts cuts each table for the workers, the shards and the rate.
func (j *job) countParts() (parts [janus.Tables]int) {
	if j.byGremlin() {
		return j.gremlinParts()
	}
	shards := int64(j.opt.Shards)
	for table, size := range j.tableSizes() {
		n := max(shards, min(shards*int64(j.space.Workers), size/minPartSize), size/maxPartSize)
		if shards&(shards-1) != 0 {
			n = max(n, 4*shards) // parts are a power of two, and cannot be dealt evenly
		}
		if j.opt.Rate > 0 {
			n = max(n, int64(j.elementsIn(shuffle.Part{Table: janus.Table(table), Of: 1}))/partSeconds/j.opt.Rate)
		}
		parts[table] = min(work.PowerOfTwo(n), maxParts)
	}
	return parts
}

// elementsIn is a part's share of the job's vertices and edges, by its share of their cells' estimated size.
func (j *job) elementsIn(part shuffle.Part) float64 {
	sizes := j.tableSizes()
	share := float64(sizes[part.Table]) / float64(max(sizes[janus.EdgeStore]+sizes[janus.GraphIndex], 1))
	return share * float64(j.elements()) / float64(part.Of)
}

// partsOf lists a job's parts. Vertices go first, so that no index entry leads nowhere for long.
func partsOf(entry *ledger.Job) (parts []shuffle.Part) {
	for table, count := range entry.Parts {
		for index := range count {
			parts = append(parts, shuffle.Part{Table: janus.Table(table), Index: index, Of: count})
		}
	}
	return parts
}

func deliveryOf(deliveries []ledger.Delivery, part shuffle.Part) (ledger.Delivery, bool) {
	if i := slices.IndexFunc(deliveries, func(d ledger.Delivery) bool { return d.Table == part.Table && d.Index == part.Index }); i >= 0 {
		return deliveries[i], true
	}
	return ledger.Delivery{}, false
}

// missingParts returns those of the chosen parts that are not in Cassandra.
func (j *job) missingParts(ctx context.Context, chosen func(shuffle.Part) bool) (missing []shuffle.Part, err error) {
	deliveries, err := j.ledger.Deliveries(ctx, j.entry)
	if err != nil {
		return nil, err
	}
	for _, part := range partsOf(j.entry) {
		if !chosen(part) {
			continue
		}
		// The ledger can outlive the data, as when a table is truncated.
		d, recorded := deliveryOf(deliveries, part)
		found, err := j.countStored(ctx, j.entry, d)
		if err != nil {
			return nil, err
		}
		if !recorded || found < len(d.Samples) {
			missing = append(missing, part)
		}
	}
	return missing, nil
}

// countStored returns how many of a delivery's samples the graph still has.
func (g *graph) countStored(ctx context.Context, entry *ledger.Job, d ledger.Delivery) (int, error) {
	var found atomic.Int64
	err := stored.Concurrently(ctx, len(d.Samples), func(ctx context.Context, i int) error {
		slice := stored.Slice{Columns: [][]byte{d.Samples[i].Column}}
		if entry.Engine == engineGremlin {
			slice = stored.Prefixed(d.Samples[i].Column)
		}
		slice.Limit = 1
		return g.cells().Read(ctx, d.Table, [][]byte{d.Samples[i].Key}, slice, func(int, *cassandra.Cell) { found.Add(1) })
	})
	return int(found.Load()), err
}
