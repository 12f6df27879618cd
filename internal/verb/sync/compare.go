package sync

import (
	"context"
	"errors"

	"jgload/internal/job"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/plan"
	"jgload/internal/verb/sync/reconcile"
)

// comparer runs reconciliations. Its methods call allRead as soon as they need the rows no more, so that a view can be closed:
// an ALTER TABLE waits for a view, and all queries wait for that.
type comparer struct {
	run    *job.Run
	mirror *mirror.Mirror
	out    *committer
}

// rowSupply gives the rows of each source.
type rowSupply func(*facts.Source) facts.Stream

func rowsIn(ctx context.Context, view facts.View) rowSupply {
	return func(source *facts.Source) facts.Stream { return facts.AllRows(ctx, view, source) }
}

// compareAll makes what the sync has given to the graph equal to all rows.
func (c comparer) compareAll(ctx context.Context, terms reconcile.Terms, rows rowSupply, allRead func()) (reconcile.Outcome, error) {
	r, _, err := c.scanGraph(ctx, terms)
	if err != nil {
		return reconcile.Outcome{}, err
	}
	defer r.Close()
	err = c.compareRows(ctx, r, "reconcile", rows, allRead, never)
	return r.Outcome, err
}

// compareSuspects may fail with reconcile.ErrUntraceable, and has then changed nothing.
func (c comparer) compareSuspects(ctx context.Context, terms reconcile.Terms, s plan.Suspects, view facts.View, allRead func()) error {
	r, err := reconcile.Begin(ctx, c.mirror, c.run.Space, c.out.partners.Owners, terms)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := r.AddSuspects(ctx, s, view); err != nil {
		return err
	}
	allRead()
	return c.commitAll(ctx, r, never)
}

// beginSurvey is for rows that take over what outsiders have written of them. It returns nil if the graph has nothing that they
// could. The caller closes the survey.
func (c comparer) beginSurvey(ctx context.Context) (*reconcile.Reconciliation, error) {
	r, found, err := c.scanGraph(ctx, reconcile.Terms{Purpose: reconcile.Survey, Quiet: true})
	if err != nil {
		return nil, err
	}
	if !found {
		r.Close()
		return nil, nil
	}
	return r, nil
}

// scanGraph begins a reconciliation, and reports whether the graph has any vertex of a mapped kind.
func (c comparer) scanGraph(ctx context.Context, terms reconcile.Terms) (_ *reconcile.Reconciliation, found bool, _ error) {
	c.run.Begin("compare", 0)
	r, err := reconcile.Begin(ctx, c.mirror, c.run.Space, c.out.partners.Owners, terms)
	if err != nil {
		return nil, false, err
	}
	c.mirror.Graph.SetRetries(true) // for the scan, which writes nothing
	defer c.mirror.Graph.SetRetries(false)
	found, err = r.Scan(ctx)
	if err != nil {
		r.Close()
		return nil, false, err
	}
	return r, found, nil
}

// compareRows follows scanGraph. It adds all rows, and commits the plans in a phase of its own, until isOver.
func (c comparer) compareRows(
	ctx context.Context, r *reconcile.Reconciliation, phase string, rows rowSupply, allRead func(), isOver func() bool,
) error {
	if isOver() {
		return nil
	}
	for _, source := range c.mirror.Mapper.Sources {
		if source.Mapping == nil {
			continue
		}
		if err := r.Add(ctx, source, rows(source), c.out.rejects.add); err != nil {
			return err
		}
	}
	allRead()
	c.run.Begin(phase, r.Size())
	return c.commitAll(ctx, r, isOver)
}

func never() bool { return false }

var errOver = errors.New("the comparison is over")

func (c comparer) commitAll(ctx context.Context, r *reconcile.Reconciliation, isOver func() bool) error {
	partSize, err := c.out.applier.Limit(ctx)
	if err != nil {
		return err
	}
	err = r.Run(ctx, partSize, func(p *plan.Plan) error {
		if isOver() {
			return errOver
		}
		return c.out.commitInPlace(ctx, p)
	})
	if errors.Is(err, errOver) {
		return nil
	}
	return err
}
