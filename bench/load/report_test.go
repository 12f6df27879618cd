package load

import (
	"bytes"
	"encoding/xml"
	"math"
	"regexp"
	"slices"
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
	embedded, gremlin := runsOf("embedded", 1, 110), runsOf("gremlin", 1, 105)
	embedded[0].InnerSeconds, embedded[0].WarmSeconds = 100, 90
	gremlin[0].InnerSeconds, gremlin[0].WarmSeconds = 104, 80
	imported := runsOf("import", 12, 30, 12, 10)
	for i, peak := range []int64{1024, 3072, 1024} {
		imported[i].MemoryLimit, imported[i].PeakMemory = largeMemory, peak*mebibyte
		imported[i].CPUSeconds, imported[i].ServerCPUSeconds = 17, 1
		imported[i].Limit = machineLimit{Cores: 2, WriteSeconds: 3, Way: "one file"}
	}
	tenfold := runsOf("tenfold", 120, 132)
	tenfold[0].InputBytes, tenfold[0].PeakTempBytes = 100, 90
	return slices.Concat(embedded, gremlin, imported, tenfold, runsOf("stream", 12, 10), runsOf("cql", 1, 40), runsOf("small", 1, 1.25),
		runsOf("ladybug", 12, 30), runsOf("neo4j-admin", 12, 60))
}

func TestReportJudgesMediansAgainstTheirFloors(t *testing.T) {
	rs := harness.Latest(exampleRuns())
	text := stock.Markdown(rs, "chart.svg", false)
	for _, row := range []string{
		"| jgload sstable, imported | 12,000,000 | 0 | 3 | 12.0 (10.0 to 30.0) | 1,000,000 | 3.0 GiB |  |  |",
		"with its JIT warm | 96.00 | 72 | 100 | pass, short of the aim |",
		"loads 12,500 elements/s with its JIT warm, and 10,000 over its whole load",
		"streamed, over imported | 1.20 | 0.85 | 1 | pass, aim met |",
		"over Ladybug | 3.00 | 2.5 | 4 | pass, short of the aim |",
		"over neo4j-admin | 6.00 | 7 | 10 | **FAIL** |",
		"of the same data | 80.00 | 50 | 70 | pass, aim met |",
		"ten times the size | 1.10 | at most 1.15 | 1 | pass, short of the aim |",
		"over the input's | 0.90 | at most 1.5 | 1 | pass, aim met |",
		"`--memory` | 1.50 | at most 1.25 |  | **FAIL** |",
		"`cql`, over the better baseline's whole load | 2.50 | 3 | 5 | **FAIL** |",
		"two commands, over one |  | 0.7 | 0.8 | not measured |",
		"as one file | 3.0 | 25% |",
		"over 2 cores | 9.0 | 75% |",
	} {
		if !strings.Contains(text, row) {
			t.Errorf("the report lacks %q", row)
		}
	}
	if failures := stock.Failures(rs); len(failures) != 3 {
		t.Errorf("failures: %v", failures)
	}
	var svg struct {
		Bars []struct{} `xml:"line"`
	}
	drawn := chart(rs)
	if err := xml.Unmarshal(drawn, &svg); err != nil || len(svg.Bars) != 8 || !bytes.Contains(drawn, []byte("1,200,000 (96.0×)")) {
		t.Errorf("error %v in the chart %s", err, drawn)
	}
}

func TestTheManualGetsRatiosWithoutFloors(t *testing.T) {
	text := stock.Markdown(harness.Latest(exampleRuns()), "chart.svg", true)
	if !strings.Contains(text, "| best delivery, over Ladybug | 3.00 |\n") || regexp.MustCompile(`(?i)floor|\baim|fail`).MatchString(text) {
		t.Error(text)
	}
}

func TestAMixedIndexIsJudgedAgainstGremlinAndShownBesideTheLimit(t *testing.T) {
	limit := runsOf("mixed-limit", 2, 40)
	limit[0].Limit.Way = "4 requests at once of 2000 each"
	rs := harness.Latest(slices.Concat(limit, runsOf("mixed-gremlin", 1, 35), runsOf("mixed-auto", 12, 60)))
	text := stock.Markdown(rs, "", false)
	for _, want := range []string{
		"over `gremlin` | 7.00 | 8 | 20 | **FAIL** |", "the search server's limit | 1.50 |", "40.0 s for the 2,000,000 documents, as 4 requests",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q", want)
		}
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
	if best := warmBaselineRate(harness.Latest(runsOf("gremlin", 1, 100))); !math.IsNaN(best) {
		t.Errorf("best rate %v", best)
	}
}

func TestPlanInterleavesAllButTheLargeCases(t *testing.T) {
	runs, err := plan(parseOptions([]string{"--cases", "cql,import,graph500,narrow,star,stats-tenfold,tenfold", "--runs", "2", "--scale-runs", "2"}))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, r := range runs {
		names = append(names, r.Case.Name)
	}
	const want = "cql import cql import star star tenfold tenfold stats-tenfold stats-tenfold narrow narrow graph500 graph500"
	if got := strings.Join(names, " "); got != want {
		t.Error(got)
	}
	if err := Run(t.Context(), []string{"--cases", "imprt"}); err == nil || !strings.Contains(err.Error(), `no "imprt"`) {
		t.Error("an unknown case was accepted")
	}
}
