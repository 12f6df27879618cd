package generate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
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

var allNames = []Files{creditNames, rmatNames, csvNames, parquetNames}

func isGeneratedName(name string) bool {
	return slices.ContainsFunc(allNames, func(names Files) bool {
		return slices.Contains(names.paths(), strings.TrimSuffix(name, ".gz"))
	})
}

func (f Files) paths() []string { return []string{f.Points, f.Edges, f.Schema} }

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
	receipt, _ := readReceipt(dir) // without one, files with everyday names are the user's own
	_, hasReceipt := receipt[filepath.Join(dir, schemaName)]
	for _, names := range allNames {
		for _, suffix := range []string{"", ".gz"} {
			files := names.in(dir, suffix)
			want := files.paths()
			slices.Sort(want)
			if slices.Equal(paths, want) && (names == creditNames || hasReceipt) {
				return files, true
			}
		}
	}
	return Files{}, false
}
