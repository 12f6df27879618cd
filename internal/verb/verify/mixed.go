package verify

import (
	"context"
	"slices"
	"sync/atomic"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// mixedIndex is an index whose documents are compared with the elements, by their ids alone.
type mixedIndex struct {
	*janus.Index
	wanted atomic.Int64 // documents
}

// mixedIndexesOf returns those that answer queries for vertices or edges.
func mixedIndexesOf(catalog *janus.Catalog) (indexes []*mixedIndex) {
	for _, ix := range catalog.Indexes {
		if ix.Mixed && len(ix.EnabledIDs) > 0 && (ix.On == janus.OnVertex || ix.On == janus.OnEdge) {
			indexes = append(indexes, &mixedIndex{Index: ix})
		}
	}
	return indexes
}

// wantDocuments wants a document for a vertex or an edge in each mixed index on one of its values.
// The numbers are those of the subject that is to blame if it is missing.
func (s *scanner) wantDocuments(on, label string, id uint64, properties []janus.Property, numbers ...uint64) {
	for i, ix := range s.mixedIndexes {
		isIndexed := func(p janus.Property) bool { return slices.Contains(ix.EnabledIDs, p.Key.ID) }
		if ix.Covers(on, label) && slices.ContainsFunc(properties, isIndexed) {
			ix.wanted.Add(1)
			s.subject = appendSubject(s.subject[:0], documentSubject, uint64(i), id)
			s.structure.add(s.lane, s.subject, wanted, nil, appendSubject(s.payload[:0], halfSubject, numbers...))
		}
	}
}

// AddDocuments has the server list what each mixed index holds. Call it after Scan.
func (r *Run) AddDocuments(ctx context.Context, server store.MixedIndexes) error {
	var subject []byte
	for i, ix := range r.mixedIndexes {
		if ix.wanted.Load() == 0 {
			continue
		}
		if err := server.Await(ctx, ix.Name, ix.wanted.Load()); err != nil {
			return err
		}
		err := server.Documents(ctx, ix.Name, func(id uint64) {
			subject = appendSubject(subject[:0], documentSubject, uint64(i), id)
			r.structure.add(0, subject, accounted, nil, nil)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// differInDocument passes a document that no element wants, since JanusGraph keeps one whose last value was removed.
func (j *structureJudge) differInDocument(subject []byte, want *fact) {
	if want != nil {
		j.blame(want.payload, MissingEntry, "is not in the mixed index %q", j.mixedIndexes[numbersOf(subject)[0]].Name)
	}
}
