package mirror

import (
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/stage/mapping"
)

// maxSuspects bounds their memory. Past it, all vertices are compared.
const maxSuspects = 200_000

// Suspects are where the graph may differ from the tables in a way that no change in the binlog will mend.
// The zero value is none.
type Suspects struct {
	// All says that it may be anywhere.
	All bool
	// Stale says that the graph may have too much, and not only too little.
	Stale bool

	names map[name]bool
	seeds map[seed]bool
}

// seed is a value of a parent's column whose children a foreign key may have deleted or changed.
type seed struct {
	key   *binlog.ForeignKey
	value string
}

// Any reports whether there are some.
func (s *Suspects) Any() bool { return s.All || len(s.names)+len(s.seeds) > 0 }

func (s *Suspects) addAll() { *s = Suspects{All: true, Stale: true} }

func (s *Suspects) addName(n name) { addTo(s, &s.names, n) }

func addTo[K comparable](s *Suspects, set *map[K]bool, member K) {
	if s.All || len(s.names)+len(s.seeds) >= maxSuspects {
		s.addAll()
		return
	}
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[member] = true
}

// AddHidden takes a change that the binlog has no rows for.
func (s *Suspects) AddHidden(h binlog.Hidden) {
	if h.Key == nil {
		s.addAll()
	}
	s.Stale = true
	for _, value := range h.Values {
		addTo(s, &s.seeds, seed{h.Key, value})
	}
}

// Add takes others.
func (s *Suspects) Add(other Suspects) {
	if other.All {
		s.addAll()
	}
	s.Stale = s.Stale || other.Stale
	for n := range other.names {
		s.addName(n)
	}
	for seed := range other.seeds {
		addTo(s, &s.seeds, seed)
	}
}

// Suspect returns the vertices that a partner's notes name.
func (m *Mirror) Suspect(notes []Note) (s Suspects) {
	for _, note := range notes {
		slot := slices.IndexFunc(m.mapping.Slots, func(slot *mapping.Slot) bool { return slot.Used() && slot.Name == note.Key })
		if n, isMapped := m.nameOf(slot, note.Label, note.Value); isMapped {
			s.addName(n)
		}
	}
	return s
}
