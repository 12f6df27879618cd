package file_test

import (
	"os"
	"path/filepath"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

func writeBelow(t *testing.T, path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAFolderCountsInTheIdentityOnlyIfItIsUsed(t *testing.T) {
	t.Chdir(t.TempDir())
	writeBelow(t, "in/coast=N/part-0", "id,name\n1,a\n")
	writeBelow(t, "in/coast=S/part-0", "id,name\n1,a\n")
	meanings := func(path, property string) (all []string) {
		vertex := parsers.MappedVertex{Name: "v", Key: "id", Properties: []parsers.MappedProperty{{Name: property}}}
		vertex.Properties[0].Column = property
		in := parsers.Input{Path: path, Format: parsers.Mapped, Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{vertex}}}
		files, err := file.Inspect(t.Context(), []parsers.Input{in}, parsers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range files {
			all = append(all, f.Meaning())
		}
		return all
	}
	alone := meanings("in/coast=N/part-0", "name")[0]
	formattest.Expect(t, "meanings", meanings("in", "name"), []string{alone, alone})
	if used := meanings("in", "coast"); used[0] == used[1] {
		t.Errorf("both folders mean %s", used[0])
	}
}

func TestAFolderThatGivesNoColumnHasANotice(t *testing.T) {
	t.Chdir(t.TempDir())
	writeBelow(t, "plain/coast=N/part-0", "id,name\n1,a\n")
	writeBelow(t, "neptune/coast=N/part-0", "~id\n1\n")
	for path, want := range map[string][]string{
		"plain": nil, "plain/coast=N/part-0": {" the folder coast=N gives no column…"},
		"neptune": {"neptune/coast=N/part-0: the folder coast=N gives no column…"},
	} {
		formattest.Expect(t, path, formattest.Read(t, path, parsers.SelfDescribing, schema.String, parsers.Options{}).Notices, want)
	}
}
