package file_test

import (
	"os"
	"path/filepath"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

func FuzzGraph(f *testing.F) {
	f.Add(formattest.TypedVertex)
	f.Add(`{"@class":"c","id":["java.lang.Long",1],"inE":{"x":["java.util.ArrayList",[{"id":7,"outV":1}]]}}`)
	f.Add(`{"vertices":[{"id":1}]}`)
	f.Add(formattest.GraphMLKeys + `<node id="a" labels=":A"><data key="d0">x</data></node><edge source="a" target="a"><data key="d1">1</data></edge>` + formattest.GraphMLEnd)
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		formattest.Read(t, path, parsers.SelfDescribing, schema.String, parsers.Options{})
	})
}
