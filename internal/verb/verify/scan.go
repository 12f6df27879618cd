package verify

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/keymap"
	"jgload/internal/store"
	"jgload/schema"
)

// minRanges lets every worker share in a small graph.
const minRanges = 8

func (r *Run) ranges() []store.TokenRange {
	if ranges := store.RangesFor(r.graph.Vertices); len(ranges) > minRanges {
		return ranges
	}
	return store.SplitRing(minRanges)
}

// ScanSteps is the progress that Scan counts.
func (r *Run) ScanSteps() int64 { return int64(janus.Tables * len(r.ranges())) }

// Scan reads both tables. With an input, it puts the vertices' keys into bins for keymap.Options.Stored.
func (r *Run) Scan(ctx context.Context, keys *spill.Bins) error {
	ranges, scanners := r.ranges(), make([]*scanner, r.space.Workers)
	for lane := range scanners {
		s := &scanner{Run: r, lane: lane, keys: keys, decoder: janus.NewDecoder(r.graph.Catalog)}
		s.encoder, scanners[lane] = janus.NewEncoder(r.graph.Layout, s.wantEntry), s
	}
	err := r.space.Each(ctx, janus.Tables*len(ranges), func(ctx context.Context, lane, i int) error {
		s, table, add := scanners[lane], janus.Table(i%janus.Tables), scanners[lane].addEntry
		if table == janus.EdgeStore {
			add = s.addCell
			s.samplesDue = (i/janus.Tables+1)*sampleSize/len(ranges) - i/janus.Tables*sampleSize/len(ranges)
		}
		if err := r.graph.Cells.Scan(ctx, store.Scan{Table: table, Tokens: ranges[i/janus.Tables], Detail: store.WithTimes}, add); err != nil {
			return fmt.Errorf("reading %s: %w", table, err)
		}
		s.endRow()
		r.space.Done.Add(1)
		return nil
	})
	for _, s := range scanners {
		r.Census.Vertices += s.census.Vertices
		r.Census.Edges += s.census.Edges
		r.Census.IndexEntries += s.census.IndexEntries
		r.Census.Unchecked += s.census.Unchecked
	}
	return err
}

// scanner turns one worker's cells into facts.
type scanner struct {
	*Run
	lane       int
	keys       *spill.Bins
	decoder    *janus.Decoder
	encoder    *janus.Encoder
	census     Census
	samplesDue int

	row                       row
	subject, content, payload []byte
}

// row is the open row of edgestore.
type row struct {
	key      []byte
	isVertex bool
	vertex   janus.Vertex
	exists   bool
	isOwn    bool
	side     side
	cells    int
	values   []value
	arena    []byte // of the values
	sample   *sample
}

func (s *scanner) sideOf(r *janus.Relation, c *store.Cell) side {
	if s.graph.Accounted[c.Time] || slices.ContainsFunc(s.graph.AccountedIDs, func(o ids.Owned) bool { return o.HasRelation(r.ID) }) {
		return accounted
	}
	return unaccounted
}

func (s *scanner) addCell(c *store.Cell) bool {
	row := &s.row
	if !bytes.Equal(c.Key, row.key) {
		s.endRow()
		s.startRow(c.Key)
	}
	if !row.isVertex {
		if len(c.Key) != 8 {
			s.census.Unchecked++ // a String id
		}
		return true
	}
	row.cells++
	r, err := s.decoder.Relation(c.Column, c.Value)
	switch {
	case err == janus.ErrUncovered:
		s.census.Unchecked++
		row.sample = nil
	case err != nil:
		s.unreadable(c)
	case r.Copy != nil:
		s.addCopy(r, c)
	case r.Kind == janus.ExistsCell:
		row.exists, row.side, row.isOwn = true, s.sideOf(r, c), s.graph.Own.HasRelation(r.ID)
	case r.Kind == janus.LabelCell:
		if row.vertex.Label = s.vertexLabels[r.Other]; row.vertex.Label == nil {
			s.unreadable(c)
		}
	case r.Kind == janus.PropertyCell:
		s.addProperty(r, c)
	default:
		s.addEdge(r, c)
	}
	return true
}

func (s *scanner) unreadable(c *store.Cell) {
	s.row.sample = nil
	s.vertexFault(s.lane, s.row.vertex.ID, Unreadable, "has the cell %.40x=%.40x, which is not in JanusGraph's format", c.Column, c.Value)
}

func (s *scanner) startRow(key []byte) {
	row := &s.row
	row.key, row.exists, row.cells, row.values, row.arena = append(row.key[:0], key...), false, 0, row.values[:0], row.arena[:0]
	row.vertex = janus.Vertex{Properties: row.vertex.Properties[:0]}
	row.vertex.ID, row.isVertex = s.graph.Layout.VertexOf(key)
	if row.sample = nil; s.samplesDue > 0 && row.isVertex && janus.IsOrdinary(row.vertex.ID) {
		row.sample = &sample{ID: row.vertex.ID}
	}
}

