package draft

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/plan"
)

// needs is what a draft must know of the graph for some rows, and the most ids that these can use.
type needs struct {
	names                  []facts.Name
	given                  []facts.Mention // if a unique index may stand in their way
	withdrawn, added       []facts.Link
	vertexIDs, relationIDs int
}

// addWithdrawn needs ids too, for the values of other rows that take the place of withdrawn ones.
func (n *needs) addWithdrawn(row *facts.Row) {
	n.addNames(row)
	n.withdrawn = append(n.withdrawn, row.Links...)
}

func (n *needs) addGiven(row *facts.Row, hasUnique bool) {
	vertices := n.addNames(row)
	n.vertexIDs += vertices
	n.relationIDs += vertices*plan.RelationsOfAVertex + len(row.Links)
	n.added = append(n.added, row.Links...)
	if hasUnique {
		n.given = append(n.given, row.Mentions...)
	}
}

func (n *needs) addNames(row *facts.Row) (count int) {
	before := len(n.names)
	for _, m := range row.Mentions {
		n.names = append(n.names, m.Name)
		n.relationIDs += mapping.CountProperties(m.Packed)
	}
	for _, l := range row.Links {
		for _, end := range l.Ends() {
			if !row.Names(end.Name) {
				n.names = append(n.names, end.Name)
			}
		}
	}
	return len(n.names) - before
}

// readNamed reads the vertices that rows name. A name that fits several stops the sync, and is no bad record: once that was
// accepted, what its row gave before could never be taken back.
func (d *Draft) readNamed(ctx context.Context, names []facts.Name) error {
	if err := d.vertices.read(ctx, names); err != nil {
		return err
	}
	for _, n := range names {
		if v := d.vertices.byName[n]; v.isAmbiguous {
			return d.vertices.refuseAmbiguous(v)
		}
	}
	return nil
}

// ReadVertices reads those that the draft lacks.
func (d *Draft) ReadVertices(ctx context.Context, names []facts.Name) error {
	return d.vertices.read(ctx, names)
}

// prepareToGive reads what may stand in the way of the values and edges that are to be given, and reserves their ids.
func (d *Draft) prepareToGive(ctx context.Context, n *needs) error {
	if err := d.vertices.readUnique(ctx, n.given); err != nil {
		return err
	}
	ends := map[endKey]bool{}
	for _, l := range n.added {
		key := d.pairOf(l)
		if p := d.edges.pairs[key]; p != nil && len(p.spare) > 0 {
			continue // the edge that holds its ends is withdrawn, and is to be taken up again
		}
		for _, end := range limitedEnds(key) {
			if end.vertex != 0 {
				ends[end] = true
			}
		}
	}
	if err := d.edges.readEnds(ctx, ends); err != nil {
		return err
	}
	return d.config.IDs.Reserve(ctx, n.vertexIDs, n.relationIDs)
}

// missingEnd is why an edge cannot be made. It is excused if the edge's row has gone since, or if only a partner creates
// such vertices, which says so when it brings this one.
type missingEnd struct {
	error
	isExcused bool
}

// Give adds what a row gives, and returns why parts of that are left out. The answers may be nil.
func (d *Draft) Give(ctx context.Context, row *facts.Row, answers facts.Questions) (leftOut []error, _ error) {
	var failures []error
	for _, m := range row.Mentions {
		failures = append(failures, d.giveMention(ctx, m))
	}
	for _, l := range row.Links {
		failures = append(failures, d.giveLink(ctx, l, answers))
	}
	for _, failure := range failures {
		_, isMissing := failure.(missingEnd)
		switch {
		case isMissing || rules.IsViolation(failure):
			leftOut = append(leftOut, failure)
		case failure != nil:
			return nil, failure
		}
	}
	return leftOut, nil
}

func (d *Draft) giveMention(ctx context.Context, m facts.Mention) error {
	v := d.vertices.byName[m.Name]
	err := d.vertices.give(ctx, v, d.config.Mapping.Unpack(nil, m.Packed))
	if takes := d.takes(m); v.exists && (takes || !m.IsLinked) {
		d.marks.Hold(v.element(), takes)
	}
	return err
}

func (d *Draft) giveLink(ctx context.Context, l facts.Link, answers facts.Questions) error {
	m := d.config.Mapping
	for _, end := range l.Ends() {
		v := d.vertices.byName[end.Name]
		if v.exists {
			continue
		}
		if isToCome := answers.IsNamed(end.Name) && end.Role.LookUp; !isToCome {
			reason := fmt.Errorf("%s %s", d.config.endOf(l, end.Name), rules.MissingEnd("the tables"))
			isPartners := !m.Creates(end.Name) && d.config.Owners.PartnerCreates(v.kind())
			return missingEnd{reason, answers.IsUnwanted(end.Name) || isPartners}
		}
		if err := d.vertices.give(ctx, v, nil); err != nil {
			return err
		}
	}
	return d.edges.link(l, d.pairOf(l))
}

// endOf is the subject of a violation by an end of an edge.
func (c *Config) endOf(l facts.Link, end facts.Name) string {
	return fmt.Sprintf("the edge %q needs the vertex %s, which", l.Label, c.Mapping.Show(end))
}

// Leniency is what does not count as a bad record.
type Leniency struct {
	SkipsMissing bool
	// Postpones is for a graph that may hold what the tables have lost, which can stand in the way of what they have.
	Postpones bool
}

// LeaveOut notes in the Plan what Give has left out of a row, and returns the reasons that make bad records.
func (d *Draft) LeaveOut(reasons []error, allowed Leniency) (bad []error) {
	if allowed.Postpones && slices.ContainsFunc(reasons, rules.IsViolation) {
		d.Plan.Postponed = true
		return nil
	}
	for _, reason := range reasons {
		d.Plan.LacksEdges = true
		if missing, isMissing := reason.(missingEnd); isMissing && (missing.isExcused || allowed.SkipsMissing) {
			d.Plan.Skipped++
		} else {
			bad = append(bad, reason)
		}
	}
	return bad
}
