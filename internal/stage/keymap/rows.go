package keymap

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
	"jgload/schema"
)

// MatchRows gives vertex records whose keys were made up, as PLACE:CONTENT, the keys of stored vertices with the same
// content, since a row that has moved in its file is still that vertex. Each stored vertex is matched at most once.
// The keys are those of one slot, and stored must hold all vertices that have one, as Options.Stored does.
func MatchRows(ctx context.Context, space *work.Space, spool *scan.Spool, stored *spill.Bins, slot int) error {
	rows := claims.NewSet(space, 2*spool.VertexBytes)
	input, labels := spool.Vertices, spool.VertexLabels
	matched := space.NewBins(space.Workers, input.Len())
	defer matched.Finish()
	spool.Vertices = matched
	spool.VertexLabels = slices.Repeat([]mapping.LabelNumbers{jobNumbers(labels)}, space.Workers)
	err := space.Each(ctx, input.Len(), func(_ context.Context, worker, bin int) error {
		in := Input{Vertices: exchange.Bin(input, bin), Stored: exchange.Bin(stored, bin)}
		claimContents(slot, labels, in, rows.Writer(worker), &matched.Lane(worker)[bin])
		return nil
	})
	if err != nil {
		return err
	}
	return rows.Sorted(ctx, func(_ context.Context, worker int, run iter.Seq[claims.Claim]) error {
		giveStoredKeys(slot, run, matched.Lane(worker))
		return nil
	})
}

// jobNumbers is for records in which the label numbers of all the tasks have been turned into the job's.
func jobNumbers(tasks []mapping.LabelNumbers) mapping.LabelNumbers {
	return mapping.SameNumbers(int(slices.Max(slices.Concat(tasks...))) + 1)
}

// What a claim on a row's content holds. The stored keys sort first.
const (
	storedKey byte = iota
	inputRecord
)

// claimContents is one task: it drains a bin's vertices into claims on their content, beside those of the stored keys.
// Vertices with keys of another slot go to others. All get the job's label numbers.
func claimContents(slot int, labels []mapping.LabelNumbers, in Input, rows *claims.Writer, others *exchange.Stream) {
	for record := range in.Stored.Read {
		if keySlot, v := parseStored(record); keySlot == slot {
			_, content := splitRowKey(v.Key)
			rows.Add(claims.Claim{Subject: content, Payload: append([]byte{storedKey}, v.Key...)})
		}
	}
	var v scan.Vertex
	var payload []byte
	for task, stream := range in.Vertices {
		for record := range stream.Drain().All {
			v.Parse(record)
			v.Label = labels[task][v.Label]
			payload = v.Append(append(payload[:0], inputRecord))
			if v.Slot != slot {
				others.Append(payload[1:])
				continue
			}
			_, content := splitRowKey(v.Key)
			rows.Add(claims.Claim{Subject: content, Payload: payload})
		}
	}
}

// giveStoredKeys is one task: it writes the vertices in a bin of claims to the bins of their new keys.
func giveStoredKeys(slot int, run iter.Seq[claims.Claim], out exchange.Out) {
	var equal equalRows
	var v scan.Vertex
	var record []byte
	for row := range run {
		if !bytes.Equal(row.Subject, equal.content) {
			equal = equalRows{content: slices.Clone(row.Subject)}
		}
		if row.Payload[0] == storedKey {
			equal.stored = append(equal.stored, slices.Clone(row.Payload[1:]))
			continue
		}
		v.Parse(row.Payload[1:])
		key := equal.keyFor(v.Key)
		_, _, values := mapping.NextProperty(v.Properties)
		v.Properties = append(mapping.AppendProperty(nil, slot, key), values...)
		record = v.Append(record[:0])
		out.For(scan.Hash(slot, key)).Append(record)
	}
}

// equalRows hands out the keys of the stored vertices with one content.
type equalRows struct {
	content []byte
	stored  [][]byte // sorted
	taken   int
}

// keyFor returns the next stored key, and once all are taken one that is like the given key but none of them.
func (e *equalRows) keyFor(key []byte) []byte {
	if e.taken < len(e.stored) {
		e.taken++
		return e.stored[e.taken-1]
	}
	for {
		if _, isStored := slices.BinarySearchFunc(e.stored, key, bytes.Compare); !isStored {
			return key
		}
		place, content := splitRowKey(key)
		key = janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: slices.Concat(place, []byte("+:"), content)})
	}
}

func splitRowKey(bare []byte) (place, content []byte) {
	key, _ := janus.ReadValue(schema.String, bare)
	colon := bytes.LastIndexByte(key.Bytes, ':')
	return key.Bytes[:max(colon, 0)], key.Bytes[colon+1:]
}
