package keymap

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
	"jgload/schema"
)

// MatchRows gives vertex records whose keys were made up, as PLACE:CONTENT, the keys of stored vertices with the same
// content, since a row that has moved in its file is still that vertex. Each stored vertex is matched at most once.
// The keys are those of one slot, and stored must hold all vertices that have one, as Options.Stored does.
func MatchRows(ctx context.Context, space *work.Space, spool *scan.Spool, stored *spill.Bins, slot int) error {
	const storedKey, inputRecord = 0, 1
	rows := claims.NewSet(space, 2*spool.VertexBytes)
	input, matched := spool.Vertices, space.NewBins(space.Workers, spool.Vertices.Len())
	spool.Vertices = matched
	defer matched.Finish()
	if err := space.Each(ctx, input.Len(), func(_ context.Context, lane, bin int) error {
		for _, stream := range stored.Bin(bin) {
			for record := range stream.Read().All {
				if keySlot, v := parseStored(record); keySlot == slot {
					_, content := splitRowKey(v.Key)
					rows.Add(lane, claims.Claim{Subject: content, Payload: append([]byte{storedKey}, v.Key...)})
				}
			}
		}
		var v scan.Vertex
		for _, stream := range input.Bin(bin) {
			for record := range stream.Drain().All {
				if v.Parse(record); v.Slot != slot {
					matched.Lane(lane)[bin].Append(record)
					continue
				}
				_, content := splitRowKey(v.Key)
				rows.Add(lane, claims.Claim{Subject: content, Payload: append([]byte{inputRecord}, record...)})
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return rows.Sorted(ctx, func(_ context.Context, lane int, run iter.Seq[claims.Claim]) error {
		var equal equalRows
		for row := range run {
			if !bytes.Equal(row.Subject, equal.content) {
				equal = equalRows{content: slices.Clone(row.Subject)}
			}
			if row.Payload[0] == storedKey {
				equal.stored = append(equal.stored, slices.Clone(row.Payload[1:]))
				continue
			}
			var v scan.Vertex
			record := row.Payload[1:]
			v.Parse(record)
			key := equal.keyFor(v.Key)
			_, _, values := mapping.NextProperty(v.Properties)
			head := binary.AppendUvarint(slices.Clone(record[:len(record)-len(v.Properties)]), uint64(slot))
			matched.Lane(lane).For(scan.Hash(slot, key)).Append(append(janus.AppendField(head, key), values...))
		}
		return nil
	})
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
		key = janus.AppendValue(nil, &schema.Value{Type: schema.String, Bytes: slices.Concat(place, []byte("+:"), content)})
	}
}

func splitRowKey(bare []byte) (place, content []byte) {
	key, _ := janus.ReadValue(schema.String, bare)
	colon := bytes.LastIndexByte(key.Bytes, ':')
	return key.Bytes[:max(colon, 0)], key.Bytes[colon+1:]
}
