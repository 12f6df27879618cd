package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// LineScanner gives the lines of a file one by one, to a format that reads it from its start.
type LineScanner struct {
	Line    int64 // of the last one scanned
	scanner *bufio.Scanner
}

// NewLineScanner takes the text from the body's start.
func NewLineScanner(text io.Reader, body Body) *LineScanner {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 16<<10), MaxRecordSize)
	scanner.Split(func(text []byte, atEnd bool) (int, []byte, error) {
		size := bytes.IndexByte(text, body.LineEnd) + 1
		if size == 0 && atEnd {
			size = len(text)
		}
		if size == 0 {
			return 0, nil, nil
		}
		return size, text[:size], nil
	})
	return &LineScanner{Line: body.Start.Line - 1, scanner: scanner}
}

// Scan reports whether there is another line.
func (s *LineScanner) Scan() bool {
	s.Line++
	return s.scanner.Scan()
}

// Text returns the line without its end. It is valid until the next Scan.
func (s *LineScanner) Text() []byte { return TrimLine(s.scanner.Bytes()) }

// Err says why the lines ended early, if they did.
func (s *LineScanner) Err(path string) error {
	switch err := s.scanner.Err(); {
	case err == nil:
		return nil
	case errors.Is(err, bufio.ErrTooLong):
		return ReadError(path, s.Line, ErrLongRecord)
	default:
		return ReadError(path, s.Line, err)
	}
}
