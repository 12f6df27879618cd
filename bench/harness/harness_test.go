package harness

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type sampleResult struct {
	Header
	Size float64
}

func (r sampleResult) Rate() float64   { return r.Size / r.Seconds }
func (r sampleResult) Summary() string { return "" }

func TestLaterInvocationReplacesOnlyItsOwnCases(t *testing.T) {
	run := func(name string, round int, started int64) sampleResult {
		return sampleResult{Header{Version: resultVersion, Case: name, Round: round, Setup: Setup{Started: time.Unix(started, 0).UTC()}}, 12}
	}
	path := filepath.Join(t.TempDir(), "new", "results.jsonl")
	runs := []sampleResult{run("a", 1, 0), run("b", 1, 0), run("a", 2, 0), run("b", 2, 0), run("b", 1, 1)}
	for _, r := range runs {
		if err := appendResult(path, r); err != nil {
			t.Fatal(err)
		}
	}
	all, err := readResults[sampleResult](path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Results[sampleResult]{"a": {runs[0], runs[2]}, "b": {runs[4]}}, Latest(all)); diff != "" {
		t.Error(diff)
	}
}

func TestReportReplacesOnlyTheMarkedSection(t *testing.T) {
	const start, end = "<!-- bench: start -->\n", "<!-- bench: end -->"
	const other = "<!-- bench-sync: start -->\nkept\n<!-- bench-sync: end -->\n"
	path := filepath.Join(t.TempDir(), "page.md")
	for page, want := range map[string]string{
		other + start + "old\n" + end + "\nz\n": other + start + "new\n" + end + "\nz\n",
		"a\n" + end:                             "",
		start + "a":                             "",
		other:                                   "",
	} {
		if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := withSection(path, "bench", "new\n"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", page, got, err)
		}
	}
	for _, benchmark := range []string{"bench", "bench-sync"} {
		if _, err := withSection("../../docs/performance.md", benchmark, ""); err != nil {
			t.Error(err)
		}
	}
}
