package mirror

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/verb/sync/owners"
	"jgload/parsers"
)

// A reconciliation sorts what the graph has and what the rows give by vertex, in three passes: for the vertices with their
// values, for the edges, and for the vertices that only those edges kept. A record is its pass, a name as a field, a kind,
// and then: for a scanned vertex, its id; for a naming, its flags and its values; for a link, its label, its other end
// and its values.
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

// Close frees the records, if Run has not come to them all.
func (r *Reconciliation) Close() { r.sorter.Discard() }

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
				r.addStored(n, v.ID)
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

func (r *Reconciliation) addStored(n name, id uint64) {
	rules, isOwn := r.m.rulesOf(n), r.m.Self.HasMade(owners.Element{Vertex: id})
	where := binary.BigEndian.AppendUint64(nil, id)
	for _, rule := range rules {
		r.found[rule] = true
	}
	if r.terms.Purpose == Survey && isOwn {
		r.Overlaps = true
		return
	}
	if r.m.creates(n) {
		r.add(vertexPass, n, isStored, where)
	}
	if slices.ContainsFunc(rules, (*rule).startsEdges) {
		r.add(edgePass, n, isStored, where)
	}
	if r.terms.Purpose != Survey && !isOwn && len(r.m.Partners) > 0 {
		r.add(loosePass, n, isStored, where)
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
