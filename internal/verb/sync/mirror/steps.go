package mirror

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/rules"
	"jgload/internal/source/binlog"
	"jgload/internal/stage/mapping"
	"jgload/schema"
)

// step is one change under one source.
type step struct {
	place         int
	change        *binlog.Change
	source        *Source
	before, after facts
	bindings      []byte // of its statements, if it has any
}

func (m *Mirror) mapChanges(ctx context.Context, changes []binlog.Change, scope Scope) (steps []*step, err error) {
	type group struct {
		source *Source
		layout *binlog.Layout
	}
	groups := map[group][]*step{}
	for i := range changes {
		for _, s := range m.Sources {
			if c := &changes[i]; s.Table == c.Table && (scope.Only == nil || scope.Only == s) {
				next := &step{place: i, change: c, source: s, before: facts{layout: c.Layout, row: c.Before}, after: facts{layout: c.Layout, row: c.After}}
				steps, groups[group{s, c.Layout}] = append(steps, next), append(groups[group{s, c.Layout}], next)
			}
		}
	}
	for group, steps := range groups {
		var images []*facts
		for _, s := range steps {
			for _, image := range []*facts{&s.before, &s.after} {
				if image.row != nil && s.source.Mapping != nil && !scope.StatementsOnly {
					images = append(images, image)
				}
			}
		}
		if err := m.mapRows(ctx, group.source, images); err != nil {
			return nil, err
		} else if err := m.bindStatements(ctx, steps, scope.Snapshot); err != nil {
			return nil, err
		}
	}
	return steps, m.complete(ctx)
}

// dropUnchanged leaves out what a row gives both before and after, which spares reading it.
func (s *step) dropUnchanged() {
	before, after := &s.before, &s.after
	for i := len(after.links) - 1; i >= 0; i-- {
		l := after.links[i]
		if same := slices.IndexFunc(before.links, l.isLike); same >= 0 {
			before.links, after.links = slices.Delete(before.links, same, same+1), slices.Delete(after.links, i, i+1)
		}
	}
	for i := len(after.namings) - 1; i >= 0; i-- {
		n := after.namings[i]
		isSame := func(other naming) bool { return other.name == n.name }
		same := slices.IndexFunc(before.namings, func(old naming) bool {
			return isSame(old) && old.rule == n.rule && old.isLinked == n.isLinked && bytes.Equal(old.values, n.values)
		})
		if same >= 0 && !slices.ContainsFunc(after.links, func(l link) bool { return isSame(l.from) || isSame(l.to) }) {
			before.namings, after.namings = slices.Delete(before.namings, same, same+1), slices.Delete(after.namings, i, i+1)
		}
	}
}

func (m *Mirror) isSingle(slot int) bool { return m.mapping.Slots[slot].Cardinality == schema.Single }

// eachWithdrawn yields the values of a naming that the row no longer gives, and whether no other row can.
func (m *Mirror) eachWithdrawn(s *step, n naming, yield func(slot int, value []byte, certain bool)) {
	for packed := n.values; len(packed) > 0; {
		slot, value, rest := mapping.NextProperty(packed)
		// Each row adds its own values to a LIST.
		if isList := m.mapping.Slots[slot].Cardinality == schema.List; isList || !s.after.gives(n.name, slot, value, m.isSingle(slot)) {
			yield(slot, value, isList || n.rule.aloneGives(slot, s.change.Layout))
		}
		packed = rest
	}
}

func (m *Mirror) raiseDoubts(s *step, g *model, all doubts, complete bool) {
	for _, l := range s.before.links {
		// The edge may be that of a like row, beside which this row's was rejected.
		if layout := s.change.Layout; !complete && rules.IsLimited(g.keyOf(l).label) && !l.from.rule.ownsRow(layout) && !l.to.rule.ownsRow(layout) {
			all.of(&s.before, l.from).links[l.identity()] = false
		}
	}
	for _, n := range s.before.namings {
		if !s.after.names(n.name) && !n.rule.aloneNames(s.change.Layout) {
			all.of(&s.before, n)
		}
		m.eachWithdrawn(s, n, func(slot int, value []byte, certain bool) {
			if !certain {
				all.of(&s.before, n).values[slotValue{slot, string(value)}] = &valueDoubt{}
			}
		})
	}
	for _, l := range s.after.links {
		for _, end := range l.ends() {
			if end.rule.LookUp && (!g.vertices[end.name].exists || all[end.name] != nil) {
				all.of(&s.after, end).lookedUp = true
			}
		}
	}
}
