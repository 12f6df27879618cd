package keymap

import (
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
)

// A look-up follows three links, each likely to miss the processor's cache. Taken for a whole batch one link at a time,
// in loops that do nothing else, the misses overlap. Go has no prefetch instruction, so the loops add up what they load.
const batchSize = 64

// mention is a mention with the hash of its key.
type mention struct {
	scan.Mention
	hash uint64
}

// eachBatch yields a stream's mentions in batches, with the job's label numbers, and with the parts of the table that they
// will need in the cache. It stops when yield returns false, and reports whether it reached the end.
func (t *table) eachBatch(stream *exchange.Stream, labels mapping.LabelNumbers, yield func([]mention) bool) bool {
	reader := stream.Read()
	defer reader.Close()
	var batch [batchSize]mention
	var records [batchSize][]byte
	for {
		next := reader.NextBatch(records[:0])
		if len(next) == 0 {
			return true
		}
		for i, record := range next {
			batch[i].Parse(record)
			batch[i].Label = labels[batch[i].Label]
			batch[i].hash = scan.Hash(batch[i].Slot, batch[i].Key)
		}
		t.prefetchMentions(batch[:len(next)])
		if !yield(batch[:len(next)]) {
			return false
		}
	}
}

func (t *table) prefetchMentions(batch []mention) {
	if len(t.entries) == 0 {
		return
	}
	var indexes [batchSize]uint32
	for i := range batch {
		indexes[i] = max(t.slots[t.home(batch[i].hash)], 1) - 1
	}
	var keys, links [batchSize]uint32
	for i, index := range indexes[:len(batch)] {
		keys[i], links[i] = t.entries[index].key.start, t.entries[index].first
	}
	var sum uint32
	for i := range batch {
		sum += uint32(t.keys[keys[i]])
		if batch[i].Labelled && links[i] != 0 {
			sum += t.vertices[links[i]-1].label
		}
	}
	t.loaded += sum
}

// prefetchRecords does the same for the records of some entries.
func (t *table) prefetchRecords(indexes []uint32) {
	var links [batchSize]uint32
	for i, index := range indexes {
		links[i] = t.entries[index].first
	}
	var records [batchSize]span
	for i, link := range links[:len(indexes)] {
		if link != 0 {
			records[i] = t.vertices[link-1].record
		}
	}
	var sum uint32
	for _, record := range records[:len(indexes)] {
		for at := record.start; at < record.start+record.size; at += 64 {
			sum += uint32(t.arena[at])
		}
	}
	t.loaded += sum
}
