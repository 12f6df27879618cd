package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"jgload/internal/retry"
)

const (
	lockColumn = "holder"
	// lockLife is how long a killed shard keeps the others waiting.
	lockLife     = 15 * time.Second
	lockRenewal  = 3 * time.Second
	lockInterval = 200 * time.Millisecond
)

// Lock makes shards take turns. It calls waiting once if another has the lock; the same shard takes it over at once.
// A holder that stalls loses the lock unawares, so it only spares shards the conflicts that Save would catch.
// The table must exist.
func (l *Ledger) Lock(ctx context.Context, name string, shard int, waiting func()) (unlock func(), err error) {
	key := "lock/" + name
	prefix := fmt.Sprint(shard, "/")
	ours := []byte(prefix + rand.Text())
	waiting = sync.OnceFunc(waiting)
	for {
		holder, err := l.table.Cell(ctx, key, lockColumn)
		if err == nil && (holder == nil || bytes.HasPrefix(holder, []byte(prefix))) {
			holder, err = l.swap(ctx, key, holder, ours)
		}
		if err != nil {
			return nil, fmt.Errorf("taking the shards' lock in %s: %w", l.table.Name(), err)
		}
		if bytes.Equal(holder, ours) {
			return l.renew(ctx, key, ours), nil
		}
		waiting()
		if err := retry.Sleep(ctx, lockInterval); err != nil {
			return nil, err
		}
	}
}

// renew keeps a lock until unlock is called. What fails here is left to the lock's expiry.
func (l *Ledger) renew(ctx context.Context, key string, ours []byte) (unlock func()) {
	ctx, stop := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-time.After(lockRenewal):
				l.swap(ctx, key, ours, ours)
			case <-ctx.Done():
			}
		}
	})
	return sync.OnceFunc(func() {
		stop()
		renewer.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockRenewal)
		defer cancel()
		l.swap(ctx, key, ours, nil)
	})
}

// swap changes a lock's holder if it is the expected one, and returns who has it then.
func (l *Ledger) swap(ctx context.Context, key string, expected, next []byte) (holder []byte, err error) {
	return l.expiring.SwapFor(ctx, key, lockColumn, expected, next, lockLife)
}
