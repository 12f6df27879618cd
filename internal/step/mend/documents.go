package mend

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"slices"
	"sync"
	"time"

	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/compare"
	"jgload/internal/stage/documents"
	"jgload/internal/step/amend"
	"jgload/internal/store"
	"jgload/internal/work"
)

// What is known of a document.
const (
	wasMissing = 1 << iota
	wasStale
	isOfRemovedEdge
	isListed
)

// Documents mends mixed indexes. Each document that is wrong is written anew from its element.
type Documents struct {
	space *work.Space
	graph *graph.Graph
	// indexes are those of the catalog by which the suspects were found. The graph's is read again later.
	indexes []*janus.Index

	mu       sync.Mutex
	suspects map[*janus.Index]*spill.Stream // what is known(1) element
	due      *spill.Bins                    // for each of the indexes: whether it goes(1) element
}

func newDocuments(space *work.Space, g *graph.Graph) *Documents {
	return &Documents{space: space, graph: g, indexes: g.Info.Catalog.Indexes, suspects: map[*janus.Index]*spill.Stream{}}
}

func (d *Documents) add(found compare.Suspect) {
	if found.Kind == compare.MissingEntry {
		d.suspect(found.Mixed, wasMissing, found.Element)
	} else {
		d.suspect(found.Mixed, wasStale, found.Element)
	}
}

func (d *Documents) addRemoved(edge store.Element) {
	for _, ix := range d.indexes {
		if ix.Mixed && ix.On == janus.OnEdge && len(ix.EnabledIDs) > 0 {
			d.suspect(ix, isOfRemovedEdge, edge)
		}
	}
}

func (d *Documents) suspect(ix *janus.Index, known byte, of store.Element) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.suspects[ix] == nil {
		d.suspects[ix] = d.space.NewStream()
	}
	d.suspects[ix].Append(of.AppendTo([]byte{known}))
}

// AreSuspect reports whether there is any to Check.
func (d *Documents) AreSuspect() bool { return len(d.suspects) > 0 }

// Check reads the indexes and the suspects' elements again, and reports the documents that are still wrong. It changes nothing.
func (d *Documents) Check(ctx context.Context, mended *compare.Findings) error {
	d.due = d.space.NewBins(d.space.Workers, len(d.indexes))
	for i, ix := range d.indexes {
		if d.suspects[ix] == nil {
			continue
		}
		opened, err := d.graph.OpenMixed(ctx, ix)
		if err != nil {
			return err
		}
		known, err := d.listBesideSuspects(ctx, opened)
		if err != nil {
			return err
		}
		err = known.Sorted(ctx, func(ctx context.Context, lane int, run iter.Seq[claims.Claim]) error {
			return claims.Judge{Repeat: mergeKnown, Firsts: func(ctx context.Context, firsts []claims.Claim) error {
				return d.judge(ctx, opened, firsts, &d.due.Lane(lane)[i], mended)
			}}.Settle(ctx, run)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// listBesideSuspects lists only an index that cannot be asked for single documents.
func (d *Documents) listBesideSuspects(ctx context.Context, ix *graph.MixedIndex) (*claims.Set, error) {
	suspects := d.suspects[ix.Index]
	known := claims.NewSet(d.space, suspects.Size())
	var subject []byte
	add := func(record []byte) {
		of, _ := store.NextElement(record[1:])
		subject = binary.BigEndian.AppendUint64(subject[:0], of.DocumentID())
		known.Add(0, claims.Claim{Subject: subject, Payload: record})
	}
	for record := range suspects.Drain().All {
		add(record)
	}
	if ix.IsDirect() {
		return known, nil
	}
	record := []byte{isListed}
	return known, d.graph.Mixed.Documents(ctx, ix.Name, func(of store.Element) { add(of.AppendTo(record[:1])) })
}

// mergeKnown keeps the ids of the repeat, which are the index's own if it lists the document.
func mergeKnown(first, repeat claims.Claim) []byte {
	merged := bytes.Clone(repeat.Payload)
	merged[0] |= first.Payload[0]
	return merged
}

func (d *Documents) judge(
	ctx context.Context, ix *graph.MixedIndex, all []claims.Claim, due *spill.Stream, mended *compare.Findings,
) error {
	all = slices.DeleteFunc(slices.Clone(all), func(c claims.Claim) bool { return c.Payload[0] == isListed })
	elements := make([]store.Element, len(all))
	for i, c := range all {
		elements[i], _ = store.NextElement(c.Payload[1:])
	}
	stamps, err := d.graph.Elements().Stamps(ctx, d.graph.Info.Catalog, elements)
	if err != nil {
		return err
	}
	var states map[store.Element]documents.State
	if ix.IsDirect() {
		states, err = documents.Inspect(ctx, d.graph, ix, elements)
		if err != nil {
			return err
		}
	}
	for i, of := range elements {
		known := all[i].Payload[0]
		exists := stamps[i] != 0 && known&isOfRemovedEdge == 0
		isHeld := known&isListed != 0 || states[of].IsHeld
		switch {
		case isHeld && !exists:
			mended.About(of, compare.StaleEntry, "is gone, and loses its document in the mixed index %q", ix.Name)
			due.Append(of.AppendTo([]byte{1}))
		case !isHeld && exists && (known&wasMissing != 0 && !ix.IsDirect() || states[of].Differs):
			mended.About(of, compare.MissingEntry, "gets its document in the mixed index %q", ix.Name)
			due.Append(of.AppendTo([]byte{0}))
		case exists && states[of].Differs:
			mended.About(of, compare.StaleEntry, "gets its values in the mixed index %q", ix.Name)
			due.Append(of.AppendTo([]byte{0}))
		}
	}
	return nil
}

// Due is the number of documents that Check has found wrong.
func (d *Documents) Due() int64 { return d.due.Records() }

// Going yields those of them that are to be removed.
func (d *Documents) Going(yield func(*janus.Index, store.Element) bool) {
	for i, ix := range d.indexes {
		for _, stream := range d.due.Bin(i) {
			for record := range stream.Read().All {
				if of, _ := store.NextElement(record[1:]); record[0] == 1 && !yield(ix, of) {
					return
				}
			}
		}
	}
}

// Mend drains the documents that are due.
func (d *Documents) Mend(ctx context.Context, w *amend.Writer, left *compare.Findings) error {
	due := documents.NewSet(d.space, d.indexes)
	for i, ix := range d.indexes {
		for lane, stream := range d.due.Bin(i) {
			for record := range stream.Drain().All {
				of, _ := store.NextElement(record[1:])
				due.AddTo(lane, ix, of)
			}
		}
	}
	return due.Renew(ctx, w.Run, d.graph, documents.Renewal{
		Lease: w.Lease(), Since: d.graph.Info.Settings.WriteTime(time.Now()),
		Left: func(of store.Element, why string) { left.About(of, compare.StaleEntry, "%s", why) },
	})
}
