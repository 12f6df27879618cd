package file

import (
	"errors"
	"io"
	"os"

	"jgload/internal/format"
	"jgload/internal/source/file/location"
	"jgload/parsers"
)

var errCutPipe = errors.New("the pipe ends within this line, so the command that feeds it may have failed; " +
	"if the line is whole, end it with a line break, or give --trust-pipes")

// mayBeCut reports whether a file's writer can have died unnoticed. Standard input may be a regular file, which cannot.
func mayBeCut(object location.Object) bool {
	if !object.Piped || object.Archive != "" { // an archive shows where it ends
		return false
	}
	if object.Path != parsers.Stdin {
		return true
	}
	info, err := os.Stdin.Stat()
	return err != nil || !info.Mode().IsRegular()
}

// pipeEnd watches a pipe's text go by, to tell whether it stops within a line. Formats that are not cut into lines need
// none, as their syntax shows where they end.
type pipeEnd struct {
	text    io.Reader
	lineEnd byte
	isOpen  bool // some text has come since the last line end
}

func (p *pipeEnd) Read(buf []byte) (int, error) {
	n, err := p.text.Read(buf)
	if n > 0 {
		p.isOpen = buf[n-1] != p.lineEnd
	}
	return n, err
}

// check is given what follows the last whole line, unless that is part of the header.
func (p *pipeEnd) check(cutter format.Cutter, rest []byte) error {
	if p == nil || !p.isOpen {
		return nil
	}
	if lines, ok := cutter.(format.SelfEnding); ok && lines.IsWhole(rest) {
		p.isOpen = false
		return nil
	}
	return errCutPipe
}
