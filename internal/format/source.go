package format

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jgload/internal/source/file/location"
)

const byteOrderMark = "\ufeff"

// source is a file's content as UTF-8: decompressed, hashed, then decoded.
type source struct {
	text       io.Reader
	file       location.Content
	stored     counter // bytes taken from the file
	plain      counter // bytes after decompression
	hash       *xxh3.Hasher
	zstd       *zstd.Decoder
	pipe       *pipeEnd // nil unless the last line needs a line end
	compressed bool
	transcoded bool // the decoder writes U+FFFD for bytes that it cannot read
}

type counter struct {
	io.Reader
	n atomic.Int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n.Add(int64(n))
	return n, err
}

// lookupEncoding returns nil for UTF-8, which is validated rather than decoded.
func lookupEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	enc, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if err != nil || enc == encoding.Replacement {
		return nil, usagef("--encoding %q: expected a name such as utf-8, utf-16le, windows-1252, shift_jis or gbk", name)
	}
	if enc == unicode.UTF8 {
		return nil, nil
	}
	return enc, nil
}

func (f *File) openStored(ctx context.Context) (*source, error) {
	file, err := f.object.Open(ctx)
	if err != nil {
		return nil, blameUser(err)
	}
	s := &source{file: file, hash: xxh3.New()}
	s.stored.Reader = file
	return s, nil
}

// openText starts at the first record.
func (f *File) openText(ctx context.Context) (*source, error) {
	src, err := f.openSource(ctx)
	if err != nil {
		return nil, err
	}
	if f.needsLineEnd {
		src.pipe = &pipeEnd{text: src.text, lineEnd: f.dialect.eol}
		src.text = src.pipe
	}
	if _, err := io.CopyN(io.Discard, src.text, int64(f.start.offset)); err != nil {
		src.close()
		return nil, fmt.Errorf("%s changed after its head was read: %w", f.Path, err)
	}
	return src, nil
}

func (f *File) openSource(ctx context.Context) (*source, error) {
	s, err := f.openStored(ctx)
	if err != nil {
		return nil, err
	}
	enc := f.encoding
	if s.plain.Reader, err = s.decompress(bufio.NewReader(&s.stored)); err != nil {
		s.close()
		return nil, readError(f.Path, 1, err)
	}
	plain := bufio.NewReader(io.TeeReader(&stickyReader{from: &s.plain}, s.hash))
	s.text = plain
	start, _ := plain.Peek(len(byteOrderMark)) // an error comes again with the next read
	utf8Mark := string(start) == byteOrderMark
	s.transcoded = !utf8Mark && (enc != nil || bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")))
	if utf8Mark || s.transcoded { // plain UTF-8 goes straight into the chunks, without a copy
		if enc == nil {
			enc = encoding.Nop
		}
		s.text = transform.NewReader(plain, unicode.BOMOverride(enc.NewDecoder()))
	}
	return s, nil
}

// stickyReader repeats the first error, which bufio.Reader.Peek would otherwise use up.
type stickyReader struct {
	from io.Reader
	err  error
}

func (r *stickyReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.from.Read(p)
	}
	return n, r.err
}

func (s *source) decompress(stored *bufio.Reader) (io.Reader, error) {
	start, err := stored.Peek(10)
	if err != nil && err != io.EOF {
		return nil, err
	}
	switch magic := string(start); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		s.compressed = true
		return gzip.NewReader(stored)
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"), strings.HasPrefix(magic, "\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		s.compressed = true
		s.zstd, err = zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		return s.zstd, err
	case startsBzip2(magic):
		s.compressed = true
		return bzip2.NewReader(stored), nil
	case strings.HasPrefix(magic, "\x04\x22\x4d\x18"), strings.HasPrefix(magic, "\x02\x21\x4c\x18"):
		s.compressed = true
		return lz4.NewReader(stored), nil
	case strings.HasPrefix(magic, "PK\x03\x04"), strings.HasPrefix(magic, "\xfd7zXZ"):
		return nil, errors.New("zip and xz archives and workbooks are not read; unpack the file, or save it as CSV")
	}
	return stored, nil
}

// startsBzip2 asks for the mark of a block or of the end too, or for as much of it as a truncated file has.
func startsBzip2(magic string) bool {
	return len(magic) >= 4 && magic[:3] == "BZh" && isDigit(magic[3]) &&
		(strings.HasPrefix("1AY&SY", magic[4:]) || strings.HasPrefix("\x17rE8P\x90", magic[4:]))
}

// fill appends text to buf until it holds size bytes. Unlike io.ReadFull, it keeps the end of the input (io.EOF) apart
// from the end of a truncated archive (io.ErrUnexpectedEOF).
func (s *source) fill(buf []byte, size int) ([]byte, error) {
	if cap(buf) < size {
		buf = append(make([]byte, 0, size), buf...)
	}
	for len(buf) < size {
		n, err := s.text.Read(buf[len(buf):size])
		buf = buf[:len(buf)+n]
		if err != nil {
			return buf, err
		}
	}
	return buf, nil
}

// estimatePlainSize reads on, to learn the ratio of compression from a fair sample.
func (s *source) estimatePlainSize(size int64) int64 {
	if !s.compressed {
		return size
	}
	// A whole block is taken from the file before any of its text comes, so the sample ends where the next is taken.
	for {
		plain, stored := s.plain.n.Load(), s.stored.n.Load()
		if _, err := io.CopyN(io.Discard, s.text, 16<<10); err != nil { // the Reader reports damage, with its line
			return s.plain.n.Load()
		} else if plain >= 1<<20 && s.stored.n.Load() > stored || plain >= 16<<20 {
			return int64(float64(plain) * (float64(size) / float64(stored)))
		}
	}
}

func (s *source) close() error {
	if s.zstd != nil {
		s.zstd.Close()
	}
	return s.file.Close()
}

// readError blames the input for everything but a failure of the file system.
func readError(path string, line int64, err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return err
	}
	if _, ok := errors.AsType[*location.NotFoundError](err); ok {
		return blameUser(err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the compressed file is truncated: %w", err)
	}
	return &Error{File: path, Line: line, Err: err}
}
