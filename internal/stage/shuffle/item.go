package shuffle

import (
	"slices"

	"jgload/internal/stage/radix"
)

// item is the place of a record or a cell, with a number that orders it.
type item = radix.Item[span]

const itemSize = 16

func newItem(key uint64, start, end int) item {
	return item{Key: key, Value: span{uint32(start), uint32(end)}}
}

// span is a place in a buffer.
type span struct{ start, end uint32 }

func (s span) in(data []byte) []byte { return data[s.start:s.end] }

// slack is how far past its end a buffer may be read, so that short cells can be copied as blocks of one size.
const slack = 128

func withSlack(data []byte) []byte { return slices.Grow(data, slack) }
