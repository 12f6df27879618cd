package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// report is a Markdown text in the making.
type report struct {
	strings.Builder
	results
}

// markdown returns the whole report, with a link to the chart.
func (rs results) markdown(chart string) string {
	r := &report{results: rs}
	r.paragraph("![Elements loaded a second, by each contender](%s)", chart)
	r.speed()
	r.floors()
	r.resources()
	r.phases()
	r.limit()
	r.projection()
	r.conditions()
	return strings.TrimSpace(r.String()) + "\n"
}

func (r *report) paragraph(format string, args ...any) { fmt.Fprintf(r, "\n"+format+"\n", args...) }
func (r *report) row(cells ...string)                  { fmt.Fprintf(r, "| %s |\n", strings.Join(cells, " | ")) }

func (r *report) table(title string, columns ...string) {
	r.paragraph("### %s\n", title)
	r.row(columns...)
	r.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
}

// soundCases yields the title and runs of each case that has figures.
func (rs results) soundCases(yield func(string, series) bool) {
	for _, c := range catalogue() {
		if rs[c.name].sound() && !yield(c.title, rs[c.name]) {
			return
		}
	}
}

func (r *report) speed() {
	r.table("Speed", "Case", "Vertices", "Edges", "Runs", "Seconds: median (least to most)", "Elements/s", "Without JVM start", "Over the best baseline")
	for _, c := range catalogue() {
		s := r.results[c.name]
		if len(s) == 0 {
			continue
		}
		cells := []string{c.title, grouped(float64(s[0].Vertices)), grouped(float64(s[0].Edges)), strconv.Itoa(len(s))}
		if !s.sound() {
			r.row(append(cells, "**FAILED**", "", "", "")...)
			continue
		}
		least, median, most := s.spread(result.seconds)
		var warm, ratio string
		if c.baseline != "" {
			warm = grouped(r.rate(c.name))
		}
		if best := r.bestBaselineRate(); !math.IsNaN(best) && c.comparable() {
			ratio = fmt.Sprintf("%.1f×", r.rate(c.name)/best)
		}
		r.row(append(cells, fmt.Sprintf("%.1f (%.1f to %.1f)", median, least, most), grouped(s[0].elements()/median), warm, ratio)...)
	}
	r.paragraph("Ratios compare rates, since the baselines and `cql` may load a fraction of the data, as the sizes show.\n" +
		"They take the baselines' rate without JVM start, and jgload's from command start to exit.")
	var steady float64
	for _, s := range r.soundCases {
		if s[0].SteadySeconds > 0 {
			steady = max(steady, s.median(func(r result) float64 { return r.elements() / r.SteadySeconds }))
		}
	}
	if ratio := r.rate("import") / steady; steady > 0 && !math.IsNaN(ratio) {
		fmt.Fprintf(r, "Over the second half of each file, with its JIT warm, the better baseline loads %s elements/s;\n"+
			"the imported load is %.1f times that.\n", grouped(steady), ratio)
	}
}

func (r *report) floors() {
	r.table("Floors and aims", "Ratio", "Measured", "Floor", "Aim", "Verdict")
	for _, t := range r.targets() {
		value, floor, aim := "", fmt.Sprint(t.floor), ""
		if t.measured() {
			value = fmt.Sprintf("%.2f", t.value)
		}
		if t.atMost {
			floor = "at most " + floor
		}
		if t.aim != 0 {
			aim = fmt.Sprint(t.aim)
		}
		r.row(t.title, value, floor, aim, t.verdict())
	}
	if plain := r.results["import"]; len(plain) > 0 && (plain[0].Vertices != referenceVertices || plain[0].Edges != referenceEdges) {
		r.paragraph("The floors are set for %s vertices and %s edges, which is not the size of this run.", grouped(referenceVertices), grouped(referenceEdges))
	}
}

func (r *report) resources() {
	r.table("Memory, disk and work left to Cassandra", "Case", "Peak memory", "Child JVMs", "Temporary disk",
		"In SSTables", "SSTables", "In memtables", "Compactions pending")
	for title, s := range r.soundCases {
		r.row(title,
			byteSize(s.greatest(func(r result) int64 { return r.PeakMemory })),
			byteSize(s.greatest(func(r result) int64 { return r.PeakToolMemory })),
			byteSize(s.greatest(func(r result) int64 { return r.PeakTempBytes })),
			byteSize(s.greatest(func(r result) int64 { return r.Cassandra.DiskBytes })),
			grouped(s.greatest(func(r result) int64 { return r.Cassandra.SSTables })),
			byteSize(s.greatest(func(r result) int64 { return r.Cassandra.MemtableBytes })),
			grouped(s.greatest(func(r result) int64 { return r.Cassandra.PendingCompactions })))
	}
	r.paragraph("Each is the highest of the runs. Cassandra's figures are taken as the command exits.")
}

