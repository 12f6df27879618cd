package mirror

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/verb/sync/owners"
)

// wish is what the rows give one vertex in one pass.
type wish struct {
	name name
	id   uint64 // if the scan has found it
	facts
	incoming []link
}

func (w *wish) add(kind byte, rest []byte) {
	switch kind {
	case isStored:
		if w.id == 0 && len(rest) > 0 {
			w.id = binary.BigEndian.Uint64(rest)
		}
	case isNaming:
		n := naming{name: w.name, isLinked: rest[0]&linkedFlag != 0, isTheRow: rest[0]&rowFlag != 0, values: rest[1:]}
		// Millions of rows may name one vertex, mostly in the same way and with no values.
		isLike := func(last naming) bool { return n.isLinked == last.isLinked && n.isTheRow == last.isTheRow }
		if len(w.namings) == 0 || len(n.values) > 0 || !isLike(w.namings[len(w.namings)-1]) {
			w.namings = append(w.namings, n)
		}
	default:
		label, rest := janus.NextField(rest)
		far, values := nextName(rest)
		if kind == isOutgoing {
			w.links = append(w.links, link{string(label), naming{name: w.name}, naming{name: far}, values})
		} else {
			w.incoming = append(w.incoming, link{string(label), naming{name: far}, naming{name: w.name}, values})
		}
	}
}

// Run hands over plans, of which each must be applied before commit returns.
func (r *Reconciliation) Run(ctx context.Context, commit func(*Plan) error) error {
	limit, err := r.m.Limit(ctx)
	if err != nil {
		return err
	}
	p := &pass{Reconciliation: r, limit: limit, commit: commit}
	for record := range r.sorter.Sorted {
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
	if err := r.m.Space.Check(ctx); err != nil {
		return err
	}
	return p.end(ctx)
}

// pass gathers the records of one into wishes, and settles some of these at a time.
type pass struct {
	*Reconciliation
	number byte
	limit  int
	commit func(*Plan) error

	wishes        []*wish
	records, size int
	// A value of a unique index may have moved to a vertex that comes earlier, so what is refused is tried once more.
	refused []*wish
}

func (p *pass) add(ctx context.Context, record []byte) error {
	n, rest := nextName(record)
	if len(p.wishes) == 0 || n != p.wishes[len(p.wishes)-1].name {
		if p.records >= recordsPerPlan || p.size >= p.limit {
			if err := p.settle(ctx, false); err != nil {
				return err
			}
		}
		p.wishes = append(p.wishes, &wish{name: n})
	}
	p.wishes[len(p.wishes)-1].add(rest[0], bytes.Clone(rest[1:]))
	p.records++
	p.size += 2*len(record) + recordOverhead
	return nil
}

func (p *pass) end(ctx context.Context) error {
	if err := p.settle(ctx, false); err != nil {
		return err
	}
	refused := p.refused
	p.refused = nil
	for p.wishes = range slices.Chunk(refused, recordsPerPlan/10) {
		if err := p.settle(ctx, true); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) settle(ctx context.Context, isLastTry bool) error {
	wishes := p.wishes
	defer p.m.Space.Done.Add(int64(p.records))
	p.wishes, p.records, p.size = nil, 0, 0
	wishes = slices.DeleteFunc(wishes, p.isSettled)
	if len(wishes) == 0 {
		return nil
	}
	plan, err := p.plan(ctx, wishes, isLastTry)
	if err != nil {
		return err
	}
	p.LacksEdges = p.LacksEdges || plan.LacksEdges
	p.Lacks = p.Lacks || plan.LacksEdges || plan.Postponed
	return p.commit(plan)
}

// isSettled reports whether a wish asks for nothing that the scan has not shown, so that its vertex need not be read.
func (p *pass) isSettled(w *wish) bool {
	isSurvey := p.terms.Purpose == Survey
	if w.id == 0 {
		return isSurvey
	}
	isOwn := p.m.Self.HasMade(owners.Element{Vertex: w.id})
	needsMark := func(n naming) bool {
		mayTake := !isOwn && (n.isTheRow || p.m.owns(n.name))
		return len(n.values) > 0 || mayTake || !n.isLinked
	}
	if isSurvey {
		return len(w.links) == 0 && !slices.ContainsFunc(w.namings, needsMark)
	}
	hasValues := slices.ContainsFunc(p.m.rulesOf(w.name), func(r *rule) bool { return len(r.values) > 0 })
	return len(w.namings) > 0 && !hasValues && !slices.ContainsFunc(w.namings, needsMark)
}
