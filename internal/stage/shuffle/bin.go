package shuffle

import (
	"context"
	"math/bits"

	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/radix"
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
	space  *work.Space
	pieces [maxPieces]piece
	byRank radix.Sorter[span]
	tokens tokenSorter
}

// piece is the rows of a narrow range of tokens. An item's key is its row's rank.
type piece struct {
	data []byte
	rows []item
}

// NewSorter returns a sorter that takes up to one of the space's areas.
func NewSorter(space *work.Space) *Sorter {
	return &Sorter{space: space, tokens: tokenSorter{space: space, external: newExternalSorter(space, space.Area/4)}}
}

// Sort is one task: it sends the rows in a part's bins to a sink and frees them, counting their bytes as progress.
// It needs an expander only if there are compact records among them.
func (b *Sorter) Sort(ctx context.Context, plan *Plan, part store.Part, bins []exchange.In, expander Expander, sink store.Sink) error {
	b.tokens.expander = expander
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
	for record := range bin.all {
		lane[b.tokens.rankOf(record)>>shift%splitWays].Append(record)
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
		for record := range lane[i].Drain().All {
			b.tokens.addExternally(record)
		}
		if err := b.tokens.external.drain(ctx, sink); err != nil {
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
			rank := b.tokens.rankOf(row)
			p := &b.pieces[int(rank>>shift)&(count-1)]
			start := len(p.data)
			p.data = append(p.data, row...)
			p.rows = append(p.rows, newItem(rank, start, len(p.data)))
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
		p.data = withSlack(p.data)
		warm(p.data)
		b.byRank.Sort(p.rows)
		for rest := p.rows; len(rest) > 0; {
			n := radix.Tied(rest)
			if err := b.tokens.drain(ctx, p.data, rest[:n], sink); err != nil {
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
