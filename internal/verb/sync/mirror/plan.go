package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/owners"
)

// Scope narrows what a plan does with its changes.
type Scope struct {
	// Complete says that the graph has all that the rows give, so that what a change leaves as it was can be passed over.
	Complete bool
	// Stale says that the graph may hold what rows no longer give.
	Stale bool
	// TakeOver says that what outsiders have written may be that of rows, since these were never compared with the graph.
	TakeOver bool
	// These are for the steps of a snapshot.
	Only           *Source // if set
	Snapshot       bool
	StatementsOnly bool
}

// Plan is what some changes do to the graph.
type Plan struct {
	// Parts are each to be stored and applied in turn. A plan of the binlog's changes has at most one.
	Parts  [][]byte
	Effect Effect
	// Cut, if set, is all that the plan has. So many of the changes must be made before the rest can be planned.
	Cut int

	Rejects  []Reject
	Skipped  int64 // edges with a missing end
	Detached int64 // edges that go with a vertex, though no change withdrew them
	// LacksEdges says that some part of a row is left out, and Postponed that this may be due to a stale graph.
	LacksEdges, Postponed bool

	Suspects Suspects
	// Notes are for the partners, by their Owner.
	Notes map[string][]Note
}

// Note names a vertex that a partner should compare with its tables.
type Note struct {
	owners.Kind
	Value []byte `json:"value"` // of its key
}

func (p *Plan) note(partner *owners.Sync, n Note) { p.Notes = push(p.Notes, partner.Owner, n) }

// Size is that of all parts.
func (p *Plan) Size() (size int) {
	for _, part := range p.Parts {
		size += len(part)
	}
	return size
}

// Plan reads the graph, and may ask the source. It may add to the schema and claim ids, and changes no element.
func (m *Mirror) Plan(ctx context.Context, changes []binlog.Change, scope Scope) (*Plan, error) {
	if err := m.refresh(ctx); err != nil {
		return nil, err
	}
	steps, err := m.mapChanges(ctx, changes, scope)
	if err != nil {
		return nil, err
	}
	g := m.newModel(scope.TakeOver)
	g.tellsOfLoose = true
	all, err := g.readFor(ctx, steps, &changes[len(changes)-1], scope.Complete)
	if err != nil {
		return nil, err
	}

	out := m.newPlanWriter(0)
	allowed := leniency{skipsMissing: m.OnMissing.SkipsMissing(), postpones: scope.Stale}
	for _, s := range steps {
		// The server keeps a vertex on which a statement has put something, so only a new look can tell whether it is there.
		if s.place > 0 && g.namesRemoved(&s.after) {
			return &Plan{Cut: s.place}, nil
		}
		if err := g.withdraw(ctx, s, all); err != nil {
			return nil, err
		}
		left, err := g.giveAll(ctx, &s.after, all)
		if err != nil {
			return nil, err
		}
		for _, reason := range slices.Concat(s.after.bad, out.plan.leaveOut(left, allowed)) {
			out.plan.Rejects = append(out.plan.Rejects, s.reject(reason, scope.Snapshot))
		}
		if s.bindings != nil {
			g.flush(out)
			out.statements(s.source.List+" "+string(s.change.Kind), s.bindings)
		}
	}
	plan := g.finish(out)
	g.leaveHints()
	return plan, nil
}

func (m *Mirror) refresh(ctx context.Context) error {
	if time.Since(m.bound) <= catalogLife {
		return nil
	}
	return m.bind(ctx)
}

func (s *step) reject(reason error, inSnapshot bool) Reject {
	c := s.change
	return Reject{
		Source: s.source.Name, Line: c.At.Rows + 1, Reason: reason.Error(),
		Text: rowText(c.Layout, c.After, s.source.columns), Event: eventID(c, inSnapshot), Change: s.place,
	}
}

// readFor fills the model with all that some steps touch, and asks the source what only that can tell.
func (g *model) readFor(ctx context.Context, steps []*step, last *binlog.Change, complete bool) (doubts, error) {
	var wants needs
	for _, s := range steps {
		if complete {
			s.dropUnchanged()
		}
		wants.add(g.m, &s.before, true)
		wants.add(g.m, &s.after, false)
	}
	if err := g.readVertices(ctx, wants.names); err != nil {
		return nil, err
	}
	all := doubts{}
	for _, s := range steps {
		g.m.raiseDoubts(s, g, all, complete)
	}
	if err := g.m.ask(ctx, all, last); err != nil {
		return nil, err
	}
	if err := g.readAround(ctx, g.mayGo(steps, all)); err != nil {
		return nil, err
	}
	if err := g.readPairs(ctx, &wants); err != nil {
		return nil, err
	}
	if err := g.readEdgeMarks(ctx); err != nil {
		return nil, err
	}
	if err := g.readConstraints(ctx, &wants); err != nil {
		return nil, err
	}
	return all, g.m.reserve(ctx, &wants)
}

