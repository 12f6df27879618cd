package location

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
)

// MaxZstdWindow bounds the memory that a zstd stream can ask for.
const MaxZstdWindow = 128 << 20

// peekSize is how far a member is read again from its start, rather than unpacked, to serve a ReadAt.
const peekSize = 4 << 10

// The methods of compression that archive/zip has no name for.
const (
	methodBzip2 = 12
	methodZstd  = 93
)

var unsupportedMethods = map[uint16]string{9: "Deflate64", 14: "LZMA", 95: "xz", 98: "PPMd"}

var errChecksum = errors.New("the zip archive is damaged: this file does not match its checksum")

// member is where a file lies in a zip archive. Unlike a zip.File, it keeps no archive open.
type member struct {
	openArchive        func(context.Context) (Content, error)
	offset, storedSize int64
	size               int64
	method             uint16
	checksum           uint32
	tempDir            string
}

func newMember(archive Object, entry *zip.File, tempDir string) (*member, error) {
	const encrypted = 1
	switch method := entry.Method; {
	case entry.Flags&encrypted != 0:
		return nil, errors.New("the file is encrypted; unpack the archive with its password, and name the folder")
	case entry.Mode()&fs.ModeSymlink != 0:
		return nil, errors.New("the archive has only a symbolic link of this name; pack the file itself")
	case method != zip.Store && method != zip.Deflate && method != methodBzip2 && method != methodZstd:
		return nil, fmt.Errorf("the file is packed with %s, and only Deflate, bzip2 and zstd are read; unpack the archive, and name the folder",
			cmp.Or(unsupportedMethods[method], fmt.Sprint("method ", method)))
	}
	offset, err := entry.DataOffset()
	if err != nil && !isOfStorage(err) {
		err = errors.New("the zip archive is damaged, or is one part of several: this file is not where its list says")
	}
	return &member{
		openArchive: archive.Open, offset: offset, storedSize: int64(entry.CompressedSize64), size: int64(entry.UncompressedSize64),
		method: entry.Method, checksum: entry.CRC32, tempDir: tempDir,
	}, err
}

func (m *member) open(ctx context.Context) (Content, error) {
	archive, err := m.openArchive(ctx)
	if err != nil {
		return nil, err
	}
	return &memberContent{member: m, ctx: ctx, archive: archive, stream: m.newStream(ctx, archive)}, nil
}

// memberContent streams a member. For ReadAt, which Parquet needs, it first unpacks it to a file that has no name.
type memberContent struct {
	*member
	ctx     context.Context
	archive Content
	stream  *memberStream

	unpacking sync.Once
	unpacked  *os.File
	unpackErr error
}

func (c *memberContent) Read(p []byte) (int, error) { return c.stream.Read(p) }

func (c *memberContent) ReadAt(p []byte, offset int64) (int, error) {
	if offset == 0 && len(p) <= peekSize {
		return c.peek(p)
	}
	c.unpacking.Do(func() { c.unpackErr = c.unpack() })
	if c.unpackErr != nil {
		return 0, c.unpackErr
	}
	return c.unpacked.ReadAt(p, offset)
}

func (c *memberContent) peek(p []byte) (int, error) {
	stream := c.newStream(c.ctx, c.archive)
	defer stream.close()
	n, err := io.ReadFull(stream, p[:min(int64(len(p)), c.size)])
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (c *memberContent) unpack() (err error) {
	c.unpacked, err = os.CreateTemp(c.tempDir, "jgload-member-")
	if err != nil {
		return err
	}
	if err := os.Remove(c.unpacked.Name()); err != nil {
		return err
	}
	stream := c.newStream(c.ctx, c.archive)
	defer stream.close()
	_, err = io.Copy(c.unpacked, stream)
	return err
}

func (c *memberContent) Close() error {
	c.stream.close()
	if c.unpacked != nil {
		c.unpacked.Close()
	}
	return c.archive.Close()
}

// memberStream decompresses a member from its start, and checks it.
type memberStream struct {
	ctx    context.Context
	member *member
	stored io.Reader
	plain  io.Reader // nil until the first Read
	left   int64
	sum    uint32
	err    error
}

func (m *member) newStream(ctx context.Context, archive io.ReaderAt) *memberStream {
	source := &readAhead{from: io.NewSectionReader(archive, m.offset, m.storedSize)}
	return &memberStream{ctx: ctx, member: m, stored: io.NewSectionReader(source, 0, m.storedSize), left: m.size}
}

// Read gives the last bytes only if the checksum is right, as a parser that has seen its end need not ask for more.
func (s *memberStream) Read(p []byte) (n int, err error) {
	if s.plain == nil {
		s.plain, s.err = newUnpacker(s.member.method, s.stored)
	}
	if err := cmp.Or(s.err, context.Cause(s.ctx)); err != nil {
		return 0, err
	}
	n, s.err = s.plain.Read(p[:min(int64(len(p)), s.left)])
	s.sum = crc32.Update(s.sum, crc32.IEEETable, p[:n])
	s.left -= int64(n)
	switch {
	case s.left == 0 && s.sum == s.member.checksum:
		s.err = io.EOF
	case isOfStorage(s.err):
	case s.left == 0 || s.err == io.EOF:
		n, s.err = 0, errChecksum
	case s.err != nil:
		s.err = fmt.Errorf("the zip archive is damaged: %v", s.err)
	}
	return n, s.err
}

func (s *memberStream) close() {
	if decoder, ok := s.plain.(*zstd.Decoder); ok {
		decoder.Close()
	}
}

func newUnpacker(method uint16, stored io.Reader) (io.Reader, error) {
	switch method {
	case zip.Deflate:
		return flate.NewReader(bufio.NewReader(stored)), nil
	case methodBzip2:
		return bzip2.NewReader(stored), nil
	case methodZstd:
		return zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxZstdWindow))
	}
	return stored, nil
}
