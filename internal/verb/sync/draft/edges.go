package draft

import (
	"fmt"
	"maps"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/verb/sync/facts"
	"jgload/schema"
)

// edges is those of a draft.
type edges struct {
	*Config
	marks *marks

	byID  map[uint64]*edge // that were read
	pairs map[pairKey]*pair
	// ends has the edge at each end of which a vertex may have only one.
	ends map[endKey]*edge
	// around has the edges of the vertices that may go, and added has the new edges of all.
	around map[uint64]*surroundings
	added  lists[uint64, *edge]

	isWithdrawn  map[uint64]bool // by the id of an edge
	goneVertices map[uint64]bool // that have been flushed away
	changed      []*edge         // since the last flush
	newest       int64           // the latest time of a cell that was read
	// hasReused says that rows were found to give stored edges. A load would add those again.
	hasReused bool
}

func newEdges(config *Config, marks *marks) *edges {
	return &edges{
		Config: config, marks: marks, byID: map[uint64]*edge{}, pairs: map[pairKey]*pair{}, ends: map[endKey]*edge{},
		around: map[uint64]*surroundings{}, isWithdrawn: map[uint64]bool{}, goneVertices: map[uint64]bool{},
	}
}

// pair holds the known edges between two vertices, by their signatures. The spare ones are stored and withdrawn.
// The offers are those of the live ones that rows may take over.
type pair struct{ live, spare, offers lists[string, *edge] }

// unlist looks from the end, where an edge that is to go mostly is.
func (p *pair) unlist(signature string, e *edge) {
	list := p.live[signature]
	i := len(list) - 1
	for list[i] != e {
		i--
	}
	list[i] = list[len(list)-1]
	p.live.pop(signature)
}

// takeSpare returns a withdrawn edge, if it can one that has the signature.
func (p *pair) takeSpare(signature string) *edge {
	if e, found := p.spare.pop(signature); found {
		return e
	}
	for other := range p.spare {
		e, _ := p.spare.pop(other)
		return e
	}
	return nil
}

func (s *edges) pair(key pairKey) *pair {
	if s.pairs[key] == nil {
		s.pairs[key] = &pair{}
	}
	return s.pairs[key]
}

// signature is an edge's mapped values.
func (s *edges) signature(label *janus.RelationType, values []janus.Property) string {
	var text []byte
	for _, key := range s.Mapping.EdgeKeys(label) {
		if i := slices.IndexFunc(values, func(p janus.Property) bool { return p.Key == key }); i >= 0 {
			text = janus.AppendField(text, janus.Canonical(key.Type, values[i].Value))
		}
		text = append(text, 0)
	}
	return string(text)
}

func (s *edges) isOwn(e *edge) bool { return s.marks.isOwn(e.element()) }

func (s *edges) set(e *edge, exists bool) {
	e.exists = exists
	s.isWithdrawn[e.id] = !exists
	if !e.changed {
		e.changed = true
		s.changed = append(s.changed, e)
	}
}

// unlink takes away one edge with just a link's values, so that each of several like rows has one of its own.
func (s *edges) unlink(l facts.Link, key pairKey) {
	if s.pairs[key] == nil {
		return
	}
	var found *edge
	for _, e := range slices.Backward(s.pairs[key].live[s.signature(key.label, s.Mapping.Unpack(nil, l.Packed))]) {
		if s.marks.Held(e.element()) {
			found = e
			break
		}
		if s.TakeOver && !s.marks.HeldByPartner(e.element()) {
			found = e
		}
	}
	if found != nil {
		s.withdraw(found)
	}
}

func (s *edges) withdraw(e *edge) {
	p := s.pairs[e.pairKey]
	signature := s.signature(e.label, e.values)
	p.unlist(signature, e)
	s.set(e, false)
	if e.stored {
		p.spare.push(signature, e)
	}
}

