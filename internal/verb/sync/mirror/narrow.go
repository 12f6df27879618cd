package mirror

import (
	"context"
	"maps"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/schema"
)

// AddSuspects takes the vertices in question, and what the rows of a view give them. It may fail with ErrUntraceable.
func (r *Reconciliation) AddSuspects(ctx context.Context, suspects Suspects, view *binlog.View) error {
	if suspects.All {
		return ErrUntraceable
	}
	t := &trace{m: r.m, isComplete: r.terms.Complete, vertices: map[name]bool{}, followed: map[seed]bool{}}
	maps.Copy(t.vertices, suspects.names)
	values := map[*binlog.ForeignKey][]string{}
	for seed := range suspects.seeds {
		push(values, seed.key, seed.value)
	}
	for key := range values {
		if err := t.follow(ctx, key, values[key]); err != nil {
			return err
		}
	}
	questions, err := t.questions()
	if err != nil {
		return err
	}

	r.isNarrow = true
	for n, withEdges := range t.vertices {
		if r.m.creates(n) {
			r.add(vertexPass, n, isStored, nil)
		}
		if withEdges {
			r.add(edgePass, n, isStored, nil)
		}
		if len(r.m.Partners) > 0 {
			r.add(loosePass, n, isStored, nil)
		}
	}
	for _, q := range questions {
		if err := r.addAnswer(ctx, q, view); err != nil {
			return err
		}
	}
	return r.m.complete(ctx)
}

// question asks for the rows that name some vertices under a rule.
type question struct {
	rule      *rule
	withEdges bool
	keys      map[name]any // as parameters
}

func (t *trace) questions() (all []*question, _ error) {
	for _, r := range t.m.rules {
		isOneWay := slices.ContainsFunc(t.m.labelsAt(r, schema.In), func(l *janus.RelationType) bool { return l.Head(schema.In) == nil })
		open := map[bool]*question{}
		for n, withEdges := range t.vertices {
			if !t.m.canName(r, n) || r.LookUp && !withEdges {
				continue
			}
			text, err := t.m.spell(r, n)
			if err != nil || withEdges && isOneWay {
				return nil, ErrUntraceable
			}
			if open[withEdges] == nil || len(open[withEdges].keys) == keysPerQuestion {
				open[withEdges] = &question{r, withEdges, map[name]any{}}
				all = append(all, open[withEdges])
			}
			columns := r.source.Table.Layout.Columns
			open[withEdges].keys[n] = columns[mysql.Find(columns, r.column)].Argument([]byte(text))
		}
	}
	return all, nil
}

func (r *Reconciliation) addAnswer(ctx context.Context, q *question, view *binlog.View) error {
	isAsked := func(n naming) bool { return n.rule == q.rule && q.keys[n.name] != nil }
	open := func() []any { return slices.Collect(maps.Values(q.keys)) }
	// One row is enough to know that a vertex stays, though millions may name it.
	needsOneRow := !q.withEdges && len(q.rule.values) == 0
	take := func(f *facts) {
		for _, n := range f.namings {
			if isAsked(n) {
				r.addNaming(n)
			}
			if isAsked(n) && needsOneRow {
				delete(q.keys, n.name)
			}
		}
		for _, l := range f.links {
			if q.withEdges && isAsked(l.from) {
				r.addLink(l, isOutgoing)
			}
			if q.withEdges && isAsked(l.to) {
				r.addLink(l, isIncoming)
			}
		}
	}
	if needsOneRow {
		return r.m.findUntil(ctx, view, q.rule, open, take)
	}
	_, err := r.m.find(ctx, view, q.rule, open(), 0, take)
	return err
}
