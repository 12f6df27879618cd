package sync

import (
	"context"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/partners"
	"jgload/internal/verb/sync/plan"
	"jgload/internal/verb/sync/position"
)

const notesInterval, loadsInterval = time.Second, 5 * time.Second

// news makes suspects of what partners and loads have done to the vertices that the sync's rows need.
type news struct {
	ledger   *ledger.Ledger
	own      *position.Own
	suspects *suspects
	mirror   *mirror.Mirror
	turns    *partners.Turns
	// looksUp is false if no row needs a vertex that a load could bring.
	looksUp bool

	notesAt, loadsAt time.Time
}

func (n *news) readIfDue(ctx context.Context) error {
	if time.Since(n.notesAt) < notesInterval {
		return nil
	}
	return n.read(ctx)
}

func (n *news) read(ctx context.Context) error {
	n.notesAt = time.Now()
	if err := n.turns.TakeNotes(ctx, n.suspectNoted); err != nil {
		return err
	}
	if !n.looksUp || time.Since(n.loadsAt) < loadsInterval {
		return nil
	}
	n.loadsAt = time.Now()
	if err := n.ledger.Refresh(ctx); err != nil {
		return err
	}
	latest := lastLoad(n.ledger)
	if latest != n.own.Loads && n.own.LacksEdges {
		n.suspects.addAll("a load may have brought vertices that rows have looked up in vain")
	}
	n.own.SawLoad(latest)
	return nil
}

func (n *news) suspectNoted(notes partners.Notes) {
	if notes.All {
		n.suspects.addAll("another sync has changed many of the vertices that this one names")
	}
	n.suspects.add(plan.SuspectsOf(notes.Vertices, n.mirror.Mapping()))
}
