package mirror

import (
	"context"
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/draft"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/plan"
)

// Knowledge is what a sync knows of how the graph stands to its rows.
type Knowledge struct {
	// Complete says that the graph has all that the rows give, so that what a change leaves as it was can be passed over.
	Complete bool
	// Stale says that the graph may hold what rows no longer give.
	Stale bool
	// TakeOver says that what outsiders have written may be that of rows, since these were never compared with the graph.
	TakeOver bool
}

// Batch is some changes that are planned together.
type Batch struct {
	Changes []binlog.Change
	facts.Selection
	Knowledge
	Owners owners.Group
	// Tables is asked what other rows give.
	Tables facts.Tables
}

// Plan reads the graph, and may ask the tables. It may add to the schema and claim ids, and changes no element.
func (m *Mirror) Plan(ctx context.Context, b Batch) (*plan.Plan, error) {
	steps, err := m.mapChanges(ctx, b)
	if err != nil {
		return nil, err
	}
	d := m.NewDraft(draft.Terms{Owners: b.Owners, TakeOver: b.TakeOver, TellsOfOrphans: true})
	answers, err := d.ReadFor(ctx, steps, func() (facts.Questions, error) {
		questions := facts.Questions{}
		for _, s := range steps {
			questions.Raise(m.Mapping(), s, b.Complete, d.Has)
		}
		return questions, m.Mapper.Ask(ctx, b.Tables, questions, &b.Changes[len(b.Changes)-1])
	})
	if err != nil {
		return nil, err
	}

	out := m.NewBuilder(0)
	allowed := draft.Leniency{SkipsMissing: m.SkipsMissing, Postpones: b.Stale}
	for _, s := range steps {
		// The server keeps a vertex on which a statement has put something, so only a new look can tell whether it is there.
		if s.Place > 0 && d.NeedsRemoved(&s.After) {
			return &plan.Plan{Cut: s.Place}, nil
		}
		if err := d.Withdraw(ctx, s, answers); err != nil {
			return nil, err
		}
		leftOut, err := d.Give(ctx, &s.After, answers)
		if err != nil {
			return nil, err
		}
		for _, reason := range slices.Concat(s.After.Bad, d.LeaveOut(leftOut, allowed)) {
			d.Plan.Rejects = append(d.Plan.Rejects, s.Reject(reason, b.Snapshot))
		}
		if s.Bindings != nil {
			d.Flush(out)
			out.Statements(s.Source.ListOf(s.Change.Kind), s.Bindings)
		}
	}
	finished := d.Finish(out)
	d.EachVertex(m.recent.remember)
	return finished, nil
}

func (m *Mirror) mapChanges(ctx context.Context, b Batch) ([]*facts.Step, error) {
	if err := m.Refresh(ctx); err != nil {
		return nil, err
	}
	steps, err := m.Mapper.MapChanges(ctx, b.Changes, b.Selection)
	if err != nil {
		return nil, err
	}
	if b.Complete {
		for _, s := range steps {
			s.DropUnchanged()
		}
	}
	return steps, m.CompleteSchema(ctx)
}
