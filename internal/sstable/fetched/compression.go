package fetched

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// maxChunk is far above the 16 to 256 KiB that tables are given.
const maxChunk = 16 << 20

// compression is how a file's chunks are stored.
type compression struct {
	inflate   inflater
	chunkSize int // when plain
	plainFrom int // a chunk that is stored in so many bytes is not compressed
}

// inflater returns how much of plain it has filled. It writes nothing past its length.
type inflater func(stored, plain []byte) (int, error)

var inflaters = map[string]inflater{
	"LZ4Compressor":     inflateSizedLZ4,
	"SnappyCompressor":  inflateSnappy,
	"DeflateCompressor": inflateZlib,
	"ZstdCompressor":    inflateZstd,
	"NoopCompressor":    copyPlain,
}

func readCompression(in *fields) *compression {
	name := in.text()
	in.times(in.int32(), func() { // options, of which none matters to a reader
		in.text()
		in.text()
	})
	c := &compression{inflate: inflaters[name], chunkSize: in.int32(), plainFrom: in.int32()}
	if c.inflate == nil {
		in.fail(notUnderstood("has the compressor %.40q", name))
	}
	if c.chunkSize <= 0 || c.chunkSize > maxChunk {
		in.fail(notUnderstood("has chunks of %d bytes", c.chunkSize))
	}
	return c
}

var errSize = errors.New("it has the wrong size")

func copyPlain(stored, plain []byte) (int, error) { return copy(plain, stored), nil }

func inflateSizedLZ4(stored, plain []byte) (int, error) {
	if len(stored) < 4 {
		return 0, errSize
	}
	size, err := lz4.UncompressBlock(stored[4:], plain)
	if err == nil && size != int(binary.LittleEndian.Uint32(stored)) {
		return 0, errSize
	}
	return size, err
}

func inflateSnappy(stored, plain []byte) (int, error) {
	size, err := snappy.DecodedLen(stored)
	if err != nil || size > len(plain) {
		return 0, errSize
	}
	_, err = snappy.Decode(plain, stored)
	return size, err
}

func inflateZlib(stored, plain []byte) (int, error) {
	in, err := zlib.NewReader(bytes.NewReader(stored))
	if err != nil {
		return 0, err
	}
	size, err := io.ReadFull(in, plain)
	if err == io.ErrUnexpectedEOF { // The last chunk is shorter.
		err = nil
	}
	return size, err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func inflateZstd(stored, plain []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	inflated, err := decoder.DecodeAll(stored, plain[:0:len(plain)])
	return copy(plain, inflated), err
}
