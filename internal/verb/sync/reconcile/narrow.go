package reconcile

import (
	"context"
	"maps"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/source/mysql"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/plan"
	"jgload/schema"
)

// AddSuspects takes the vertices in question, and what the rows of a view give them. It may fail with ErrUntraceable.
func (r *Reconciliation) AddSuspects(ctx context.Context, suspects plan.Suspects, view facts.View) error {
	group := r.owners()
	vertices, err := traceSuspects(ctx, r.mirror, group, suspects, r.terms.Complete)
	if err != nil {
		return err
	}
	queries, err := queriesFor(r.mirror.Mapping(), vertices)
	if err != nil {
		return err
	}

	r.isNarrow = true
	for n, withEdges := range vertices {
		if r.mirror.Mapping().Creates(n) {
			r.records.addVertex(vertexPass, n, 0)
		}
		if withEdges {
			r.records.addVertex(edgePass, n, 0)
		}
		if len(group.Partners) > 0 {
			r.records.addVertex(orphanPass, n, 0)
		}
	}
	for _, q := range queries {
		if err := q.run(ctx, r.mirror.Mapper, view, r.records); err != nil {
			return err
		}
	}
	return r.mirror.CompleteSchema(ctx)
}

// query asks for the rows that name some vertices under a role.
type query struct {
	role      *facts.Role
	withEdges bool
	keys      map[facts.Name]any // as parameters
}

// queriesFor takes vertices that are true if their edges are compared too.
func queriesFor(m *facts.Mapping, vertices map[facts.Name]bool) (all []*query, _ error) {
	for _, r := range m.Roles {
		isOneWay := slices.ContainsFunc(m.LabelsAt(r, schema.In), func(l *janus.RelationType) bool { return l.Head(schema.In) == nil })
		open := map[bool]*query{}
		for n, withEdges := range vertices {
			if !m.CanName(r, n) || r.LookUp && !withEdges {
				continue
			}
			text, err := textOfKey(m, r, n)
			if err != nil || withEdges && isOneWay {
				return nil, ErrUntraceable
			}
			if open[withEdges] == nil || len(open[withEdges].keys) == facts.KeysPerQuery {
				open[withEdges] = &query{r, withEdges, map[facts.Name]any{}}
				all = append(all, open[withEdges])
			}
			columns := r.Source.Table.Layout.Columns
			open[withEdges].keys[n] = columns[mysql.Find(columns, r.Column)].Argument([]byte(text))
		}
	}
	return all, nil
}

func (q *query) run(ctx context.Context, mapper *facts.Mapper, view facts.View, out *records) error {
	isAsked := func(m facts.Mention) bool { return m.Role == q.role && q.keys[m.Name] != nil }
	open := func() []any { return slices.Collect(maps.Values(q.keys)) }
	// One row is enough to know that a vertex stays, though millions may name it.
	needsOneRow := !q.withEdges && len(q.role.Values) == 0
	take := func(row *facts.Row) {
		for _, m := range row.Mentions {
			if isAsked(m) {
				out.addMention(m)
			}
			if isAsked(m) && needsOneRow {
				delete(q.keys, m.Name)
			}
		}
		for _, l := range row.Links {
			if q.withEdges && isAsked(l.From) {
				out.addLink(l, isOutgoing)
			}
			if q.withEdges && isAsked(l.To) {
				out.addLink(l, isIncoming)
			}
		}
	}
	if needsOneRow {
		return mapper.FindUntil(ctx, view, q.role, open, take)
	}
	_, err := mapper.Find(ctx, view, q.role, open(), 0, take)
	return err
}
