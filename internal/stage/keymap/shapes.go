package keymap

import (
	"context"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
)

// countShapes rejects the updates that would leave a stored vertex with more shapes than an index takes.
func (s *settler) countShapes(ctx context.Context) error {
	p := s.plan
	if !slices.ContainsFunc(p.mapping.Slots, func(slot *mapping.Slot) bool { return slot.Used() && rules.LimitsShapes(slot.Key) }) {
		return nil
	}
	editOf := func(v *vertex) rules.Edit { return p.mapping.UnpackEdit(nil, s.table.updateOf(v)) }
	hasShapes := func(v *vertex) bool { return slices.ContainsFunc(janus.KeysOf(editOf(v).Values), rules.LimitsShapes) }
	return s.values.each(ctx, hasShapes, func(_ *entry, v *vertex, found stored.Values) {
		final, _ := rules.VertexValues(found.Properties, editOf(v), p.arrayKeys, nil)
		if violation := (rules.Shapes{}).With(final).Check(p.labelName(v.label)); violation != "" {
			s.reject(s.table.at(v.input).position, violation)
			s.totals.Counts.Existing--
			v.updated = false
		}
	})
}
