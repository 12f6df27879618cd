package draft

import (
	"context"
	"maps"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/verb/sync/facts"
)

// This file is for the changes of rows, of which each says what its row gave before.

// ReadFor reads all that some steps touch. It calls ask once it has their vertices, as the answers tell what else it needs.
func (d *Draft) ReadFor(ctx context.Context, steps []*facts.Step, ask func() (facts.Questions, error)) (facts.Questions, error) {
	var n needs
	for _, s := range steps {
		n.addWithdrawn(&s.Before)
		n.addGiven(&s.After, d.vertices.unique.isNeeded())
	}
	if err := d.readNamed(ctx, n.names); err != nil {
		return nil, err
	}
	answers, err := ask()
	if err != nil {
		return nil, err
	}
	if err := d.edges.readAround(ctx, d.mayGo(steps, answers)); err != nil {
		return nil, err
	}
	if err := d.edges.readPairs(ctx, d.unknownPairs(&n)); err != nil {
		return nil, err
	}
	if err := d.edges.readMarks(ctx); err != nil {
		return nil, err
	}
	return answers, d.prepareToGive(ctx, &n)
}

// mayGo returns the stored vertices that some steps may remove.
func (d *Draft) mayGo(steps []*facts.Step, answers facts.Questions) (found []*vertex) {
	for _, s := range steps {
		for _, m := range s.Before.Mentions {
			if v := d.vertices.byName[m.Name]; answers.IsLast(s, m) && d.mayBeRemoved(v, d.takes(m)) {
				found = append(found, v)
			}
		}
		for _, end := range s.Before.LookUps() {
			if v := d.vertices.byName[end.Name]; d.isOrphan(v) {
				found = append(found, v)
			}
		}
	}
	return found
}

// unknownPairs returns those from which links are withdrawn, and those in which a SIMPLE label allows no second edge.
func (d *Draft) unknownPairs(n *needs) []pairKey {
	wanted := map[pairKey]bool{}
	for _, l := range n.withdrawn {
		wanted[d.pairOf(l)] = true
	}
	for _, l := range n.added {
		if key := d.pairOf(l); rules.OnePerPair.Applies(key.label) {
			wanted[key] = true
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(wanted)), d.edges.isKnown)
}

// NeedsRemoved reports whether a row names or looks up a vertex that an earlier flush has removed.
func (d *Draft) NeedsRemoved(row *facts.Row) bool {
	wasRemoved := func(m facts.Mention) bool { return d.vertices.byName[m.Name].wasRemoved }
	return len(d.edges.goneVertices) > 0 && (slices.ContainsFunc(row.Mentions, wasRemoved) || slices.ContainsFunc(row.LookUps(), wasRemoved))
}

// Withdraw takes back what a step's row gave before, and does not give now.
func (d *Draft) Withdraw(ctx context.Context, s *facts.Step, answers facts.Questions) error {
	for _, l := range s.Before.Links {
		if !answers.IsGiven(l) || slices.ContainsFunc(s.After.Links, l.IsLike) {
			d.edges.unlink(l, d.pairOf(l))
		}
	}
	var room [16]facts.Withdrawn
	for _, m := range s.Before.Mentions {
		for _, w := range d.config.Mapping.AppendWithdrawn(room[:0], s, m) {
			if err := d.withdrawValue(ctx, m, w, answers); err != nil {
				return err
			}
		}
	}
	for _, m := range s.Before.Mentions {
		switch v := d.vertices.byName[m.Name]; {
		case answers.IsLast(s, m):
			d.letGo(v, d.takes(m))
		case v.exists && d.takes(m):
			d.marks.Hold(v.element(), true)
		}
	}
	// The edge may have been all that kept the vertex.
	for _, end := range s.Before.LookUps() {
		d.orphans = append(d.orphans, d.vertices.byName[end.Name])
	}
	return nil
}

func (d *Draft) withdrawValue(ctx context.Context, m facts.Mention, w facts.Withdrawn, answers facts.Questions) error {
	v := d.vertices.byName[m.Name]
	value := janus.Property{Key: d.config.Mapping.Slots[w.Slot].Key, Value: w.Value}
	if w.IsCertain {
		d.vertices.withdraw(v, value, d.config.Mapping.IsSingle(w.Slot))
		return nil
	}
	answer := answers.About(m.Name, w)
	if answer.IsGiven && !slices.Contains(m.Role.Unique, w.Slot) {
		return nil
	}
	hasGone := d.vertices.withdraw(v, value, false)
	if !hasGone || answer.Instead == nil || !v.exists {
		return nil
	}
	err := d.vertices.give(ctx, v, []janus.Property{{Key: value.Key, Value: answer.Instead}})
	if rules.IsViolation(err) {
		return nil // MySQL is ahead with a value that is still another vertex's here, and its own change will bring it
	}
	return err
}
