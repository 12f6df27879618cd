package mirror

import (
	"fmt"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/schema"
)

// pair holds the known edges between two vertices, by their signatures. The spare ones are stored and withdrawn.
// The offers are those of the live ones that rows may take over.
type pair struct{ live, spare, offers map[string][]*edge }

// signature is an edge's mapped values.
func (g *model) signature(label *janus.RelationType, values []janus.Property) string {
	var text []byte
	for _, key := range g.m.keysOf(label) {
		if i := slices.IndexFunc(values, func(p janus.Property) bool { return p.Key == key }); i >= 0 {
			text = janus.AppendField(text, janus.Canonical(key.Type, values[i].Value))
		}
		text = append(text, 0)
	}
	return string(text)
}

func (g *model) pair(key pairKey) *pair {
	if g.pairs[key] == nil {
		g.pairs[key] = &pair{}
	}
	return g.pairs[key]
}

func (g *model) keyOf(l link) pairKey {
	return pairKey{g.m.info.Catalog.EdgeLabel(l.label), g.vertices[l.from.name].id, g.vertices[l.to.name].id}
}

// unlink takes away one edge with just these values, so that each of several like rows has one of its own.
func (g *model) unlink(l link) {
	key := g.keyOf(l)
	if g.pairs[key] == nil {
		return
	}
	var found *edge
	for _, e := range slices.Backward(g.pairs[key].live[g.signature(key.label, g.m.mapping.Unpack(nil, l.values))]) {
		if g.book.Held(e.element()) {
			found = e
			break
		}
		if g.takeOver && !g.book.HeldByPartner(e.element()) {
			found = e
		}
	}
	if found != nil {
		g.withdrawEdge(found)
	}
}

func (g *model) withdrawEdge(e *edge) {
	p, signature := g.pairs[e.pairKey], g.signature(e.label, e.values)
	p.unlist(signature, e)
	g.setEdge(e, false)
	if e.stored {
		p.spare = push(p.spare, signature, e)
	}
}

// unlist looks from the end, where an edge that is to go mostly is.
func (p *pair) unlist(signature string, e *edge) {
	list := p.live[signature]
	i := len(list) - 1
	for list[i] != e {
		i--
	}
	list[i] = list[len(list)-1]
	pop(p.live, signature)
}

// limitedEnds returns where a vertex may have only one edge with the label.
func limitedEnds(key pairKey) (ends []endKey) {
	if rules.OnePerSource.Applies(key.label) {
		ends = append(ends, endKey{key.label, key.from, schema.Out})
	}
	if rules.OnePerTarget.Applies(key.label) {
		ends = append(ends, endKey{key.label, key.to, schema.In})
	}
	return ends
}

// link adds an edge, unless it can take up one between the same vertices, which keeps its id and its other values.
func (g *model) link(l link) error {
	key, given := g.keyOf(l), g.m.mapping.Unpack(nil, l.values)
	p, signature := g.pair(key), g.signature(key.label, given)
	e := g.takeOffer(p, key.label, signature)
	if e == nil {
		if err := g.checkEdge(l, key); err != nil {
			return err
		}
		e = takeSpare(p, signature)
	}
	if e == nil {
		e = &edge{state{id: g.m.newID(janus.RelationIDs)}, key}
		push(g.added, key.from, e)
		push(g.added, key.to, e)
	} else {
		g.book.Hold(e.element(), true)
		g.reused++
	}
	isMapped := func(p janus.Property) bool { return slices.Contains(g.m.keysOf(key.label), p.Key) }
	e.values = append(slices.DeleteFunc(slices.Clone(e.values), isMapped), given...)
	p.live = push(p.live, signature, e)
	for _, end := range limitedEnds(key) {
		g.ends[end] = e
	}
	g.setEdge(e, true)
	return nil
}

// checkEdge returns the violation, if the graph cannot take one more edge.
func (g *model) checkEdge(l link, key pairKey) error {
	for _, end := range l.ends() {
		if rules.IsStatic(g.vertices[end.name].id) {
			return rules.StaticEnd.By(fmt.Sprintf("the edge %q needs the vertex %s, which", l.label, g.m.show(end.name)))
		}
	}
	for _, limit := range rules.Limits {
		if limit.Applies(key.label) && g.isReached(limit, key) {
			subject := fmt.Sprintf("the edge from %s to %s", g.m.show(l.from.name), g.m.show(l.to.name))
			return limit.Exceeded(key.label, rules.InGraph).By(subject)
		}
	}
	return nil
}

// isReached reports whether the one edge that a limit allows is there.
func (g *model) isReached(limit rules.Limit, key pairKey) bool {
	end := endKey{key.label, key.from, limit.End()}
	switch limit {
	case rules.OnePerPair:
		return len(g.pair(key).live) > 0
	case rules.OnePerTarget:
		end.vertex = key.to
	}
	e := g.ends[end]
	return e != nil && !g.dropped[e.id] && !g.removed[e.from] && !g.removed[e.to]
}

// takeOffer returns an outsider's edge that has just the mapped values, or else none of them, as one from an edge list does.
// An edge of this sync's own comes first.
func (g *model) takeOffer(p *pair, label *janus.RelationType, signature string) *edge {
	if len(p.offers) == 0 || len(p.spare[signature]) > 0 {
		return nil
	}
	e, found := pop(p.offers, signature)
	if !found && len(p.spare) == 0 {
		signature = g.signature(label, nil)
		e, found = pop(p.offers, signature)
	}
	if found {
		p.unlist(signature, e)
	}
	return e
}

// takeSpare returns a withdrawn edge, if it can one that has the signature.
func takeSpare(p *pair, signature string) *edge {
	e, found := pop(p.spare, signature)
	for other := range p.spare {
		if found {
			break
		}
		e, found = pop(p.spare, other)
	}
	return e
}

func (g *model) setEdge(e *edge, exists bool) {
	e.exists, g.dropped[e.id] = exists, !exists
	if !e.changed {
		e.changed = true
		g.changedEdges = append(g.changedEdges, e)
	}
}
