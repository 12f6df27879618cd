package documents

import (
	"context"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/reread"
	"jgload/internal/store"
	"jgload/internal/work"
)

// wanted is the document that an element calls for, as its cells were read.
type wanted struct {
	// source is empty if there is to be none.
	source []byte
	// needsServer says that only JanusGraph can spell it. The digest is then one of the element's cells.
	needsServer bool
	digest      document.Digest
	// newest is the latest time of a vertex's cells.
	newest int64
}

// leftToServer is for an element of which jgload can tell nothing.
var leftToServer = wanted{needsServer: true, digest: 1}

// speller works out what elements call for. It belongs to one goroutine, and each result is valid until the next.
type speller struct {
	elements *stored.Graph
	catalog  *janus.Catalog
	decoder  *janus.Decoder
	values   stored.Values
	source   []byte
	_        [64]byte // keeps the spellers of two workers out of one cache line
}

func newSpeller(g *graph.Graph) *speller {
	elements := g.Elements()
	return &speller{elements: elements, catalog: g.Info.Catalog, decoder: elements.Decoder}
}

// spell takes an element that exists. Its stamp must change with its values.
func (s *speller) spell(ix *graph.MixedIndex, label string, properties []janus.Property, isReadable bool, stamp func() uint64) wanted {
	if !ix.Covers(ix.On, label) {
		return wanted{}
	}
	if ix.IsDirect() && isReadable {
		source, digest, isCovered := ix.Format.Append(s.source[:0], properties)
		s.source = source
		if isCovered {
			return wanted{source: source, digest: digest}
		}
	}
	return wanted{needsServer: true, digest: document.Digest(stamp() | 1)}
}

func (s *speller) ofVertex(ix *graph.MixedIndex, v stored.Values) wanted {
	if !v.Exists {
		return wanted{}
	}
	label := s.catalog.VertexLabelByID(v.LabelID).NameOrDefault()
	isReadable := !ix.HasDocument(ix.On, label, v.Unread, ix.FieldIDs)
	want := s.spell(ix, label, v.Properties, isReadable, func() uint64 { return xxh3.Hash(v.Cells) })
	want.newest = v.Newest
	return want
}

func (s *speller) ofEdge(ix *graph.MixedIndex, label *janus.RelationType, found []stored.Edge) wanted {
	switch {
	case len(found) == 0 && len(label.SortKeyIDs) > 0: // its sort key may be one that jgload cannot read
		return leftToServer
	case len(found) == 0:
		return wanted{}
	}
	edge := found[0]
	return s.spell(ix, label.Name, edge.Properties, !edge.Opaque, func() uint64 { return uint64(edge.Time) << 1 })
}

// queryFor has no label if that is newer than the catalog, or was dropped.
func (s *speller) queryFor(edge store.Element) stored.EdgeQuery {
	return stored.EdgeQuery{Label: s.catalog.EdgeLabelByID(edge.Type), From: edge.Vertex, To: edge.Target, Relation: edge.Relation}
}

// lookUp yields what the distinct elements of some entries call for.
func (s *speller) lookUp(ctx context.Context, ix *graph.MixedIndex, entries []entry, yield func(entry, wanted) error) error {
	if ix.On == janus.OnEdge {
		return s.lookUpEdges(ctx, ix, entries, yield)
	}
	ids := make([]uint64, len(entries))
	for i, e := range entries {
		ids[i] = s.elements.IDs.Home(e.Vertex)
	}
	return s.elements.EachValues(ctx, ids, func(i int, v stored.Values) error { return yield(entries[i], s.ofVertex(ix, v)) })
}

func (s *speller) lookUpEdges(ctx context.Context, ix *graph.MixedIndex, entries []entry, yield func(entry, wanted) error) error {
	var asked []entry
	var queries []stored.EdgeQuery
	for _, e := range entries {
		if query := s.queryFor(e.Element); query.Label != nil {
			asked = append(asked, e)
			queries = append(queries, query)
		} else if err := yield(e, leftToServer); err != nil {
			return err
		}
	}
	return s.elements.EachAnswer(ctx, queries, func(i int, found []stored.Edge) error {
		return yield(asked[i], s.ofEdge(ix, queries[i].Label, found))
	})
}

// ask leaves an element for a scan, and reports whether a scan can find it.
func (s *speller) ask(scan *reread.Set, worker int, e store.Element, note []byte) bool {
	if e.Relation == 0 {
		scan.AskVertex(worker, s.elements.IDs.Home(e.Vertex), stored.OwnCells, note)
		return true
	}
	query := s.queryFor(e)
	if query.Label == nil || !query.IsInOneSlice() || len(query.Label.SortKeyIDs) > 0 {
		return false
	}
	scan.AskVertex(worker, query.From, query.Slice(), note)
	return true
}

// answer takes the cells that a scan has found for ask.
func (s *speller) answer(ix *graph.MixedIndex, e store.Element, cells stored.Cells) wanted {
	if e.Relation == 0 {
		s.elements.ReadValues(s.decoder, cells, &s.values)
		return s.ofVertex(ix, s.values)
	}
	query := s.queryFor(e)
	return s.ofEdge(ix, query.Label, s.elements.EdgesIn(s.decoder, query, cells))
}

// receiver gets an entry of one of a set's indexes. It must not keep the source.
type receiver func(worker, index int, e entry, want wanted) error

// read drains the set, and yields on all workers what each element calls for. It scans the graph if that is quicker than look-ups.
func (s *Set) read(ctx context.Context, g *graph.Graph, opened []*graph.MixedIndex, yield receiver) error {
	if err := s.drainSpelled(ctx, yield); err != nil {
		return err
	}
	var edges int64
	for i, ix := range s.indexes {
		if ix.On == janus.OnEdge {
			edges += s.lenOf(i)
		}
	}
	scan, err := reread.New(ctx, s.space, g.Elements(), stored.ReachOf(edges), s.Len())
	if err != nil {
		return err
	}
	spellers := make([]*speller, s.space.Workers)
	err = s.space.Lanes(ctx, func(ctx context.Context, worker int) error {
		speller := newSpeller(g)
		spellers[worker] = speller
		var note []byte
		for i, ix := range opened {
			lookUps := work.Batch[entry]{Flush: func(entries []entry) error {
				return speller.lookUp(ctx, ix, entries, func(e entry, want wanted) error { return yield(worker, i, e, want) })
			}}
			for record := range s.entries.Lane(worker)[i].Drain().All {
				e := parseEntry(record)
				note = binary.BigEndian.AppendUint32(append(note[:0], record...), uint32(i))
				if scan != nil && speller.ask(scan, worker, e.Element, note) {
					continue
				}
				if err := lookUps.Add(e); err != nil {
					return err
				}
			}
			if err := lookUps.Finish(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || scan == nil {
		return err
	}
	return scan.Answer(ctx, func(worker int, note []byte, cells stored.Cells) error {
		e, i := parseEntry(note), int(binary.BigEndian.Uint32(note[entrySize:]))
		return yield(worker, i, e, spellers[worker].answer(opened[i], e.Element, cells))
	})
}
