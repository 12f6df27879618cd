// Package location finds the files that a path names, on disk, in S3 or in a zip archive, and opens them.
package location

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"jgload/internal/format"
)

// Object is one file.
type Object struct {
	Path string
	Size int64
	// Archive is the path of the zip archive that holds the file, if one does. Path then goes on from it, as from a folder.
	Archive string
	// Piped marks a file that is read from the copy of a pipe.
	Piped bool
	// Partition is that of the Hive folders below the path that was given.
	Partition format.Partition
	// Open is nil for a pipe, until it is copied. A failure of the storage is a *fs.PathError.
	Open func(context.Context) (Content, error)
}

// Content is an open file.
type Content interface {
	io.ReadCloser
	io.ReaderAt
}

// NotFoundError is a path that names no file, or that the user may not read.
type NotFoundError struct{ error }

func notFound(message string, args ...any) error { return &NotFoundError{fmt.Errorf(message, args...)} }

// compareNatural compares runs of digits by their value.
func compareNatural(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
		order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		if len(restA) == len(a) || len(restB) == len(b) {
			restA = a[1:]
			restB = b[1:]
			order = cmp.Compare(a[0], b[0])
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
