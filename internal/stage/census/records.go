package census

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"

	"jgload/internal/stage/exchange"
	"jgload/internal/stage/keymap"
)

// handle names a vertex, new or stored, in few bytes. A stored vertex's is its id, which is even.
type handle uint64

func newHandle(number uint64) handle { return handle(number<<1 | 1) }

func handleOf(ref keymap.Ref) handle {
	if ref.Kind() == keymap.New {
		return newHandle(ref.Number())
	}
	return handle(ref.ID())
}

func (h handle) isNew() bool { return h&1 == 1 }

// hash picks a bin by its top half, and a share of that by its bottom half.
func (h handle) hash() uint64 {
	high, low := bits.Mul64(uint64(h), 0x9e3779b97f4a7c15)
	return (high ^ low ^ low>>29) * 0xbf58476d1ce4e5b9
}

// recorder makes records, and counts its steps as progress. It belongs to one goroutine.
type recorder struct {
	progress *atomic.Int64
	buffer   []byte
	steps    int64
	_        [64]byte // keeps the recorders of two workers out of one cache line
}

// record is valid until the next.
func (r *recorder) record(h handle, a, b uint64, rest []byte) []byte {
	r.buffer = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(r.buffer[:0], uint64(h)), a), b)
	r.buffer = append(r.buffer, rest...)
	return r.buffer
}

// step counts in batches, so that workers do not fight over the counter.
func (r *recorder) step() {
	const batch = 1 << 12
	r.steps++
	if r.steps == batch {
		r.flushSteps()
	}
}

func (r *recorder) flushSteps() {
	r.progress.Add(r.steps)
	r.steps = 0
}

func parse(record []byte) (h handle, a, b uint64, rest []byte) {
	first, i := binary.Uvarint(record)
	a, j := binary.Uvarint(record[i:])
	b, k := binary.Uvarint(record[i+j:])
	return handle(first), a, b, record[i+j+k:]
}

func read(in exchange.In, yield func(h handle, a, b uint64, rest []byte)) {
	for record := range in.Read {
		yield(parse(record))
	}
}
