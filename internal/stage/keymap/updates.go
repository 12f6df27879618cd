package keymap

import (
	"context"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// changes returns the packed properties that a vertex record has beside its key, or nil.
func (t *table) changes(v *vertex) []byte {
	if v.record.size == 0 {
		return nil
	}
	var record scan.Vertex
	record.Parse(t.bytes(v.record))
	if _, _, rest := mapping.NextProperty(record.Properties); len(rest) > 0 {
		return rest
	}
	return nil
}

// updateOf returns the values that the input has for a stored vertex, or nil.
func (t *table) updateOf(v *vertex) []byte {
	if !v.updated {
		return nil
	}
	return t.changes(&t.vertices[v.twin-1])
}

func (w *joiner) addUpdate(bin *Bin, v *vertex) {
	w.buffer = binary.BigEndian.AppendUint64(binary.AppendUvarint(w.buffer[:0], uint64(v.label)<<1|1), uint64(v.ref))
	w.buffer = append(w.buffer, w.updateOf(v)...)
	bin.Records.Append(w.buffer)
	bin.relations += ParseVertex(w.buffer).Relations()
	w.mapping.VertexLabels.List[v.label].Use()
	w.updates++
	if len(w.Earlier) > 0 { // which values are left to write, and so their ids, depends on the graph
		w.storedDigest += xxh3.Hash(w.updateOf(v)) * uint64(v.ref|1)
	}
}

// claimForUpdates claims the rows of unique indexes that updates would give their vertices.
func (w *joiner) claimForUpdates(ctx context.Context, claim func(e *entry, record *vertex, self uint64, ix *janus.Index, row []byte)) error {
	var rows rules.UniqueRows
	isUpdated := func(v *vertex) bool { return w.updateOf(v) != nil }
	return w.withValues(ctx, isUpdated, func(e *entry, v *vertex, found stored.Values) {
		label, held := w.mapping.VertexLabels.List[v.label].Name, map[string]bool{}
		final, _ := rules.VertexValues(found.Properties, w.mapping.Unpack(nil, w.updateOf(v)), nil)
		rows.Each(label, found.Properties, func(_ *janus.Index, row []byte) { held[string(row)] = true })
		rows.Each(label, final, func(ix *janus.Index, row []byte) {
			if !held[string(row)] {
				claim(e, &w.vertices[v.twin-1], v.ref.ID(), ix, row)
			}
		})
	})
}

// refuseDoubleUpdates finds a stored vertex that the input updates under two of its keys. Neither update would know of
// the other, and an index on values of both would be wrong. It also refuses to change a key by which the job finds
// vertices, which a resumed job would then miss.
func (j *job) refuseDoubleUpdates(ctx context.Context, m *Map) error {
	if m.Updates == 0 || len(j.mapping.Keys) == 1 {
		return nil
	}
	set := claims.NewSet(j.space, 32*m.Updates)
	if err := j.space.Each(ctx, len(m.Bins), func(_ context.Context, lane, bin int) error {
		for record := range m.Bins[bin].Records.Read().All {
			v := ParseVertex(record)
			if v.Stored == 0 {
				continue
			}
			set.Add(lane, claims.Claim{Subject: binary.BigEndian.AppendUint64(nil, v.Stored.ID())})
			for slot := 0; len(v.Properties) > 0; {
				if slot, _, v.Properties = mapping.NextProperty(v.Properties); j.mapping.Slots[slot].Space != nil {
					return work.Refuse("the input updates %q, and also finds vertices by it; load the two in separate commands", j.mapping.Slots[slot].Name)
				}
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return set.Settle(ctx, func(int) claims.Judge {
		var refusal error
		return claims.Judge{
			Repeat: func(first, _ claims.Claim) []byte {
				refusal = work.Refuse("the input updates the vertex %d under two of its keys; load the two in separate commands", binary.BigEndian.Uint64(first.Subject))
				return nil
			},
			Firsts: func(context.Context, []claims.Claim) error { return refusal },
		}
	})
}
