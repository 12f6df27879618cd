package location

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"in/part-10", "in/part-2", "in/sub/a", "in/.crc", "in/_SUCCESS", "in/_temporary/0/.part-1.crc", "in/.git/x", "other/b[1]", "hidden/.x"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../other", "in/link"), os.Symlink(".", "other/circle")); err != nil {
		t.Fatal(err)
	}
	all := []string{"in/link/b[1]", "in/part-2", "in/part-10", "in/sub/a"}
	for path, want := range map[string][]string{
		"in": all, "in/*": all, "in/part-*": all[1:3], "in/.crc": {"in/.crc"}, "other/b[1]": {"other/b[1]"},
		"in/*/*/part-*": nil, "in/*/x": nil, "in/*/a": all[3:], "in/_temporary/*/.part-*": {"in/_temporary/0/.part-1.crc"}, "./in/.g*/*": {"in/.git/x"}, "in/**/a": nil,
		"hidden": nil, "missing": nil, "in/*.csv": nil, "in/[": nil, "hdfs://node/x": nil, "ftp://node/x": nil,
	} {
		objects, err := new(Finder).Find(t.Context(), path)
		if _, missing := errors.AsType[*NotFoundError](err); missing != (want == nil) {
			t.Errorf("%s: error %v", path, err)
		}
		var got []string
		for _, object := range objects {
			got = append(got, object.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
