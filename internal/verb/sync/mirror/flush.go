package mirror

import (
	"slices"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/verb/sync/owners"
)

// Counts is what happened to one kind of element.
type Counts struct {
	Created int64 `json:"created"`
	Updated int64 `json:"updated"`
	Deleted int64 `json:"deleted"`
}

func (c *Counts) add(other Counts) {
	c.Created += other.Created
	c.Updated += other.Updated
	c.Deleted += other.Deleted
}

// Effect is what plans do to the graph.
type Effect struct {
	Vertices Counts `json:"vertices"`
	Edges    Counts `json:"edges"`
	// Values are those of vertices that were there before, and stay.
	Values Counts `json:"values"`
	// Kept vertices have no row, and stay because others have made them or put something on them.
	Kept int64 `json:"kept"`
}

// Add adds another's counts.
func (e *Effect) Add(other Effect) {
	e.Vertices.add(other.Vertices)
	e.Edges.add(other.Edges)
	e.Values.add(other.Values)
	e.Kept += other.Kept
}

// flush writes what has changed since the last one: first what goes, so that constraints hold all along.
func (g *model) flush(out *planWriter) {
	g.settleUnnamed(out.plan)
	effect := &out.plan.Effect
	for _, e := range g.changedEdges {
		if e.stored && !e.exists {
			clear(g.pairs[e.pairKey].spare)
			out.removeEdge(e)
			effect.Edges.Deleted++
		}
	}
	var staying []*vertex
	for _, v := range g.changedVertices {
		v.spare = nil
		g.account(v, out.plan)
		if v.exists {
			staying = append(staying, v)
			continue
		}
		if v.stored {
			out.removeVertex(v, g.keyOfVertex(v), g.timeOfRow(v))
		}
		g.removed[v.id] = true
		v.state, v.wasRemoved = state{}, true
	}
	out.vertices(staying)
	for _, v := range staying {
		v.flushed()
	}
	for _, e := range g.changedEdges {
		same := e.stored && g.signature(e.label, e.old) == g.signature(e.label, e.values)
		if e.exists && !same && !g.removed[e.from] && !g.removed[e.to] {
			out.edge(e)
			if e.stored {
				effect.Edges.Updated++
			} else {
				effect.Edges.Created++
			}
		}
		e.flushed()
	}
	g.changedVertices, g.changedEdges = nil, nil
}

func (s *state) flushed() { s.stored, s.old, s.changed = s.exists, s.values, false }

// account counts what happens to a vertex, and notes whose rows may then give something that the graph lacks.
func (g *model) account(v *vertex, plan *Plan) {
	kind := g.vertexElement(v).Kind
	tell := func(concerns func(*owners.Sync) bool) {
		for _, partner := range g.m.Partners {
			if concerns(partner) {
				plan.note(partner, Note{kind, []byte(v.name.key)})
			}
		}
	}
	switch {
	case v.exists && !v.stored:
		plan.Effect.Vertices.Created++
		mayHaveMissed := func(s *owners.Sync) bool { return s.LacksEdges && looksUpKind(kind)(s) }
		tell(mayHaveMissed)
		if mayHaveMissed(g.m.Self) {
			plan.Suspects.addName(v.name)
		}
	case v.stored && !v.exists:
		plan.Effect.Vertices.Deleted++
		tell(func(s *owners.Sync) bool { return (v.withEdges || s.LacksEdges) && s.Reach.Names(kind) })
	case v.stored:
		values, emptied := compareValues(v.asChange())
		if values != (Counts{}) {
			plan.Effect.Vertices.Updated++
			plan.Effect.Values.add(values)
		}
		// The value may have replaced one that a partner's row still has.
		tell(func(s *owners.Sync) bool {
			return slices.ContainsFunc(emptied, func(key *janus.RelationType) bool { return s.Reach.Gives(kind, key.Name) })
		})
	}
}

// compareValues also returns the SINGLE keys that have lost their value.
func compareValues(c change.Vertex) (counts Counts, emptied []*janus.RelationType) {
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
