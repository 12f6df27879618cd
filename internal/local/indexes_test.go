package local

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyLucenesFilesAreDeleted(t *testing.T) {
	dir := t.TempDir()
	lucene := []string{"byName/segments_2", "byName/write.lock", "byName/_0.cfs", "byName/_a_Lucene84_0.tim", "mixed/segments_1"}
	others := []string{"_0.cfs", "my-backup/segments_1", "mixed/notes.txt", "site/_index.html"}
	for _, name := range slices.Concat(lucene, others) {
		must(t, writeFile(filepath.Join(dir, name), nil))
	}
	must(t, deleteIndexes([]string{dir, filepath.Join(dir, "missing")}))
	for _, name := range others {
		_, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
	}
	for _, name := range append(lucene, "byName") {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			t.Errorf("%s is left", name)
		}
	}
}

func TestResetRefusesAnotherGraphsIndex(t *testing.T) {
	home := t.TempDir()
	s := &servers{home: home, graph: FirstGraph, janusGraph: janusGraphProcess(home)}
	dir := filepath.Join(s.janusGraph.confDir(), "index")
	must(t, writeFile(filepath.Join(dir, "byName", "segments_1"), nil))
	s.wanted.Graph = map[string]string{"index.search.directory": dir}
	_, err := s.indexesToDelete(t.Context(), []string{FirstGraph})
	wantError(t, err, "byName holds a Lucene index that is not this graph's")

	s.saved.Graph = map[string]string{"index.search.directory": "index"}
	if dirs, err := s.indexesToDelete(t.Context(), []string{FirstGraph}); err != nil || !slices.Equal(dirs, []string{dir}) {
		t.Errorf("the graph's own relative directory gave %q, %v", dirs, err)
	}
}

func TestAHomeAmongOtherFilesKeepsItsMode(t *testing.T) {
	home := t.TempDir()
	must(t, os.Chmod(home, 0o755))
	must(t, os.Mkdir(dataDir(home), 0o755))
	must(t, writeFile(filepath.Join(home, "thesis.tex"), nil))
	must(t, makePrivate(home))
	for path, want := range map[string]fs.FileMode{home: 0o755, dataDir(home): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is %v, %v; want %v", path, info.Mode(), err, want)
		}
	}
}
