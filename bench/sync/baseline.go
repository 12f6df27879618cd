package sync

import (
	"context"
	_ "embed"
	"sync"

	"golang.org/x/sync/errgroup"
)

//go:embed baseline.groovy
var baselineScript string

func (b *bench) warmUp(ctx context.Context) error { return b.rowByRow(ctx, 4, b.opt.warmUp, &result{}) }

func baselineOn(connections int) func(*bench, context.Context, *result) error {
	return func(b *bench, ctx context.Context, res *result) error {
		res.Size = b.opt.baselineChanges
		return b.rowByRow(ctx, connections, b.opt.warmUp/20, res)
	}
}

// rowByRow makes the first changes of the backlog, and times as many as res has for its size after the warm-up.
func (b *bench) rowByRow(ctx context.Context, connections, warmUp int, res *result) error {
	return b.onSnapshot(ctx, func(t trial, w *workload) ([]change, error) {
		changes := w.take(warmUp + res.Size)
		// Only the check reads the table.
		if err := b.commit(ctx, changes); err != nil {
			return nil, err
		}
		if err := t.submitEach(ctx, connections, changes[:warmUp]); err != nil || res.Size == 0 {
			return changes, err
		}
		return changes, t.measure(ctx, res, func() error { return t.submitEach(ctx, connections, changes[warmUp:]) })
	})
}

// submitEach keeps the order of each key's changes.
func (t trial) submitEach(ctx context.Context, connections int, changes []change) error {
	// Two transactions must not create or remove one phone at once. Locks here cost less than JanusGraph's.
	locks := map[string]*sync.Mutex{}
	for _, c := range changes {
		for _, phone := range c.phones() {
			locks[phone] = new(sync.Mutex)
		}
	}
	submit := func(ctx context.Context, c change) error {
		for _, phone := range c.phones() {
			locks[phone].Lock()
			defer locks[phone].Unlock()
		}
		_, err := t.Client.Submit(ctx, baselineScript, c.bindings())
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for lane := range int64(connections) {
		group.Go(func() (err error) {
			for i := 0; i < len(changes) && err == nil; i++ {
				if changes[i].id()%int64(connections) == lane {
					err = submit(ctx, changes[i])
				}
			}
			return err
		})
	}
	return group.Wait()
}

// bindings are null for the columns that stay as they are.
func (c change) bindings() map[string]any {
	bindings := map[string]any{"kind": "update", "userId": c.id(), "name": nil, "email": nil, "phone": nil, "score": nil}
	before := c.before
	if c.after == nil {
		bindings["kind"] = "delete"
		return bindings
	}
	if before == nil {
		bindings["kind"] = "insert"
		bindings["name"] = c.after.name
		before = &user{}
	}
	if c.after.email != before.email {
		bindings["email"] = c.after.email
	}
	if c.after.phone != before.phone {
		bindings["phone"] = c.after.phone
	}
	bindings["score"] = c.after.score
	return bindings
}
