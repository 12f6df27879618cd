//go:build servers

package loader_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"jgload/loader"
	"jgload/parsers"
)

func TestAProgramsOwnRecordsAreCheckedAndResumed(t *testing.T) {
	g := newGraph(t)
	opt := options(t, g, "")
	supply := func(last error, records ...parsers.TextRecord) loader.Options {
		opt.Inputs = []loader.Input{{Path: "queue", Records: func(yield func(parsers.TextRecord, error) bool) {
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
			_ = last == nil || yield(parsers.TextRecord{}, last)
		}}}
		return opt
	}
	ann := parsers.TextRecord{Key: "ann", Values: map[string][]string{"name": {"Ann"}, "tags": {"x", "x"}}}
	bo, edge := parsers.TextRecord{Key: "bo"}, parsers.TextRecord{Kind: parsers.Edge, Line: 12, Label: "knows", From: "ann", To: "bo"}

	if _, err := loader.Load(t.Context(), supply(io.ErrClosedPipe, ann)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a source that fails gave %v", err)
	}
	_, err := loader.Load(t.Context(), supply(nil, ann, edge))
	if bad, ok := errors.AsType[*parsers.Error](err); !ok || bad.File != "queue" || bad.Line != 12 {
		t.Errorf("an edge to a missing vertex gave %v", err)
	}
	wantRefusal := func(opt loader.Options, what string) {
		t.Helper()
		if _, err := loader.Load(t.Context(), opt); !errors.As(err, new(*loader.Refusal)) {
			t.Errorf("%s gave %v", what, err)
		}
	}
	wantRefusal(supply(nil), "an empty source")

	opt.Deliver = "none"
	wantLoad(t, supply(nil, ann, bo, edge), loader.Undelivered, loader.Counts{Read: 2, Created: 2})
	opt.Deliver, opt.Engine = "", "cql"
	wantLoad(t, supply(nil), loader.Loaded, loader.Counts{Read: 2, Created: 2})
	wantLoad(t, supply(nil, ann, bo, edge), loader.AlreadyLoaded, loader.Counts{Read: 2, Existing: 2})
	wantRefusal(supply(nil, ann, bo, edge, parsers.TextRecord{Key: "cy"}), "a mended source, which would double its edge,")

	if got := g.Query(t, `g.V().has('uid', 'bo').in('knows').values('name', 'tags').toList().sort().join(' ')`, nil)[0]; got != "Ann x x" {
		t.Errorf("the graph has %q", got)
	}
	filepath.WalkDir(opt.TempDir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			t.Errorf("%s is left behind (%v)", path, err)
		}
		return nil
	})
}
