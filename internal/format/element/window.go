package element

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"jgload/internal/format"
	"jgload/parsers"
)

// step is how much text is read at a time.
const step = 64 << 10

var errLongElement = fmt.Errorf("the element is longer than the limit of %d MiB", format.MaxRecordSize>>20)

// Window lies between a file's text and a streaming decoder. It keeps what the decoder has read since the last
// advance, to tell lines from offsets, and fails once that is more than a record may be.
type Window struct {
	path       string
	text       io.Reader
	eol        []byte
	transcoded bool
	buffer     []byte
	kept       []byte // the end of buffer
	offset     int64  // of kept
	line       int64  // of kept
	err        error  // the first that Read returned, other than io.EOF
}

// NewWindow takes the text from the start of a file's body.
func NewWindow(path string, text io.Reader, body format.Body) *Window {
	return &Window{path: path, text: text, eol: []byte{body.LineEnd}, transcoded: body.Transcoded, line: body.Start.Line}
}

// Read passes on the text, and keeps it.
func (w *Window) Read(p []byte) (n int, err error) {
	if len(w.kept) > format.MaxRecordSize {
		w.err = errLongElement
		return 0, w.err
	}
	n, err = w.text.Read(p[:min(len(p), step)])
	if err != nil && err != io.EOF {
		w.err = err
	}
	if len(w.kept) < len(w.buffer) {
		w.buffer = append(w.buffer[:0], w.kept...)
	}
	w.buffer = append(w.buffer, p[:n]...)
	w.kept = w.buffer
	return n, err
}

// Fill keeps more text, for a decoder that reads it with From. It about doubles what is kept, so that the decoder may
// measure a long token again from its start. It returns io.EOF if there is no more.
func (w *Window) Fill() error {
	had := len(w.kept)
	if had > format.MaxRecordSize {
		w.err = errLongElement
		return w.err
	}
	size := min(2*had, format.MaxRecordSize) + step
	w.buffer = slices.Grow(append(w.buffer[:0], w.kept...), size-had)
	var err error
	for len(w.buffer) < size && err == nil {
		var n int
		n, err = w.text.Read(w.buffer[len(w.buffer):size])
		w.buffer = w.buffer[:len(w.buffer)+n]
	}
	w.kept = w.buffer
	if len(w.kept) > had {
		return nil // an error comes again
	}
	if err != io.EOF {
		w.err = err
	}
	return err
}

// From returns the kept text from an offset on. It is valid until the next Fill.
func (w *Window) From(offset int64) []byte { return w.kept[offset-w.offset:] }

// IsText reports whether a part of the text is valid in the file's encoding.
func (w *Window) IsText(part []byte) bool { return format.ValidText(part, w.transcoded) }

// CurrentLine returns the line at the last Advance.
func (w *Window) CurrentLine() int64 { return w.line }

// UpTo returns the kept text before an offset. It is valid until the next Read.
func (w *Window) UpTo(offset int64) []byte {
	return w.kept[:min(max(offset-w.offset, 0), int64(len(w.kept)))]
}

func (w *Window) lineAt(offset int64) int64 {
	return w.line + int64(bytes.Count(w.UpTo(offset), w.eol))
}

// Advance forgets the text before an offset, and returns the line there.
func (w *Window) Advance(offset int64) int64 {
	gone := len(w.UpTo(offset))
	w.line = w.lineAt(offset)
	w.offset = w.offset + int64(gone)
	w.kept = w.kept[gone:]
	return w.line
}

// Blame returns the error for a decoder's failure at an offset, unless reading failed beneath it.
func (w *Window) Blame(offset int64, err error) error {
	switch {
	case w.err == errLongElement:
		return &parsers.Error{File: w.path, Line: w.line, Err: w.err}
	case w.err != nil:
		return format.ReadError(w.path, w.lineAt(offset), w.err)
	}
	return &parsers.Error{File: w.path, Line: w.lineAt(offset), Err: err}
}
