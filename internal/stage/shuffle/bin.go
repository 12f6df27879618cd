package shuffle

import (
	"bytes"
	"context"
	"fmt"
	"math/bits"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/store"
	"jgload/internal/work"
)

const (
	// pieceSize is about how many bytes of rows are sorted at a time: with their items, they fit a core's own cache.
	pieceSize = 128 << 10
	maxPieces = 512
	// maxPrefetch bounds the next bin, if it is to be read from disk while the current one is sorted.
	maxPrefetch = 48 << 20
	splitWays   = 16
)

// Sorter is the memory in which one task after another sorts.
type Sorter struct {
	space    *work.Space
	pieces   [maxPieces]piece
	spare    []item
	cells    cellSorter
	external externalSorter
}

// piece is the rows of a narrow range of tokens. An item's key is its row's rank.
type piece struct {
	data []byte
	rows []item
}

// NewSorter returns a sorter that takes up to one of the space's areas.
func NewSorter(space *work.Space) *Sorter {
	return &Sorter{space: space, external: newExternalSorter(space, space.Area/4)}
}

// Sort is one task: it sends the rows in a part's bins to a sink and frees them, counting their bytes as progress.
func (b *Sorter) Sort(ctx context.Context, plan *Plan, part store.Part, bins []exchange.In, sink store.Sink) error {
	return b.drainAll(ctx, bins, plan.tables[part.Table].shift, sink)
}

// openBin is a bin that is being drained.
type openBin struct {
	readers    []*spill.Reader
	size, rows int64
}

func (b *Sorter) open(in exchange.In) openBin {
	bin := openBin{size: in.Size(), rows: in.Records()}
	for _, stream := range in {
		bin.readers = append(bin.readers, stream.Drain())
	}
	if bin.size <= min(maxPrefetch, b.space.Area/8) {
		for _, r := range bin.readers {
			r.Prefetch()
		}
	}
	return bin
}

func (bin openBin) all(yield func([]byte) bool) {
	for _, r := range bin.readers {
		r.All(yield)
	}
}

// drainAll drains consecutive bins, in whose ranks all but the low shift bits are fixed.
func (b *Sorter) drainAll(ctx context.Context, bins []exchange.In, shift uint, sink store.Sink) error {
	var next openBin
	for i := range bins {
		bin := next
		if i == 0 {
			bin = b.open(bins[0])
		}
		fits := bin.size+bin.rows*2*itemSize <= b.space.Area/3
		if fits {
			b.scatter(bin, shift)
		}
		if i+1 < len(bins) {
			next = b.open(bins[i+1])
		}
		var err error
		if fits {
			err = b.drainPieces(ctx, bin.size, shift, sink)
		} else {
			err = b.drainLarge(ctx, bin, shift, sink)
		}
		if failure := b.space.Check(ctx); failure != nil {
			return failure // any other error may only follow from it
		}
		if err != nil {
			return err
		}
		if err := sink.Err(); err != nil {
			return err
		}
	}
	return nil
}

// drainLarge splits a bin that does not fit in memory, until what is left is so narrow that a few keys must fill it.
func (b *Sorter) drainLarge(ctx context.Context, bin openBin, shift uint, sink store.Sink) error {
	shift -= uint(bits.TrailingZeros(splitWays))
	smaller := b.space.NewBins(1, splitWays)
	lane := smaller.Lane(0)
	for row := range bin.all {
		key, _ := janus.NextField(row)
		lane[rank(key)>>shift%splitWays].Append(row)
	}
	lane.Finish()
	for i := range lane {
		size := lane[i].Size()
		if size < bin.size*9/10 {
			if err := b.drainAll(ctx, []exchange.In{smaller.Bin(i)}, shift, sink); err != nil {
				return err
			}
			continue
		}
		for row := range lane[i].Drain().All {
			b.external.add(row)
		}
		if err := b.external.drain(ctx, sink); err != nil {
			return err
		}
		b.space.Done.Add(size)
	}
	return nil
}

// pieceBits is how many more bits of the rank pick a piece of a bin of this size.
func pieceBits(size int64, shift uint) uint {
	return min(uint(bits.TrailingZeros(uint(min(work.PowerOfTwo(size/pieceSize), maxPieces)))), shift)
}

func (b *Sorter) scatter(bin openBin, shift uint) {
	count := 1 << pieceBits(bin.size, shift)
	shift -= pieceBits(bin.size, shift)
	size, rows := int(bin.size)/count, int(bin.rows)/count
	for i := range b.pieces {
		p := &b.pieces[i]
		if i >= count {
			*p = piece{}
			continue
		}
		p.data = reserve(p.data, size)
		p.rows = reserve(p.rows, rows)
	}
	for _, r := range bin.readers {
		for row, ok := r.Next(); ok; row, ok = r.Next() {
			key, _ := janus.NextField(row)
			rank := rank(key)
			p := &b.pieces[int(rank>>shift)&(count-1)]
			start := len(p.data)
			p.data = append(p.data, row...)
			p.rows = append(p.rows, item{rank, uint32(start), uint32(len(p.data))})
		}
		r.Close()
	}
}

// reserve returns an empty slice with room for somewhat more than n. It lets go of one that a hot key has blown up.
func reserve[T any](s []T, n int) []T {
	if n > cap(s) || cap(s) > 3*n+4096 {
		return make([]T, 0, n+n/4)
	}
	return s[:0]
}

func (b *Sorter) drainPieces(ctx context.Context, size int64, shift uint, sink store.Sink) error {
	if err := b.space.Check(ctx); err != nil {
		return err
	}
	defer b.space.Done.Add(size)
	for i := range 1 << pieceBits(size, shift) {
		p := &b.pieces[i]
		p.data = append(p.data, make([]byte, slack)...)
		warm(p.data)
		// Tokens are uniform, so the next 16 bits tell nearly all of a piece's apart.
		b.spare = sortItems(p.rows, b.spare, max(int(shift-pieceBits(size, shift))-16, 0), 2)
		for rest := p.rows; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].key == rest[0].key {
				n++
			}
			if err := b.drainToken(ctx, p.data, rest[:n], sink); err != nil {
				return err
			}
			rest = rest[n:]
		}
	}
	return nil
}

// warm reads data into the cache in order, which is many times quicker than the random reads that follow would.
//
//go:noinline
func warm(data []byte) (sum byte) {
	for i := 0; i < len(data); i += 64 {
		sum += data[i]
	}
	return sum
}

// drainToken sends the rows that share a token. Nearly always they share their key too, and their cells fit in memory.
func (b *Sorter) drainToken(ctx context.Context, data []byte, rows []item, sink store.Sink) error {
	key, _ := janus.NextField(data[rows[0].start:])
	var own []byte
	b.cells.reset()
	for i, r := range rows {
		other, cells := janus.NextField(data[r.start:r.end])
		switch {
		case i > 0 && !sameKey(other, key) || b.cells.size() > b.space.Area/8:
			for _, r := range rows {
				b.external.add(data[r.start:r.end])
			}
			return b.external.drain(ctx, sink)
		case !janus.IsVertexRow(cells):
			b.cells.add(data, r.end-uint32(len(cells)), r.end)
		case own == nil:
			own = cells
		default:
			return fmt.Errorf("internal error: two vertices have the row %x", key)
		}
	}
	sink.StartPartition(token(rows[0].key), key)
	if own != nil {
		sink.AddCells(own)
	}
	return b.cells.drain(data, sink)
}

func sameKey(a, b []byte) bool {
	if len(a) == 8 && len(b) == 8 {
		return [8]byte(a) == [8]byte(b)
	}
	return bytes.Equal(a, b)
}
