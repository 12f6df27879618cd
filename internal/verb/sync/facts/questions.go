package facts

import (
	"context"
	"slices"

	"jgload/internal/rules"
	"jgload/internal/source/binlog"
)

// Tables is MySQL as it is now, as a binlog.Source shows it.
type Tables interface {
	View
	// AwaitVisible returns once Find sees a change, and so all before it.
	AwaitVisible(context.Context, *binlog.Change) error
}

// Questions are about vertices of which only the tables can tell whether other rows still give them something.
// Raise collects them, and Ask answers them. Nil is none.
type Questions map[Name]*question

type question struct {
	role *Role
	key  any // as a parameter
	// values are those that were withdrawn.
	values map[slotValue]*Answer
	// links are withdrawn edges from the vertex, each true once a row gives it.
	links map[linkIdentity]bool
	// isNamed is set once a row names it. If it isLookedUp, isWanted is set once a row still does that.
	isNamed, isLookedUp, isWanted bool
}

type slotValue struct {
	slot  int
	value string
}

// Answer is what the tables say of a withdrawn value.
type Answer struct {
	IsGiven bool
	Instead []byte // another value that some row has for the slot, if that is SINGLE
}

func (all Questions) about(row *Row, m Mention) *question {
	if all[m.Name] == nil {
		all[m.Name] = &question{role: m.Role, key: row.keyOf(m), values: map[slotValue]*Answer{}, links: map[linkIdentity]bool{}}
	}
	return all[m.Name]
}

// Raise adds those of a step. The graph isComplete if it has all that the rows give.
func (all Questions) Raise(m *Mapping, s *Step, isComplete bool, isInGraph func(Name) bool) {
	layout := s.Change.Layout
	for _, l := range s.Before.Links {
		// The edge may be that of a like row, beside which this row's was rejected.
		if !isComplete && rules.IsLimited(m.Catalog.EdgeLabel(l.Label)) && !l.From.Role.IsPrimaryKey(layout) && !l.To.Role.IsPrimaryKey(layout) {
			all.about(&s.Before, l.From).links[l.identity()] = false
		}
	}
	var room [16]Withdrawn
	for _, before := range s.Before.Mentions {
		if !s.After.Names(before.Name) && !before.Role.aloneNames(layout) {
			all.about(&s.Before, before)
		}
		for _, w := range m.AppendWithdrawn(room[:0], s, before) {
			if !w.IsCertain {
				all.about(&s.Before, before).values[slotValue{w.Slot, string(w.Value)}] = &Answer{}
			}
		}
	}
	for _, l := range s.After.Links {
		for _, end := range l.Ends() {
			if end.Role.LookUp && (!isInGraph(end.Name) || all[end.Name] != nil) {
				all.about(&s.After, end).isLookedUp = true
			}
		}
	}
}

// IsNamed reports whether a row was found that names a vertex.
func (all Questions) IsNamed(n Name) bool { return all[n] != nil && all[n].isNamed }

// IsUnwanted reports whether the rows that looked a vertex up were found to have gone since.
func (all Questions) IsUnwanted(n Name) bool {
	return all[n] != nil && all[n].isLookedUp && !all[n].isWanted
}

// IsGiven reports whether a row was found that gives a withdrawn link.
func (all Questions) IsGiven(l Link) bool {
	return all[l.From.Name] != nil && all[l.From.Name].links[l.identity()]
}

// About returns the answer for a withdrawn value that is not certain.
func (all Questions) About(n Name, w Withdrawn) Answer {
	return *all[n].values[slotValue{w.Slot, string(w.Value)}]
}

// IsLast reports whether a step leaves a vertex, which its row mentioned before, without a row.
func (all Questions) IsLast(s *Step, before Mention) bool {
	return !s.After.Names(before.Name) && (before.Role.aloneNames(s.Change.Layout) || !all.IsNamed(before.Name))
}

// Ask answers questions, as of the last change or later.
func (m *Mapper) Ask(ctx context.Context, tables Tables, all Questions, last *binlog.Change) error {
	if len(all) == 0 {
		return nil
	}
	if err := tables.AwaitVisible(ctx, last); err != nil {
		return err
	}
	for _, lookUps := range []bool{false, true} {
		for _, r := range m.Mapping.Roles {
			if r.LookUp != lookUps {
				continue
			}
			if err := m.askRole(ctx, tables, all, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Mapper) askRole(ctx context.Context, view View, all Questions, r *Role) error {
	var open []*question
	for _, q := range all {
		if q.isOpen(r) {
			open = append(open, q)
		}
	}
	for some := range slices.Chunk(open, KeysPerQuery) {
		stillOpen := func() (keys []any) {
			for _, q := range some {
				if q.isOpen(r) {
					keys = append(keys, q.key)
				}
			}
			return keys
		}
		if err := m.FindUntil(ctx, view, r, stillOpen, func(row *Row) { all.answer(m.Mapping, row) }); err != nil {
			return err
		}
	}
	return nil
}

// isOpen reports whether the rows of a role could tell more.
func (q *question) isOpen(r *Role) bool {
	if !slices.Contains(q.role.peers, r) {
		return false
	}
	for _, isGiven := range q.links {
		if !isGiven {
			return true
		}
	}
	if r.LookUp {
		return !q.isNamed && q.isLookedUp && !q.isWanted
	}
	for withdrawn, answer := range q.values {
		if !answer.IsGiven && answer.Instead == nil && slices.Contains(r.Values, withdrawn.slot) {
			return true
		}
	}
	return !q.isNamed
}

func (all Questions) answer(m *Mapping, row *Row) {
	for _, mention := range row.Mentions {
		if q := all[mention.Name]; q != nil {
			q.isNamed = true
			q.answerValues(m, mention)
		}
	}
	for _, l := range row.Links {
		if q := all[l.From.Name]; q != nil {
			if _, isAsked := q.links[l.identity()]; isAsked {
				q.links[l.identity()] = true
			}
		}
		for _, end := range []Name{l.From.Name, l.To.Name} {
			if q := all[end]; q != nil {
				q.isWanted = true
			}
		}
	}
}

func (q *question) answerValues(m *Mapping, mention Mention) {
	if len(q.values) == 0 {
		return
	}
	for slot, value := range mention.Values {
		for withdrawn, answer := range q.values {
			switch {
			case withdrawn.slot != slot:
			case withdrawn.value == string(value):
				answer.IsGiven = true
			case m.IsSingle(slot):
				answer.Instead = value
			}
		}
	}
}
