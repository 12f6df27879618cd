package load

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"jgload/bench/harness"
)

// writeReport gives each figure once. What serves only to tune or to guard is left out of the manual.
func writeReport(r *harness.Report, rs results) {
	ratios(r, rs)
	r.Heading("Reading the graph back")
	r.Ratios(readBackTargets(rs))
	r.Heading("Changing a loaded graph")
	r.Ratios(adminTargets(rs))
	searchReport(r, rs)
	speed(r, rs)
	limit(r, rs)
	if !r.ForManual {
		r.Heading("Other floors")
		r.Ratios(guards(rs))
		details(r, rs)
	}
	r.Heading("Conditions") // which the harness adds
}

func ratios(r *harness.Report, rs results) {
	r.Heading("Ratios")
	r.Ratios(mainTargets(rs))
	if warm := warmBaselineRate(rs); !math.IsNaN(warm) {
		r.Paragraph("The better baseline loads %s elements/s with its JIT warm, and %s over its whole load.",
			harness.Grouped(warm), harness.Grouped(wholeBaselineRate(rs)))
	}
	plain := rs["import"]
	if !r.ForManual && len(plain) > 0 && (plain[0].Vertices != referenceVertices || plain[0].Edges != referenceEdges) {
		r.Paragraph("The floors are set for %s vertices and %s edges, which is not the size of this run.",
			harness.Grouped(referenceVertices), harness.Grouped(referenceEdges))
	}
}

func speed(r *harness.Report, rs results) {
	r.Heading("Speed")
	r.Table("Case", "Vertices", "Edges", "Runs", "Seconds: median (least to most)", "Elements/s", "Memory", "Temporary disk", "Stored")
	var helper float64
	for _, c := range catalogue() {
		s := rs[c.Name]
		if len(s) == 0 {
			continue
		}
		cells := []string{c.Title, harness.Grouped(float64(s[0].Vertices)), harness.Grouped(float64(s[0].Edges)), strconv.Itoa(len(s))}
		if !s.Sound() {
			r.Row(append(cells, "**FAILED**", "", "", "", "")...)
			continue
		}
		r.Row(append(cells, s.Times(), harness.Grouped(s[0].elements()/s.Seconds()),
			highest(s, func(r result) int64 { return r.PeakMemory }),
			highest(s, func(r result) int64 { return r.PeakTempBytes }),
			highest(s, func(r result) int64 { return r.StoredBytes }))...)
		helper = max(helper, s.Greatest(func(r result) int64 { return r.PeakToolMemory }))
	}
	r.Paragraph("Times run from the command's start to its exit. Each size is the highest of the runs.")
	if helper > 0 {
		r.Line("An import also starts a JVM, which took at most %s.", harness.ByteSize(helper))
	}
}

// highest returns the cell for a size, which is empty if there is none.
func highest(s series, size func(result) int64) string {
	if s.Greatest(size) == 0 {
		return ""
	}
	return harness.ByteSize(s.Greatest(size))
}

func limit(r *harness.Report, rs results) {
	s := rs["import"]
	if !s.Sound() {
		return
	}
	row := func(work string, seconds func(result) float64) {
		share := s.Median(func(r result) float64 { return seconds(r) / r.Seconds })
		r.Row(work, fmt.Sprintf("%.1f", s.Median(seconds)), fmt.Sprintf("%.0f%%", 100*share))
	}
	run := s.Typical()
	r.Heading("The machine's limit")
	r.Table("The plain case cannot be faster than", "Seconds", "Share of its time")
	row("the disk: writing and syncing as many bytes as its SSTables take, as "+run.Limit.Way,
		func(r result) float64 { return r.Limit.WriteSeconds })
	row(fmt.Sprintf("the processor: its CPU seconds and the servers', over %d cores", run.Limit.Cores),
		func(r result) float64 { return (r.CPUSeconds + r.ServerCPUSeconds) / float64(r.Limit.Cores) })
}

func details(r *harness.Report, rs results) {
	r.Heading("The median run of each case")
	r.Table("Case", "Input", "Seconds by phase", "CPU seconds: command + servers", "SSTables", "In memtables", "Compactions pending")
	for _, c := range catalogue() {
		if !rs[c.Name].Sound() {
			continue
		}
		run := rs[c.Name].Typical()
		var phases []string
		for _, p := range run.Phases {
			phases = append(phases, fmt.Sprintf("%s %.1f", p.Name, p.Seconds))
		}
		r.Row(c.Title, harness.ByteSize(float64(run.InputBytes)), strings.Join(phases, ", "),
			fmt.Sprintf("%.1f + %.1f", run.CPUSeconds, run.ServerCPUSeconds), fmt.Sprint(run.Cassandra.SSTables),
			harness.ByteSize(float64(run.Cassandra.MemtableBytes)), fmt.Sprint(run.Cassandra.PendingCompactions))
	}
}
