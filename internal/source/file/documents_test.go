package file_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func TestOnlyDocumentsAreSkipped(t *testing.T) {
	const terms = "MIT License\n\nAnyone may copy this, as they like.\n"
	for _, c := range []struct {
		name, content string
		isSkipped     bool
	}{
		{"readme.html", "<html>", true}, {"README", "a b\n", true}, {"ReadMe.txt", "a b\n", true}, {"LICENSE-DATA.md", terms, true},
		{"README.ships", "a b\n", true}, {"meta.ships", "name: Ships\n", true}, {"LICENSE", terms, true}, {"licence.txt", "CC BY 4.0", true},
		{"license.txt", "ann mit\nbo gpl\n", false}, {"citation.txt", "1 2\n", false}, {"notice", "a b,c\nd,e\n", false},
		{"license.csv", "a b\n", false}, {"readme.tsv", "a b\n", false}, {"readme_links.txt", "a b\n", false}, {"meta.edges", "a b\n", false},
	} {
		folder := t.TempDir()
		for name, content := range map[string]string{"out.ships": "1 2\n", c.name: c.content} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := formattest.Read(t, folder, parsers.EdgeList, schema.String, parsers.Options{})
		isSaid := strings.Contains(strings.Join(got.Notices, "\n"), c.name+": skipped")
		if got.Err != "" || isSaid != c.isSkipped || (len(got.Records) == 1) != c.isSkipped {
			t.Errorf("%s gave %+v", c.name, got)
		}
	}
	alone := filepath.Join(t.TempDir(), "README")
	if err := os.WriteFile(alone, []byte("a b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := formattest.Read(t, alone, parsers.EdgeList, schema.String, parsers.Options{}); len(got.Records) != 1 {
		t.Errorf("a file that was named gave %+v", got)
	}
}