// withdrawAll takes this sync's own of the edges that were read, and offers those that rows may take over.
func (s *edges) withdrawAll() {
	for _, p := range s.pairs {
		for _, signature := range slices.Collect(maps.Keys(p.live)) {
			for _, e := range slices.Backward(slices.Clone(p.live[signature])) {
				switch {
				case s.isOwn(e):
					s.withdraw(e)
				case s.marks.offer(e.element(), s.TakeOver):
					p.offers.push(signature, e)
				}
			}
		}
	}
}

// link adds an edge, unless it can take up one between the same vertices, which keeps its id and its other values.
func (s *edges) link(l facts.Link, key pairKey) error {
	given := s.Mapping.Unpack(nil, l.Packed)
	p := s.pair(key)
	signature := s.signature(key.label, given)
	e := s.takeOffer(p, key.label, signature)
	if e == nil {
		if err := s.check(l, key); err != nil {
			return err
		}
		e = p.takeSpare(signature)
	}
	if e == nil {
		e = &edge{state{id: s.IDs.Next(janus.RelationIDs)}, key}
		s.added.push(key.from, e)
		s.added.push(key.to, e)
	} else {
		s.marks.Hold(e.element(), true)
		s.hasReused = true
	}
	isMapped := func(p janus.Property) bool { return slices.Contains(s.Mapping.EdgeKeys(key.label), p.Key) }
	e.values = append(slices.DeleteFunc(slices.Clone(e.values), isMapped), given...)
	p.live.push(signature, e)
	for _, end := range limitedEnds(key) {
		s.ends[end] = e
	}
	s.set(e, true)
	return nil
}

// takeOffer returns an outsider's edge that has just the mapped values, or else none of them, as one from an edge list does.
// An edge of this sync's own comes first.
func (s *edges) takeOffer(p *pair, label *janus.RelationType, signature string) *edge {
	if len(p.offers) == 0 || len(p.spare[signature]) > 0 {
		return nil
	}
	e, found := p.offers.pop(signature)
	if !found && len(p.spare) == 0 {
		signature = s.signature(label, nil)
		e, found = p.offers.pop(signature)
	}
	if found {
		p.unlist(signature, e)
	}
	return e
}

// check returns the violation, if the graph cannot take one more edge.
func (s *edges) check(l facts.Link, key pairKey) error {
	if rules.IsStatic(key.from) {
		return rules.StaticEnd.By(s.endOf(l, l.From.Name))
	}
	if rules.IsStatic(key.to) {
		return rules.StaticEnd.By(s.endOf(l, l.To.Name))
	}
	for _, limit := range rules.Limits {
		if limit.Applies(key.label) && s.isReached(limit, key) {
			subject := fmt.Sprintf("the edge from %s to %s", s.Mapping.Show(l.From.Name), s.Mapping.Show(l.To.Name))
			return limit.Exceeded(key.label, rules.InGraph).By(subject)
		}
	}
	return nil
}

// isReached reports whether the one edge that a limit allows is there.
func (s *edges) isReached(limit rules.Limit, key pairKey) bool {
	if limit == rules.OnePerPair {
		return len(s.pair(key).live) > 0
	}
	e := s.ends[key.at(limit.End())]
	return e != nil && !s.isWithdrawn[e.id] && !s.hasLostAnEnd(e)
}

func (s *edges) hasLostAnEnd(e *edge) bool { return s.goneVertices[e.from] || s.goneVertices[e.to] }

func (k pairKey) at(end schema.Direction) endKey {
	if end == schema.In {
		return endKey{side{k.label, end}, k.to}
	}
	return endKey{side{k.label, end}, k.from}
}

// limitedEnds returns where a vertex may have only one edge with the label.
func limitedEnds(key pairKey) (ends []endKey) {
	for _, limit := range [...]rules.Limit{rules.OnePerSource, rules.OnePerTarget} {
		if limit.Applies(key.label) {
			ends = append(ends, key.at(limit.End()))
		}
	}
	return ends
}
