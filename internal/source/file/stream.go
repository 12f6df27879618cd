package file

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jgload/internal/format"
	"jgload/internal/source/file/location"
)

// stream is a file's content as UTF-8: decompressed, hashed, then decoded.
type stream struct {
	text       io.Reader
	file       location.Content
	size       int64   // of the file
	stored     counter // bytes taken from the file
	plain      counter // bytes after decompression
	hash       *xxh3.Hasher
	release    func()   // frees the decompressor
	pipe       *pipeEnd // nil unless the last line needs a line end
	compressed bool
	transcoded bool // the decoder writes U+FFFD for bytes that it cannot read
}

// openStored returns a stream that has no text yet.
func openStored(ctx context.Context, object location.Object) (*stream, error) {
	opened, err := openObject(ctx, object)
	if err != nil {
		return nil, err
	}
	s := &stream{file: opened, size: object.Size, hash: xxh3.New(), release: func() {}}
	s.stored.Reader = opened
	return s, nil
}

// openText starts at the body's first record.
func openText(ctx context.Context, object location.Object, body format.Body, needsLineEnd bool) (*stream, error) {
	s, err := openStored(ctx, object)
	if err != nil {
		return nil, err
	}
	if err := s.decompress(); err != nil {
		s.Close()
		return nil, format.ReadError(object.Path, 1, err)
	}
	s.decode(body.Encoding)
	if needsLineEnd {
		s.pipe = &pipeEnd{text: s.text, lineEnd: body.LineEnd}
		s.text = s.pipe
	}
	if _, err := io.CopyN(io.Discard, s.text, int64(body.Start.Offset)); err != nil {
		s.Close()
		return nil, fmt.Errorf("%s changed after its head was read: %w", object.Path, err)
	}
	return s, nil
}

// decode makes text of the decompressed bytes. A byte-order mark wins over the encoding.
func (s *stream) decode(enc encoding.Encoding) {
	plain := bufio.NewReader(io.TeeReader(&stickyReader{from: &s.plain}, s.hash))
	start, _ := plain.Peek(len(format.ByteOrderMark)) // an error comes again with the next read
	utf8Mark := string(start) == format.ByteOrderMark
	utf16Mark := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	s.transcoded = !utf8Mark && (enc != nil || utf16Mark)
	if !utf8Mark && !s.transcoded {
		s.text = plain // plain UTF-8 goes straight into the chunks, without a copy
		return
	}
	if enc == nil {
		enc = encoding.Nop
	}
	s.text = transform.NewReader(plain, unicode.BOMOverride(enc.NewDecoder()))
}

func (s *stream) Read(p []byte) (int, error) { return s.text.Read(p) }
func (s *stream) Transcoded() bool           { return s.transcoded }

// fill appends text to buf until it holds size bytes. Unlike io.ReadFull, it keeps the end of the input (io.EOF) apart
// from the end of a truncated archive (io.ErrUnexpectedEOF).
func (s *stream) fill(buf []byte, size int) ([]byte, error) {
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

// EstimateSize reads on, to learn the ratio of compression from a fair sample.
func (s *stream) EstimateSize() int64 {
	if !s.compressed {
		return s.size
	}
	// A whole block is taken from the file before any of its text comes, so the sample ends where the next is taken.
	for {
		plain, stored := s.plain.n.Load(), s.stored.n.Load()
		if _, err := io.CopyN(io.Discard, s.text, 16<<10); err != nil { // the Reader reports damage, with its line
			return s.plain.n.Load()
		}
		if plain >= 1<<20 && s.stored.n.Load() > stored || plain >= 16<<20 {
			return int64(float64(plain) * (float64(s.size) / float64(stored)))
		}
	}
}

func (s *stream) Close() error {
	s.release()
	return s.file.Close()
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

// openObject opens a file whose absence, or refusal to be read, is a usage error. In S3 that shows only on reading.
func openObject(ctx context.Context, object location.Object) (location.Content, error) {
	opened, err := object.Open(ctx)
	if err != nil {
		return nil, blameUser(err)
	}
	return blaming{opened}, nil
}

type blaming struct{ location.Content }

func (b blaming) Read(p []byte) (int, error) {
	n, err := b.Content.Read(p)
	return n, blameUser(err)
}

func (b blaming) ReadAt(p []byte, offset int64) (int, error) {
	n, err := b.Content.ReadAt(p, offset)
	return n, blameUser(err)
}