func (s *scanner) addProperty(r *janus.Relation, c *store.Cell) {
	row := &s.row
	s.wantCopies(r, nil, false)
	if r.Value == nil {
		row.sample = nil
		return
	}
	// An arena that grows leaves the earlier values whole in its old memory.
	row.arena = append(row.arena, r.Value...)
	bare := row.arena[len(row.arena)-len(r.Value):]
	row.vertex.Properties = append(row.vertex.Properties, janus.Property{Key: r.Type, Value: bare, Relation: r.ID})
	if s.input != nil {
		row.values = append(row.values, value{r.Type.ID, janus.Canonical(r.Type.Type, bare), s.metaOf(r), s.sideOf(r, c)})
	}
	row.sample = row.sample.with(r)
}

func (s *scanner) metaOf(r *janus.Relation) []byte {
	if len(r.Tail) == 0 {
		return nil
	}
	properties, err := s.decoder.Properties(r)
	if err != nil {
		s.census.Unchecked++
	}
	return appendStored(nil, properties)
}

func appendStored(content []byte, properties []janus.Property) []byte {
	for _, p := range properties {
		content = value{key: p.Key.ID, bare: janus.Canonical(p.Key.Type, p.Value)}.appendTo(content)
	}
	return content
}

func (s *scanner) ends(r *janus.Relation) (source, target uint64) {
	if r.Incoming {
		return r.Other, s.row.vertex.ID
	}
	return s.row.vertex.ID, r.Other
}

func (s *scanner) addEdge(r *janus.Relation, c *store.Cell) {
	source, target := s.ends(r)
	s.row.sample = s.row.sample.with(r)
	if half := wanted; r.Incoming || r.Type.Head(schema.In) != nil {
		if r.Incoming {
			half = accounted
		}
		s.subject = appendSubject(s.subject[:0], halfSubject, source, target, r.Type.ID, r.ID)
		s.content = append(append(s.content[:0], r.SortKey...), r.Tail...)
		s.structure.add(s.lane, s.subject, half, s.content, nil)
	}
	properties, err := s.decoder.Properties(r)
	s.wantCopies(r, properties, err == nil)
	if err == janus.ErrMalformed {
		s.unreadable(c)
	}
	if r.Incoming {
		return
	}
	s.census.Edges++
	if err == janus.ErrUncovered {
		s.census.Unchecked++
		s.mu.Lock()
		s.opaqueLabels[r.Type.ID] = true
		s.mu.Unlock()
	}
	s.encoder.EdgeEntries(&janus.Edge{Label: r.Type, Relation: r.ID, Out: source, In: target, Properties: properties})
	s.wantDocuments(janus.OnEdge, r.Type.Name, r.ID, properties, source, target, r.Type.ID)
	if s.input != nil {
		s.content = appendStored(s.content[:0], properties)
		s.subject = s.appendEdgeKey(appendSubject(s.subject[:0], edgeSubject, source, target, r.Type.ID), properties)
		s.elements.add(s.lane, s.subject, s.sideOf(r, c), s.content, appendFlag(s.payload[:0], err == janus.ErrUncovered))
	}
}

func (s *scanner) endRow() {
	row := &s.row
	if !row.isVertex {
		return
	}
	row.key, row.isVertex = row.key[:0], false
	if !row.exists {
		if !janus.IsPartitioned(row.vertex.ID) {
			s.vertexFault(s.lane, row.vertex.ID, GhostVertex, "does not exist, yet has cells (%d)", row.cells)
		}
		return
	}
	s.census.Vertices++
	s.encoder.VertexEntries(&row.vertex)
	s.wantDocuments(janus.OnVertex, s.labelName(row.vertex.Label.IDOrZero()), row.vertex.ID, row.vertex.Properties, row.vertex.ID)
	if row.sample != nil {
		row.sample.Label = s.labelName(row.vertex.Label.IDOrZero())
		s.mu.Lock()
		s.samples, s.samplesDue = append(s.samples, row.sample), s.samplesDue-1
		s.mu.Unlock()
	}
	if s.input != nil {
		s.storeVertex()
	}
}

// appendFlag ends the payload of a stored element. It marks a vertex that the input's own job wrote, and an edge whose
// properties cannot be read.
func appendFlag(payload []byte, set bool) []byte {
	if set {
		return append(payload, 1)
	}
	return append(payload, 0)
}

func (f *fact) isFlagged() bool { return f.payload[len(f.payload)-1] == 1 }

// storeVertex states a vertex's label and values. The payload has the side of each value.
func (s *scanner) storeVertex() {
	row, label := &s.row, s.row.vertex.Label.IDOrZero()
	slices.SortFunc(row.values, compareValues)
	s.content, s.payload = binary.AppendUvarint(s.content[:0], label), s.payload[:0]
	for _, v := range row.values {
		s.content, s.payload = v.appendTo(s.content), append(s.payload, byte(v.side))
	}
	s.payload = appendFlag(s.payload, row.isOwn)
	s.elements.add(s.lane, appendSubject(s.subject[:0], vertexSubject, row.vertex.ID), row.side, s.content, s.payload)
	for _, p := range row.vertex.Properties {
		if slot, isKey := s.keySlots[p.Key.ID]; isKey {
			s.payload = keymap.AddStored(s.keys.Lane(s.lane), s.payload, slot, stored.Vertex{ID: row.vertex.ID, LabelID: label, Key: p.Value})
		}
	}
}
