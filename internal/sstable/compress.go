package sstable

import (
	"hash/crc32"
	"math"
	"slices"
	"sort"

	"github.com/pierrec/lz4/v4"
)

const (
	// A point read checks and decodes a whole chunk, so it is as small as Cassandra's default.
	chunkSize = 16 << 10
	// After a chunk that a full search for repeats could not halve, only the framing is compressed in this many.
	chunksBetweenTrials = 127
)

// compressor turns plain chunks into Data.db.
type compressor struct {
	out       *output
	lz4       lz4.Compressor
	untried   int
	plainSize int64
	offsets   []byte
	// rowStarts are the low bits of the plain offset of each row that is not yet in a chunk.
	rowStarts []uint32
}

// writeChunks takes whole chunks, unless they are the last.
func (c *compressor) writeChunks(plain []byte) {
	starts := c.rowStarts
	for chunk := range slices.Chunk(plain, chunkSize) {
		rows := sort.Search(len(starts), func(i int) bool { return starts[i]-uint32(c.plainSize) >= chunkSize })
		c.writeChunk(chunk, starts[:rows])
		starts = starts[rows:]
	}
	c.rowStarts = append(c.rowStarts[:0], starts...)
}

func (c *compressor) writeChunk(plain []byte, rowStarts []uint32) {
	c.offsets = be.AppendUint64(c.offsets, uint64(c.out.offset()))
	c.plainSize += int64(len(plain))

	start := len(c.out.buf)
	b := le.AppendUint32(c.out.buf, uint32(len(plain)))
	if c.untried > 0 {
		c.untried--
		b = appendFramingBlock(b, plain, rowStarts)
	} else {
		// Given room for the worst case, compression cannot fail.
		size, _ := c.lz4.CompressBlock(plain, b[len(b):][:lz4.CompressBlockBound(len(plain))])
		b = b[:len(b)+size]
		if size > len(plain)/2 {
			c.untried = chunksBetweenTrials
		}
	}
	c.out.buf = be.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
	c.out.flushIfFull()
}

// encodeInfo gives CompressionInfo.db: the head | u64 plain size | u32 count | u64 offset of each chunk.
func (c *compressor) encodeInfo() []byte {
	b := be.AppendUint64(compressionHead(), uint64(c.plainSize))
	return append(be.AppendUint32(b, uint32(len(c.offsets)/8)), c.offsets...)
}

func compressionHead() []byte {
	b := appendShortBytes(nil, []byte("LZ4Compressor"))
	b = be.AppendUint32(b, 0) // no options
	b = be.AppendUint32(b, chunkSize)
	return be.AppendUint32(b, math.MaxInt32) // every chunk is an LZ4 block, however long
}

// ratio leaves out the checksums, as Cassandra does.
func (c *compressor) ratio() float64 {
	return float64(c.out.offset()-int64(len(c.offsets)/8*4)) / float64(c.plainSize)
}
