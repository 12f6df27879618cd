package reconcile

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"

	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/plan"
)

const (
	recordsPerPlan = 4000
	// A record of a plan for the server takes about this much more than its values.
	recordOverhead = 100
)

// Run hands over plans whose parts have about a size. Each must be applied before commit returns.
func (r *Reconciliation) Run(ctx context.Context, partSize int, commit func(*plan.Plan) error) error {
	p := &pass{
		planner: planner{mirror: r.mirror, terms: r.terms, isNarrow: r.isNarrow, partSize: partSize, outcome: &r.Outcome},
		owners:  r.owners, commit: commit, done: &r.space.Done,
	}
	for record := range r.records.Sorted {
		if record[0] != p.number {
			if err := p.end(ctx); err != nil {
				return err
			}
			p.number = record[0]
		}
		if err := p.add(ctx, record[1:]); err != nil {
			return err
		}
	}
	if err := r.space.Check(ctx); err != nil {
		return err
	}
	return p.end(ctx)
}

// pass gathers records into entries, and commits a plan for some of these at a time.
type pass struct {
	planner
	owners func() owners.Group
	commit func(*plan.Plan) error
	done   *atomic.Int64 // records

	entries       []*entry
	records, size int
	// A value of a unique index may have moved to a vertex that comes earlier, so what is refused is tried once more.
	refused []*entry
}

func (p *pass) add(ctx context.Context, record []byte) error {
	n, rest := nextName(record)
	if len(p.entries) == 0 || n != p.entries[len(p.entries)-1].name {
		if p.records >= recordsPerPlan || p.size >= p.partSize {
			if err := p.flush(ctx); err != nil {
				return err
			}
		}
		p.entries = append(p.entries, &entry{name: n})
	}
	p.entries[len(p.entries)-1].add(rest[0], bytes.Clone(rest[1:]))
	p.records++
	p.size += 2*len(record) + recordOverhead
	return nil
}

func (p *pass) flush(ctx context.Context) error {
	defer p.done.Add(int64(p.records))
	entries := p.entries
	p.entries = nil
	p.records = 0
	p.size = 0
	return p.settle(ctx, entries, false)
}

func (p *pass) end(ctx context.Context) error {
	if err := p.flush(ctx); err != nil {
		return err
	}
	for entries := range slices.Chunk(p.refused, recordsPerPlan/10) {
		if err := p.settle(ctx, entries, true); err != nil {
			return err
		}
	}
	p.refused = nil
	return nil
}

func (p *pass) settle(ctx context.Context, entries []*entry, isLastTry bool) error {
	group := p.owners()
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return p.isSettled(e, group.Self) })
	if len(entries) == 0 {
		return nil
	}
	made, refused, err := p.plan(ctx, entries, group, isLastTry)
	if err != nil {
		return err
	}
	p.refused = append(p.refused, refused...)
	return p.commit(made)
}

// isSettled reports whether an entry asks for nothing that the scan has not shown, so that its vertex need not be read.
func (p *pass) isSettled(e *entry, self *owners.Sync) bool {
	isSurvey := p.terms.Purpose == Survey
	if e.id() == 0 {
		return isSurvey && len(e.stored) == 0
	}
	mapping := p.mirror.Mapping()
	isOwn := self.HasMade(owners.Element{Vertex: e.id()})
	needsMark := func(m facts.Mention) bool {
		return len(m.Packed) > 0 || !isOwn && mapping.Takes(m, true) || !m.IsLinked
	}
	if isSurvey {
		return len(e.Links) == 0 && !slices.ContainsFunc(e.Mentions, needsMark)
	}
	hasValues := slices.ContainsFunc(mapping.RolesOf(e.name), func(r *facts.Role) bool { return len(r.Values) > 0 })
	return len(e.Mentions) > 0 && !hasValues && !slices.ContainsFunc(e.Mentions, needsMark)
}
