package keymap

import (
	"context"

	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// settler applies the rules to a full table. It drops the vertices that are not to be, and reports their records.
type settler struct {
	plan    *Plan
	table   *table
	rejects rejects.Sink
	totals  *Totals
	values  valueReader

	merger *mapping.Merger
	// maxMerged is the merger's Size that a vertex may reach. It is held whole, in several forms, until it is written.
	maxMerged int64
}

func (w *Worker) newSettler(plan *Plan, in Input, fork *mapping.Mapping, bad rejects.Sink, totals *Totals) *settler {
	return &settler{
		plan: plan, table: &w.table, rejects: bad, totals: totals, values: valueReader{plan, &w.table, in.Stored},
		merger: fork.NewMerger(), maxMerged: min(w.space.Area/3, rules.MaxVertexSize),
	}
}

func (s *settler) reject(at work.Position, violation rules.Violation) {
	s.rejects(at, rejects.Vertex, rejects.Key, string(violation))
}

func (s *settler) settleAll(ctx context.Context, losers exchange.In, repeats *spill.Sorter) error {
	for at, violation := range dropLosers(s.plan, s.table, losers) {
		s.reject(at, violation)
	}
	if err := s.settleRepeats(repeats); err != nil {
		return err
	}
	for i := range s.table.entries {
		if e := &s.table.entries[i]; s.plan.inLabel(e) {
			s.settleByLabel(e)
		} else {
			s.settle(e)
		}
	}
	if s.plan.graph == nil {
		return nil
	}
	if err := s.compareValues(ctx); err != nil {
		return err
	}
	return s.countShapes(ctx)
}

// settle drops those of a key's vertices that are not to be, and decides what the key means without a label.
// Afterwards no two of them share a label.
func (s *settler) settle(e *entry) {
	t := s.table
	var own *vertex   // the one that has a record
	var match *vertex // the stored one that the key means
	storedCount := 0
	hasImplicit := false
	for v := range t.each(e) {
		switch v.origin {
		case declared:
			own = v
		case inGraph:
			match = v
			storedCount++
		case implicit:
			hasImplicit = true
		}
	}
	if storedCount > 1 {
		match = nil
	}
	if storedCount > 1 && own == nil {
		match = s.meantBefore(e)
	}
	switch {
	case own != nil && storedCount > 0:
		match = s.settleExisting(e, own, match)
		own = nil
	case e.creates && s.isOfOtherKind(match):
		e.clashes = true
	case storedCount > 0 && (hasImplicit || e.creates):
		s.totals.Counts.Existing++
	}
	var earliest *vertex
	if hasImplicit {
		earliest = s.pickImplicitVertex(e, own != nil || storedCount > 0)
	}

	// A new vertex has no number yet, so the answer carries its link.
	switch {
	case own != nil:
		e.answer = newRef(New, uint64(t.linkOf(e, own)))
	case match != nil:
		e.answer = match.ref
	case storedCount > 0:
		e.answer = Ambiguous
	case earliest != nil:
		e.answer = newRef(New, uint64(t.linkOf(e, earliest)))
	case e.creates:
		s.addWithImpliedLabel(e)
		e.answer = newRef(New, uint64(e.first))
	default:
		e.answer = Missing
	}
}

// settleByLabel is settle for a key that names one vertex for each label.
func (s *settler) settleByLabel(e *entry) {
	t := s.table
	taken := false
	for v := range t.each(e) {
		taken = taken || v.origin != implicit
		if v.origin != inGraph {
			continue
		}
		for meant := range t.each(e) {
			if meant.origin == declared && meant.label == v.label {
				s.settleExisting(e, meant, v)
			}
		}
		for meant := range t.each(e) {
			if meant.origin == implicit && meant.label == v.label && v.input == 0 {
				v.input = t.linkOf(e, meant)
				s.totals.Counts.Existing++
			}
		}
	}
	s.pickImplicitVertex(e, taken)
	if e.creates && !t.hasAny(e) {
		s.addWithImpliedLabel(e)
	}
	e.answer = Missing
	for v := range t.each(e) {
		switch {
		case e.answer != Missing:
			e.answer = Ambiguous
		case v.origin == inGraph:
			e.answer = v.ref
		default:
			e.answer = newRef(New, uint64(t.linkOf(e, v)))
		}
	}
}

func (s *settler) addWithImpliedLabel(e *entry) {
	s.table.add(e, vertex{ref: New, label: s.plan.mapping.ImpliedLabel, origin: implicit})
}

// pickImplicitVertex chooses the vertices to create for the labels that edges give a key, and returns the one that is
// mentioned first. It creates none for a label that the input or the graph has a vertex of. Under a unique key it creates
// only the first, and none if the key is taken.
func (s *settler) pickImplicitVertex(e *entry, taken bool) (earliest *vertex) {
	t := s.table
	for v := range t.each(e) {
		if v.origin != implicit {
			continue
		}
		for other := range t.each(e) {
			if other.origin != implicit && other.label == v.label {
				v.origin = dropped
			}
		}
		if v.origin == implicit && (earliest == nil || v.position < earliest.position) {
			earliest = v
		}
	}
	if rules.IsUniqueAlone(s.plan.mapping.Slots[e.slot].Key) {
		for v := range t.each(e) {
			if v.origin == implicit && (taken || v != earliest) {
				v.origin = dropped
			}
		}
	}
	return earliest
}
