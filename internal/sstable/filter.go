package sstable

import (
	"math"
	"math/bits"
)

// Cassandra's own choice for its default false-positive chance.
const (
	falsePositiveChance = 0.01
	filterHashes        = 5
	filterBitsPerKey    = 10
)

const filterHeadSize = 8

// Set one by one, each bit would miss the CPU's cache. So bits wait in a queue for each region of the filter, until
// there are several for each cache line of it.
const (
	regionShift = 21 // 256 KiB
	regionQueue = 32 << 10
)

// filter is the bloom filter, held as Filter.db: u32 hashes | u32 count of 64-bit words | bits.
type filter struct {
	file             []byte
	size, reciprocal uint64
	queues           [][]uint32
}

func filterWords(partitions int) int { return max(partitions, 1024)*filterBitsPerKey/64 + 1 }

func newFilter(words int) filter {
	file := make([]byte, filterHeadSize+8*words)
	be.PutUint32(file, filterHashes)
	be.PutUint32(file[4:], uint32(words))
	size := 64 * uint64(words)
	f := filter{file: file, size: size, reciprocal: math.MaxUint64 / size, queues: make([][]uint32, size>>regionShift+1)}
	for region := range f.queues {
		f.queues[region] = make([]uint32, 0, regionQueue)
	}
	return f
}

// add sets the bits |h2 + i*h1| mod size. Multiplying by the reciprocal gives a quotient that is at most one short, and
// is several times faster than dividing.
func (f *filter) add(h1, h2 uint64) {
	for range filterHashes {
		sign := uint64(int64(h2) >> 63)
		magnitude := h2 ^ sign - sign
		quotient, _ := bits.Mul64(magnitude, f.reciprocal)
		bit := magnitude - quotient*f.size - f.size
		bit += f.size & uint64(int64(bit)>>63)
		queue := &f.queues[bit>>regionShift]
		*queue = append(*queue, uint32(bit&(1<<regionShift-1)))
		if len(*queue) == regionQueue {
			f.setQueued(int(bit >> regionShift))
		}
		h2 += h1
	}
}

func (f *filter) setQueued(region int) {
	set := f.file[filterHeadSize+region<<(regionShift-3):]
	for _, bit := range f.queues[region] {
		set[bit>>3] |= 1 << (bit & 7)
	}
	f.queues[region] = f.queues[region][:0]
}

func (f *filter) encode() []byte {
	for region := range f.queues {
		f.setQueued(region)
	}
	return f.file
}
