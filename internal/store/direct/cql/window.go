package cql

import (
	"context"
	"sync"
)

// window limits the batches under way. It halves when Cassandra cannot keep up, and grows back by one for each window's
// worth of successes.
type window struct {
	mu      sync.Mutex
	changed *sync.Cond
	limit   float64
	most    float64
	running int
}

func newWindow(most int) *window {
	w := &window{limit: float64(most), most: float64(most)}
	w.changed = sync.NewCond(&w.mu)
	return w
}

// acquire waits for room. It needs no wake-up from ctx, since the batches under way end with it.
func (w *window) acquire(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.running >= int(w.limit) {
		w.changed.Wait()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	w.running++
	return nil
}

func (w *window) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running--
	w.changed.Broadcast()
}

func (w *window) observe(overloaded bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if overloaded {
		w.limit = max(w.limit/2, 1)
	} else {
		w.limit = min(w.limit+1/w.limit, w.most)
	}
}
