package main

import (
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// runsOf makes a run for each time, with as many vertices as there are millions.
func runsOf(name string, millions int64, seconds ...float64) (runs []result) {
	for i, s := range seconds {
		runs = append(runs, result{Version: resultVersion, Case: name, Round: i + 1, Vertices: millions * 1e6, Seconds: s, Idle: true})
	}
	return runs
}

func exampleRuns() []result {
	embedded, imported := runsOf("embedded", 1, 110), runsOf("import", 12, 30, 12, 10)
	embedded[0].WarmSeconds = 100
	for i, peak := range []int64{1024, 3072, 1024} {
		imported[i].MemoryLimit, imported[i].PeakMemory = largeMemory, peak*mebibyte
	}
	all := append(embedded, imported...)
	all = append(all, runsOf("gremlin", 1, 105)...)
	all = append(all, runsOf("stream", 12, 24)...)
	all = append(all, runsOf("cql", 1, 40)...)
	return append(all, runsOf("tenfold", 120, 144)...)
}

func TestReportJudgesMediansAgainstTheBestBaseline(t *testing.T) {
	rs := latestResults(exampleRuns())
	text := rs.markdown("chart.svg")
	for _, row := range []string{
		"| jgload sstable, imported | 12,000,000 | 0 | 3 | 12.0 (10.0 to 30.0) | 1,000,000 |  | 100.0× |",
		"| 110.0 (110.0 to 110.0) | 9,091 | 10,000 | 1.0× |",
		"imported, over the best baseline | 100.00 | 60 | 100 | pass, aim met |",
		"streamed, over the best baseline | 50.00 | 35 | 60 | pass, short of the aim |",
		"`cql`, over the best baseline | 2.50 | 3 | 5 | **FAIL** |",
		"two commands, over one |  | 0.7 | 0.8 | not measured |",
		"ten times the size | 1.20 | at most 1.3 | 1 | pass, short of the aim |",
		"`--memory 2GiB` | 1.50 | at most 1.25 |  | **FAIL** |",
		"| time | 24 min |",
		"| time | 29 min |",
	} {
		if !strings.Contains(text, row) {
			t.Errorf("the report lacks %q", row)
		}
	}
	if failures := rs.failures(); len(failures) != 2 {
		t.Errorf("failures: %v", failures)
	}
	var chart struct {
		Bars []struct{} `xml:"line"`
	}
	if err := xml.Unmarshal(rs.chart(), &chart); err != nil || len(chart.Bars) != 6 {
		t.Errorf("the chart has %d bars; error %v", len(chart.Bars), err)
	}
}

func TestOneWrongGraphVoidsItsCase(t *testing.T) {
	all := runsOf("import", 12, 10, 10, 10)
	all[1].Failure = "vertex 7 differs"
	rs := latestResults(all)
	if !math.IsNaN(rs.rate("import")) || len(rs.failures()) != 1 || !strings.Contains(rs.markdown(""), "FAILED") {
		t.Errorf("rate %v, failures %v", rs.rate("import"), rs.failures())
	}
}

func TestOneBaselineIsNotTheBest(t *testing.T) {
	if best := latestResults(runsOf("gremlin", 1, 100)).bestBaselineRate(); !math.IsNaN(best) {
		t.Errorf("best rate %v", best)
	}
}

func TestLaterInvocationReplacesOnlyItsOwnCases(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "results.jsonl")
	earlier, later := exampleRuns(), runsOf("import", 12, 6)
	later[0].Setup.Started = time.Unix(1, 0).UTC()
	for _, r := range append(earlier, later...) {
		if err := appendResult(path, r); err != nil {
			t.Fatal(err)
		}
	}
	all, err := readResults(path)
	if err != nil {
		t.Fatal(err)
	}
	want := latestResults(earlier)
	want["import"] = later
	if diff := cmp.Diff(want, latestResults(all)); diff != "" {
		t.Error(diff)
	}
}

func TestReportReplacesOnlyTheMarkedSection(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	for page, want := range map[string]string{
		"a\n" + reportStart + "old\n" + reportEnd + "\nz\n": "a\n" + reportStart + "new\n" + reportEnd + "\nz\n",
		"a\n" + reportEnd: "",
		reportStart + "a": "",
	} {
		if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := withReport(path, "new\n"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", page, got, err)
		}
	}
	if _, err := withReport("../docs/performance.md", ""); err != nil {
		t.Error(err)
	}
}

func TestPlanInterleavesAllButTheLargeCases(t *testing.T) {
	runs, err := plan(parseOptions([]string{"--cases", "cql,scale", "--runs", "2", "--scale-runs", "2"}))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, r := range runs {
		names = append(names, r.name)
	}
	if got := strings.Join(names, " "); got != "cql import cql import tenfold tenfold star star narrow narrow" {
		t.Error(got)
	}
	if _, err := plan(parseOptions([]string{"--cases", "imprt"})); err == nil {
		t.Error("an unknown case was accepted")
	}
}
