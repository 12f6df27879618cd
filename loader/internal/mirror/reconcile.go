package mirror

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/loader/internal/owners"
	"jgload/loader/internal/stored"
	"jgload/parsers"
)

// A reconciliation sorts what the graph has and what the rows give by vertex, in three passes: for the vertices with their
// values, for the edges, and for the vertices that only those edges kept. A record is its pass, a name as a field, a kind,
// and then: for a naming, its flags and its values; for a link, its label, its other end and its values.
const (
	vertexPass, edgePass, loosePass = 0, 1, 2

	isStored, isNaming     = 's', 'n'
	isOutgoing, isIncoming = 'o', 'i'

	linkedFlag, rowFlag = 1, 2

	recordsPerPlan = 4000
	// A record of a plan for the server takes about this much more than its values.
	recordOverhead = 100
)

// Purpose is why the graph is compared with rows.
type Purpose int

const (
	// Snapshot makes the graph match rows that are all new to the sync. They take over what outsiders have written of them.
	Snapshot Purpose = iota
	// Survey only takes that over, and changes nothing in the graph.
	Survey
	// Recheck makes the graph match rows whose changes the sync has otherwise seen.
	Recheck
)

// Terms say how a reconciliation treats what it meets.
type Terms struct {
	Purpose Purpose
	// Of the Scope, a Recheck uses Complete, Stale and TakeOver.
	Scope
	// Quiet is for bad records that have been reported before.
	Quiet bool
	// Noted says that the suspects are only from the notes of partners.
	Noted bool
}

// Reconciliation makes what the sync has given to the graph equal to some rows. It can be begun again at any time.
type Reconciliation struct {
	m      *Mirror
	terms  Terms
	sorter *spill.Sorter
	// isNarrow says that it has only some vertices, each with its edges at both ends.
	isNarrow bool
	// found has the rules that can name a stored vertex.
	found map[*rule]bool

	// Records is the size of its work.
	Records int64
	// Lacks says that some part of a row was left out, and LacksEdges that this may be an edge of a row that is otherwise there.
	Lacks, LacksEdges bool
	// Overlaps says that a Survey has found edges or LIST values that a load of the rows would add again, or stale ones.
	Overlaps bool
}

// Reconcile begins one. It takes either Scan and then Add for each source, or AddSuspects. Run ends it.
func (m *Mirror) Reconcile(ctx context.Context, terms Terms) (*Reconciliation, error) {
	order := spill.Order{Rank: func(record []byte) uint64 { return uint64(record[0]) }, Compare: bytes.Compare}
	terms.TakeOver = terms.TakeOver || terms.Purpose != Recheck
	r := &Reconciliation{m: m, terms: terms, sorter: m.Space.NewSorter(order, m.Space.Area), found: map[*rule]bool{}}
	if m.DryRun { // a new look would forget the schema that it assumes
		return r, nil
	}
	return r, m.refresh(ctx)
}

func appendName(dst []byte, n name) []byte {
	field := janus.AppendField(binary.AppendUvarint(nil, uint64(n.slot)), []byte(n.label))
	return janus.AppendField(dst, append(field, n.key...))
}

func nextName(record []byte) (name, []byte) {
	field, rest := janus.NextField(record)
	slot, n := binary.Uvarint(field)
	label, key := janus.NextField(field[n:])
	return name{int(slot), string(label), string(key)}, rest
}

func (r *Reconciliation) add(pass byte, n name, kind byte, rest []byte) {
	r.Records++
	r.sorter.Add(append(append(appendName([]byte{pass}, n), kind), rest...))
}

// Scan takes all vertices that the graph has of the mapped kinds, and reports whether there are any.
func (r *Reconciliation) Scan(ctx context.Context) (bool, error) {
	m := r.m
	var keys []*janus.RelationType
	for _, slot := range m.mapping.Keys {
		keys = append(keys, m.mapping.Slots[slot].Key)
	}
	if len(keys) == 0 {
		return false, nil
	}
	vertices, err := m.graph.EstimateVertices(ctx)
	if err != nil || vertices == 0 {
		return false, err
	}
	for _, tokens := range m.graph.Ranges(vertices) {
		err := m.graph.ScanVertices(ctx, tokens, keys, func(key int, v stored.Vertex) {
			if n, isMapped := m.nameOf(m.mapping.Keys[key], m.labelName(v.LabelID), v.Key); isMapped {
				r.addStored(n, m.Self.HasMade(owners.Element{Vertex: v.ID}))
			}
		})
		if err != nil {
			return false, err
		}
	}
	return len(r.found) > 0, nil
}

