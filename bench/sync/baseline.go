package main

import (
	"context"
	_ "embed"
	"sync"

	"golang.org/x/sync/errgroup"
)

//go:embed baseline.groovy
var baselineScript string

// rowByRow makes the first changes of the backlog, and times those after the warm-up.
func (b *bench) rowByRow(ctx context.Context, connections, warmUp, timed int) (result timing, err error) {
	err = b.onSnapshot(ctx, func(t trial, w *workload) (changes []change, err error) {
		changes = w.take(warmUp + timed)
		// Only the check reads the table.
		if err := b.commit(ctx, changes); err != nil {
			return nil, err
		} else if err := t.submitEach(ctx, connections, changes[:warmUp]); err != nil || timed == 0 {
			return changes, err
		}
		result, err = t.time(ctx, func() error { return t.submitEach(ctx, connections, changes[warmUp:]) })
		return changes, err
	})
	return result, err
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
		_, err := t.graph.Client.Submit(ctx, baselineScript, c.bindings())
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
	} else if before == nil {
		bindings["kind"], bindings["name"], before = "insert", c.after.name, &user{}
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
