package elements

import (
	"context"
	"encoding/binary"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/schema"
)

// Sent is what Send has done with a part.
type Sent struct {
	// Samples must now be in edgestore, each as a column or as the start of one.
	Samples []store.Sample
	Expired Expired
}

// Send drains the streams of a part into a sender, less the elements that have expired by now.
func Send(ctx context.Context, sender store.Sender, info *store.Info, streams []*spill.Stream) (sent Sent, err error) {
	count := 0
	err = sender.Send(ctx, func(yield func([]byte) bool) {
		for _, stream := range streams {
			for record := range stream.Drain().All {
				if sent.Expired.drops(record) {
					continue
				}
				count++
				if count&(count-1) == 0 {
					sent.Samples = appendSample(sent.Samples, info, record)
				}
				if !yield(record) {
					return
				}
			}
		}
	})
	return sent, err
}

// numberAt returns one of the numbers with which a record starts.
func numberAt(record []byte, i int) uint64 { return binary.BigEndian.Uint64(record[1+8*i:]) }

// appendSample leaves out what may expire, and partitioned vertices, whose rows only the server knows.
func appendSample(samples []store.Sample, info *store.Info, record []byte) []store.Sample {
	vertex := numberAt(record, 0)
	if record[0] == expiringMark || int64(vertex) < 0 || !janus.IsOrdinary(vertex) {
		return samples
	}
	sample := store.Sample{Key: info.Settings.IDLayout().AppendRowKey(nil, vertex), Column: janus.ExistsColumn}
	if record[0] != 'e' && record[0] != 'c' {
		return append(samples, sample)
	}
	target := numberAt(record, 1)
	label := info.Catalog.EdgeLabelByID(numberAt(record, 2))
	if label.TTL > 0 || janus.NamespaceOf(target) == janus.StaticIDs {
		return samples
	}
	sample.Column = label.Head(schema.Out)
	if int64(target) > 0 {
		sample.Column = label.EdgePrefix(target)
	}
	return append(samples, sample)
}
