package draft

import (
	"slices"

	"jgload/internal/janus"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
)

// mayBeRemoved is false for a vertex whose edges need not be read, since it stays whatever they are.
func (d *Draft) mayBeRemoved(v *vertex, takeOver bool) bool {
	return v.stored && (d.config.Mapping.Owns(v.name) || d.marks.MayRemove(v.element(), takeOver))
}

// letGo is for a vertex that no row names any more. It goes at once if it can, so that its key is free, or else at the flush.
// With takeOver, it does not matter who made it.
func (d *Draft) letGo(v *vertex, takeOver bool) {
	if !v.exists {
		return
	}
	v.isUnnamed = true
	v.isTaken = takeOver
	d.unnamed = append(d.unnamed, v)
	d.removeIfFree(v)
}

// isOrphan reports whether a vertex was some sync's, and no row of any is known to name it.
func (d *Draft) isOrphan(v *vertex) bool {
	return v.stored && v.exists && !d.marks.Held(v.element()) && d.marks.MayRemove(v.element(), false)
}

func (d *Draft) removeIfFree(v *vertex) {
	if owns := d.config.Mapping.Owns(v.name); !d.hasOwnEdges(v) && (owns || !d.isKeptByOthers(v)) {
		d.vertices.remove(v, owns)
	}
}

// isKeptByOthers reports whether the vertex is somebody else's, or has anything of theirs.
func (d *Draft) isKeptByOthers(v *vertex) bool {
	if v.hasUnread || !d.marks.MayRemove(v.element(), v.isTaken) {
		return true
	}
	isOthersValue := func(p janus.Property) bool { return p.Key != v.key && !d.marks.MayRemove(v.elementOf(p), false) }
	if slices.ContainsFunc(v.values, isOthersValue) {
		return true
	}
	isOthersEdge := func(e *edge) bool { return e.exists && !d.edges.isOwn(e) }
	around := d.edges.around[v.id]
	return around != nil && (around.hasUnread || slices.ContainsFunc(around.edges, isOthersEdge))
}

// hasOwnEdges reports whether edges that this sync gave may be left at the vertex.
func (d *Draft) hasOwnEdges(v *vertex) bool {
	if slices.ContainsFunc(d.edges.added[v.id], (*edge).isLive) {
		return true
	}
	around := d.edges.around[v.id]
	if around == nil {
		return !v.isNew
	}
	return !around.isWhole || slices.ContainsFunc(around.edges, func(e *edge) bool { return e.exists && d.edges.isOwn(e) })
}

// removeWithOwnEdges is for a vertex that the tables are known not to name. Whatever edges of this sync it has left are
// those of rows that are gone, or that look it up in vain.
func (d *Draft) removeWithOwnEdges(v *vertex) {
	owns := d.config.Mapping.Owns(v.name)
	around := d.edges.around[v.id]
	if !v.exists || around == nil || !owns && d.isKeptByOthers(v) {
		return
	}
	for _, e := range around.edges {
		if e.exists && (d.edges.isOwn(e) || d.config.DryRun != nil) {
			d.edges.withdraw(e)
			d.Plan.Detached++
		}
	}
	d.vertices.remove(v, owns)
}

// removeFree removes the vertices that have become free, and records that the others stay.
func (d *Draft) removeFree() {
	for _, v := range d.unnamed {
		if v.isUnnamed && v.exists {
			d.removeIfFree(v)
		}
		if v.isUnnamed && v.exists {
			d.keepUnnamed(v)
		}
	}
	for _, v := range d.orphans {
		if !d.isOrphan(v) || d.isKeptByOthers(v) {
			continue
		}
		switch around := d.edges.around[v.id]; {
		case !d.hasOwnEdges(v):
			d.vertices.remove(v, false)
		case around != nil && !around.isWhole && !slices.ContainsFunc(around.edges, (*edge).isLive):
			d.Plan.Suspects.AddName(v.name) // all edges that were read have gone, and so may the others
		}
	}
	d.unnamed = nil
	d.orphans = nil
}

func (d *Draft) keepUnnamed(v *vertex) {
	v.isUnnamed = false
	d.marks.Release(v.element(), v.isTaken)
	switch {
	case !d.config.Mapping.Owns(v.name) && d.isKeptByOthers(v):
		d.Plan.Effect.Kept++
		// Take a partner with users, and with orders that look them up. A user that only those orders keep is to go with
		// their edges, as it would if the partner were alone.
		if d.config.TellsOfOrphans && d.isOrphan(v) {
			d.tell(v, func(s *owners.Sync) bool { return s.Reach.LooksUp(v.kind()) && s.Reach.Creates(v.kind()) })
		}
	case d.mayKeepOwnEdges(v):
		d.Plan.Suspects.AddName(v.name)
		d.Plan.Suspects.Stale = true
	}
}

// mayKeepOwnEdges is false if each edge that is left at a vertex is from a row that names it. Since the tables no longer
// have such a row, its removal is still to come in the binlog, and will let go of the vertex again.
func (d *Draft) mayKeepOwnEdges(v *vertex) bool {
	if slices.ContainsFunc(d.config.Mapping.RolesOf(v.name), func(r *facts.Role) bool { return r.LookUp }) {
		return true
	}
	around := d.edges.around[v.id]
	if around == nil {
		return !v.isNew
	}
	isUnmapped := func(e *edge) bool { return e.exists && !d.config.Mapping.Reach.HasEdgeLabel(e.label.Name) }
	return !around.isWhole || slices.ContainsFunc(around.edges, isUnmapped)
}
