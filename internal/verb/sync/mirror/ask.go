package mirror

import (
	"context"
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/stage/mapping"
)

// doubt is a vertex of which only the source can tell whether it still has rows.
type doubt struct {
	rule *rule
	key  any // as a parameter
	// values are those that were withdrawn.
	values map[slotValue]*valueDoubt
	// links are withdrawn edges from it, each true once a row gives it.
	links map[linkIdentity]bool
	// named is set once a row names it. If it is looked up, wanted is set once a row still does that.
	named, lookedUp, wanted bool
}

type slotValue struct {
	slot  int
	value string
}

type valueDoubt struct {
	given   bool
	instead []byte // another value that some row has for the slot, if that is SINGLE
}

type doubts map[name]*doubt

func (all doubts) of(f *facts, n naming) *doubt {
	if all[n.name] == nil {
		all[n.name] = &doubt{rule: n.rule, key: f.keyOf(n), values: map[slotValue]*valueDoubt{}, links: map[linkIdentity]bool{}}
	}
	return all[n.name]
}

// isOpen reports whether the rows of a rule could tell more.
func (d *doubt) isOpen(r *rule) bool {
	if !slices.Contains(d.rule.peers, r) {
		return false
	}
	for _, given := range d.links {
		if !given {
			return true
		}
	}
	if r.LookUp {
		return !d.named && d.lookedUp && !d.wanted
	}
	for withdrawn, v := range d.values {
		if !v.given && v.instead == nil && slices.Contains(r.values, withdrawn.slot) {
			return true
		}
	}
	return !d.named
}

// ask settles the doubts, as of the last change or later.
func (m *Mirror) ask(ctx context.Context, all doubts, last *binlog.Change) error {
	if len(all) == 0 {
		return nil
	} else if err := m.MySQL.AwaitVisible(ctx, last); err != nil {
		return err
	}
	for _, lookUps := range []bool{false, true} {
		for _, r := range m.rules {
			var open []*doubt
			for _, d := range all {
				if r.LookUp == lookUps && d.isOpen(r) {
					open = append(open, d)
				}
			}
			for some := range slices.Chunk(open, keysPerQuestion) {
				if err := m.askRule(ctx, r, some, all); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (m *Mirror) askRule(ctx context.Context, r *rule, some []*doubt, all doubts) error {
	open := func() (keys []any) {
		for _, d := range some {
			if d.isOpen(r) {
				keys = append(keys, d.key)
			}
		}
		return keys
	}
	return m.findUntil(ctx, m.MySQL.Now(), r, open, func(f *facts) { m.hear(f, all) })
}

func (m *Mirror) hear(f *facts, all doubts) {
	for _, n := range f.namings {
		d := all[n.name]
		if d == nil {
			continue
		}
		d.named = true
		for packed := n.values; len(packed) > 0 && len(d.values) > 0; {
			slot, value, rest := mapping.NextProperty(packed)
			if v := d.values[slotValue{slot, string(value)}]; v != nil {
				v.given = true
			}
			for withdrawn, v := range d.values {
				if withdrawn.slot == slot && withdrawn.value != string(value) && m.isSingle(slot) {
					v.instead = value
				}
			}
			packed = rest
		}
	}
	for _, l := range f.links {
		if d := all[l.from.name]; d != nil {
			if _, doubted := d.links[l.identity()]; doubted {
				d.links[l.identity()] = true
			}
		}
		for _, end := range []name{l.from.name, l.to.name} {
			if d := all[end]; d != nil {
				d.wanted = true
			}
		}
	}
}
