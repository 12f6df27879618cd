package file

import (
	"cmp"
	"fmt"
	"io"
	"iter"

	"jgload/internal/format"
	"jgload/parsers"
)

// textChunks cuts a file's text where its grammar allows.
type textChunks struct {
	path    string
	stream  *stream
	cutter  format.Cutter
	size    int // to aim for
	lineEnd byte

	carry   []byte // text that was read beyond the last cut
	line    int64  // of the start of carry
	resumed bool   // the last cut was inside a record
	err     error  // from the stream; reported once the text before it is used up
}

func (t *textChunks) next(c *format.Chunk) error {
	text := append(c.Text[:0], t.carry...)
	c.Text = text[:0]
	for size := min(max(t.size, 2*len(text)), format.MaxRecordSize); ; size = min(2*size, format.MaxRecordSize) {
		if t.err == nil {
			text, t.err = t.stream.fill(text, size)
		}
		n, resume := t.cutter.Cut(text)
		if n == 0 {
			if t.err == nil && len(text) < format.MaxRecordSize {
				continue
			}
			if err := t.checkLast(text); err != nil {
				t.carry = append(t.carry[:0], text...) // so that another call fails alike
				return err
			}
			n = len(text)
		}
		c.Text = text[:n]
		c.Line = t.line
		c.Resumed = t.resumed
		t.carry = append(append(t.carry[:0], resume...), text[n:]...)
		t.line += format.CountLines(c.Text, t.lineEnd)
		t.resumed = resume != nil
		return nil
	}
}

// checkLast judges text that holds no whole record and cannot grow. It returns nil for a last line without a line end.
func (t *textChunks) checkLast(text []byte) error {
	if t.err != nil && t.err != io.EOF {
		return format.ReadError(t.path, t.line, t.err)
	}
	if t.err == io.EOF {
		if err := t.stream.pipe.check(t.cutter, text); err != nil {
			return &parsers.Error{File: t.path, Line: t.line, Err: err}
		}
	}
	if len(text) == 0 {
		return io.EOF
	}
	err := t.cutter.CheckEnd(text)
	switch isTooLong := len(text) >= format.MaxRecordSize; {
	case isTooLong && err != nil:
		err = fmt.Errorf("%w within %d MiB, the limit for a record", err, format.MaxRecordSize>>20)
	case isTooLong:
		err = format.ErrLongRecord
	case err == nil:
		return nil
	}
	return &parsers.Error{File: t.path, Line: t.line, Err: err}
}

// itemChunks gathers the items of a decoder, which runs only as far as they are asked for.
type itemChunks struct {
	size     int // to aim for
	nextItem func() ([]byte, bool)
	err      error // with which the decoder ended
}

func newItemChunks(size int, decode func(emit func([]byte) bool) error) (chunks *itemChunks, stop func()) {
	chunks = &itemChunks{size: size}
	chunks.nextItem, stop = iter.Pull(func(emit func([]byte) bool) { chunks.err = cmp.Or(decode(emit), io.EOF) })
	return chunks, stop
}

func (i *itemChunks) next(c *format.Chunk) error {
	c.Text = c.Text[:0]
	for len(c.Text) < i.size {
		item, more := i.nextItem()
		if !more {
			break
		}
		c.Text = append(c.Text, item...)
	}
	if len(c.Text) == 0 {
		return i.err
	}
	return nil
}

// decodeStored keeps the stream's digest and offset for a decoder that reads the file by itself.
func decodeStored(decoder format.StoredDecoder, s *stream, emit func([]byte) bool) error {
	more := true
	err := decoder.DecodeStored(s.file, func(items []byte, offset int64) bool {
		s.hash.Write(items)
		s.stored.n.Store(offset)
		more = emit(items)
		return more
	})
	if err == nil && more {
		s.stored.n.Store(s.size)
	}
	return err
}
