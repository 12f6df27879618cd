package sync

import (
	"context"

	"golang.org/x/sync/semaphore"

	"jgload/internal/source/binlog"
)

// A batch is what has come while the last was applied, up to these limits.
const batchRows, batchSize = 8000, 4 << 20

// queue holds about one batch of pieces, between the binlog's reader and the follower.
type queue struct {
	// Whoever takes a piece from waiting gives it to batchFrom.
	waiting chan binlog.Piece
	room    *semaphore.Weighted
}

func newQueue() *queue {
	return &queue{waiting: make(chan binlog.Piece, batchRows), room: semaphore.NewWeighted(batchSize)}
}

func weightOf(p binlog.Piece) int64 { return min(int64(p.Size), batchSize) }

func (q *queue) put(ctx context.Context, p binlog.Piece) error {
	if err := q.room.Acquire(ctx, weightOf(p)); err != nil {
		return err
	}
	select {
	case q.waiting <- p:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (q *queue) close() { close(q.waiting) }

// batchFrom joins the pieces that wait to a first one, up to where the batch has to end.
func (q *queue) batchFrom(batch binlog.Piece, mustEnd func(binlog.Checkpoint) bool) binlog.Piece {
	q.room.Release(weightOf(batch))
	for len(q.waiting) > 0 && len(batch.Changes) < batchRows && batch.Size < batchSize && !mustEnd(batch.End) {
		next := <-q.waiting
		q.room.Release(weightOf(next))
		batch.Changes = append(batch.Changes, next.Changes...)
		batch.Hidden = append(batch.Hidden, next.Hidden...)
		batch.Size += next.Size
		batch.End = next.End
	}
	return batch
}
