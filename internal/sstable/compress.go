package sstable

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/pierrec/lz4/v4"
)

const (
	// A point read checks and decodes a whole chunk, so it is as small as Cassandra's default.
	chunkSize = 16 << 10
	// LZ4 takes longer than a quick disk does. So after a chunk that it could not halve, this many are stored without
	// trying.
	chunksBetweenTrials = 127
)

// compressor turns plain chunks into Data.db.
type compressor struct {
	out          *output
	lz4          lz4.Compressor
	untried      int
	whileWaiting bool
	plainSize    int64
	offsets      []byte
}

func (c *compressor) writeChunk(plain []byte) {
	c.offsets = be.AppendUint64(c.offsets, uint64(c.out.offset()))
	c.plainSize += int64(len(plain))

	start := len(c.out.buf)
	b := binary.LittleEndian.AppendUint32(c.out.buf, uint32(len(plain)))
	hasTime := c.whileWaiting && c.out.isBehind()
	if c.untried > 0 && !hasTime {
		c.untried--
		b = appendLiteralBlock(b, plain)
	} else {
		// Given room for the worst case, compression cannot fail.
		size, _ := c.lz4.CompressBlock(plain, b[len(b):][:lz4.CompressBlockBound(len(plain))])
		b = b[:len(b)+size]
		c.untried = 0
		if size > len(plain)/2 {
			c.untried = chunksBetweenTrials
		}
	}
	c.out.buf = be.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
	c.out.flushIfFull()
}

// appendLiteralBlock appends a valid LZ4 block that holds plain as it is.
func appendLiteralBlock(b, plain []byte) []byte {
	b = append(b, byte(min(len(plain), 15)<<4))
	for rest := len(plain) - 15; rest >= 0; rest -= 255 {
		b = append(b, byte(min(rest, 255)))
	}
	return append(b, plain...)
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