func (r *report) phases() {
	r.table("Phases and checks", "Case", "Seconds by phase, in the median run", "CPU seconds: command + servers", "Vertices read back", "All cells counted")
	for title, s := range r.soundCases {
		run := s.typical()
		var phases []string
		for _, p := range run.Phases {
			phases = append(phases, fmt.Sprintf("%s %.1f", p.Name, p.Seconds))
		}
		var sampled, counted int
		for _, each := range s {
			if sampled += each.Sampled; each.Counted {
				counted++
			}
		}
		r.row(title, strings.Join(phases, ", "), fmt.Sprintf("%.1f + %.1f", run.CPUSeconds, run.ServerCPUSeconds), strconv.Itoa(sampled), fmt.Sprintf("%d of %d runs", counted, len(s)))
	}
}

func (r *report) limit() {
	s := r.results["import"]
	if !s.sound() {
		return
	}
	read := s.median(func(r result) float64 { return r.Limit.ReadSeconds })
	write := s.median(func(r result) float64 { return r.Limit.WriteSeconds })
	r.table("The machine's limit", "Work", "Seconds")
	r.row("read the input, "+byteSize(float64(s[0].InputBytes)), fmt.Sprintf("%.2f", read))
	r.row(fmt.Sprintf("compress %s with LZ4, while writing and syncing %s", byteSize(float64(s[0].PlainBytes)), byteSize(float64(s[0].BytesWritten))),
		fmt.Sprintf("%.2f", write))
	load := s.median(result.seconds)
	r.row(fmt.Sprintf("the imported load, %.1f times their sum", load/(read+write)), fmt.Sprintf("%.2f", load))
}

func (r *report) projection() {
	p, ok := r.project()
	if !ok {
		return
	}
	scaled := func(bytes int64) string { return byteSize(float64(bytes) * p.scale) }
	r.table("Projection to 200M vertices and 1B edges", "Figure", "Projected, not measured", "Assumes")
	r.row("time", fmt.Sprintf("%.0f min", p.steady/60), "the time per element measured at "+grouped(p.from.elements())+" elements")
	if p.trended > p.steady*1.005 {
		r.row("time", fmt.Sprintf("%.0f min", p.trended/60), "that it goes on growing as between the two largest sizes")
	}
	if best := r.bestBaselineRate(); !math.IsNaN(best) {
		r.row("time of the best baseline", fmt.Sprintf("%.1f h", (projectedVertices+projectedEdges)/best/3600), "its measured rate")
	}
	r.row("memory", "at most "+byteSize(1.25*float64(p.from.MemoryLimit)), "the bound of `--memory`; measured "+byteSize(float64(p.from.PeakMemory)))
	r.row("input", scaled(p.from.InputBytes), "the same bytes per element")
	r.row("temporary disk", scaled(p.from.PeakTempBytes), "the same")
	r.row("Cassandra's disk, one replica", scaled(p.from.Cassandra.DiskBytes), "the same, with no room for compaction")
}

// conditions says on what the runs were made, once for each invocation.
func (r *report) conditions() {
	setups, cases := map[int64]setup{}, map[int64][]string{}
	var busy, all int
	for _, c := range catalogue() {
		for i, run := range r.results[c.name] {
			if key := run.Setup.Started.UnixNano(); i == 0 {
				setups[key], cases[key] = run.Setup, append(cases[key], c.name)
			}
			if all++; !run.Idle {
				busy++
			}
		}
	}
	r.paragraph("### Conditions")
	for _, key := range slices.Sorted(maps.Keys(setups)) {
		s := setups[key]
		r.paragraph("`go run ./bench --cases %s`, started %s, with binary `%s`, on %s, shared with both servers.\nGraph settings: `%s`.",
			strings.Join(cases[key], ","), s.Started.Format("2006-01-02 15:04 MST"), s.Binary, s.Hardware, s.Settings)
		if slices.Contains(cases[key], "embedded") || slices.Contains(cases[key], "gremlin") {
			fmt.Fprintf(r, "Baselines: %s.\n", s.Baselines)
		}
	}
	if busy > 0 {
		r.paragraph("**%d of %d runs started before the machine was idle.**", busy, all)
	}
}

// grouped rounds a number and puts commas between its thousands.
func grouped(n float64) string {
	digits := fmt.Sprintf("%.0f", n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func byteSize(n float64) string {
	switch {
	case n == 0:
		return "0"
	case n < 1024*mebibyte:
		return fmt.Sprintf("%.0f MiB", n/mebibyte)
	}
	return fmt.Sprintf("%.1f GiB", n/(1024*mebibyte))
}
