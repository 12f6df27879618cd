package plan

import (
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/stage/mapping"
	"jgload/internal/verb/sync/facts"
)

// MaxSuspects bounds their memory. Past it, all vertices are compared.
const MaxSuspects = 200_000

// Suspects are where the graph may differ from the tables in a way that no change in the binlog will mend.
// The zero value is none.
type Suspects struct {
	// All says that it may be anywhere.
	All bool
	// Stale says that the graph may have too much, and not only too little.
	Stale bool

	Names    map[facts.Name]bool
	Cascades map[Cascade]bool
}

// Cascade is a value of a parent's column, whose children a foreign key may have deleted or changed.
type Cascade struct {
	Key   *binlog.ForeignKey
	Value string
}

// SuspectsOf returns the vertices that a partner's notes name.
func SuspectsOf(notes []Note, m *facts.Mapping) (s Suspects) {
	for _, note := range notes {
		slot := slices.IndexFunc(m.Slots, func(slot *mapping.Slot) bool { return slot.Used() && slot.Name == note.Key })
		if n, isMapped := m.NameOf(slot, note.Label, note.Value); isMapped {
			s.AddName(n)
		}
	}
	return s
}

func (s *Suspects) Any() bool { return s.All || len(s.Names)+len(s.Cascades) > 0 }

func (s *Suspects) addAll() { *s = Suspects{All: true, Stale: true} }

func (s *Suspects) AddName(n facts.Name) { addTo(s, &s.Names, n) }

func addTo[K comparable](s *Suspects, set *map[K]bool, member K) {
	if s.All || len(s.Names)+len(s.Cascades) >= MaxSuspects {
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
		addTo(s, &s.Cascades, Cascade{h.Key, value})
	}
}

func (s *Suspects) Add(other Suspects) {
	if other.All {
		s.addAll()
	}
	s.Stale = s.Stale || other.Stale
	for n := range other.Names {
		s.AddName(n)
	}
	for cascade := range other.Cascades {
		addTo(s, &s.Cascades, cascade)
	}
}
