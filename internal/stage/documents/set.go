// Package documents keeps mixed indexes in line with the cells that a job changes past the server.
//
// Queries trust a mixed index. So a document is removed before its element, and written after it.
// A Set names the documents, and Remove or Renew changes them. Compare finds those that are wrong in a whole index.
package documents

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Set is some documents of some mixed indexes, each once. It is kept in the space's streams, so it may be of any size.
type Set struct {
	space   *work.Space
	indexes []*janus.Index
	// These have a bin for each index. An entry that is spelled is followed by its source.
	entries, spelled *spill.Bins
	buffers          []paddedBuffer
}

// entry is a document of a Set, with what is known of it.
type entry struct {
	store.Element
	known knowledge
	// digest is that of the document as it was last written, or as it is spelled.
	digest document.Digest
}

type knowledge byte

const (
	isDue     knowledge = iota // it is to be written, whatever the index has
	isUnknown                  // the index is asked first
	isWritten                  // it is right unless its element has changed since
)

const entrySize = 4*8 + 1 + 8

func (e entry) appendTo(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(append(e.Element.AppendTo(dst), byte(e.known)), uint64(e.digest))
}

func parseEntry(record []byte) entry {
	element, rest := store.NextElement(record)
	return entry{element, knowledge(rest[0]), document.Digest(binary.BigEndian.Uint64(rest[1:]))}
}

// NewSet returns an empty set.
func NewSet(space *work.Space, indexes []*janus.Index) *Set {
	bins := max(len(indexes), 1)
	return &Set{
		space: space, indexes: indexes, entries: space.NewBins(space.Workers, bins), spelled: space.NewBins(space.Workers, bins),
		buffers: make([]paddedBuffer, space.Workers),
	}
}

func (s *Set) add(lane, index int, e entry) {
	var record [entrySize]byte
	s.entries.Lane(lane)[index].Append(e.appendTo(record[:0]))
}

// Add adds an element's document in each of the indexes that holds it for some of its properties.
// A lane belongs to one goroutine.
func (s *Set) Add(lane int, e store.Element, on, label string, properties []janus.Property) {
	for i, ix := range s.indexes {
		if ix.HasDocument(on, label, properties, ix.FieldIDs) {
			s.add(lane, i, entry{Element: e})
		}
	}
}

// AddUnread is Add for an element whose properties have not been read. An empty label stands for any.
func (s *Set) AddUnread(lane int, e store.Element, on, label string) {
	for i, ix := range s.indexes {
		if ix.On == on && len(ix.FieldIDs) > 0 && (label == "" || ix.Covers(on, label)) {
			s.add(lane, i, entry{Element: e})
		}
	}
}

// AddTo adds an element's document in one of the indexes.
func (s *Set) AddTo(lane int, ix *janus.Index, e store.Element) {
	s.add(lane, slices.Index(s.indexes, ix), entry{Element: e})
}

// Len is the number of documents.
func (s *Set) Len() int64 { return s.entries.Records() + s.spelled.Records() }

func (s *Set) lenOf(index int) (documents int64) {
	for _, stream := range slices.Concat(s.entries.Bin(index), s.spelled.Bin(index)) {
		documents += stream.Records()
	}
	return documents
}

// Discard frees the set.
func (s *Set) Discard() {
	s.entries.Discard()
	s.spelled.Discard()
}

// Check fails if a search server that has some of the documents is absent, or refuses the login.
func (s *Set) Check(ctx context.Context, g *graph.Graph) error {
	_, err := s.open(ctx, g)
	return err
}

// ForgetMissing leaves out the documents of each index that has been deleted on its search server.
func (s *Set) ForgetMissing(ctx context.Context, g *graph.Graph) error {
	for i, ix := range s.indexes {
		if s.lenOf(i) == 0 {
			continue
		}
		_, err := g.OpenMixed(ctx, ix)
		if errors.Is(err, store.ErrIndexMissing) {
			s.discardOf(i)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) discardOf(index int) {
	for _, stream := range s.entries.Bin(index) {
		stream.Discard()
	}
}

// open returns nil for each index of which the set has no document.
func (s *Set) open(ctx context.Context, g *graph.Graph) (opened []*graph.MixedIndex, err error) {
	opened = make([]*graph.MixedIndex, len(s.indexes))
	for i, ix := range s.indexes {
		if s.lenOf(i) == 0 {
			continue
		}
		opened[i], err = g.OpenMixed(ctx, ix)
		if err != nil {
			return nil, err
		}
	}
	return opened, nil
}

func publish(ctx context.Context, g *graph.Graph, opened []*graph.MixedIndex) error {
	for _, ix := range opened {
		if ix == nil {
			continue
		}
		if err := g.Publish(ctx, ix); err != nil {
			return err
		}
	}
	return nil
}
