package draft

import (
	"context"
	"slices"

	"jgload/internal/verb/sync/facts"
	"jgload/schema"
)

// This file is for a comparison with the tables, which does not know what rows gave before. It withdraws all that the sync
// has given to some vertices, and then gives them what the rows give now. The vertices must have been read.

// WithdrawVertices takes the sync's values from some vertices, and lets go of those that have no mentions.
func (d *Draft) WithdrawVertices(ctx context.Context, names []facts.Name, mentionsOf func(i int) []facts.Mention) error {
	var rowless []*vertex
	for i, n := range names {
		v := d.vertices.byName[n]
		if v.hasGivenToRivals {
			return d.vertices.refuseAmbiguous(v)
		}
		if !v.exists {
			continue
		}
		mentions := mentionsOf(i)
		d.vertices.withdrawAll(v, mentions)
		switch {
		case len(mentions) > 0:
		case !d.marks.Concerns(v.element()) && !d.isOrphan(v):
			d.Plan.Effect.Kept++
		case d.mayBeRemoved(v, false):
			rowless = append(rowless, v)
		default:
			d.letGo(v, false)
		}
	}
	if err := d.readAround(ctx, rowless); err != nil {
		return err
	}
	for _, v := range rowless {
		// An owned vertex goes whatever its edges are, so only a dry run reads them, to count them.
		owns := d.config.Mapping.Owns(v.name)
		if owns && d.config.DryRun != nil || !owns && !d.isKeptByOthers(v) {
			if err := d.edges.readFurther(ctx, v.id, owns); err != nil {
				return err
			}
		}
		d.removeWithOwnEdges(v)
		d.letGo(v, false)
	}
	return nil
}

func (d *Draft) readAround(ctx context.Context, vertices []*vertex) error {
	if err := d.edges.readAround(ctx, vertices); err != nil {
		return err
	}
	return d.edges.readMarks(ctx)
}

// WithdrawEdges takes the sync's edges with mapped labels from some ends of some vertices.
func (d *Draft) WithdrawEdges(ctx context.Context, names []facts.Name, ends []schema.Direction) error {
	m := d.config.Mapping
	var sides lists[*facts.Role, side]
	for _, r := range m.Roles {
		for _, end := range ends {
			for _, label := range m.LabelsAt(r, end) {
				sides.push(r, side{label, end})
			}
		}
	}
	holders := map[side][]uint64{}
	for _, n := range names {
		v := d.vertices.byName[n]
		ids := v.rivals
		if v.exists && ids == nil {
			ids = []uint64{v.id}
		}
		for _, r := range m.RolesOf(n) {
			for _, at := range sides[r] {
				list := holders[at]
				if isListed := len(list) >= len(ids) && slices.Equal(list[len(list)-len(ids):], ids); !isListed {
					holders[at] = append(list, ids...)
				}
			}
		}
	}
	for at, vertices := range holders {
		if err := d.edges.readSide(ctx, at, vertices); err != nil {
			return err
		}
	}
	if err := d.edges.readMarks(ctx); err != nil {
		return err
	}
	d.edges.withdrawAll()
	return nil
}

// CheckOrphans has those of some vertices go that are orphans, and that nothing keeps any more.
func (d *Draft) CheckOrphans(ctx context.Context, names []facts.Name) error {
	for _, n := range names {
		if v := d.vertices.byName[n]; d.isOrphan(v) {
			d.orphans = append(d.orphans, v)
		}
	}
	return d.readAround(ctx, d.orphans)
}

// StartsOfEdges returns the ids of the vertices from which the edges that were read go out.
func (d *Draft) StartsOfEdges() map[uint64]bool {
	starts := map[uint64]bool{}
	for key := range d.edges.pairs {
		starts[key.from] = true
	}
	return starts
}

// PrepareToGive reads what Give needs for some rows.
func (d *Draft) PrepareToGive(ctx context.Context, rows []facts.Row) error {
	var n needs
	for i := range rows {
		n.addGiven(&rows[i], d.vertices.unique.isNeeded())
	}
	if err := d.readNamed(ctx, n.names); err != nil {
		return err
	}
	if err := d.prepareToGive(ctx, &n); err != nil {
		return err
	}
	if d.config.DryRun != nil && d.config.OnlyEdges {
		d.assumeCreated(n.names)
	}
	return nil
}

// KeepOnlyMarks forgets the changes to elements. It reports whether the graph has edges or LIST values that a load of the
// rows would add again, or stale edges.
func (d *Draft) KeepOnlyMarks() (overlaps bool) {
	overlaps = d.vertices.hasReused || d.edges.hasReused || slices.ContainsFunc(d.edges.changed, func(e *edge) bool { return e.stored })
	d.vertices.changed = nil
	d.edges.changed = nil
	d.unnamed = nil
	return overlaps
}
