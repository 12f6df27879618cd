// Package reconcile makes what a sync has given to the graph equal to the rows of its tables, without knowing what changed.
//
// It sorts the graph's vertices and what the rows give by vertex. It then goes through them in three passes, a few thousand
// at a time: it withdraws all that the sync has given there, and gives what the rows give now. It can be begun again at any time.
package reconcile

import (
	"context"
	"errors"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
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
	// Knowledge is for a Recheck.
	mirror.Knowledge
	// Quiet is for bad records that have been reported before.
	Quiet bool
	// OnlyNoted says that the suspects are only from the notes of partners.
	OnlyNoted bool
}

// Reconciliation takes either Scan and then Add for each source, or AddSuspects. Run ends it.
type Reconciliation struct {
	Outcome

	mirror  *mirror.Mirror
	space   *work.Space
	owners  func() owners.Group
	terms   Terms
	records *records
	// isNarrow says that it has only some vertices, each with its edges at both ends.
	isNarrow bool
	// found has the roles that can name a stored vertex.
	found map[*facts.Role]bool
}

// Outcome is what a reconciliation has met so far.
type Outcome struct {
	// Lacks says that some part of a row was left out, and LacksEdges that this may be an edge of a row that is otherwise there.
	Lacks, LacksEdges bool
	// Overlaps says that a Survey has found edges or LIST values that a load of the rows would add again, or stale ones.
	Overlaps bool
}

// Begin starts one. It asks for the owners before each plan, since the one before may have changed them.
func Begin(ctx context.Context, m *mirror.Mirror, space *work.Space, owners func() owners.Group, terms Terms) (*Reconciliation, error) {
	if err := m.Refresh(ctx); err != nil {
		return nil, err
	}
	terms.TakeOver = terms.TakeOver || terms.Purpose != Recheck
	return &Reconciliation{
		mirror: m, space: space, owners: owners, terms: terms, records: newRecords(space), found: map[*facts.Role]bool{},
	}, nil
}

// Close frees the records, if Run has not come to them all.
func (r *Reconciliation) Close() { r.records.Discard() }

// Size is the number of records that Run has to go through.
func (r *Reconciliation) Size() int64 { return r.records.count }

// Scan takes all vertices that the graph has of the mapped kinds, and reports whether there are any.
func (r *Reconciliation) Scan(ctx context.Context) (bool, error) {
	m := r.mirror.Mapping()
	var keys []*janus.RelationType
	for _, slot := range m.Keys {
		keys = append(keys, m.Slots[slot].Key)
	}
	if len(keys) == 0 {
		return false, nil
	}
	elements := r.mirror.Elements()
	vertices, err := elements.EstimateVertices(ctx)
	if err != nil || vertices == 0 {
		return false, err
	}
	group := r.owners()
	for _, tokens := range elements.Ranges(vertices) {
		err := elements.ScanVertices(ctx, tokens, keys, func(key int, v stored.Vertex) {
			if n, isMapped := m.NameOf(m.Keys[key], m.LabelName(v.LabelID), v.Key); isMapped {
				r.addStored(n, v.ID, group)
			}
		})
		if err != nil {
			return false, err
		}
	}
	return len(r.found) > 0, nil
}

func (r *Reconciliation) addStored(n facts.Name, id uint64, group owners.Group) {
	roles := r.mirror.Mapping().RolesOf(n)
	for _, role := range roles {
		r.found[role] = true
	}
	isOwn := group.Self.HasMade(owners.Element{Vertex: id})
	if r.terms.Purpose == Survey && isOwn {
		r.Overlaps = true
		return
	}
	if r.mirror.Mapping().Creates(n) {
		r.records.addVertex(vertexPass, n, id)
	}
	if slices.ContainsFunc(roles, (*facts.Role).StartsEdges) {
		r.records.addVertex(edgePass, n, id)
	}
	if r.terms.Purpose != Survey && !isOwn && len(group.Partners) > 0 {
		r.records.addVertex(orphanPass, n, id)
	}
}

// Add takes all rows of a source. It gives the bad ones to reject, unless the terms are quiet.
func (r *Reconciliation) Add(ctx context.Context, s *facts.Source, rows facts.Stream, reject func(...facts.Reject) error) error {
	isWanted := func(role *facts.Role) bool { return r.terms.Purpose != Survey || r.found[role] }
	if !slices.ContainsFunc(s.Roles, isWanted) {
		return nil
	}
	var line int64
	err := r.mirror.Mapper.Each(ctx, s, rows, func(row *facts.Row) (err error) {
		line++
		for _, m := range row.Mentions {
			if isWanted(m.Role) {
				r.records.addMention(m)
			}
		}
		for _, l := range row.Links {
			if isWanted(l.From.Role) && isWanted(l.To.Role) {
				r.records.addLink(l, isOutgoing)
			}
		}
		for _, bad := range row.Bad {
			r.Lacks = true
			if !r.terms.Quiet {
				err = errors.Join(err, reject(row.Reject(s, line, bad)))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.mirror.CompleteSchema(ctx)
}
