package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/store"
	"jgload/internal/verb/sync/draft"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/plan"
	"jgload/schema"
)

// A cascade takes rows away without a trace in the binlog, but the graph still has what they gave. If the mapping has a vertex
// for the foreign key's column, the edges at that vertex mostly lead to all of it. A cascade then costs no scan.

// ErrUntraceable says that all vertices have to be compared, since the graph does not lead to those that may differ.
var ErrUntraceable = errors.New("the mapping does not lead to the changed rows")

// trace walks the graph along cascades.
type trace struct {
	mirror *mirror.Mirror
	owners owners.Group
	// isComplete says that each row's vertex is in the graph.
	isComplete bool

	vertices map[facts.Name]bool
	followed map[plan.Cascade]bool
}

// traceSuspects returns the vertices to compare. Each is true if its edges are compared too.
func traceSuspects(
	ctx context.Context, m *mirror.Mirror, group owners.Group, suspects plan.Suspects, isComplete bool,
) (map[facts.Name]bool, error) {
	if suspects.All {
		return nil, ErrUntraceable
	}
	t := &trace{mirror: m, owners: group, isComplete: isComplete, vertices: map[facts.Name]bool{}, followed: map[plan.Cascade]bool{}}
	maps.Copy(t.vertices, suspects.Names)
	byKey := map[*binlog.ForeignKey][]string{}
	for c := range suspects.Cascades {
		byKey[c.Key] = append(byKey[c.Key], c.Value)
	}
	for key, values := range byKey {
		if err := t.follow(ctx, key, values); err != nil {
			return nil, err
		}
	}
	return t.vertices, nil
}

// follow adds the vertices of the rows that referred to some values by a key, and goes on to those that referred to these.
func (t *trace) follow(ctx context.Context, key *binlog.ForeignKey, values []string) error {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		c := plan.Cascade{Key: key, Value: value}
		isKnown := t.followed[c]
		t.followed[c] = true
		return isKnown
	})
	if len(values) == 0 {
		return nil
	}
	if len(key.Columns) > 1 || !key.Child.IsWhole(key.Columns[0]) || key.Updates() && key.Child.UsesGenerated() {
		return ErrUntraceable
	}
	lost := map[string][]string{strings.ToLower(key.Columns[0]): values} // by the column
	for _, s := range t.mirror.Mapper.Sources {
		if s.Table != key.Child || s.Mapping == nil {
			continue
		}
		row, names, err := t.followSource(ctx, s, key, values)
		if err != nil {
			return err
		}
		if row == nil || !t.isComplete || !s.Table.IsWhole(row.Column) {
			continue
		}
		lost[strings.ToLower(row.Column)], err = textsOfKeys(t.mirror.Mapping(), row, names)
		if err != nil {
			return err
		}
	}
	for _, next := range key.Next {
		if !key.SetsOff(next) {
			continue
		}
		referred, isKnown := lost[strings.ToLower(next.ParentColumns[0])]
		if !isKnown {
			return ErrUntraceable
		}
		if err := t.follow(ctx, next, referred); err != nil {
			return err
		}
	}
	return nil
}

