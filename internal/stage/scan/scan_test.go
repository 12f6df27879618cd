package scan_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/file"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
	"jgload/parsers"
)

// parseEach gives each text a file, and a task of its own.
func parseEach(t *testing.T, notice func(string), texts ...string) error {
	dir := t.TempDir()
	for i, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), []byte("~id,~label\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := file.Inspect(t.Context(), []parsers.Input{{Path: dir}}, parsers.Options{})
	catalog := &janus.Catalog{}
	if err := errors.Join(err, catalog.Link()); err != nil {
		t.Fatal(err)
	}
	m, err := mapping.New(files, catalog, mapping.Options{
		Key: "uid", VertexLabel: janus.DefaultLabel, Infer: true, InferKey: true, Notice: notice,
	})
	if err != nil {
		t.Fatal(err)
	}
	space := work.NewSpace(t.TempDir(), work.MinMemory, 1)
	defer space.Close()
	spool := scan.NewSpool(space, m, len(texts))
	var summaries []scan.Summary
	for task, f := range files {
		var chunk format.Chunk
		reader, err := f.Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		summary, err := scan.Parse(scan.Plan{Mapping: m}, func(yield func(work.Position, *format.Chunk) bool) {
			for number := 0; reader.Next(&chunk) == nil && yield(work.ChunkAt(task, number), &chunk); number++ {
			}
		}, spool.Output(task, rejects.New(space, 0).Add))
		if err != nil {
			return err
		}
		summaries = append(summaries, summary)
	}
	return spool.Finish(t.Context(), space, m, summaries)
}

func labelled(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "v%d,label%[1]d\n", i)
	}
	return text.String()
}

func TestTheLimitOnNewLabelsHoldsAcrossTasks(t *testing.T) {
	for _, c := range []struct {
		texts []string
		place string // of the error
	}{
		{[]string{labelled(0, 1000), labelled(0, 1000)}, ""},
		{[]string{labelled(0, 1100)}, "0.csv:1002"},
		{[]string{labelled(0, 600), labelled(600, 1100)}, "1.csv:501"},
	} {
		err := parseEach(t, func(string) {}, c.texts...)
		if c.place == "" && err == nil {
			continue
		}
		if !errors.Is(err, mapping.ErrTooManyLabels) || c.place == "" || !strings.Contains(err.Error(), c.place) {
			t.Errorf("expected an error at %q, and got %v", c.place, err)
		}
	}
}

func TestALabelThatAllTasksRenameGivesOneNotice(t *testing.T) {
	var notices []string
	err := parseEach(t, func(text string) { notices = append(notices, text) }, "a,{x}\n", "b,{x}\n")
	if err != nil || len(notices) != 1 || !strings.Contains(notices[0], `stored as "_x_"`) {
		t.Errorf("the notices are %q, and the error %v", notices, err)
	}
}
