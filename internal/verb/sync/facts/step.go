package facts

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/source/binlog"
	"jgload/schema"
)

// Step is one change of a row, under one source.
type Step struct {
	Place         int // of the change, among those that were mapped together
	Change        *binlog.Change
	Source        *Source
	Before, After Row
	Bindings      []byte // of its statements, if it has any
}

// Selection narrows what is made of changes. It is for the rows of a snapshot, and the zero value is for the binlog.
type Selection struct {
	Only           *Source // if set
	Snapshot       bool
	StatementsOnly bool
}

// MapChanges returns their steps, in order.
func (m *Mapper) MapChanges(ctx context.Context, changes []binlog.Change, selection Selection) (steps []*Step, _ error) {
	type group struct {
		source *Source
		layout *binlog.Layout
	}
	groups := map[group][]*Step{}
	for i := range changes {
		c := &changes[i]
		for _, s := range m.Sources {
			if s.Table != c.Table || selection.Only != nil && selection.Only != s {
				continue
			}
			step := &Step{Place: i, Change: c, Source: s}
			step.Before = Row{layout: c.Layout, cells: c.Before}
			step.After = Row{layout: c.Layout, cells: c.After}
			steps = append(steps, step)
			groups[group{s, c.Layout}] = append(groups[group{s, c.Layout}], step)
		}
	}
	for group, steps := range groups {
		if group.source.Mapping != nil && !selection.StatementsOnly {
			if err := m.mapRows(ctx, group.source, rowsOf(steps)); err != nil {
				return nil, err
			}
		}
		if err := m.bindStatements(ctx, steps, selection.Snapshot); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func rowsOf(steps []*Step) (rows []*Row) {
	for _, s := range steps {
		for _, row := range []*Row{&s.Before, &s.After} {
			if row.cells != nil {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// DropUnchanged leaves out what the row gives both before and after, which spares reading it.
func (s *Step) DropUnchanged() {
	before, after := &s.Before, &s.After
	for i := len(after.Links) - 1; i >= 0; i-- {
		if same := slices.IndexFunc(before.Links, after.Links[i].IsLike); same >= 0 {
			before.Links = slices.Delete(before.Links, same, same+1)
			after.Links = slices.Delete(after.Links, i, i+1)
		}
	}
	for i := len(after.Mentions) - 1; i >= 0; i-- {
		m := after.Mentions[i]
		same := slices.IndexFunc(before.Mentions, func(old Mention) bool {
			return old.Name == m.Name && old.Role == m.Role && old.IsLinked == m.IsLinked && bytes.Equal(old.Packed, m.Packed)
		})
		endsThere := func(l Link) bool { return l.From.Name == m.Name || l.To.Name == m.Name }
		if same >= 0 && !slices.ContainsFunc(after.Links, endsThere) {
			before.Mentions = slices.Delete(before.Mentions, same, same+1)
			after.Mentions = slices.Delete(after.Mentions, i, i+1)
		}
	}
}

// Withdrawn is a value that a row gave, and gives no more.
type Withdrawn struct {
	Slot  int
	Value []byte
	// IsCertain says that no other row can give it.
	IsCertain bool
}

// AppendWithdrawn appends the values that a step takes from a vertex which its row mentioned before.
func (m *Mapping) AppendWithdrawn(dst []Withdrawn, s *Step, before Mention) []Withdrawn {
	for slot, value := range before.Values {
		isList := m.Slots[slot].Cardinality == schema.List // to which each row adds values of its own
		if isList || !s.After.gives(before.Name, slot, value, m.IsSingle(slot)) {
			dst = append(dst, Withdrawn{slot, value, isList || before.Role.aloneGives(slot, s.Change.Layout)})
		}
	}
	return dst
}
