package sstable

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"github.com/pierrec/lz4/v4"
)

// chunkReader decompresses Data.db from start to end.
type chunkReader struct {
	file     *os.File
	size     int64
	infoPath string
	offsets  []byte // of the chunks not yet read
	stored   [2 * chunkSize]byte
	plain    [chunkSize]byte
	unread   []byte
}

func openChunks(base string) (*chunkReader, error) {
	r := &chunkReader{infoPath: base + "-" + componentNames[compressionFile]}
	info, err := os.ReadFile(r.infoPath)
	if err != nil {
		return nil, err
	}
	const sizeAndCount = 12
	rest, ok := bytes.CutPrefix(info, compressionHead())
	if !ok || len(rest) < sizeAndCount || len(rest)-sizeAndCount != 8*int(be.Uint32(rest[8:])) {
		return nil, damaged(r.infoPath, "its head is wrong")
	}
	r.offsets = rest[sizeAndCount:]
	path := base + "-" + componentNames[dataFile]
	stat, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	r.size = stat.Size()
	r.file, err = os.Open(path)
	return r, err
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if len(r.offsets) == 0 {
			return 0, io.EOF
		}
		start, end := int64(be.Uint64(r.offsets)), r.size
		if r.offsets = r.offsets[8:]; len(r.offsets) > 0 {
			end = int64(be.Uint64(r.offsets))
		}
		if err := r.load(start, end); err != nil {
			return 0, damaged(r.file.Name()+" or "+r.infoPath, fmt.Sprintf("chunk at %d: %v", start, err))
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *chunkReader) load(start, end int64) error {
	if start < 0 || end < start || end-start <= 8 || end-start > int64(len(r.stored)) {
		return fmt.Errorf("it ends at %d", end)
	}
	stored := r.stored[:end-start]
	if _, err := r.file.ReadAt(stored, start); err != nil {
		return err
	}
	body := stored[:len(stored)-4]
	if got, want := crc32.ChecksumIEEE(body), be.Uint32(stored[len(body):]); got != want {
		return fmt.Errorf("its CRC32 is %08x, not %08x", got, want)
	}
	n, err := lz4.UncompressBlock(body[4:], r.plain[:])
	r.unread = r.plain[:n]
	return err
}

// replay feeds w the partitions in plain. It skips the framing, which w writes anew.
func replay(plain io.Reader, w *Writer) error {
	in := fieldReader{in: bufio.NewReader(plain)}
	var key, column, value []byte
	for in.err == nil && w.err == nil {
		if _, err := in.in.Peek(1); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		key = in.bytes(key, uint64(in.byte())<<8|uint64(in.byte()), maxKeySize)
		value = in.bytes(value, uint64(len(live)), maxValueSize)
		w.StartPartition(Token(key), key)
		for in.byte() == rowFlags && w.err == nil {
			column, value = column[:0], value[:0]
			if in.byte() == fullColumn {
				column = in.bytes(column, in.vint(), maxColumnSize)
			}
			in.vint() // size
			in.vint() // size of the previous row
			in.vint() // timestamp
			if in.byte() == fullCell {
				value = in.bytes(value, in.vint(), maxValueSize)
			}
			w.AddRow(column, value)
		}
	}
	return cmp.Or(in.err, w.err)
}

// fieldReader gives zeros after its first error.
type fieldReader struct {
	in  *bufio.Reader
	err error
}

func (r *fieldReader) byte() (b byte) {
	if r.err == nil {
		b, r.err = r.in.ReadByte()
	}
	return b
}

func (r *fieldReader) vint() (v uint64) {
	if r.err == nil {
		v, r.err = readVint(r.in)
	}
	return v
}

func (r *fieldReader) bytes(buf []byte, size, limit uint64) []byte {
	if r.err == nil && size > limit {
		r.err = fmt.Errorf("a field claims %d bytes", size)
	}
	if r.err != nil {
		return buf[:0]
	}
	buf = slices.Grow(buf[:0], int(size))[:size]
	_, r.err = io.ReadFull(r.in, buf)
	return buf
}

func readVint(in io.ByteReader) (uint64, error) {
	b, err := in.ReadByte()
	extra := bits.LeadingZeros8(^b)
	v := uint64(b & (0xff >> extra))
	for ; extra > 0 && err == nil; extra-- {
		b, err = in.ReadByte()
		v = v<<8 | uint64(b)
	}
	return v, err
}

// checkByReplay finds damage in any component of a file set that this package wrote, without its Info.
// It derives all components anew from the rows in Data.db, so it costs more than writing them did;
// Info.Check only reads.
func checkByReplay(base string) error {
	timestamp, err := readTimestamp(base + "-" + componentNames[statisticsFile])
	if err != nil {
		return err
	}
	filter, err := os.Stat(base + "-" + componentNames[filterFile])
	if err != nil {
		return err
	}
	chunks, err := openChunks(base)
	if err != nil {
		return err
	}
	defer chunks.file.Close()

	w := newWriter(timestamp, max(1, int(filter.Size()-filterHeadSize)/8), false)
	w.base = base
	if err := replay(chunks, w); errors.Is(err, ErrDamaged) {
		return err
	} else if err != nil {
		return damaged(chunks.file.Name(), err.Error())
	}
	info, err := w.finish()
	if err != nil || info.Partitions == 0 {
		return damaged(chunks.file.Name(), "it ends too soon")
	}
	return info.Check(filepath.Dir(base))
}

// readTimestamp takes the base timestamp from the last part of Statistics.db.
func readTimestamp(path string) (int64, error) {
	const lastOffsetAt = 8 + 3*8 + 4
	b, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	if len(b) >= lastOffsetAt+4 {
		if offset := int64(be.Uint32(b[lastOffsetAt:])); offset < int64(len(b)) {
			if delta, err := readVint(bytes.NewReader(b[offset:])); err == nil {
				return int64(delta) + timestampEpoch, nil
			}
		}
	}
	return 0, damaged(path, "it has no header")
}