func textsOfKeys(m *facts.Mapping, r *facts.Role, names []facts.Name) (texts []string, _ error) {
	for _, n := range names {
		text, err := textOfKey(m, r, n)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// followSource returns the vertices that stand for the rows which it finds, with their role, if the source has such a role.
func (t *trace) followSource(
	ctx context.Context, s *facts.Source, key *binlog.ForeignKey, values []string,
) (*facts.Role, []facts.Name, error) {
	m := t.mirror.Mapping()
	way, exists := routeOf(s, key.Columns[0])
	if !exists || t.owners.Self.LacksEdges {
		return nil, nil, ErrUntraceable
	}
	kind := m.KindOf(way.start)
	if slices.ContainsFunc(t.owners.Partners, func(s *owners.Sync) bool { return s.Reach.Owns(kind) }) {
		return nil, nil, ErrUntraceable // a partner may remove the start with this sync's edges, and even make it again
	}
	isKeyedToo := func(r *facts.Role) bool { return r != way.start && strings.EqualFold(r.Column, key.Columns[0]) }
	if key.Updates() && slices.ContainsFunc(s.Roles, isKeyedToo) {
		return nil, nil, ErrUntraceable // no edge leads to the second vertex for the new value
	}
	var starts []facts.Name
	for _, value := range values {
		n, err := nameOfNumber(m, way.start, value)
		if err != nil {
			return nil, nil, err
		}
		starts = append(starts, n)
	}
	found, near, err := t.addWithNeighbours(ctx, way.start, starts)
	if err != nil {
		return nil, nil, err
	}
	// Nobody else is to remove a vertex that the rows of some sync create.
	if found < len(starts) && !m.Reach.Creates(kind) && !t.owners.PartnerCreates(kind) {
		return nil, nil, ErrUntraceable // whoever dropped it took the edges that would lead on
	}
	if way.row == nil {
		return nil, nil, nil
	}
	rows := slices.DeleteFunc(near[way.toRow], func(n facts.Name) bool { return !m.CanName(way.row, n) })
	_, _, err = t.addWithNeighbours(ctx, way.row, rows)
	return way.row, rows, err
}

// addWithNeighbours adds vertices with their edges, and those at the far ends of a role's edges. It returns how many of the
// first the graph has, and the second by the end at which the first have those edges.
func (t *trace) addWithNeighbours(ctx context.Context, r *facts.Role, names []facts.Name) (int, map[schema.Direction][]facts.Name, error) {
	var ids []uint64
	for some := range slices.Chunk(names, recordsPerPlan) {
		d := t.mirror.NewDraft(draft.Terms{Owners: t.owners, OnlyEdges: true, LikelyID: noLikelyID})
		if err := d.ReadVertices(ctx, some); err != nil {
			return 0, nil, err
		}
		for _, n := range some {
			if d.HasRivals(n) {
				return 0, nil, ErrUntraceable
			}
			t.vertices[n] = true
			if id, exists := d.ID(n); exists {
				ids = append(ids, id)
			}
		}
	}
	byEnd := map[schema.Direction][]facts.Name{}
	for _, end := range []schema.Direction{schema.Out, schema.In} {
		near, err := neighbours(ctx, t.mirror, ids, r, end)
		if err != nil {
			return 0, nil, err
		}
		byEnd[end] = near
		for _, n := range near {
			if !t.vertices[n] {
				t.vertices[n] = false
			}
		}
	}
	if len(t.vertices) > plan.MaxSuspects {
		return 0, nil, ErrUntraceable
	}
	return len(ids), byEnd, nil
}

// noLikelyID has a draft read the index, which alone shows all vertices with a key.
func noLikelyID(facts.Name) (uint64, bool) { return 0, false }

// neighbours returns the mapped vertices at the far ends of the edges that a role may have given some vertices.
func neighbours(ctx context.Context, in *mirror.Mirror, vertices []uint64, r *facts.Role, end schema.Direction) ([]facts.Name, error) {
	m := in.Mapping()
	far := map[uint64]bool{}
	addFar := func(_ uint64, edge *janus.Relation, _ *store.Cell) {
		if len(far) <= plan.MaxSuspects {
			far[edge.Other] = true
		}
	}
	for _, label := range m.LabelsAt(r, end) {
		if label.Head(end) == nil {
			return nil, ErrUntraceable
		}
		if err := in.Elements().EachEdgeIn(ctx, vertices, store.Prefixed(label.Head(end)), addFar); err != nil {
			return nil, err
		}
	}
	if len(far) > plan.MaxSuspects {
		return nil, ErrUntraceable
	}
	var names []facts.Name
	err := in.Elements().EachValues(ctx, slices.Collect(maps.Keys(far)), func(_ int, found stored.Values) error {
		for _, p := range found.Properties {
			for _, slot := range m.Keys {
				if m.Slots[slot].Key != p.Key {
					continue
				}
				if n, isMapped := m.NameOf(slot, m.LabelName(found.LabelID), p.Value); isMapped {
					names = append(names, n)
				}
			}
		}
		return nil
	})
	return names, err
}