// mayGo returns the stored vertices that some steps may remove.
func (g *model) mayGo(steps []*step, all doubts) (vertices []*vertex) {
	for _, s := range steps {
		for _, n := range s.before.namings {
			if v := g.vertices[n.name]; s.isLastOf(n, all) && g.mayBeRemoved(v, g.takes(n)) {
				vertices = append(vertices, v)
			}
		}
		for _, end := range s.before.lookUps() {
			if v := g.vertices[end.name]; g.isLoose(v) {
				vertices = append(vertices, v)
			}
		}
	}
	return vertices
}

// isLastOf reports whether a step leaves a vertex, which its row named, without a row.
func (s *step) isLastOf(n naming, all doubts) bool {
	return !s.after.names(n.name) && (n.rule.aloneNames(s.change.Layout) || !all[n.name].named)
}

func (f *facts) lookUps() (ends []naming) {
	for _, l := range f.links {
		for _, end := range l.ends() {
			if end.rule.LookUp {
				ends = append(ends, end)
			}
		}
	}
	return ends
}

func (g *model) namesRemoved(f *facts) bool {
	wasRemoved := func(n naming) bool { return g.vertices[n.name].wasRemoved }
	return len(g.removed) > 0 && (slices.ContainsFunc(f.namings, wasRemoved) || slices.ContainsFunc(f.lookUps(), wasRemoved))
}

// takes reports whether a row has a vertex for its own, even if an outsider made it. One that only mentions it does not.
func (g *model) takes(n naming) bool { return g.takeOver && n.isTheRow || g.m.owns(n.name) }

// withdraw takes back what a step's row gave before, and does not give now.
func (g *model) withdraw(ctx context.Context, s *step, all doubts) error {
	for _, l := range s.before.links {
		if d := all[l.from.name]; d == nil || !d.links[l.identity()] || slices.ContainsFunc(s.after.links, l.isLike) {
			g.unlink(l)
		}
	}
	for _, n := range s.before.namings {
		if err := g.withdrawValues(ctx, s, n, all[n.name]); err != nil {
			return err
		}
	}
	for _, n := range s.before.namings {
		if v := g.vertices[n.name]; s.isLastOf(n, all) {
			g.letGo(v, g.takes(n))
		} else if v.exists && g.takes(n) {
			g.book.Hold(g.vertexElement(v), true)
		}
	}
	for _, end := range s.before.lookUps() {
		g.loosen(g.vertices[end.name])
	}
	return nil
}

func (g *model) withdrawValues(ctx context.Context, s *step, n naming, d *doubt) (err error) {
	v := g.vertices[n.name]
	g.m.eachWithdrawn(s, n, func(slot int, value []byte, certain bool) {
		key := g.m.mapping.Slots[slot].Key
		if certain {
			g.take(v, key, value, g.m.isSingle(slot))
			return
		}
		answer := d.values[slotValue{slot, string(value)}]
		if answer.given && !slices.Contains(n.rule.unique, slot) {
			return
		}
		if !g.take(v, key, value, false) || answer.instead == nil || !v.exists {
			return
		}
		// A value that the source is ahead with may still be another vertex's here. Its own change then brings it.
		if failure := g.give(ctx, v, []janus.Property{{Key: key, Value: answer.instead}}); !rules.IsViolation(failure) {
			err = cmp.Or(err, failure)
		}
	})
	return err
}

// giveAll adds what a row gives, and returns why parts of that are left out.
func (g *model) giveAll(ctx context.Context, f *facts, all doubts) (left []error, _ error) {
	var failures []error
	for _, n := range f.namings {
		failures = append(failures, g.giveNaming(ctx, n))
	}
	for _, l := range f.links {
		failures = append(failures, g.giveLink(ctx, l, all))
	}
	for _, failure := range failures {
		if _, isMissing := failure.(missingEnd); isMissing || rules.IsViolation(failure) {
			left = append(left, failure)
		} else if failure != nil {
			return nil, failure
		}
	}
	return left, nil
}

func (g *model) giveNaming(ctx context.Context, n naming) error {
	v := g.vertices[n.name]
	err := g.give(ctx, v, g.m.mapping.Unpack(nil, n.values))
	if takes := g.takes(n); v.exists && (takes || !n.isLinked) {
		g.book.Hold(g.vertexElement(v), takes)
	}
	return err
}

func (g *model) giveLink(ctx context.Context, l link, all doubts) error {
	for _, end := range l.ends() {
		v, d := g.vertices[end.name], all[end.name]
		if v.exists {
			continue
		}
		if isToCome := d != nil && d.named && end.rule.LookUp; !isToCome {
			reason := fmt.Errorf("the edge %q needs the vertex %s, which %s", l.label, g.m.show(end.name), rules.MissingEnd("the tables"))
			hasGone := d != nil && d.lookedUp && !d.wanted
			isPartners := !g.m.creates(end.name) && slices.ContainsFunc(g.m.Partners, createsKind(g.vertexElement(v).Kind))
			return missingEnd{reason, hasGone || isPartners}
		}
		if err := g.give(ctx, v, nil); err != nil {
			return err
		}
	}
	return g.link(l)
}
