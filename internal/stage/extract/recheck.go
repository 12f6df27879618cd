package extract

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/internal/work"
)

// ErrChanged says that the graph was written while it was being read.
var ErrChanged = errors.New("the graph was written while it was being read")

// expirySlack is how much sooner than noted a cell may be gone. Its time starts to run before its page has been handled.
const expirySlack = 30

// Trail is what one worker saw, as hashes of cells.
type Trail struct {
	ranges []store.TokenRange
	// sums has, for each range, that of the cells which never expire.
	sums []uint64
	// expiring has each of the others, and when it expires, in the order of the scan. Some may be missing the next time.
	expiring *spill.Stream
	buffer   []byte
}

func (t *Trail) hash(c *store.Cell) uint64 {
	t.buffer = binary.BigEndian.AppendUint64(t.buffer[:0], uint64(c.Time))
	t.buffer = janus.AppendField(janus.AppendField(t.buffer, c.Key), c.Column)
	return xxh3.HashSeed(c.Value, xxh3.Hash(t.buffer))
}

func (t *Trail) begin(tokens store.TokenRange) {
	t.ranges = append(t.ranges, tokens)
	t.sums = append(t.sums, 0)
}

func (t *Trail) add(c *store.Cell, expires int64) {
	hash := t.hash(c)
	if c.TTL == 0 {
		t.sums[len(t.sums)-1] += hash
		return
	}
	t.buffer = binary.AppendVarint(binary.BigEndian.AppendUint64(t.buffer[:0], hash), expires)
	t.expiring.Append(t.buffer)
}

// Recheck scans the graph again, counting the ranges as progress. It returns ErrChanged unless it meets the same cells
// with the same times, less those that have expired.
//
// A scan takes time, and a deletion leaves nothing for it to see. But a cell that both scans saw was there between them,
// so if they agree, the export is the graph as it was when the first one ended.
func Recheck(ctx context.Context, space *work.Space, from Source, trails []*Trail) error {
	return space.Lanes(ctx, func(ctx context.Context, lane int) error {
		t := trails[lane]
		earlier := t.expiring.Drain()
		defer earlier.Close()
		for i, tokens := range t.ranges {
			var sum uint64
			same := true
			err := from.scan(ctx, tokens, func(c *store.Cell) bool {
				wanted := t.hash(c)
				if c.TTL == 0 {
					sum += wanted
					return true
				}
				hash, found := nextLasting(earlier, wanted)
				same = found && hash == wanted
				return same
			})
			if err != nil {
				return err
			}
			if !same || sum != t.sums[i] {
				return ErrChanged
			}
			space.Done.Add(1)
		}
		if _, found := nextLasting(earlier, 0); found {
			return ErrChanged
		}
		return nil
	})
}

// nextLasting returns the next hash of a trail that is the wanted one, or that of a cell which cannot have expired yet.
func nextLasting(trail *spill.Reader, wanted uint64) (hash uint64, found bool) {
	for {
		record, more := trail.Next()
		if !more {
			return 0, false
		}
		hash = binary.BigEndian.Uint64(record)
		expires, _ := binary.Varint(record[8:])
		if hash == wanted || expires == never || expires > time.Now().Unix()+expirySlack {
			return hash, true
		}
	}
}
