package mirror

import (
	"slices"

	"jgload/internal/janus"
	"jgload/internal/verb/sync/owners"
)

// surroundings is what is known of the edges at a vertex that may go.
type surroundings struct {
	edges     []*edge // as far as they have been read
	isWhole   bool    // no more follow
	hasUnread bool    // some cannot be read, and so are somebody else's
	last      []byte  // the last column that was read
	newest    int64
}

// mayBeRemoved is false for a vertex whose edges need not be read, since it stays whatever they are.
func (g *model) mayBeRemoved(v *vertex, takeOver bool) bool {
	return v.stored && (g.m.owns(v.name) || g.book.MayRemove(g.vertexElement(v), takeOver))
}

// letGo is for a vertex that no row names any more. It goes at once if it can, so that its key is free, or else at the flush.
// With takeOver, it does not matter who made it.
func (g *model) letGo(v *vertex, takeOver bool) {
	if !v.exists {
		return
	}
	v.isUnnamed, v.isTaken = true, takeOver
	g.unnamed = append(g.unnamed, v)
	g.removeIfFree(v)
}

// loosen is for a vertex that has lost an edge of a row that only looks it up. That edge may have been all that kept it.
func (g *model) loosen(v *vertex) { g.loose = append(g.loose, v) }

// isLoose reports whether a vertex was some sync's, and no row of any is known to name it.
func (g *model) isLoose(v *vertex) bool {
	element := g.vertexElement(v)
	return v.stored && v.exists && !g.book.Held(element) && g.book.MayRemove(element, false)
}

func (g *model) removeIfFree(v *vertex) {
	if owns := g.m.owns(v.name); !g.hasOwnEdges(v) && (owns || !g.isKeptByOthers(v)) {
		g.remove(v, owns)
	}
}

func (g *model) remove(v *vertex, withEdges bool) {
	v.withEdges = withEdges
	g.set(v, false, g.draft(v))
}

// isKeptByOthers reports whether the vertex is somebody else's, or has anything of theirs.
func (g *model) isKeptByOthers(v *vertex) bool {
	isOthers := func(e owners.Element) bool { return !g.book.MayRemove(e, false) }
	if v.unread || !g.book.MayRemove(g.vertexElement(v), v.isTaken) {
		return true
	}
	if slices.ContainsFunc(v.values, func(p janus.Property) bool { return p.Key != g.keyOfVertex(v) && isOthers(g.valueElement(v, p)) }) {
		return true
	}
	around := g.around[v.id]
	if around == nil {
		return false
	}
	return around.hasUnread || slices.ContainsFunc(around.edges, func(e *edge) bool { return e.exists && !g.isOwn(e) })
}

func (g *model) isOwn(e *edge) bool {
	return g.book.Concerns(e.element()) && g.book.MayRemove(e.element(), false)
}

// hasOwnEdges reports whether edges that this sync gave may be left at the vertex.
func (g *model) hasOwnEdges(v *vertex) bool {
	if slices.ContainsFunc(g.added[v.id], func(e *edge) bool { return e.exists }) {
		return true
	}
	around := g.around[v.id]
	if around == nil {
		return !v.isNew
	}
	return !around.isWhole || slices.ContainsFunc(around.edges, func(e *edge) bool { return e.exists && g.isOwn(e) })
}

// removeWithOwnEdges is for a vertex that the tables are known not to name. Whatever edges of this sync it has left are
// those of rows that are gone, or that look it up in vain. It returns their number.
func (g *model) removeWithOwnEdges(v *vertex) (detached int64) {
	owns, around := g.m.owns(v.name), g.around[v.id]
	if !v.exists || around == nil || !owns && g.isKeptByOthers(v) {
		return 0
	}
	for _, e := range around.edges {
		if e.exists && (g.isOwn(e) || g.m.DryRun) {
			g.withdrawEdge(e)
			detached++
		}
	}
	g.remove(v, owns)
	return detached
}

// settleUnnamed removes the vertices that have become free, and records that the others stay.
func (g *model) settleUnnamed(plan *Plan) {
	for _, v := range g.unnamed {
		if v.isUnnamed && v.exists {
			g.removeIfFree(v)
		}
		if !v.isUnnamed || !v.exists {
			continue
		}
		v.isUnnamed = false
		g.book.Release(g.vertexElement(v), v.isTaken)
		if !g.m.owns(v.name) && g.isKeptByOthers(v) {
			plan.Effect.Kept++
			if g.tellsOfLoose {
				g.tellIfLoose(v, plan)
			}
		} else if g.mayKeepOwnEdges(v) {
			plan.Suspects.addName(v.name)
			plan.Suspects.Stale = true
		}
	}
	for _, v := range g.loose {
		if !g.isLoose(v) || g.isKeptByOthers(v) {
			continue
		}
		isLive := func(e *edge) bool { return e.exists }
		if !g.hasOwnEdges(v) {
			g.remove(v, false)
		} else if around := g.around[v.id]; around != nil && !around.isWhole && !slices.ContainsFunc(around.edges, isLive) {
			plan.Suspects.addName(v.name) // all edges that were read have gone, and so may the others
		}
	}
	g.unnamed, g.loose = nil, nil
}

// tellIfLoose is for a vertex that no row names, and that stays for its edges. Take a partner with users, and with orders
// that look them up: a user that only its orders keep is to go with their edges, as it would if the partner were alone.
func (g *model) tellIfLoose(v *vertex, plan *Plan) {
	kind := g.vertexElement(v).Kind
	for _, partner := range g.m.Partners {
		if looksUpKind(kind)(partner) && createsKind(kind)(partner) && g.isLoose(v) {
			plan.note(partner, Note{kind, []byte(v.name.key)})
		}
	}
}

// mayKeepOwnEdges is false if each edge that is left at a vertex is from a row that names it. Since the tables no longer
// have such a row, its removal is still to come in the binlog, and will let go of the vertex again.
func (g *model) mayKeepOwnEdges(v *vertex) bool {
	around := g.around[v.id]
	isUnmapped := func(e *edge) bool { return e.exists && !g.m.Self.Reach.HasEdgeLabel(e.label.Name) }
	isLookedUp := slices.ContainsFunc(g.m.rulesOf(v.name), func(r *rule) bool { return r.LookUp })
	if around == nil {
		return isLookedUp || !v.isNew
	}
	return isLookedUp || !around.isWhole || slices.ContainsFunc(around.edges, isUnmapped)
}

// timeOfRow is no earlier than the cells that were read from a vertex's row, nor than this sync's deletions in it.
func (g *model) timeOfRow(v *vertex) int64 {
	at := max(v.newest, g.m.Time)
	if around := g.around[v.id]; around != nil {
		at = max(at, around.newest)
	}
	return at
}
