package fetched

import (
	"bytes"
	"hash/crc32"
	"io"
	"math"

	"github.com/pierrec/lz4/v4"
)

const (
	checksumSize = 4
	// maxStored keeps sums of sizes from overflowing. It is no limit that a disk could reach.
	maxStored = 1 << 50
	// copySize is how much is moved at once.
	copySize = 256 << 10
)

// File is the partitions that a node has sent of one SSTable.
type File struct {
	encoding
	compression
	spool  *Spool
	pieces []piece
}

// piece is a stored chunk, and the part of its plain bytes that belongs to the partitions.
type piece struct {
	at             int64 // in the spool
	size, from, to int
}

// Receive reads one file of a stream. After an error, the stream cannot be read on.
func Receive(stream io.Reader, spool *Spool) (*File, error) {
	in := &fields{in: stream}
	h := readHead(in)
	if in.err != nil {
		return nil, in.err
	}
	r := &receiver{File: &File{encoding: h.encoding, spool: spool}, in: in, buffer: make([]byte, copySize)}
	var err error
	switch {
	case h.isWhole:
		err = r.takeWhole()
	case h.compression != nil:
		r.compression = *h.compression
		err = r.takeChunks(h.sections, h.chunkSizes)
	default:
		err = r.takeBlocks(h.sections)
	}
	if err != nil {
		return nil, err
	}
	return r.File, nil
}

// receiver fills a File.
type receiver struct {
	*File
	in     *fields
	buffer []byte
}

func (r *receiver) takeChunks(sections []section, sizes []int) error {
	var chunks []piece
	var total int64
	for _, size := range sizes {
		chunks = append(chunks, piece{at: total, size: size})
		total += int64(size) + checksumSize
	}
	at, err := r.spool.add(r.in.in, total, r.buffer)
	if err != nil {
		return err
	}
	for i := range chunks {
		chunks[i].at += at
	}
	used, err := r.cut(sections, chunks)
	if err != nil {
		return err
	}
	if used != len(chunks) {
		return damaged("it has chunks outside its sections")
	}
	return r.checkChunks(chunks, nil)
}

// cut makes the pieces of some sections, from the chunks that they touch. It returns how many those are.
func (r *receiver) cut(sections []section, chunks []piece) (used int, _ error) {
	size := int64(r.chunkSize)
	latest := int64(-1)
	for _, s := range sections {
		for from := s.from; from < s.to; {
			if number := from / size; number != latest {
				latest = number
				used++
			}
			if used > len(chunks) {
				return 0, damaged("it has too few chunks")
			}
			p := chunks[used-1]
			p.from = int(from % size)
			p.to = int(min(s.to-latest*size, size))
			r.pieces = append(r.pieces, p)
			from += int64(p.to - p.from)
		}
	}
	return used, nil
}

// checkChunks compares each chunk with its checksum, which follows it unless sums has them all.
func (r *receiver) checkChunks(chunks []piece, sums []byte) error {
	from := window{spool: r.spool, bytes: r.buffer[:0]}
	for i, chunk := range chunks {
		if chunk.size < 0 || chunk.size > 2*maxChunk {
			return damaged("a chunk is said to have %d bytes", chunk.size)
		}
		size := chunk.size
		if sums == nil {
			size += checksumSize
		}
		stored, err := from.read(chunk.at, size)
		if err != nil {
			return err
		}
		sum := stored[chunk.size:]
		if sums != nil {
			sum = sums[i*checksumSize:]
		}
		if crc32.ChecksumIEEE(stored[:chunk.size]) != be.Uint32(sum) {
			return damaged("a chunk does not match its checksum")
		}
	}
	return nil
}

func (r *receiver) takeBlocks(sections []section) error {
	r.compression = compression{inflate: lz4.UncompressBlock, plainFrom: math.MaxInt}
	var left int64
	for _, s := range sections {
		left += s.to - s.from
	}
	for left > 0 {
		block := piece{size: r.in.int32(), to: r.in.int32()}
		if r.in.err != nil {
			return r.in.err
		}
		if block.to <= 0 || int64(block.to) > min(left, maxChunk) || block.size > 2*maxChunk {
			return damaged("a block is said to have %d bytes, and %d when plain", block.size, block.to)
		}
		var err error
		block.at, err = r.spool.add(r.in.in, int64(block.size), r.buffer)
		if err != nil {
			return err
		}
		r.pieces = append(r.pieces, block)
		r.chunkSize = max(r.chunkSize, block.to)
		left -= int64(block.to)
	}
	return nil
}

