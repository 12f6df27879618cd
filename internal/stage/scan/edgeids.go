package scan

import (
	"context"
	"sync/atomic"

	"jgload/internal/spill"
	"jgload/internal/work"
)

// anyRepeat drains bins of hashes, and tells whether one of them may be there twice. Nearly every input gives each edge
// an id of its own, and this spares it the exact check, which sorts whole edges.
func anyRepeat(ctx context.Context, space *work.Space, hashes *spill.Bins) (bool, error) {
	var found atomic.Bool
	tables := make([][]uint64, space.Workers)
	err := space.Each(ctx, hashes.Len(), func(_ context.Context, lane, bin int) error {
		var count int64
		for _, stream := range hashes.Bin(bin) {
			count += stream.Size() / 8
		}
		size := work.PowerOfTwo(2 * count)
		if int64(8*size) > space.Area {
			found.Store(true)
		} else if cap(tables[lane]) < size {
			tables[lane] = make([]uint64, size)
		}
		for i, stream := range hashes.Bin(bin) {
			if found.Load() {
				stream.Discard()
				continue
			} else if i == 0 {
				clear(tables[lane][:size])
			}
			if !addAll(tables[lane][:size], stream.Drain()) {
				found.Store(true)
			}
		}
		return nil
	})
	return found.Load(), err
}

// addAll puts hashes into an open table, and returns false at one that is there already.
func addAll(table []uint64, reader *spill.Reader) bool {
	defer reader.Close()
	var buffer [256]uint64
	for batch := reader.Uint64s(buffer[:]); len(batch) > 0; batch = reader.Uint64s(buffer[:]) {
		for _, hash := range batch {
			slot := int(hash>>1) & (len(table) - 1)
			for hash |= 1; table[slot] != 0; slot = (slot + 1) & (len(table) - 1) {
				if table[slot] == hash {
					return false
				}
			}
			table[slot] = hash
		}
	}
	return true
}
