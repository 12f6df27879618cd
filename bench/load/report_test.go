package load

import (
	"encoding/xml"
	"math"
	"regexp"
	"strings"
	"testing"

	"jgload/bench/harness"
)

var stock = benchmark(parseOptions(nil))

// runsOf makes a run for each time, with as many vertices as there are millions.
func runsOf(name string, millions int64, seconds ...float64) (runs []result) {
	for i, s := range seconds {
		runs = append(runs, result{Header: harness.Header{Case: name, Round: i + 1, Seconds: s, Idle: true}, Vertices: millions * 1e6})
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
	rs := harness.Latest(exampleRuns())
	text := stock.Markdown(rs, "chart.svg", false)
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
	if failures := stock.Failures(rs); len(failures) != 2 {
		t.Errorf("failures: %v", failures)
	}
	var svg struct {
		Bars []struct{} `xml:"line"`
	}
	if err := xml.Unmarshal(chart(rs), &svg); err != nil || len(svg.Bars) != 6 {
		t.Errorf("the chart has %d bars; error %v", len(svg.Bars), err)
	}
}

func TestTheManualGetsRatiosWithoutFloors(t *testing.T) {
	text := stock.Markdown(harness.Latest(exampleRuns()), "chart.svg", true)
	if !strings.Contains(text, "| `cql`, over the best baseline | 2.50 |\n") || regexp.MustCompile(`(?i)floor|\baim|fail`).MatchString(text) {
		t.Error(text)
	}
}

func TestOneWrongGraphVoidsItsCase(t *testing.T) {
	all := runsOf("import", 12, 10, 10, 10)
	all[1].Failure = "vertex 7 differs"
	rs := harness.Latest(all)
	if !math.IsNaN(rs["import"].Rate()) || len(stock.Failures(rs)) != 1 || !strings.Contains(stock.Markdown(rs, "", false), "FAILED") {
		t.Errorf("rate %v, failures %v", rs["import"].Rate(), stock.Failures(rs))
	}
}

func TestOneBaselineIsNotTheBest(t *testing.T) {
	if best := bestBaselineRate(harness.Latest(runsOf("gremlin", 1, 100))); !math.IsNaN(best) {
		t.Errorf("best rate %v", best)
	}
}

func TestPlanInterleavesAllButTheLargeCases(t *testing.T) {
	runs, err := plan(parseOptions([]string{"--cases", "cql,scale", "--runs", "2", "--scale-runs", "2"}))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, r := range runs {
		names = append(names, r.Case.Name)
	}
	if got := strings.Join(names, " "); got != "cql import cql import tenfold tenfold star star narrow narrow" {
		t.Error(got)
	}
	if err := Run(t.Context(), []string{"--cases", "imprt"}); err == nil || !strings.Contains(err.Error(), `no "imprt"`) {
		t.Error("an unknown case was accepted")
	}
}