func (m *Mirror) labelName(id uint64) string {
	return (&vertex{label: m.info.Catalog.VertexLabelByID(id)}).labelName()
}

func (r *Reconciliation) addStored(n name, isOwn bool) {
	rules := r.m.rulesOf(n)
	for _, rule := range rules {
		r.found[rule] = true
	}
	if r.terms.Purpose == Survey && isOwn {
		r.Overlaps = true
		return
	}
	if r.m.creates(n) {
		r.add(vertexPass, n, isStored, nil)
	}
	if slices.ContainsFunc(rules, (*rule).startsEdges) {
		r.add(edgePass, n, isStored, nil)
	}
	if r.terms.Purpose != Survey && !isOwn && len(r.m.Partners) > 0 {
		r.add(loosePass, n, isStored, nil)
	}
}

func (r *rule) startsEdges() bool {
	return slices.ContainsFunc(r.source.Mapping.Edges, func(e parsers.MappedEdge) bool { return slices.Contains(e.From, r.Name) })
}

// Add takes all rows of a source. It gives the bad ones to reject, unless the terms are quiet.
func (r *Reconciliation) Add(ctx context.Context, s *Source, rows Rows, reject func(...Reject) error) error {
	isWanted := func(n naming) bool { return r.terms.Purpose != Survey || r.found[n.rule] }
	if !slices.ContainsFunc(s.rules, func(rule *rule) bool { return isWanted(naming{rule: rule}) }) {
		return nil
	}
	var line int64
	err := r.m.eachFact(ctx, s, rows, func(f *facts) (err error) {
		line++
		for _, n := range f.namings {
			if isWanted(n) {
				r.addNaming(n)
			}
		}
		for _, l := range f.links {
			if isWanted(l.from) && isWanted(l.to) {
				r.addLink(l, isOutgoing)
			}
		}
		for _, bad := range f.bad {
			r.Lacks = true
			if !r.terms.Quiet {
				err = errors.Join(err, reject(Reject{Source: s.Name, Line: line, Reason: bad.Error(), Text: rowText(f.layout, f.row, s.columns)}))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.m.complete(ctx)
}

func (r *Reconciliation) addNaming(n naming) {
	var flags byte
	if n.isLinked {
		flags |= linkedFlag
	}
	if n.isTheRow {
		flags |= rowFlag
	}
	r.add(vertexPass, n.name, isNaming, append([]byte{flags}, n.values...))
}

func (r *Reconciliation) addLink(l link, kind byte) {
	near, far := l.from.name, l.to.name
	if kind == isIncoming {
		near, far = far, near
	}
	r.add(edgePass, near, kind, append(appendName(janus.AppendField(nil, []byte(l.label)), far), l.values...))
}

// wish is what the rows give one vertex in one pass.
type wish struct {
	name     name
	isStored bool // or else that is not known
	facts
	incoming []link
}

func (w *wish) add(kind byte, rest []byte) {
	switch kind {
	case isStored:
		w.isStored = true
	case isNaming:
		n := naming{name: w.name, isLinked: rest[0]&linkedFlag != 0, isTheRow: rest[0]&rowFlag != 0, values: rest[1:]}
		// Millions of rows may name one vertex, mostly in the same way and with no values.
		if last := len(w.namings) - 1; last < 0 || len(n.values) > 0 || n.isLinked != w.namings[last].isLinked || n.isTheRow != w.namings[last].isTheRow {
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
	if p.terms.Purpose == Survey {
		wishes = slices.DeleteFunc(wishes, p.hasNothingToTake)
	}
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

// hasNothingToTake spares a survey most vertices that rows only link.
func (p *pass) hasNothingToTake(w *wish) bool {
	takes := func(n naming) bool { return len(n.values) > 0 || n.isTheRow || !n.isLinked || p.m.owns(n.name) }
	return !w.isStored || len(w.links) == 0 && !slices.ContainsFunc(w.namings, takes)
}
