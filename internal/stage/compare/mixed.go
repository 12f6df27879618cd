package compare

import (
	"context"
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

// AddDocuments states what each mixed index holds.
func (s *Scanned) AddDocuments(ctx context.Context, search store.MixedIndexes) error {
	var subject []byte
	for i, ix := range s.mixedIndexes {
		if ix.wanted.Load() == 0 {
			continue
		}
		if err := search.Await(ctx, ix.Name, ix.wanted.Load()); err != nil {
			return err
		}
		err := search.Documents(ctx, ix.Name, func(id uint64) {
			subject = appendSubject(subject[:0], documentSubject, uint64(i), id)
			s.structure.add(0, subject, accounted, nil, nil)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
