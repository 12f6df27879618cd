package harness

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Mebibyte is the unit of small sizes in a report.
const Mebibyte = 1 << 20

// Report is a Markdown text in the making.
type Report struct {
	ForManual bool
	text      strings.Builder
}

// Markdown returns the whole report. It starts with a link to the chart, if the benchmark has one, and ends with the conditions.
func (b Benchmark[R]) Markdown(results Results[R], chart string, forManual bool) string {
	r := &Report{ForManual: forManual}
	if b.Chart != nil {
		r.Paragraph("![Elements loaded a second, by each contender](%s)", chart)
	}
	b.Report(r, results)
	b.conditions(r, results)
	return strings.TrimSpace(r.text.String()) + "\n"
}

func (r *Report) Heading(title string) { r.Paragraph("### %s", title) }

func (r *Report) Paragraph(format string, args ...any) { r.Line("\n"+format, args...) }

// Line goes on with the paragraph.
func (r *Report) Line(format string, args ...any) { fmt.Fprintf(&r.text, format+"\n", args...) }

func (r *Report) Table(columns ...string) {
	r.Line("")
	r.Row(columns...)
	r.Line("%s|", strings.Repeat("|---", len(columns)))
}

// Row goes on with the table.
func (r *Report) Row(cells ...string) { r.Line("| %s |", strings.Join(cells, " | ")) }

// conditions says on what the runs were made, once for each invocation.
func (b Benchmark[R]) conditions(r *Report, results Results[R]) {
	invocations := map[int64][]Header{} // the first run of each case, by the time of the start
	var busy, all int
	for _, c := range b.Cases {
		for i, result := range results[c.Name] {
			run := result.header()
			if started := run.Setup.Started.UnixNano(); i == 0 {
				invocations[started] = append(invocations[started], run)
			}
			all++
			if !run.Idle {
				busy++
			}
		}
	}
	for _, started := range slices.Sorted(maps.Keys(invocations)) {
		var cases []string
		for _, run := range invocations[started] {
			cases = append(cases, run.Case)
		}
		s := invocations[started][0].Setup
		r.Paragraph("`make %s BENCH_ARGS='--cases %s'`, started %s, with binary `%s`, on %s, shared with both servers.",
			b.Name, strings.Join(cases, ","), s.Started.Format("2006-01-02 15:04 MST"), s.Binary, s.Hardware)
		r.Line("Graph settings: `%s`.", s.Settings)
		if s.Baselines != "" {
			r.Line("Baselines: %s.", s.Baselines)
		}
	}
	if busy > 0 {
		r.Paragraph("**%d of %d runs started before the machine was idle.**", busy, all)
	}
}

// Grouped rounds a number and puts commas between its thousands.
func Grouped(n float64) string { return humanize.Comma(int64(math.Round(n))) }

// ByteSize gives whole MiB, or GiB with one decimal.
func ByteSize(n float64) string {
	switch {
	case n == 0:
		return "0"
	case n < 1024*Mebibyte:
		return fmt.Sprintf("%.0f MiB", n/Mebibyte)
	}
	return fmt.Sprintf("%.1f GiB", n/(1024*Mebibyte))
}
