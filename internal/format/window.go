package format

import (
	"bytes"
	"fmt"
	"io"
)

var errLongElement = fmt.Errorf("the element is longer than the limit of %d MiB", maxRecordSize>>20)

// window lies between a file's text and a streaming decoder. It keeps what the decoder has read since the last
// advance, to tell lines from offsets, and fails once that is more than a record may be.
type window struct {
	text   io.Reader
	eol    []byte
	buffer []byte
	kept   []byte // the end of buffer
	offset int64  // of kept
	line   int64  // of kept
	err    error  // the first that Read returned, other than io.EOF
}

func newWindow(src *source, eol byte, line int64) *window {
	return &window{text: src.text, eol: []byte{eol}, line: line}
}

func (w *window) Read(p []byte) (n int, err error) {
	const step = 64 << 10
	if len(w.kept) > maxRecordSize {
		w.err = errLongElement
		return 0, w.err
	}
	if n, err = w.text.Read(p[:min(len(p), step)]); err != nil && err != io.EOF {
		w.err = err
	}
	if len(w.kept) < len(w.buffer) {
		w.buffer = append(w.buffer[:0], w.kept...)
	}
	w.buffer = append(w.buffer, p[:n]...)
	w.kept = w.buffer
	return n, err
}

// upTo returns the kept text before an offset. It is valid until the next Read.
func (w *window) upTo(offset int64) []byte {
	return w.kept[:min(max(offset-w.offset, 0), int64(len(w.kept)))]
}

func (w *window) lineAt(offset int64) int64 {
	return w.line + int64(bytes.Count(w.upTo(offset), w.eol))
}

// advance forgets the text before an offset, and returns the line there.
func (w *window) advance(offset int64) int64 {
	gone := len(w.upTo(offset))
	w.line, w.offset, w.kept = w.lineAt(offset), w.offset+int64(gone), w.kept[gone:]
	return w.line
}

// blame returns the error for a decoder's failure at an offset, unless reading failed beneath it.
func (w *window) blame(path string, offset int64, err error) error {
	switch {
	case w.err == errLongElement:
		return &Error{File: path, Line: w.line, Err: w.err}
	case w.err != nil:
		return readError(path, w.lineAt(offset), w.err)
	}
	return &Error{File: path, Line: w.lineAt(offset), Err: err}
}
