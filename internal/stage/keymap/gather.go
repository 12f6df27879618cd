package keymap

import (
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// joiner is one worker's table and tallies.
type joiner struct {
	*job
	table
	lane        int
	final       bool          // the pass reports and counts; an earlier one only finds claims on unique indexes
	repeats     *spill.Sorter // records whose key came earlier: the link to its vertex, then the record
	repeatBytes int64
	merger      *mapping.Merger
	order       []uint32
	buffer      []byte

	counts       work.Counts
	unresolved   int64
	matched      int64
	storedDigest uint64
	updates      int64
	edited       int64
	matches      *spill.Stream
	partitioned  bool
}

func newJoiner(j *job, lane int) *joiner {
	return &joiner{
		job: j, lane: lane, merger: j.mapping.NewMerger(),
		repeats: j.space.NewSorter(spill.ByBytes, j.space.Area/4), matches: j.space.NewStream(),
	}
}

const (
	bytesPerVertex   = 100 // in the table, beside its record
	maxGuessedSplits = 5
)

// build fills the table for a range of a bin's hashes and settles it. After errTableFull nothing has been reported.
func (w *joiner) build(ctx context.Context, bin int, hashes hashRange, final bool) error {
	var records, size int64
	for _, stream := range w.spool.Vertices.Bin(bin) {
		records, size = records+stream.Records(), size+stream.Size()
	}
	splits := hashes.bits - w.binBits()
	records, size = records>>splits, size>>splits
	// Most often it is plain beforehand that a range is too large. Records that repeat a key make this guess too high,
	// so it counts only for a few splits.
	if size+records*bytesPerVertex > w.maxTable() {
		if splits < maxGuessedSplits {
			return errTableFull
		}
		records, size = 0, 0
	}
	w.reset(hashes, int(records), int(size))
	w.final, w.repeatBytes = final, 0

	err := w.gatherVertices(bin, hashes)
	if err == nil && (w.spool.MayCreate || w.Graph != nil) {
		err = w.gatherMentions(bin, hashes)
	}
	if err == nil && w.Graph != nil {
		err = w.gatherStored(ctx, bin)
	}
	if err == nil {
		err = w.space.Check(ctx)
	}
	if err != nil {
		w.repeats.Sorted(func([]byte) bool { return false })
		return err
	}
	if final && w.vetoes != nil {
		w.applyVetoes(bin)
	}
	if err := w.settleRepeats(); err != nil {
		return err
	}
	for i := range w.entries {
		w.settle(&w.entries[i])
	}
	if w.Graph == nil {
		return nil
	}
	return w.compareValues(ctx)
}

// maxTable leaves some of the area for the repeats, and for slices to grow into.
func (w *joiner) maxTable() int64 { return w.space.Area / 2 }

// full is never true of a single key, which no split can help.
func (w *joiner) full() bool { return w.size()+w.repeatBytes > w.maxTable() && len(w.entries) > 1 }

func (w *joiner) gatherVertices(bin int, hashes hashRange) error {
	var v scan.Vertex
	for _, stream := range w.spool.Vertices.Bin(bin) {
		for record := range stream.Read().All {
			v.Parse(record)
			hash := scan.Hash(v.Slot, v.Key)
			if !hashes.has(hash) {
				continue
			}
			e, slot := w.find(hash, v.Key)
			if e == nil {
				e = w.insert(slot, hash, v.Slot, v.Key)
			}
			link := e.first
			for link != 0 && w.vertices[link-1].label != v.Label && w.inLabel(e) {
				link = w.vertices[link-1].next
			}
			if link == 0 {
				w.add(e, vertex{ref: New, position: v.Position, record: w.keep(record), label: v.Label})
			} else if first := &w.vertices[link-1]; first.position < v.Position {
				w.addRepeat(link, record)
			} else {
				w.addRepeat(link, w.bytes(first.record))
				first.position, first.record, first.label = v.Position, w.keep(record), v.Label
			}
			if w.full() {
				return errTableFull
			}
		}
	}
	return nil
}

func (w *joiner) addRepeat(link uint32, record []byte) {
	w.buffer = append(binary.BigEndian.AppendUint64(w.buffer[:0], uint64(link)), record...)
	w.repeats.Add(w.buffer)
	if w.onDuplicate(scan.VertexPosition(record)) == rules.Merge {
		w.repeatBytes += int64(len(record))
	}
}

// gatherMentions adds the keys that only edges name, so that they can be created or looked up.
func (w *joiner) gatherMentions(bin int, hashes hashRange) error {
	gather := func(batch []mention) bool {
		for i := range batch {
			m := &batch[i]
			if !hashes.has(m.hash) {
				continue
			}
			e, slot := w.find(m.hash, m.Key)
			if e == nil {
				e = w.insert(slot, m.hash, m.Slot, m.Key)
			}
			if m.Creates && m.Labelled {
				w.wish(e, &m.Mention)
			} else if m.Creates {
				e.creates = true
			}
		}
		return !w.full()
	}
	for _, stream := range w.spool.Mentions.Bin(bin) {
		if !w.eachBatch(stream, gather) {
			return errTableFull
		}
	}
	return nil
}

func (w *joiner) wish(e *entry, m *scan.Mention) {
	for v := range w.each(e) {
		if v.origin == wished && v.label == m.Label {
			v.position = min(v.position, m.Position)
			return
		}
	}
	w.add(e, vertex{ref: New, position: m.Position, label: m.Label, origin: wished})
}

func (w *joiner) gatherStored(ctx context.Context, bin int) error {
	if w.Stored != nil {
		for _, stream := range w.Stored.Bin(bin) {
			for record := range stream.Read().All {
				slot, v := parseStored(record)
				if e, _ := w.find(scan.Hash(slot, v.Key), v.Key); e != nil && w.isSought(slot, v.LabelID) {
					w.addStored(e, v)
				}
			}
		}
		return nil
	}
	const keysPerRead = 4096
	for _, slot := range w.mapping.Keys {
		var entries []*entry
		for i := range w.entries {
			if int(w.entries[i].slot) == slot {
				entries = append(entries, &w.entries[i])
			}
		}
		for batch := range slices.Chunk(entries, keysPerRead) {
			keys := make([][]byte, len(batch))
			for i, e := range batch {
				keys[i] = w.key(e)
			}
			for _, index := range w.keyIndexes[slot] {
				if err := w.Graph.FindVertices(ctx, index, keys, func(i int, v stored.Vertex) { w.addStored(batch[i], v) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// isSought tells whether the key's indexes would find a vertex with the label. A scan must find no more than they.
func (j *job) isSought(slot int, labelID uint64) bool {
	indexes := j.keyIndexes[slot]
	return indexes == nil || indexes[0].Only == "" ||
		slices.ContainsFunc(indexes, func(ix *janus.Index) bool { return ix.Only == j.mapping.VertexLabels.List[j.labelIDs[labelID]].Name })
}

// addStored keeps one stored vertex for each label of a key; a second makes it ambiguous.
func (w *joiner) addStored(e *entry, found stored.Vertex) {
	label, known := w.labelIDs[found.LabelID]
	for v := range w.each(e) {
		if v.origin == inGraph && v.label == label {
			v.ref = Ambiguous
			return
		}
	}
	ref := Ref(found.ID &^ (1<<kindBits - 1)).in(janus.NamespaceOf(found.ID))
	if !known && found.LabelID != 0 {
		ref = ref.in(janus.StaticIDs)
	}
	w.add(e, vertex{ref: ref, label: label, origin: inGraph})
}
