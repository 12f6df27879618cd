package keymap

import (
	"context"
	"encoding/binary"
	"iter"

	"jgload/internal/stage/claims"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// refuseDoubleUpdates finds a stored vertex that the input updates under two of its keys. Neither update would know of
// the other, and an index on values of both would be wrong.
func refuseDoubleUpdates(ctx context.Context, space *work.Space, m *mapping.Mapping, keys *Map) error {
	if keys.Updates == 0 || len(m.Keys) == 1 {
		return nil
	}
	set := claims.NewSet(space, 32*keys.Updates)
	err := space.Each(ctx, len(keys.Bins), func(_ context.Context, worker, bin int) error {
		return claimUpdated(m, keys.Bins[bin].Records, set.Writer(worker))
	})
	if err != nil {
		return err
	}
	return set.Sorted(ctx, func(_ context.Context, _ int, run iter.Seq[claims.Claim]) error { return refuseRepeatedID(run) })
}

// claimUpdated claims the ids of the stored vertices that a bin updates. It refuses to change a key by which the job finds
// vertices, which a resumed job would then miss.
func claimUpdated(m *mapping.Mapping, records *exchange.Stream, out *claims.Writer) error {
	for record := range records.Read().All {
		v := ParseVertex(record)
		if v.Stored == 0 {
			continue
		}
		out.Add(claims.Claim{Subject: binary.BigEndian.AppendUint64(nil, v.Stored.ID())})
		for packed := v.Properties; len(packed) > 0; {
			slot, _, rest := mapping.NextProperty(packed)
			if key := m.Slots[slot]; key.Space != nil {
				return work.Refuse("the input updates %q, and also finds vertices by it; load the two in separate commands", key.Name)
			}
			packed = rest
		}
	}
	return nil
}

func refuseRepeatedID(run iter.Seq[claims.Claim]) error {
	var previous uint64 // no vertex has the id 0
	for claim := range run {
		id := binary.BigEndian.Uint64(claim.Subject)
		if id == previous {
			return work.Refuse("the input updates the vertex %d under two of its keys; load the two in separate commands", id)
		}
		previous = id
	}
	return nil
}
