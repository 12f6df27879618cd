package keymap

import (
	"context"
	"errors"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/scan"
)

const (
	bytesPerVertex   = 100 // in the table, beside its record
	maxGuessedSplits = 5
)

var errTableFull = errors.New("the table is full")

// gatherer fills a table with all that has a key in one range of hashes. It decides and reports nothing.
type gatherer struct {
	plan    *Plan
	table   *table
	hashes  hashRange
	maxSize int64

	repeats     *spill.Sorter // the records whose key came earlier
	repeatBytes int64         // of those that are to be merged
	buffer      []byte
}

// gather returns errTableFull if the range must be split.
func (g *gatherer) gather(ctx context.Context, in Input) error {
	splits := g.hashes.bits - g.plan.binBits()
	records, size := in.Vertices.Records()>>splits, in.Vertices.Size()>>splits
	// Most often it is plain beforehand that a range is too large. Records that repeat a key make this guess too high,
	// so it counts only for a few splits.
	if size+records*bytesPerVertex > g.maxSize {
		if splits < maxGuessedSplits {
			return errTableFull
		}
		records, size = 0, 0
	}
	g.table.reset(g.hashes, int(records), int(size))

	if err := g.addVertices(in.Vertices); err != nil {
		return err
	}
	if g.plan.mayCreate || g.plan.graph != nil {
		if err := g.addMentions(in.Mentions); err != nil {
			return err
		}
	}
	switch {
	case g.plan.graph == nil:
	case g.plan.hasStored:
		return g.addScanned(in.Stored)
	default:
		return g.lookUpStored(ctx)
	}
	return nil
}

// isFull is never true of a single key, which no split can help.
func (g *gatherer) isFull() bool {
	return g.table.size()+g.repeatBytes > g.maxSize && len(g.table.entries) > 1
}

func (g *gatherer) addVertices(in exchange.In) error {
	t := g.table
	var v scan.Vertex
	for task, stream := range in {
		labels := g.plan.vertexLabels[task]
		for record := range stream.Read().All {
			v.Parse(record)
			hash := scan.Hash(v.Slot, v.Key)
			if !g.hashes.has(hash) {
				continue
			}
			label := labels[v.Label]
			e, slot := t.find(hash, v.Key)
			if e == nil {
				e = t.insert(slot, hash, v.Slot, v.Key)
			}
			link := e.first
			for link != 0 && t.at(link).label != label && g.plan.inLabel(e) {
				link = t.at(link).next
			}
			switch {
			case link == 0:
				t.add(e, vertex{ref: New, position: v.Position, record: t.keep(record), label: label})
			case t.at(link).position < v.Position:
				g.addRepeat(repeat{link, label, record})
			default:
				first := t.at(link)
				g.addRepeat(repeat{link, first.label, t.bytes(first.record)})
				first.position = v.Position
				first.record = t.keep(record)
				first.label = label
			}
			if g.isFull() {
				return errTableFull
			}
		}
	}
	return nil
}

func (g *gatherer) addRepeat(r repeat) {
	g.buffer = r.appendTo(g.buffer[:0])
	g.repeats.Add(g.buffer)
	if g.plan.duplicatePolicy(scan.VertexPosition(r.record)) == rules.Merge {
		g.repeatBytes += int64(len(r.record))
	}
}

// addMentions adds the keys that only edges name, so that they can be created or looked up.
func (g *gatherer) addMentions(in exchange.In) error {
	t := g.table
	add := func(batch []mention) bool {
		for i := range batch {
			m := &batch[i]
			if !g.hashes.has(m.hash) {
				continue
			}
			e, slot := t.find(m.hash, m.Key)
			if e == nil {
				e = t.insert(slot, m.hash, m.Slot, m.Key)
			}
			if m.Creates && m.Labelled {
				g.addImplicit(e, &m.Mention)
			} else if m.Creates {
				e.creates = true
			}
		}
		return !g.isFull()
	}
	for task, stream := range in {
		if !t.eachBatch(stream, g.plan.mentionLabels[task], add) {
			return errTableFull
		}
	}
	return nil
}

// addImplicit keeps one implicit vertex for each label that mentions give a key, with the position of the first.
func (g *gatherer) addImplicit(e *entry, m *scan.Mention) {
	for v := range g.table.each(e) {
		if v.origin == implicit && v.label == m.Label {
			v.position = min(v.position, m.Position)
			return
		}
	}
	g.table.add(e, vertex{ref: New, position: m.Position, label: m.Label, origin: implicit})
}

func (g *gatherer) addScanned(in exchange.In) error {
	for record := range in.Read {
		slot, v := parseStored(record)
		if e, _ := g.table.find(scan.Hash(slot, v.Key), v.Key); e != nil && g.plan.isSought(slot, v.LabelID) {
			g.addStored(e, v)
			if g.isFull() {
				return errTableFull
			}
		}
	}
	return nil
}

func (g *gatherer) lookUpStored(ctx context.Context) error {
	const keysPerRead = 4096
	t := g.table
	for _, slot := range g.plan.mapping.Keys {
		var entries []*entry
		for i := range t.entries {
			if int(t.entries[i].slot) == slot {
				entries = append(entries, &t.entries[i])
			}
		}
		for batch := range slices.Chunk(entries, keysPerRead) {
			keys := make([][]byte, len(batch))
			for i, e := range batch {
				keys[i] = t.key(e)
			}
			for _, index := range g.plan.keyIndexes[slot] {
				if err := g.plan.graph.FindVertices(ctx, index, keys, func(i int, v stored.Vertex) { g.addStored(batch[i], v) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// addStored keeps one stored vertex for each label of a key; a second makes it ambiguous.
func (g *gatherer) addStored(e *entry, found stored.Vertex) {
	label, known := g.plan.labelsByID[found.LabelID]
	for v := range g.table.each(e) {
		if v.origin == inGraph && v.label == label {
			v.ref = Ambiguous
			return
		}
	}
	ref := Ref(found.ID &^ (1<<kindBits - 1)).in(janus.NamespaceOf(found.ID))
	if !known && found.LabelID != 0 {
		ref = ref.in(janus.StaticIDs)
	}
	g.table.add(e, vertex{ref: ref, label: label, origin: inGraph})
}
