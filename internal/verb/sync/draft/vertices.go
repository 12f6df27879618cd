package draft

import (
	"context"
	"maps"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/store"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
)

// vertices is those of a draft, with their values.
type vertices struct {
	*Config
	marks  *marks
	unique uniqueRows

	byName  map[facts.Name]*vertex
	changed []*vertex // since the last flush
	newest  int64     // the latest time of a cell that was read
	// hasReused says that rows were found to give stored LIST values. A load would add those again.
	hasReused bool
}

func newVertices(config *Config, marks *marks) *vertices {
	unique := uniqueRows{elements: config.Elements, indexes: config.Mapping.Unique, holders: map[string]uint64{}}
	return &vertices{Config: config, marks: marks, unique: unique, byName: map[facts.Name]*vertex{}}
}

// read reads the graph's cells, past the server's cache. It trusts a likely id or an index entry only if the vertex has
// the key.
func (s *vertices) read(ctx context.Context, names []facts.Name) error {
	var wanted []*vertex
	var likely lists[uint64, *vertex]
	for _, n := range names {
		if s.byName[n] != nil {
			continue
		}
		v := &vertex{name: n, key: s.Mapping.Slots[n.Slot].Key, isNew: true}
		s.byName[n] = v
		wanted = append(wanted, v)
		if s.LikelyID == nil {
			continue
		}
		if id, isKnown := s.LikelyID(n); isKnown {
			likely.push(id, v)
		}
	}
	if err := s.readCandidates(ctx, likely); err != nil {
		return err
	}
	indexed, err := s.lookUp(ctx, slices.DeleteFunc(wanted, func(v *vertex) bool { return v.exists }))
	if err != nil {
		return err
	}
	return s.readCandidates(ctx, indexed)
}

// lookUp returns the ids to which their indexes lead for some vertices.
func (s *vertices) lookUp(ctx context.Context, wanted []*vertex) (map[uint64][]*vertex, error) {
	var rows [][]byte
	var byRow lists[string, *vertex]
	isLearnt := map[string]bool{}       // the unique rows that need no second read
	indexes := map[int][]*janus.Index{} // by the slot
	for _, v := range wanted {
		n := v.name
		if indexes[n.Slot] == nil {
			indexes[n.Slot] = s.Mapping.Slots[n.Slot].KeyIndexes()
		}
		covers := func(ix *janus.Index) bool { return ix.Covers(janus.OnVertex, n.Label) }
		ix := indexes[n.Slot][slices.IndexFunc(indexes[n.Slot], covers)]
		row := ix.RowKey([]byte(n.Key))
		if byRow[string(row)] == nil {
			rows = append(rows, row)
		}
		byRow.push(string(row), v)
		if slices.Contains(s.unique.indexes, ix) && s.unique.assumeFree(string(row)) {
			isLearnt[string(row)] = true
		}
	}
	candidates := map[uint64][]*vertex{}
	err := s.Elements.Cells.Read(ctx, janus.GraphIndex, rows, store.IndexEntries, func(row int, c *store.Cell) {
		id := janus.IndexedVertex(c.Value)
		if key := string(rows[row]); isLearnt[key] {
			s.unique.holders[key] = id
		}
		candidates[id] = append(candidates[id], byRow[string(rows[row])]...)
	})
	return candidates, err
}

// readCandidates reads stored vertices by their ids, each for the wanted ones that it may be.
func (s *vertices) readCandidates(ctx context.Context, candidates map[uint64][]*vertex) error {
	ids := slices.Sorted(maps.Keys(candidates))
	found, err := s.Elements.Values(ctx, ids)
	if err != nil {
		return err
	}
	var matches lists[*vertex, match]
	for i, id := range ids {
		label := s.Mapping.LabelName(found[i].LabelID)
		s.newest = max(s.newest, found[i].Newest)
		if found[i].Exists {
			s.unique.assign(label, found[i].Properties, id)
		}
		for _, v := range candidates[id] {
			switch {
			case !v.isMeantBy(label, found[i]):
			case s.DryRun.hasRemoved(id):
				v.wasRemoved = true
			default:
				matches.push(v, match{id, &found[i]})
			}
		}
	}
	if !s.OnlyEdges {
		if err := s.marks.readOfVertices(ctx, ids); err != nil {
			return err
		}
	}
	for v, all := range matches {
		if err := s.choose(ctx, v, all); err != nil {
			return err
		}
	}
	return nil
}

// match is a stored vertex that has the key and the label of a wanted one.
type match struct {
	id uint64
	*stored.Values
}

// choose ties a vertex to its match. The label does not decide among several, since the rows' edges may be at any.
func (s *vertices) choose(ctx context.Context, v *vertex, matches []match) error {
	if len(matches) > 1 {
		for _, m := range matches {
			v.rivals = append(v.rivals, m.id)
		}
		if err := s.marks.readOfVertices(ctx, v.rivals); err != nil {
			return err
		}
	}
	found, isClear := rules.ChooseVertex(matches, s.hasGivenTo)
	if !isClear {
		v.isAmbiguous = true
		v.hasGivenToRivals = slices.ContainsFunc(matches, s.hasGivenTo)
		return nil
	}
	v.state = storedState(found.id, found.Properties)
	v.label = s.Mapping.Catalog.VertexLabelByID(found.LabelID)
	v.isNew = false
	v.hasUnread = len(found.Unread) > 0
	v.newest = found.Newest
	return nil
}

func (s *vertices) refuseAmbiguous(v *vertex) error {
	const listed = 10
	return work.Refuse("the key of %s matches several vertices of the graph, among them %v; change the keys of all but one, or drop them, "+
		"and then give --resnapshot, which moves the rows' edges to the one that is left",
		s.Mapping.Show(v.name), v.rivals[:min(len(v.rivals), listed)])
}

func (s *vertices) hasGivenTo(m match) bool {
	isGiven := func(p janus.Property) bool {
		return s.marks.Concerns(owners.Element{Vertex: m.id, Relation: p.Relation})
	}
	return s.marks.Concerns(owners.Element{Vertex: m.id}) || slices.ContainsFunc(m.Properties, isGiven)
}

// readUnique reads the rows of unique indexes that some mentions are about to take.
func (s *vertices) readUnique(ctx context.Context, mentions []facts.Mention) error {
	var rows []string
	for _, m := range mentions {
		v := s.byName[m.Name]
		values := s.Mapping.Unpack([]janus.Property{v.keyProperty()}, m.Packed)
		s.unique.each(v.labelName(), values, func(_ *janus.Index, row string) { rows = append(rows, row) })
	}
	return s.unique.read(ctx, rows)
}