// takeWhole keeps the data, and of the other components the one that describes its chunks.
func (r *receiver) takeWhole() error {
	type component struct {
		name string
		size int64
	}
	var components []component
	r.in.times(int(r.in.vint()), func() { components = append(components, component{r.in.text(), int64(r.in.vint())}) })
	r.in.blob() // the first key

	var at, size int64
	var chunkList, sums bytes.Buffer
	err := r.in.err
	for i := 0; i < len(components) && err == nil; i++ {
		switch c := components[i]; c.name {
		case "Data.db":
			size = c.size
			at, err = r.spool.add(r.in.in, size, r.buffer)
		case "CompressionInfo.db":
			_, err = io.CopyN(&chunkList, r.in.in, c.size)
		case "CRC.db":
			_, err = io.CopyN(&sums, r.in.in, c.size)
		default:
			_, err = io.CopyN(io.Discard, r.in.in, c.size)
		}
	}
	switch {
	case err != nil:
		return err
	case size == 0:
		return damaged("it has no data")
	case chunkList.Len() > 0:
		return r.cutCompressed(at, size, &chunkList)
	case sums.Len() > checksumSize:
		return r.cutPlain(at, size, sums.Bytes())
	}
	return notUnderstood("has no checksums")
}

// cutCompressed takes CompressionInfo.db: compression | i64 plain size | i32 count | i64 offset of each chunk.
func (r *receiver) cutCompressed(at, size int64, chunkList io.Reader) error {
	in := &fields{in: chunkList}
	r.compression = *readCompression(in)
	plainSize := in.int64()
	var offsets []int64
	in.times(in.int32(), func() { offsets = append(offsets, in.int64()) })
	if in.err == io.EOF || in.err == io.ErrUnexpectedEOF || in.err == nil && (len(offsets) == 0 || offsets[0] != 0) {
		return damaged("its list of chunks is incomplete")
	}
	if in.err != nil {
		return in.err
	}
	chunks := make([]piece, len(offsets))
	for i, end := range append(offsets[1:], size) {
		if end < offsets[i] || end > size {
			return damaged("its chunks are out of order")
		}
		chunks[i] = piece{at: at + offsets[i], size: int(end-offsets[i]) - checksumSize}
	}
	if err := r.checkChunks(chunks, nil); err != nil {
		return err
	}
	if _, err := r.cut([]section{{0, plainSize}}, chunks); err != nil {
		return err
	}
	return r.checkEnd(chunks, plainSize)
}

// checkEnd stands in for a checksum of CompressionInfo.db, which has none: a plain size that is too small would hide partitions.
// Cassandra may add an empty chunk, and pads a last one that it does not compress with zeros. The data itself never ends with one.
func (r *receiver) checkEnd(chunks []piece, plainSize int64) error {
	if plainSize <= 0 {
		return damaged("it has no data")
	}
	from := window{spool: r.spool, bytes: r.buffer[:0]}
	room := make([]byte, r.chunkSize)
	for i := plainSize / int64(r.chunkSize); i < int64(len(chunks)); i++ {
		plain, err := r.inflateChunk(&from, chunks[i], room)
		if err != nil {
			return err
		}
		if int64(len(bytes.TrimRight(plain, "\x00"))) > max(plainSize-i*int64(r.chunkSize), 0) {
			return damaged("it has more data than its list of chunks says")
		}
	}
	return nil
}

// cutPlain takes CRC.db: i32 size of a chunk | u32 CRC32 of each.
func (r *receiver) cutPlain(at, size int64, sums []byte) error {
	chunkSize := int64(be.Uint32(sums))
	sums = sums[4:]
	if chunkSize == 0 || chunkSize > maxChunk || (size+chunkSize-1)/chunkSize > int64(len(sums)/checksumSize) {
		return damaged("its checksums do not cover it")
	}
	r.compression = compression{inflate: copyPlain, chunkSize: int(chunkSize)}
	for from := int64(0); from < size; from += chunkSize {
		length := int(min(chunkSize, size-from))
		r.pieces = append(r.pieces, piece{at: at + from, size: length, to: length})
	}
	return r.checkChunks(r.pieces, sums)
}
