package edges

import (
	"context"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
)

// plan is what all tasks read, and none changes.
type plan struct {
	Options
	mapping      *mapping.Mapping
	numbers      scan.EdgeNumbers
	totals       scan.Totals
	idsMayRepeat bool
	inGraph      []bool // for each label, whether an edge of the input may meet a stored one
}

func newPlan(m *mapping.Mapping, spool *scan.Spool, namesStoredVertices bool, opt Options) *plan {
	p := &plan{Options: opt, mapping: m, numbers: spool.EdgeNumbers, totals: spool.Totals, idsMayRepeat: spool.EdgeIDsMayRepeat}
	for _, label := range m.EdgeLabels.List {
		hasNone := label.Edge == nil || opt.HasNone != nil && opt.HasNone(label.Name)
		p.inGraph = append(p.inGraph, opt.Graph != nil && namesStoredVertices && label.Used() && !hasNone)
	}
	return p
}

// check takes some edges out of a set. Its run is the driver of its tasks.
type check interface {
	run(ctx context.Context, s *Set) error
}

// checks returns those that the job needs, in order: the input's records of one edge are merged, then matched with the
// graph, and those that are left must fit their multiplicity.
func (p *plan) checks() []check {
	return slices.Concat(p.identityChecks(), p.existingChecks(), p.multiplicityChecks())
}

func (p *plan) identityChecks() (checks []check) {
	if p.idsMayRepeat {
		checks = append(checks, p.onePerID())
	}
	if p.OnExisting.MergesEdges() {
		checks = append(checks, p.onePerIdentity())
	}
	return checks
}

func (p *plan) existingChecks() []check {
	isRepeat := len(p.Earlier) > 0
	switch {
	case !slices.Contains(p.inGraph, true):
		return nil
	case p.OnExisting.MergesEdges():
		return []check{p.byEdgeKey()}
	case isRepeat && p.OnExisting == rules.Add:
		return []check{p.byEarlierID()}
	case isRepeat:
		return []check{p.byEarlierID(), p.byValues()}
	case p.OnExisting == rules.Check:
		return []check{noClash{}}
	}
	return nil
}

func (p *plan) multiplicityChecks() (checks []check) {
	for _, limit := range rules.Limits {
		isUsed := slices.ContainsFunc(p.mapping.EdgeLabels.List, func(l *mapping.Label) bool { return l.Used() && limit.Applies(l.Edge) })
		switch {
		case !isUsed:
		case limit != rules.OnePerPair:
			checks = append(checks, p.onePerEnd(limit))
		case !p.OnExisting.MergesEdges() || p.EdgeKey != 0: // else no pair has two any more
			checks = append(checks, p.onePerPair())
		}
	}
	return checks
}

// label is nil if it is yet to be inferred.
func (p *plan) label(e *Edge) *janus.RelationType { return p.mapping.EdgeLabels.List[e.Label].Edge }

// mayBeStored reports whether the graph can have an edge with the label and the ends of one of the input.
func (p *plan) mayBeStored(e *Edge) bool {
	return e.From.Kind() == keymap.Stored && e.To.Kind() == keymap.Stored && p.inGraph[e.Label]
}

// keyOf returns the value by which an edge differs from others between its ends, or nil.
func (p *plan) keyOf(packed []byte) []byte {
	if p.EdgeKey == 0 {
		return nil
	}
	return mapping.ValueOf(packed, p.EdgeKey)
}
