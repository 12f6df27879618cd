// Package reportfile writes the file that --report names.
package reportfile

import (
	"bytes"
	"io"
	"os"
	"regexp"

	"jgload/internal/private"
	"jgload/internal/work"
)

// reportStart is how a report begins. No other file is overwritten.
var reportStart = regexp.MustCompile(`^<!DOCTYPE html>\n(?s:.{0,1000})<title>jgload: `)

// Check tries the path now, rather than after hours of work.
func Check(path string) error {
	if err := tryToWrite(path); err != nil {
		return work.Refuse("--report: %v; choose a file in a folder that you can write to", err)
	}
	return private.RefuseOverwrite("--report", path, reportStart)
}

// tryToWrite leaves the path as it was.
func tryToWrite(path string) error {
	_, err := os.Stat(path)
	isNew := err != nil
	flags := os.O_WRONLY
	if isNew {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	file.Close()
	if isNew {
		return os.Remove(path)
	}
	return nil
}

// Page is a page of package report.
type Page interface{ Write(io.Writer) error }

// Write replaces the file, which only its owner may read.
func Write(path string, page Page) error {
	var html bytes.Buffer
	if err := page.Write(&html); err != nil {
		return err
	}
	return private.Write(path, html.Bytes())
}
