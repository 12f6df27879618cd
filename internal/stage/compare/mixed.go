package compare

import (
	"context"
	"encoding/binary"
	"sync/atomic"

	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/internal/work"
)

// mixedIndex is an index whose documents are compared with the elements: by their values if it is direct, and else by their ids alone.
// The content of a fact on a document is its digest, or empty if that is not known.
type mixedIndex struct {
	*graph.MixedIndex
	enabled *document.Format // nil unless it is direct
	wanted  atomic.Int64     // documents
}

// MixedIndexes returns those that are compared, which answer queries for vertices or edges.
func MixedIndexes(catalog *janus.Catalog) (indexes []*janus.Index) {
	for _, ix := range catalog.Indexes {
		if ix.Mixed && len(ix.EnabledIDs) > 0 && (ix.On == janus.OnVertex || ix.On == janus.OnEdge) {
			indexes = append(indexes, ix)
		}
	}
	return indexes
}

func newMixedIndexes(opened []*graph.MixedIndex) (indexes []*mixedIndex) {
	for _, ix := range opened {
		compared := &mixedIndex{MixedIndex: ix}
		if ix.Search != nil {
			compared.enabled = ix.Format.Enabled()
		}
		indexes = append(indexes, compared)
	}
	return indexes
}

func appendDigest(dst []byte, digest document.Digest) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(digest))
}

// AddDocuments states what each mixed index holds.
func (s *Scanned) AddDocuments(ctx context.Context, g *graph.Graph) error {
	var subject, payload []byte
	for i, ix := range s.mixedIndexes {
		err := ix.list(ctx, g, func(e store.Element, content []byte) {
			if e.Relation != 0 && (e.Vertex == 0 || e.Target == 0) {
				return // an edge of a vertex with a String id
			}
			subject = appendSubject(subject[:0], documentSubject, uint64(i), e.DocumentID())
			payload = appendSubject(payload[:0], halfSubject, e.Vertex, e.Target, e.Type, e.Relation)
			s.structure.add(0, subject, accounted, content, payload)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (ix *mixedIndex) list(ctx context.Context, g *graph.Graph, yield func(e store.Element, content []byte)) error {
	if ix.enabled != nil {
		var content []byte
		return ix.Search.List(ctx, func(held store.Document) error {
			digest, err := ix.enabled.Digest(held.Source)
			content = appendDigest(content[:0], digest)
			yield(held.Element, content)
			return err
		})
	}
	if err := ix.await(ctx, g); err != nil {
		return err
	}
	return g.Mixed.Documents(ctx, ix.Name, func(e store.Element) { yield(e, nil) })
}

// await is for a backend that shows its writes only after a while.
func (ix *mixedIndex) await(ctx context.Context, g *graph.Graph) error {
	if wanted := ix.wanted.Load(); wanted > 0 && !ix.IsElastic {
		return g.Mixed.Await(ctx, ix.Name, wanted)
	}
	return g.Publish(ctx, ix.MixedIndex)
}

const otherValues = "has other values in the mixed index %q"

func (j *structureJudge) differInDocument(subject []byte, want, got *fact) {
	place := numbersOf(subject)[0]
	ix := j.mixedIndexes[place].Index
	switch {
	case want == nil:
		var hasValues byte
		if len(got.content) > 0 && binary.BigEndian.Uint64(got.content) != 0 && !j.opaqueLabels[elementOf(got.payload).label] {
			hasValues = 1
		}
		j.unwanted.Append(append(append(binary.AppendUvarint(nil, place), hasValues), got.payload...))
	case got == nil:
		missing := Suspect{Element: elementOf(want.payload).ids(), Kind: MissingEntry, Mixed: ix}
		j.faults.addSuspect(missing, "is not in the mixed index %q", ix.Name)
	case len(want.content) > 0:
		j.faults.addSuspect(Suspect{Element: elementOf(want.payload).ids(), Kind: StaleEntry, Mixed: ix}, otherValues, ix.Name)
	default:
		j.unchecked.Add(1)
	}
}

// unwantedDocument is one that no element wants.
type unwantedDocument struct {
	store.Element
	hasValues bool
}

// findOrphans drains the documents that no element wants, each as the place of its index, whether it has values, and its element.
// It passes one without values whose element exists, since JanusGraph keeps the document of one whose last value was removed.
func (s *Scanned) findOrphans(ctx context.Context, unwanted []*spill.Stream) error {
	all := &stored.Graph{Cells: s.graph.Cells, Decoder: janus.NewDecoder(s.graph.Catalog), IDs: s.graph.Layout}
	batches := make([]work.Batch[unwantedDocument], len(s.mixedIndexes))
	for i, ix := range s.mixedIndexes {
		batches[i].Flush = func(documents []unwantedDocument) error {
			elements := make([]store.Element, len(documents))
			for at, d := range documents {
				elements[at] = d.Element
			}
			stamps, err := all.Stamps(ctx, s.graph.Catalog, elements)
			if err != nil {
				return err
			}
			for at, d := range documents {
				orphan := Suspect{Element: d.Element, Kind: StaleEntry, Mixed: ix.Index}
				if stamps[at] == 0 {
					s.faults.addSuspect(orphan, "is gone, but is still in the mixed index %q", ix.Name)
				} else if d.hasValues {
					s.faults.addSuspect(orphan, otherValues, ix.Name)
				}
			}
			return nil
		}
	}
	for _, stream := range unwanted {
		for record := range stream.Drain().All {
			place, size := binary.Uvarint(record)
			if err := batches[place].Add(unwantedDocument{elementOf(record[size+1:]).ids(), record[size] == 1}); err != nil {
				return err
			}
		}
	}
	for i := range batches {
		if err := batches[i].Finish(); err != nil {
			return err
		}
	}
	return nil
}
