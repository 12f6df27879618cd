package mirror

import (
	"context"
	"maps"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
	"jgload/schema"
)

// plan compares some wishes with the graph. It withdraws all that the sync has given there, and then gives what is wished for.
// What was there already keeps its id, and is not written.
func (p *pass) plan(ctx context.Context, wishes []*wish, isLastTry bool) (*Plan, error) {
	m, g := p.m, p.m.newModel(p.terms.TakeOver)
	out := m.newPlanWriter(p.limit)
	var names []name
	m.hints, g.needsNoVertexMarks = hints{}, p.number == edgePass
	for _, w := range wishes {
		names = append(names, w.name)
		if w.id != 0 {
			m.hints[hashOf(w.name)] = w.id
		}
	}
	if err := g.readVertices(ctx, names); err != nil {
		return nil, err
	}
	var err error
	switch p.number {
	case vertexPass:
		err = p.withdrawVertices(ctx, g, wishes, out.plan)
	case edgePass:
		err = p.withdrawEdges(ctx, g, wishes)
	default:
		err = p.loosen(ctx, g, wishes)
	}
	if err != nil {
		return nil, err
	}
	if err := p.give(ctx, g, wishes, out.plan, isLastTry); err != nil {
		return nil, err
	}
	switch {
	case p.terms.Purpose == Survey:
		p.Overlaps = p.Overlaps || g.reused > 0 || slices.ContainsFunc(g.changedEdges, func(e *edge) bool { return e.stored })
		g.changedVertices, g.changedEdges, g.unnamed = nil, nil, nil
	case m.DryRun:
		g.rehearse(out.plan)
	}
	g.tellsOfLoose = !p.terms.Noted
	plan := g.finish(out)
	if !p.isNarrow { // the later passes come to all vertices
		plan.Suspects = Suspects{}
	}
	return plan, nil
}

func (p *pass) withdrawVertices(ctx context.Context, g *model, wishes []*wish, plan *Plan) error {
	var rowless []*vertex
	for _, w := range wishes {
		v := g.vertices[w.name]
		if !v.exists {
			continue
		}
		g.withdrawAllValues(v, w.namings)
		switch {
		case len(w.namings) > 0:
		case !g.book.Concerns(g.vertexElement(v)) && !g.isLoose(v):
			plan.Effect.Kept++
		case g.mayBeRemoved(v, false):
			rowless = append(rowless, v)
		default:
			g.letGo(v, false)
		}
	}
	if err := g.readAround(ctx, rowless); err != nil {
		return err
	}
	if err := g.readEdgeMarks(ctx); err != nil {
		return err
	}
	for _, v := range rowless {
		owns := p.m.owns(v.name)
		if owns && p.m.DryRun || !owns && !g.isKeptByOthers(v) {
			if err := g.readFurther(ctx, v, owns); err != nil {
				return err
			}
		}
		plan.Detached += g.removeWithOwnEdges(v)
		g.letGo(v, false)
	}
	return nil
}

// withdrawAllValues takes the mapped values that are this sync's from a vertex, to which some namings are about to give theirs.
func (g *model) withdrawAllValues(v *vertex, namings []naming) {
	isMapped := map[*janus.RelationType]bool{}
	for _, r := range g.m.rulesOf(v.name) {
		for _, slot := range r.values {
			isMapped[g.m.mapping.Slots[slot].Key] = true
		}
	}
	g.keepStanding(v, namings)
	values := v.without(g.draft(v), func(p janus.Property) bool {
		element := g.valueElement(v, p)
		switch {
		case !isMapped[p.Key]:
			return false
		case g.book.Concerns(element) && g.book.MayRemove(element, false):
			return true
		case g.book.Concerns(element):
			g.book.Release(element, false)
		case !g.takeOver || g.book.HeldByPartner(element):
			return false
		}
		if rules.IsList(p.Key) {
			v.offers = push(v.offers, keyValueOf(p), p)
		}
		return false
	})
	g.set(v, true, values)
}

// keepStanding lets a SINGLE value stay if rows disagree on it, and one of them has it.
func (g *model) keepStanding(v *vertex, namings []naming) {
	if len(namings) < 2 {
		return
	}
	v.standing = map[*janus.RelationType][]byte{}
	for _, n := range namings {
		for packed := n.values; len(packed) > 0; {
			slot, value, rest := mapping.NextProperty(packed)
			packed = rest
			key := g.m.mapping.Slots[slot].Key
			isSame := func(p janus.Property) bool { return p.Key == key && sameValue(key, p.Value, value) }
			if g.m.isSingle(slot) && slices.ContainsFunc(v.values, isSame) {
				v.standing[key] = value
			}
		}
	}
}

