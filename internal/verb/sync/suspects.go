package sync

import (
	"cmp"
	"time"

	"jgload/internal/verb/sync/plan"
	"jgload/internal/verb/sync/position"
)

// suspects are those that wait for a recheck. The ledger records only that there are some, so a sync that is stopped with
// any compares all its vertices.
type suspects struct {
	own     *position.Own
	waiting plan.Suspects
	cause   string    // of the latest, for the notice if all are compared
	since   time.Time // when the first arose
}

func (s *suspects) add(more plan.Suspects) {
	s.waiting.Add(more)
	if s.waiting.Any() {
		s.own.Suspected()
		s.since = cmp.Or(s.since, time.Now())
	}
}

func (s *suspects) addAll(cause string) {
	s.cause = cause
	s.add(plan.Suspects{All: true})
}

// clear is for a graph that is known to match the tables.
func (s *suspects) clear() {
	*s = suspects{own: s.own}
	s.own.ClearedSuspects()
}
