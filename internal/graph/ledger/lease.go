package ledger

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"jgload/internal/retry"
)

const (
	// leaseTerm is for how long a process may write after it last saw that the job was its own.
	leaseTerm    = 2 * time.Second
	leaseRenewal = time.Second / 2
	// Handover is how long after losing a job a process may still be writing it, with time for its last writes to land.
	Handover = leaseTerm + time.Second
)

// Lease is a process's right to write a job. Cassandra takes a cell from anybody, so a process that was suspended, or cut
// off from the ledger, has to hold itself back. It is safe for concurrent use, and the zero value holds nothing back.
type Lease struct {
	term    atomic.Pointer[term]
	renewal sync.Mutex
}

type term struct {
	held  func(context.Context) error
	began time.Time // just before held last passed
}

// age goes by both clocks: the monotonic one stands still while the machine sleeps, and the other can be set back.
func (t *term) age() time.Duration {
	now := time.Now()
	return max(now.Sub(t.began), now.Round(0).Sub(t.began.Round(0)))
}

// Bind ties the lease to a check such as Holder's.
func (l *Lease) Bind(held func(context.Context) error) { l.term.Store(&term{held: held}) }

// Unbind makes the lease hold nothing back again.
func (l *Lease) Unbind() { l.term.Store(nil) }

// Hold returns nil if the process may write now, and ErrOvertaken if it never may again. It asks the ledger only if
// the term is over.
func (l *Lease) Hold(ctx context.Context) error {
	for t := l.term.Load(); t != nil && t.age() >= leaseTerm; t = l.term.Load() {
		if err := l.renew(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// renew does nothing if another goroutine has replaced the old term meanwhile.
func (l *Lease) renew(ctx context.Context, old *term) error {
	l.renewal.Lock()
	defer l.renewal.Unlock()
	if l.term.Load() != old {
		return nil
	}
	next := &term{held: old.held, began: time.Now()}
	if err := old.held(ctx); err != nil {
		return err
	}
	l.term.CompareAndSwap(old, next)
	return nil
}

// While runs a task, and renews a bound lease meanwhile so that Hold need not wait. It stops the task, with ErrOvertaken,
// once the job is another's. A ledger that cannot be read is left to Hold to report.
func (l *Lease) While(ctx context.Context, task func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer stop(nil)
	renewer.Go(func() {
		for retry.Sleep(ctx, leaseRenewal) == nil {
			if l.renew(ctx, l.term.Load()) == ErrOvertaken {
				stop(ErrOvertaken)
			}
		}
	})
	err := task(ctx)
	if cause := context.Cause(ctx); err != nil && cause != nil {
		return cause
	}
	return err
}

// Lapsed reports whether the process has been out of touch with the ledger for longer than others wait for it.
func (l *Lease) Lapsed() bool {
	t := l.term.Load()
	return t != nil && !t.began.IsZero() && t.age() >= Handover
}
