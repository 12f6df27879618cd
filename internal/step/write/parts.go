package write

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/step"
	"jgload/internal/store"
)

// partLog knows which of a job's parts are in the graph. It is safe for concurrent use.
type partLog struct {
	step.Target
	entry *ledger.Job
	mark  string // see record.Job

	mu     sync.Mutex
	volume Volume
	unread store.Unread // why a part did not read back, if one did not
}

// toWrite leaves out what earlier commands delivered, and the parts of other shards.
func (l *partLog) toWrite(ctx context.Context) ([]store.Part, error) {
	parts, err := l.missing(ctx, l.Shard.Owns)
	l.Run.Count(func(t *job.Totals) { t.Parts = len(parts) })
	return parts, err
}

// shardsLeft returns the other shards that have parts to write.
func (l *partLog) shardsLeft(ctx context.Context) (shards []int, _ error) {
	parts, err := l.missing(ctx, func(part store.Part) bool { return !l.Shard.Owns(part) })
	for _, part := range parts {
		shards = append(shards, step.ShardOf(part, l.Shard.Count))
	}
	slices.Sort(shards)
	return slices.Compact(shards), err
}

func (l *partLog) missing(ctx context.Context, isChosen func(store.Part) bool) (missing []store.Part, _ error) {
	deliveries, err := l.Graph.Ledger.Deliveries(ctx, l.entry)
	if err != nil {
		return nil, err
	}
	for _, part := range step.PartsOf(l.entry) {
		if !isChosen(part) {
			continue
		}
		// The ledger can outlive the data, as when a table is truncated.
		d, isRecorded := step.DeliveryOf(deliveries, part)
		found, err := l.countStored(ctx, d)
		if err != nil {
			return nil, err
		}
		if !isRecorded || found < len(d.Samples) {
			missing = append(missing, part)
		}
	}
	return missing, nil
}

// countStored returns how many of a delivery's samples the graph still has.
func (l *partLog) countStored(ctx context.Context, d ledger.Delivery) (int, error) {
	var found atomic.Int64
	err := store.Concurrently(ctx, len(d.Samples), func(ctx context.Context, i int) error {
		slice := store.Slice{Columns: [][]byte{d.Samples[i].Column}}
		if l.entry.ByServer() {
			slice = store.Prefixed(d.Samples[i].Column)
		}
		slice.Limit = 1
		return l.Graph.Cells.Read(ctx, d.Table, [][]byte{d.Samples[i].Key}, slice, func(int, *store.Cell) { found.Add(1) })
	})
	return int(found.Load()), err
}

// record is for a part that has been read back.
func (l *partLog) record(ctx context.Context, d ledger.Delivery) error {
	if err := l.Graph.Ledger.AddDelivery(ctx, l.entry, d); err != nil {
		return err
	}
	l.Run.Count(func(t *job.Totals) { t.PartsDelivered++ })
	return nil
}

func (l *partLog) addVolume(more Volume) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.volume.Add(more)
}

// putOff lets the other parts go on if a part may not read back only because somebody has changed it since. The part is
// not recorded, and the last look then has the graph mended.
func (l *partLog) putOff(ctx context.Context, failure error) error {
	unread, isUnread := errors.AsType[store.Unread](failure)
	if !isUnread || l.Graph.IsUndisturbed(ctx, l.mark) {
		return failure
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unread = unread
	return nil
}
