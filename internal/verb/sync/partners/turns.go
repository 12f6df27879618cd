package partners

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/position"
)

// ErrStopped is in the chain of the error for a partner whose last plan only that partner can finish.
var ErrStopped = errors.New("run that sync first, or if it is not to run again, give --resnapshot and --replaces with its name")

// Turns lets a sync read and change the graph while no partner does.
type Turns struct {
	set  *Set
	turn *ledger.Turn
	// finish applies the plan that a partner has left.
	finish func(context.Context, *position.Stored) error
	// retired names a partner whose plan is finished even without its statements.
	retired string
	notice  func(string)
	hasHad  bool // a turn, in this session
}

// NewTurns takes a function that applies and acknowledges a partner's plan, and the name of a partner that is not to run again.
func NewTurns(set *Set, finish func(context.Context, *position.Stored) error, retired string, notice func(string)) *Turns {
	return &Turns{set: set, turn: set.graph.Ledger.TurnOf(set.self.Position.Name), finish: finish, retired: retired, notice: notice}
}

// IfShared runs a task, in a turn if the sync has partners.
func (t *Turns) IfShared(ctx context.Context, task func() error) error {
	if !t.set.Any() || t.turn.Held() {
		return task()
	}
	return t.Take(ctx, task)
}

// Take runs a task in a turn, and then saves the position.
func (t *Turns) Take(ctx context.Context, task func() error) error {
	before, err := t.turn.Take(ctx, func(holder string) { t.notice("waiting for the sync " + holder + " to end its turn") })
	if err != nil {
		return err
	}
	defer t.turn.End(ctx)
	own := t.set.self.Position
	if before.Sync != own.Name || !t.hasHad {
		if err := t.catchUp(ctx, own, before); err != nil {
			return err
		}
	}
	t.hasHad = true
	if err := task(); err != nil {
		return err
	}
	return own.Save(ctx) // a plan that stayed stored would be a partner's to finish
}

// catchUp leaves no partner with a plan, or able to store one that it made before this turn.
func (t *Turns) catchUp(ctx context.Context, own *position.Own, before ledger.Handing) error {
	if err := own.CheckHeld(ctx); err != nil {
		return err
	}
	if before.Forced && before.Sync != own.Name {
		if _, err := t.readAndInterrupt(ctx, before.Sync, func(*position.State) bool { return true }); err != nil {
			return err
		}
	}
	mayWrite := func(other *position.State) bool {
		return other.Pending != nil || !slices.Contains(other.Partners, own.Name)
	}
	for _, p := range t.set.list {
		stored, err := t.readAndInterrupt(ctx, p.Name, mayWrite)
		if err != nil {
			return err
		}
		p.Stored = stored
		if err := t.finishPlan(ctx, &p.Stored); err != nil {
			return err
		}
		if err := t.set.readOwner(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// readAndInterrupt interrupts a sync only if its state passes a test.
func (t *Turns) readAndInterrupt(ctx context.Context, name string, mayWrite func(*position.State) bool) (position.Stored, error) {
	for {
		other, err := position.Read(ctx, t.set.graph.Ledger, name)
		if err != nil || !mayWrite(&other.State) {
			return other, err
		}
		err = other.Interrupt(ctx, t.set.self.Position.Name)
		if !errors.Is(err, ledger.ErrOvertaken) {
			return other, err
		}
	}
}

// finishPlan applies the plan that a partner has left, unless that needs the partner's statements.
func (t *Turns) finishPlan(ctx context.Context, p *position.Stored) error {
	if p.Pending == nil {
		return nil
	}
	if p.Statements && p.Name != t.retired {
		return fmt.Errorf("the sync %s shares vertices with this one, and has stopped within a batch; %w", p.Name, ErrStopped)
	}
	if err := t.finish(ctx, p); err != nil {
		return err
	}
	return p.Interrupt(ctx, t.set.self.Position.Name)
}
