package draft

import (
	"slices"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/plan"
)

// Flush writes what has changed since the last one: first what goes, so that constraints hold all along.
func (d *Draft) Flush(out *plan.Builder) {
	d.removeFree()
	d.edges.flushWithdrawn(out, &d.Plan.Effect.Edges)
	d.flushVertices(out)
	d.edges.flushGiven(out, &d.Plan.Effect.Edges)
}

// Finish flushes the draft, and returns its Plan with the parts.
func (d *Draft) Finish(out *plan.Builder) *plan.Plan {
	d.Flush(out)
	if dryRun := d.config.DryRun; dryRun != nil {
		for id := range d.edges.goneVertices {
			dryRun.remove(id)
		}
		return d.Plan
	}
	marks := d.marks.Changes()
	d.Plan.HasMarks = len(marks) > 0
	d.Plan.Parts = out.Finish(marks, max(d.vertices.newest, d.edges.newest))
	return d.Plan
}

// EachVertex yields all that were read.
func (d *Draft) EachVertex(yield func(n facts.Name, id uint64, exists bool)) {
	for n, v := range d.vertices.byName {
		yield(n, v.id, v.exists)
	}
}

func (s *edges) flushWithdrawn(out *plan.Builder, counts *plan.Counts) {
	for _, e := range s.changed {
		if e.stored && !e.exists {
			clear(s.pairs[e.pairKey].spare)
			out.Edge(e.change())
			counts.Deleted++
		}
	}
}

func (s *edges) flushGiven(out *plan.Builder, counts *plan.Counts) {
	for _, e := range s.changed {
		isSame := e.stored && s.signature(e.label, e.old) == s.signature(e.label, e.values)
		if e.exists && !isSame && !s.hasLostAnEnd(e) {
			out.Edge(e.change())
			if e.stored {
				counts.Updated++
			} else {
				counts.Created++
			}
		}
		e.flushed()
	}
	s.changed = nil
}

func (d *Draft) flushVertices(out *plan.Builder) {
	var staying []change.Vertex
	for _, v := range d.vertices.changed {
		v.spare = nil
		c := v.change()
		d.account(v, c)
		if v.exists {
			staying = append(staying, c)
			v.flushed()
			continue
		}
		if v.stored {
			out.RemoveVertex(plan.Removal{Old: c.Old, Key: v.keyProperty(), WithEdges: v.withEdges, Newest: d.newestInRow(v)})
		}
		d.edges.goneVertices[v.id] = true
		v.state = state{}
		v.wasRemoved = true
	}
	out.Vertices(staying)
	d.vertices.changed = nil
}

func (d *Draft) newestInRow(v *vertex) int64 {
	if around := d.edges.around[v.id]; around != nil {
		return max(v.newest, around.newest)
	}
	return v.newest
}

// account counts what happens to a vertex, and notes whose rows may then give something that the graph lacks.
func (d *Draft) account(v *vertex, c change.Vertex) {
	kind := v.kind()
	switch {
	case v.exists && !v.stored:
		d.Plan.Effect.Vertices.Created++
		mayHaveMissed := func(s *owners.Sync) bool { return s.LacksEdges && s.Reach.LooksUp(kind) }
		d.tell(v, mayHaveMissed)
		if mayHaveMissed(d.config.Owners.Self) {
			d.Plan.Suspects.AddName(v.name)
		}
	case v.stored && !v.exists:
		d.Plan.Effect.Vertices.Deleted++
		d.tell(v, func(s *owners.Sync) bool { return (v.withEdges || s.LacksEdges) && s.Reach.Names(kind) })
	case v.stored:
		values, emptied := compareValues(c)
		if values != (plan.Counts{}) {
			d.Plan.Effect.Add(plan.Effect{Vertices: plan.Counts{Updated: 1}, Values: values})
		}
		// The value may have replaced one that a partner's row still has.
		d.tell(v, func(s *owners.Sync) bool {
			return slices.ContainsFunc(emptied, func(key *janus.RelationType) bool { return s.Reach.Gives(kind, key.Name) })
		})
	}
}

// tell leaves a note about a vertex for each partner that it concerns.
func (d *Draft) tell(v *vertex, concerns func(*owners.Sync) bool) {
	for _, partner := range d.config.Owners.Partners {
		if !concerns(partner) {
			continue
		}
		if d.Plan.Notes == nil {
			d.Plan.Notes = map[string][]plan.Note{}
		}
		d.Plan.Notes[partner.Owner] = append(d.Plan.Notes[partner.Owner], plan.Note{Kind: v.kind(), Value: []byte(v.name.Key)})
	}
}

// compareValues also returns the SINGLE keys that have lost their value.
func compareValues(c change.Vertex) (counts plan.Counts, emptied []*janus.RelationType) {
	added := c.Added()
	counts.Created = int64(len(added))
	for _, p := range c.Removed() {
		isSingle := rules.IsSingle(p.Key)
		if isSingle && slices.ContainsFunc(added, func(other janus.Property) bool { return other.Key == p.Key }) {
			counts.Created--
			counts.Updated++
			continue
		}
		counts.Deleted++
		if isSingle {
			emptied = append(emptied, p.Key)
		}
	}
	return counts, emptied
}
