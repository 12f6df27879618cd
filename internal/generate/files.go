package generate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/smallfile"
)

// Files holds the paths of a stored graph, and the flags of load that take them. Tables need no flag.
type Files struct {
	Schema, Points, Edges string
	PointsFlag, EdgesFlag string
}

const schemaName = "schema.yaml"

// The names of the files in a folder.
var (
	creditNames  = Files{schemaName, "point.v", "edge.e", "points", "adjacency"}
	rmatNames    = Files{schemaName, "vertices.txt", "edges.txt", "vertex-list", "edge-list"}
	csvNames     = Files{Schema: schemaName, Points: "vertices.csv", Edges: "edges.csv"}
	parquetNames = Files{Schema: schemaName, Points: "vertices.parquet", Edges: "edges.parquet"}
)

// mark starts the schema beside files with everyday names, so that a user's own are never taken for generated ones.
const mark = "# Written by jgload generate.\n\n"

// in returns the paths that the names have in a folder, with a suffix on those of the data.
func (f Files) in(dir, suffix string) Files {
	f.Schema = filepath.Join(dir, f.Schema)
	f.Points = filepath.Join(dir, f.Points+suffix)
	f.Edges = filepath.Join(dir, f.Edges+suffix)
	return f
}

// Find returns the files of a folder that holds what Write stores, and nothing else.
func Find(dir string) (files Files, found bool) {
	entries, _ := os.ReadDir(dir) // a path that cannot be read is reported by whoever loads it
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	for _, names := range []Files{creditNames, rmatNames, csvNames, parquetNames} {
		for _, suffix := range []string{"", ".gz"} {
			files := names.in(dir, suffix)
			want := []string{files.Schema, files.Points, files.Edges}
			slices.Sort(want)
			if slices.Equal(paths, want) && (names == creditNames || isMarked(files.Schema)) {
				return files, true
			}
		}
	}
	return Files{}, false
}

func isMarked(schema string) bool {
	text, err := smallfile.Read(schema, 1<<20, fs.ErrInvalid)
	return err == nil && bytes.HasPrefix(text, []byte(mark))
}

var partName = regexp.MustCompile(`^part-\d{5}(\.gz)?$`)

// remove deletes the files, since what is left of an earlier graph would be loaded with the new one. It refuses a
// folder that holds anything but parts.
func (f Files) remove() error {
	for _, path := range []string{f.Points, f.Edges} {
		entries, _ := os.ReadDir(path) // a file or a missing path has none
		for _, entry := range entries {
			if entry.IsDir() || !partName.MatchString(entry.Name()) {
				why := fmt.Errorf("%q is not a generated part; move it, or choose another --out", entry.Name())
				return &fs.PathError{Op: "replace", Path: path, Err: why}
			}
		}
	}
	if err := os.Remove(f.Schema); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(os.RemoveAll(f.Points), os.RemoveAll(f.Edges))
}
