package fetched

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/zeebo/xxh3"
)

// Agree reports whether each cell that Merge would yield is on so many of the replicas, and they have no others. Only then
// would a read of them have nothing to repair. The replicas may hold different tokens.
func Agree(ctx context.Context, replicas []Replica, copies int, q Query) (bool, error) {
	now := q.Now()
	q.Now = func() time.Time { return now } // A cell must not expire between two of the merges.
	merged, err := addUp(ctx, replicas, q)
	if err != nil {
		return false, err
	}
	var apart uint64
	for _, replica := range replicas {
		own, err := addUp(ctx, []Replica{replica}, q)
		if err != nil {
			return false, err
		}
		apart += own
	}
	return apart == merged*uint64(copies), nil
}

// addUp returns the sum of the cells' hashes.
func addUp(ctx context.Context, replicas []Replica, q Query) (sum uint64, err error) {
	var place []byte
	err = Merge(ctx, replicas, q, func(c *Cell) bool {
		place = binary.AppendUvarint(place[:0], uint64(len(c.Key)))
		place = append(append(place, c.Key...), c.Column...)
		sum += xxh3.HashSeed(c.Value, xxh3.HashSeed(place, uint64(c.Time)))
		return true
	})
	return sum, err
}
