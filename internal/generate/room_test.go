package generate

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var everyLayout = []Layout{
	{}, {Compress: true}, {Parts: 20}, {Parts: 20, Compress: true},
	{Format: CSV}, {Format: CSV, Parts: 2}, {Format: Parquet}, {Format: Neo4j, Compress: true},
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

// snapshot returns the text of each file under a folder.
func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = string(stored(t, filepath.Join(dir, name)))
		}
		return err
	}))
	return files
}

// wantRefusal also demands that nothing in the folder changes.
func wantRefusal(t *testing.T, dir string, layout Layout, name string) {
	t.Helper()
	before := snapshot(t, dir)
	_, err := newGraph(t, Options{Vertices: 7}).Write(t.Context(), dir, layout)
	if err == nil || !strings.Contains(err.Error(), filepath.Join(dir, name)) {
		t.Errorf("%+v: the error %v does not name %s", layout, err, name)
	}
	if !maps.Equal(snapshot(t, dir), before) {
		t.Errorf("%+v: the folder with %s was changed", layout, name)
	}
}

// wantReplaced demands that the folder ends as an empty one would, but for a file of the user's.
func wantReplaced(t *testing.T, dir string, layout Layout) {
	t.Helper()
	g, fresh := newGraph(t, Options{Vertices: 7, Edges: 9}), t.TempDir()
	for _, folder := range []string{dir, fresh} {
		put(t, folder, "edges.txt", "mine")
		write(t, g, folder, layout)
	}
	got, want := snapshot(t, dir), snapshot(t, fresh)
	if !maps.Equal(got, want) || got["edges.txt"] != "mine" {
		t.Errorf("%+v: the folder holds %v", layout, slices.Sorted(maps.Keys(got)))
	}
}

func TestAUsersFileIsNeverOverwritten(t *testing.T) {
	for _, layout := range everyLayout {
		for _, name := range layout.filesIn("", creditNames).paths() {
			dir := t.TempDir()
			put(t, dir, name, "mine")
			wantRefusal(t, dir, layout, name)
		}
	}
}

func TestAUsersOwnGraphIsNotTakenForAGeneratedOne(t *testing.T) {
	example := string(stored(t, "../../examples/credit/schema.yaml"))
	for layout, files := range map[Layout]map[string]string{
		{Format: CSV}: {"vertices.csv": "id\n1\n", "edges.csv": "source,target\n1,1\n", "schema.yaml": example},
		{}:            {"point.v": "1,Mobile,mine\n", "edge.e": "1,Mobile 1:recommend\n", "schema.yaml": example},
	} {
		dir := t.TempDir()
		for name, text := range files {
			put(t, dir, name, text)
		}
		wantRefusal(t, dir, layout, layout.filesIn("", creditNames).Points)
		if _, found := Find(dir); found && layout.Format == CSV {
			t.Error("the user's tables were found")
		}
		if _, err := newGraph(t, Options{Vertices: 7}).Write(t.Context(), dir, Layout{Format: Parquet}); err == nil {
			t.Errorf("the schema beside %v was replaced", files)
		}
	}
}

func TestAUsersFileAmongGeneratedOnesIsKept(t *testing.T) {
	for _, name := range []string{"point.v/notes.txt", "point.v/part-00001", "schema.yaml", "edges.csv"} {
		dir := t.TempDir()
		write(t, newGraph(t, Options{Vertices: 10}), dir, Layout{Parts: 2})
		put(t, dir, name, "mine")
		wantRefusal(t, dir, Layout{Format: CSV}, strings.TrimSuffix(name, "/part-00001"))
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink("elsewhere", filepath.Join(dir, "edge.e")))
	wantRefusal(t, dir, Layout{}, "edge.e")
}

func TestAGeneratedGraphIsReplacedBesideAUsersFile(t *testing.T) {
	dir := t.TempDir()
	for _, layout := range append(everyLayout, Layout{}) {
		wantReplaced(t, dir, layout)
	}
}

func TestAKilledRunIsReplaced(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, receiptName, "vertices.csv 5\nedges.csv")
	put(t, dir, "vertices.csv", "id\n1\n")
	put(t, dir, "edges.csv", "sour")
	wantReplaced(t, dir, Layout{})
}
