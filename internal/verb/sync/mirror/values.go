package mirror

import (
	"context"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
)

func sameValue(key *janus.RelationType, a, b []byte) bool {
	return rules.SameValue(janus.Property{Key: key, Value: a}, janus.Property{Key: key, Value: b})
}

func keyValueOf(p janus.Property) keyValue {
	return keyValue{p.Key, string(janus.Canonical(p.Key.Type, p.Value))}
}

// draft returns a vertex's values to be changed. They are a copy if a unique index needs the old ones too.
func (g *model) draft(v *vertex) []janus.Property {
	if !v.changed {
		v.changed, v.values = true, slices.Clone(v.values)
		g.changedVertices = append(g.changedVertices, v)
	}
	if g.m.hasUnique {
		return slices.Clone(v.values)
	}
	return v.values
}

// without takes some of a vertex's values out of a list. If they come back before a flush, they keep their ids.
func (v *vertex) without(values []janus.Property, goes func(janus.Property) bool) []janus.Property {
	return slices.DeleteFunc(values, func(p janus.Property) bool {
		if !goes(p) {
			return false
		}
		v.spare = push(v.spare, keyValueOf(p), p)
		return true
	})
}

func push[K comparable, V any](lists map[K][]V, key K, value V) map[K][]V {
	if lists == nil {
		lists = map[K][]V{}
	}
	lists[key] = append(lists[key], value)
	return lists
}

func pop[K comparable, V any](lists map[K][]V, key K) (value V, found bool) {
	list := lists[key]
	if len(list) == 0 {
		return value, false
	}
	lists[key] = list[:len(list)-1]
	if len(list) == 1 {
		delete(lists, key)
	}
	return list[len(list)-1], true
}

// with returns a vertex's values and one more. It also returns that value if it is not new.
func (g *model) with(v *vertex, values []janus.Property, p janus.Property) (_ []janus.Property, found *janus.Property) {
	if standing, stands := v.standing[p.Key]; stands && !sameValue(p.Key, standing, p.Value) {
		return values, nil
	}
	hasKey := func(other janus.Property) bool { return other.Key == p.Key }
	place, hasAny := -1, false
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
		if spare, isSpare := pop(v.spare, keyValueOf(p)); isSpare {
			return append(values, spare), &spare
		}
		if offer, isOffered := pop(v.offers, keyValueOf(p)); isOffered {
			return values, &offer
		}
	}
	p.Relation = g.m.newID(janus.RelationIDs)
	return append(values, p), nil
}

// give creates a vertex if need be, and adds values.
func (g *model) give(ctx context.Context, v *vertex, given []janus.Property) error {
	v.isUnnamed = false
	if v.exists && len(given) == 0 {
		return nil
	}
	if v.exists && rules.IsStatic(v.id) {
		return rules.StaticVertex.By("the vertex " + g.m.show(v.name))
	}
	values := g.draft(v)
	if !v.exists {
		values, _ = g.with(v, values, janus.Property{Key: g.keyOfVertex(v), Value: []byte(v.name.key)})
	}
	var found []*janus.Property
	for _, p := range given {
		var same *janus.Property
		if values, same = g.with(v, values, p); same != nil {
			found = append(found, same)
		}
	}
	if v.id == 0 {
		v.id, v.label = g.m.newID(janus.VertexIDs), g.m.info.Catalog.VertexLabel(v.name.label)
	}
	if err := g.checkUnique(ctx, v, values); err != nil {
		return err
	}
	g.set(v, true, values)
	for _, p := range found {
		g.book.Hold(g.valueElement(v, *p), g.takeOver)
		if rules.IsList(p.Key) {
			g.reused++
		}
	}
	return nil
}

// take withdraws one value from a vertex, and reports whether it has gone. With anyOwn, so does any other value that this
// sync wrote for the key. A vertex that has gone loses it too, since it may come back before a flush.
func (g *model) take(v *vertex, key *janus.RelationType, value []byte, anyOwn bool) bool {
	place := g.findGiven(v, key, value, anyOwn)
	if place < 0 {
		return false
	}
	given := v.values[place]
	if element := g.valueElement(v, given); !g.book.MayRemove(element, g.takeOver) {
		g.book.Release(element, g.takeOver)
		return false
	}
	g.set(v, v.exists, v.without(g.draft(v), func(p janus.Property) bool { return p.Relation == given.Relation }))
	return true
}

// findGiven returns the place of the value that a row gave, or -1. Of equal ones in a LIST, this sync's own come first.
func (g *model) findGiven(v *vertex, key *janus.RelationType, value []byte, anyOwn bool) int {
	found := -1
	for i, p := range v.values {
		if p.Key != key {
			continue
		}
		element, isSame := g.valueElement(v, p), sameValue(key, value, p.Value)
		switch {
		case (isSame || anyOwn) && g.book.Held(element):
			return i
		case isSame && (found < 0 || !g.book.HeldByPartner(element)):
			found = i
		}
	}
	return found
}

// set takes values that began as a draft.
func (g *model) set(v *vertex, exists bool, values []janus.Property) {
	if v.exists {
		g.eachUnique(v, v.values, func(_ *janus.Index, row string) { g.holders[row] = 0 })
	}
	v.exists, v.values = exists, values
	if exists {
		g.eachUnique(v, values, func(_ *janus.Index, row string) { g.holders[row] = v.id })
	}
}

func (g *model) eachUnique(v *vertex, values []janus.Property, yield func(ix *janus.Index, row string)) {
	if g.m.hasUnique {
		new(rules.UniqueRows).Each(v.labelName(), values, func(ix *janus.Index, row []byte) { yield(ix, string(row)) })
	}
}

func (g *model) checkUnique(ctx context.Context, v *vertex, values []janus.Property) (err error) {
	g.eachUnique(v, values, func(ix *janus.Index, row string) {
		if err == nil {
			err = g.readHolders(ctx, []string{row})
		}
		if err == nil && rules.IsTaken(g.holders[row], v.id) {
			err = rules.SharedValue(ix, "one "+rules.InGraph).By("the key of " + g.m.show(v.name))
		}
	})
	return err
}
