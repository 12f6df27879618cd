package draft

import (
	"context"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/verb/sync/facts"
)

// edit returns a vertex's values to be changed, and then set. They are a copy if a unique index needs the old ones too.
func (s *vertices) edit(v *vertex) []janus.Property {
	if !v.changed {
		v.changed = true
		v.values = slices.Clone(v.values)
		s.changed = append(s.changed, v)
	}
	if s.unique.isNeeded() {
		return slices.Clone(v.values)
	}
	return v.values
}

func (s *vertices) set(v *vertex, exists bool, values []janus.Property) {
	if v.exists {
		s.unique.assign(v.labelName(), v.values, 0)
	}
	v.exists = exists
	v.values = values
	if exists {
		s.unique.assign(v.labelName(), values, v.id)
	}
}

func (s *vertices) remove(v *vertex, withEdges bool) {
	v.withEdges = withEdges
	s.set(v, false, s.edit(v))
}

// without takes some of a vertex's values out of a list. If they come back before a flush, they keep their ids.
func (v *vertex) without(values []janus.Property, goes func(janus.Property) bool) []janus.Property {
	return slices.DeleteFunc(values, func(p janus.Property) bool {
		if !goes(p) {
			return false
		}
		v.spare.push(keyValueOf(p), p)
		return true
	})
}

// with returns a vertex's values and one more. It also returns that value if it is not new.
func (s *vertices) with(v *vertex, values []janus.Property, p janus.Property) (_ []janus.Property, found *janus.Property) {
	if standing, stands := v.standing[p.Key]; stands && !rules.SameValue(janus.Property{Key: p.Key, Value: standing}, p) {
		return values, nil
	}
	hasKey := func(other janus.Property) bool { return other.Key == p.Key }
	place := -1
	hasAny := false
	if !rules.IsList(p.Key) { // which may be long, and gains a value whatever it has
		place = slices.IndexFunc(values, func(other janus.Property) bool { return rules.SameValue(p, other) })
		hasAny = slices.ContainsFunc(values, hasKey)
	}
	switch rules.EffectOf(rules.CardinalityOf(p.Key), hasAny, place >= 0) {
	case rules.Repeats:
		same := values[place]
		return values, &same
	case rules.Replaces:
		values = v.without(values, hasKey)
	}
	if len(v.spare)+len(v.offers) > 0 {
		if spare, isSpare := v.spare.pop(keyValueOf(p)); isSpare {
			return append(values, spare), &spare
		}
		if offer, isOffered := v.offers.pop(keyValueOf(p)); isOffered {
			return values, &offer
		}
	}
	p.Relation = s.IDs.Next(janus.RelationIDs)
	return append(values, p), nil
}

// give creates a vertex if need be, and adds values.
func (s *vertices) give(ctx context.Context, v *vertex, given []janus.Property) error {
	v.isUnnamed = false
	if v.exists && len(given) == 0 {
		return nil
	}
	if v.exists && rules.IsStatic(v.id) {
		return rules.StaticVertex.By("the vertex " + s.Mapping.Show(v.name))
	}
	values := s.edit(v)
	hasShapes := slices.ContainsFunc(given, func(p janus.Property) bool { return rules.LimitsShapes(p.Key) })
	if hasShapes {
		values = slices.Clone(values) // the vertex keeps its own if these are refused
	}
	if !v.exists {
		values, _ = s.with(v, values, v.keyProperty())
	}
	var found []*janus.Property
	for _, p := range given {
		var same *janus.Property
		values, same = s.with(v, values, p)
		if same != nil {
			found = append(found, same)
		}
	}
	if v.id == 0 {
		v.id = s.IDs.Next(janus.VertexIDs)
		v.label = s.Mapping.Catalog.VertexLabel(v.name.Label)
	}
	if hasShapes {
		if violation := (rules.Shapes{}).With(values).Check(v.labelName()); violation != "" {
			return violation.By("the vertex " + s.Mapping.Show(v.name))
		}
	}
	clash, err := s.unique.findClash(ctx, v, values)
	if err != nil {
		return err
	}
	if clash != nil {
		return rules.SharedValue(clash, "one "+rules.InGraph).By("the key of " + s.Mapping.Show(v.name))
	}
	s.set(v, true, values)
	for _, p := range found {
		s.marks.Hold(v.elementOf(*p), s.TakeOver)
		s.hasReused = s.hasReused || rules.IsList(p.Key)
	}
	return nil
}

// withdraw takes one value from a vertex, and reports whether it has gone. With anyOwn, so does any other value that this
// sync wrote for the key. A vertex that has gone loses it too, since it may come back before a flush.
func (s *vertices) withdraw(v *vertex, value janus.Property, anyOwn bool) bool {
	place := s.findGiven(v, value, anyOwn)
	if place < 0 {
		return false
	}
	given := v.values[place]
	if element := v.elementOf(given); !s.marks.MayRemove(element, s.TakeOver) {
		s.marks.Release(element, s.TakeOver)
		return false
	}
	s.set(v, v.exists, v.without(s.edit(v), func(p janus.Property) bool { return p.Relation == given.Relation }))
	return true
}

// findGiven returns the place of the value that a row gave, or -1. Of equal ones in a LIST, this sync's own come first.
func (s *vertices) findGiven(v *vertex, value janus.Property, anyOwn bool) int {
	found := -1
	for i, p := range v.values {
		if p.Key != value.Key {
			continue
		}
		element := v.elementOf(p)
		isSame := rules.SameValue(value, p)
		switch {
		case (isSame || anyOwn) && s.marks.Held(element):
			return i
		case isSame && (found < 0 || !s.marks.HeldByPartner(element)):
			found = i
		}
	}
	return found
}

// withdrawAll takes the mapped values that are this sync's from a vertex, to which some mentions are about to give theirs.
func (s *vertices) withdrawAll(v *vertex, mentions []facts.Mention) {
	isMapped := map[*janus.RelationType]bool{}
	for _, r := range s.Mapping.RolesOf(v.name) {
		for _, slot := range r.Values {
			isMapped[s.Mapping.Slots[slot].Key] = true
		}
	}
	s.keepStanding(v, mentions)
	values := v.without(s.edit(v), func(p janus.Property) bool {
		if !isMapped[p.Key] {
			return false
		}
		if s.marks.isOwn(v.elementOf(p)) {
			return true
		}
		if s.marks.offer(v.elementOf(p), s.TakeOver) && rules.IsList(p.Key) {
			v.offers.push(keyValueOf(p), p)
		}
		return false
	})
	s.set(v, true, values)
}

// keepStanding lets a SINGLE value stay if rows disagree on it, and one of them has it.
func (s *vertices) keepStanding(v *vertex, mentions []facts.Mention) {
	if len(mentions) < 2 {
		return
	}
	v.standing = map[*janus.RelationType][]byte{}
	for _, m := range mentions {
		for slot, value := range m.Values {
			given := janus.Property{Key: s.Mapping.Slots[slot].Key, Value: value}
			isSame := func(p janus.Property) bool { return rules.SameValue(p, given) }
			if s.Mapping.IsSingle(slot) && slices.ContainsFunc(v.values, isSame) {
				v.standing[given.Key] = value
			}
		}
	}
}
