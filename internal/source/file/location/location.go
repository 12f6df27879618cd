// Package location finds the files that a path names, on disk or in S3, and opens them.
package location

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/parsers"
)

// Object is one file.
type Object struct {
	Path string
	Size int64
	// Partition is that of the Hive folders below the path that was expanded.
	Partition format.Partition
	// Open is nil for a pipe, which can be read only once. Errors in reading are of the type *fs.PathError.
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

// Expand returns the files that a path names: the file itself, all below a folder, or all that match a glob. They
// come in natural order, part-2 before part-10. Folders and globs leave out hidden files and Hadoop's markers.
func Expand(ctx context.Context, path string) (objects []Object, err error) {
	switch scheme, _, isURL := strings.Cut(path, "://"); {
	case path == parsers.Stdin:
		return []Object{{Path: path}}, nil
	case strings.Contains(path, "**") && !exists(path):
		return nil, notFound("%s: ** is not supported; a folder is read with all below it, and */*/part-* names a depth", path)
	case !isURL:
		objects, err = expandLocal(path)
	case scheme == "s3" || scheme == "s3a":
		objects, err = expandS3(ctx, path)
	case scheme == "hdfs":
		return nil, notFound("%s: HDFS is read through standard input: hdfs dfs -cat PATH | jgload load ... -", path)
	default:
		return nil, notFound("%s://: expected a local path, s3://, or - for standard input", scheme)
	}
	if err == nil && len(objects) == 0 {
		err = notFound("no input found: %s holds no files, other than hidden ones", path)
	}
	for i := range objects {
		objects[i].Partition = partitionBelow(path, objects[i].Path)
	}
	slices.SortFunc(objects, func(a, b Object) int { return cmp.Or(compareNatural(a.Path, b.Path), cmp.Compare(a.Path, b.Path)) })
	return objects, err
}

// ignored knows hidden files, and what Hadoop and Spark leave beside their output.
func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"_SUCCESS", "_temporary", "_metadata", "_common_metadata"}, name) ||
		strings.HasPrefix(name, "_started_") || strings.HasPrefix(name, "_committed_") || strings.HasSuffix(name, "_$folder$")
}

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