// withdrawEdges takes this sync's edges with mapped labels from the vertices, and offers those that rows may take over.
func (p *pass) withdrawEdges(ctx context.Context, g *model, wishes []*wish) error {
	ends := []schema.Direction{schema.Out}
	if p.isNarrow {
		ends = append(ends, schema.In)
	}
	holders := map[endKey][]uint64{} // with no vertex
	labels := map[*rule][]endKey{}
	for _, r := range p.m.rules {
		for _, end := range ends {
			for _, label := range p.m.labelsAt(r, end) {
				push(labels, r, endKey{label: label, end: end})
			}
		}
	}
	for _, w := range wishes {
		v := g.vertices[w.name]
		for _, r := range p.m.rulesOf(w.name) {
			for _, kind := range labels[r] {
				if list := holders[kind]; v.exists && (len(list) == 0 || list[len(list)-1] != v.id) {
					push(holders, kind, v.id)
				}
			}
		}
	}
	for kind, vertices := range holders {
		if err := g.readLabel(ctx, kind.label, kind.end, vertices); err != nil {
			return err
		}
	}
	if err := g.readEdgeMarks(ctx); err != nil {
		return err
	}
	for _, pair := range g.pairs {
		for _, signature := range slices.Collect(maps.Keys(pair.live)) {
			for _, e := range slices.Backward(slices.Clone(pair.live[signature])) {
				g.withdrawOrOffer(e, pair, signature)
			}
		}
	}
	return nil
}

func (g *model) withdrawOrOffer(e *edge, p *pair, signature string) {
	switch element := e.element(); {
	case g.isOwn(e):
		g.withdrawEdge(e)
		return
	case g.book.Concerns(element):
		g.book.Release(element, false)
	case !g.takeOver || g.book.HeldByPartner(element):
		return
	}
	p.offers = push(p.offers, signature, e)
}

func (p *pass) loosen(ctx context.Context, g *model, wishes []*wish) error {
	for _, w := range wishes {
		if v := g.vertices[w.name]; g.isLoose(v) {
			g.loosen(v)
		}
	}
	if err := g.readAround(ctx, g.loose); err != nil {
		return err
	}
	return g.readEdgeMarks(ctx)
}

// give adds what is wished for. Unless this is their last try, it sets the wishes aside that the graph's constraints refuse.
func (p *pass) give(ctx context.Context, g *model, wishes []*wish, plan *Plan, isLastTry bool) error {
	given := p.factsOf(g, wishes)
	var wants needs
	for i := range given {
		wants.add(p.m, &given[i], false)
	}
	if err := g.readVertices(ctx, wants.names); err != nil {
		return err
	}
	if err := g.readConstraints(ctx, &wants); err != nil {
		return err
	}
	if err := p.m.reserve(ctx, &wants); err != nil {
		return err
	}
	if p.m.DryRun && p.number == edgePass {
		g.assumeEnds(&wants)
	}

	allowed := leniency{skipsMissing: p.terms.Purpose == Recheck || p.m.OnMissing.SkipsMissing(), postpones: p.terms.Stale}
	for i, w := range wishes {
		left, err := g.giveAll(ctx, &given[i], nil)
		switch {
		case err != nil:
			return err
		case p.terms.Purpose == Survey:
			continue
		case p.m.DryRun: // whose graph still has what it would have removed
			left = slices.DeleteFunc(left, rules.IsViolation)
		case !isLastTry && slices.ContainsFunc(left, rules.IsViolation):
			p.refused = append(p.refused, w)
			continue
		}
		for _, reason := range plan.leaveOut(left, allowed) {
			if !p.terms.Quiet {
				plan.Rejects = append(plan.Rejects, Reject{Source: p.m.rulesOf(w.name)[0].source.Name, Reason: reason.Error()})
			}
		}
	}
	return nil
}

// factsOf returns what is to be given for each wish. An edge between two of their vertices is given once.
func (p *pass) factsOf(g *model, wishes []*wish) []facts {
	isHere, hasEdges := map[name]bool{}, map[uint64]bool{}
	for _, w := range wishes {
		isHere[w.name] = true
	}
	for key := range g.pairs {
		hasEdges[key.from] = true
	}
	given := make([]facts, len(wishes))
	for i, w := range wishes {
		given[i] = w.facts
		if p.terms.Purpose == Survey && !hasEdges[g.vertices[w.name].id] {
			given[i].links = nil
		}
		fromElsewhere := slices.DeleteFunc(slices.Clone(w.incoming), func(l link) bool { return isHere[l.from.name] })
		given[i].links = append(slices.Clip(given[i].links), fromElsewhere...)
	}
	return given
}

// assumeEnds has a dry run act as if its first pass had created the vertices that it can.
func (g *model) assumeEnds(wants *needs) {
	for _, n := range wants.names {
		if v := g.vertices[n]; !v.exists && !v.wasRemoved && g.m.creates(n) {
			v.state = state{id: g.m.newID(janus.VertexIDs), stored: true, exists: true}
		}
	}
}

// rehearse has the later plans of a dry run act as if this one had removed its vertices.
func (g *model) rehearse(plan *Plan) {
	g.settleUnnamed(plan)
	for _, v := range g.changedVertices {
		if v.stored && !v.exists {
			g.m.rehearsed.add(v.id)
		}
	}
}
