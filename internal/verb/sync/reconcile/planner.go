package reconcile

import (
	"context"
	"slices"

	"jgload/internal/rules"
	"jgload/internal/verb/sync/draft"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/plan"
	"jgload/schema"
)

// planner compares the entries of a pass with the graph.
type planner struct {
	mirror   *mirror.Mirror
	terms    Terms
	isNarrow bool
	partSize int
	number   byte // of the pass
	outcome  *Outcome
}

// plan also returns the entries that the graph's constraints refuse, unless this is their last try.
func (p *planner) plan(ctx context.Context, entries []*entry, group owners.Group, isLastTry bool) (*plan.Plan, []*entry, error) {
	names := make([]facts.Name, len(entries))
	scanned := make(map[facts.Name]uint64, len(entries))
	for i, e := range entries {
		names[i] = e.name
		scanned[e.name] = e.id()
	}
	d := p.mirror.NewDraft(draft.Terms{
		Owners: group, TakeOver: p.terms.TakeOver, OnlyEdges: p.number == edgePass, TellsOfOrphans: !p.terms.OnlyNoted,
		LikelyID: func(n facts.Name) (uint64, bool) { return scanned[n], scanned[n] != 0 },
	})
	if err := d.ReadVertices(ctx, names); err != nil {
		return nil, nil, err
	}
	if err := p.withdraw(ctx, d, entries, names); err != nil {
		return nil, nil, err
	}
	refused, err := p.give(ctx, d, entries, isLastTry)
	if err != nil {
		return nil, nil, err
	}
	if p.terms.Purpose == Survey {
		overlaps := d.KeepOnlyMarks()
		p.outcome.Overlaps = p.outcome.Overlaps || overlaps
	}
	made := d.Finish(p.mirror.NewBuilder(p.partSize))
	if !p.isNarrow { // the later passes come to all vertices
		made.Suspects = plan.Suspects{}
	}
	p.outcome.LacksEdges = p.outcome.LacksEdges || made.LacksEdges
	p.outcome.Lacks = p.outcome.Lacks || made.LacksEdges || made.Postponed
	return made, refused, nil
}

func (p *planner) withdraw(ctx context.Context, d *draft.Draft, entries []*entry, names []facts.Name) error {
	switch {
	case p.number == vertexPass:
		return d.WithdrawVertices(ctx, names, func(i int) []facts.Mention { return entries[i].Mentions })
	case p.number == orphanPass:
		return d.CheckOrphans(ctx, names)
	case p.isNarrow:
		return d.WithdrawEdges(ctx, names, []schema.Direction{schema.Out, schema.In})
	}
	return d.WithdrawEdges(ctx, names, []schema.Direction{schema.Out})
}

func (p *planner) give(ctx context.Context, d *draft.Draft, entries []*entry, isLastTry bool) (refused []*entry, _ error) {
	rows := p.rowsOf(d, entries)
	if err := d.PrepareToGive(ctx, rows); err != nil {
		return nil, err
	}
	allowed := draft.Leniency{SkipsMissing: p.terms.Purpose == Recheck || p.mirror.SkipsMissing, Postpones: p.terms.Stale}
	for i, e := range entries {
		leftOut, err := d.Give(ctx, &rows[i], nil)
		switch {
		case err != nil:
			return nil, err
		case p.terms.Purpose == Survey:
			continue
		case p.mirror.Encoder.DryRun: // whose graph still has what it would have removed
			leftOut = slices.DeleteFunc(leftOut, rules.IsViolation)
		case !isLastTry && slices.ContainsFunc(leftOut, rules.IsViolation):
			refused = append(refused, e)
			continue
		}
		for _, reason := range d.LeaveOut(leftOut, allowed) {
			if !p.terms.Quiet {
				source := p.mirror.Mapping().RolesOf(e.name)[0].Source
				d.Plan.Rejects = append(d.Plan.Rejects, facts.Reject{Source: source.Name, Reason: reason.Error()})
			}
		}
	}
	return refused, nil
}

// rowsOf returns what is to be given for each entry. An edge between two of their vertices is given once.
func (p *planner) rowsOf(d *draft.Draft, entries []*entry) []facts.Row {
	isHere := map[facts.Name]bool{}
	for _, e := range entries {
		isHere[e.name] = true
	}
	hasEdges := d.StartsOfEdges()
	rows := make([]facts.Row, len(entries))
	for i, e := range entries {
		rows[i] = e.Row
		if id, _ := d.ID(e.name); p.terms.Purpose == Survey && !hasEdges[id] {
			rows[i].Links = nil
		}
		fromElsewhere := slices.DeleteFunc(slices.Clone(e.incoming), func(l facts.Link) bool { return isHere[l.From.Name] })
		rows[i].Links = append(slices.Clip(rows[i].Links), fromElsewhere...)
	}
	return rows
}
