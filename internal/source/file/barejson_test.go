package file_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/source/file"
	"jgload/parsers"
)

func TestAShortPartOfJSONIsReadLikeTheOthers(t *testing.T) {
	var long strings.Builder
	for i := range 50 {
		fmt.Fprintf(&long, `{"id":%d,"label":"name%[1]d"}`+"\n", i)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"part-0.json": `{"id":50,"label":"name50"}`, "part-1.json": long.String(), "part-2.json": `{"id":51,"label":"name51"}`,
		"tinker.json": `{"id":52,"label":"Port","properties":{"name":[{"id":1,"value":"Kiel"}]}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := file.Inspect(t.Context(), []parsers.Input{{Path: dir}}, parsers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files[:3] {
		if !strings.Contains(f.Mapping, "the property caption") {
			t.Errorf("%s is %v: %s", f.Path, f.Format, f.Mapping)
		}
	}
	if files[3].Format != parsers.GraphSON {
		t.Errorf("%s is %v", files[3].Path, files[3].Format)
	}
}
