package load

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"jgload/bench/harness"
)

func writeReport(r *harness.Report, rs results) {
	speed(r, rs)
	ratios(r, rs)
	resources(r, rs)
	phases(r, rs)
	limit(r, rs)
	projected(r, rs)
	r.Heading("Conditions") // which the harness adds
}

// soundCases yields the title and runs of each case that has figures.
func soundCases(rs results) iter.Seq2[string, series] {
	return func(yield func(string, series) bool) {
		for _, c := range catalogue() {
			if rs[c.Name].Sound() && !yield(c.Title, rs[c.Name]) {
				return
			}
		}
	}
}

func speed(r *harness.Report, rs results) {
	r.Heading("Speed")
	r.Table("Case", "Vertices", "Edges", "Runs",
		"Seconds: median (least to most)", "Elements/s", "Without JVM start", "Over the best baseline")
	for _, c := range catalogue() {
		s := rs[c.Name]
		if len(s) == 0 {
			continue
		}
		cells := []string{c.Title, harness.Grouped(float64(s[0].Vertices)), harness.Grouped(float64(s[0].Edges)), strconv.Itoa(len(s))}
		if !s.Sound() {
			r.Row(append(cells, "**FAILED**", "", "", "")...)
			continue
		}
		var warm, ratio string
		if c.baseline != "" {
			warm = harness.Grouped(rs[c.Name].Rate())
		}
		if best := bestBaselineRate(rs); !math.IsNaN(best) && c.comparable() {
			ratio = fmt.Sprintf("%.1f×", rs[c.Name].Rate()/best)
		}
		r.Row(append(cells, s.Times(), harness.Grouped(s[0].elements()/s.Seconds()), warm, ratio)...)
	}
	r.Paragraph("Ratios compare rates, since the baselines and `cql` may load a fraction of the data, as the sizes show.\n" +
		"They take the baselines' rate without JVM start, and jgload's from command start to exit.")
	var steady float64
	for _, s := range soundCases(rs) {
		if s[0].SteadySeconds > 0 {
			steady = max(steady, s.Median(func(r result) float64 { return r.elements() / r.SteadySeconds }))
		}
	}
	if ratio := rs["import"].Rate() / steady; steady > 0 && !math.IsNaN(ratio) {
		r.Line("Over the second half of each file, with its JIT warm, the better baseline loads %s elements/s;\n"+
			"the imported load is %.1f times that.", harness.Grouped(steady), ratio)
	}
}

func ratios(r *harness.Report, rs results) {
	r.Heading("Ratios")
	r.Ratios(targets(rs))
	plain := rs["import"]
	if !r.ForManual && len(plain) > 0 && (plain[0].Vertices != referenceVertices || plain[0].Edges != referenceEdges) {
		r.Paragraph("The floors are set for %s vertices and %s edges, which is not the size of this run.",
			harness.Grouped(referenceVertices), harness.Grouped(referenceEdges))
	}
}

func resources(r *harness.Report, rs results) {
	r.Heading("Memory, disk and work left to Cassandra")
	r.Table("Case", "Peak memory", "Child JVMs", "Temporary disk",
		"In SSTables", "SSTables", "In memtables", "Compactions pending")
	for title, s := range soundCases(rs) {
		r.Row(title,
			harness.ByteSize(s.Greatest(func(r result) int64 { return r.PeakMemory })),
			harness.ByteSize(s.Greatest(func(r result) int64 { return r.PeakToolMemory })),
			harness.ByteSize(s.Greatest(func(r result) int64 { return r.PeakTempBytes })),
			harness.ByteSize(s.Greatest(func(r result) int64 { return r.Cassandra.DiskBytes })),
			harness.Grouped(s.Greatest(func(r result) int64 { return r.Cassandra.SSTables })),
			harness.ByteSize(s.Greatest(func(r result) int64 { return r.Cassandra.MemtableBytes })),
			harness.Grouped(s.Greatest(func(r result) int64 { return r.Cassandra.PendingCompactions })))
	}
	r.Paragraph("Each is the highest of the runs. Cassandra's figures are taken as the command exits.")
}

func phases(r *harness.Report, rs results) {
	r.Heading("Phases and checks")
	r.Table("Case", "Seconds by phase, in the median run", "CPU seconds: command + servers",
		"Vertices read back", "All cells counted")
	for title, s := range soundCases(rs) {
		run := s.Typical()
		var phases []string
		for _, p := range run.Phases {
			phases = append(phases, fmt.Sprintf("%s %.1f", p.Name, p.Seconds))
		}
		var sampled, counted int
		for _, each := range s {
			sampled += each.Sampled
			if each.Counted {
				counted++
			}
		}
		r.Row(title, strings.Join(phases, ", "), fmt.Sprintf("%.1f + %.1f", run.CPUSeconds, run.ServerCPUSeconds),
			strconv.Itoa(sampled), fmt.Sprintf("%d of %d runs", counted, len(s)))
	}
}

func limit(r *harness.Report, rs results) {
	s := rs["import"]
	if !s.Sound() {
		return
	}
	read := s.Median(func(r result) float64 { return r.Limit.ReadSeconds })
	write := s.Median(func(r result) float64 { return r.Limit.WriteSeconds })
	r.Heading("The machine's limit")
	r.Table("Work", "Seconds")
	r.Row("read the input, "+harness.ByteSize(float64(s[0].InputBytes)), fmt.Sprintf("%.2f", read))
	r.Row(fmt.Sprintf("compress %s with LZ4, while writing and syncing %s",
		harness.ByteSize(float64(s[0].PlainBytes)), harness.ByteSize(float64(s[0].BytesWritten))),
		fmt.Sprintf("%.2f", write))
	load := s.Seconds()
	r.Row(fmt.Sprintf("the imported load, %.1f times their sum", load/(read+write)), fmt.Sprintf("%.2f", load))
}

func projected(r *harness.Report, rs results) {
	p, ok := project(rs)
	if !ok {
		return
	}
	scaled := func(bytes int64) string { return harness.ByteSize(float64(bytes) * p.scale) }
	r.Heading("Projection to 200M vertices and 1B edges")
	r.Table("Figure", "Projected, not measured", "Assumes")
	r.Row("time", fmt.Sprintf("%.0f min", p.steady/60), "the time per element measured at "+harness.Grouped(p.from.elements())+" elements")
	if p.trended > p.steady*1.005 {
		r.Row("time", fmt.Sprintf("%.0f min", p.trended/60), "that it goes on growing as between the two largest sizes")
	}
	if best := bestBaselineRate(rs); !math.IsNaN(best) {
		r.Row("time of the best baseline", fmt.Sprintf("%.1f h", (projectedVertices+projectedEdges)/best/3600), "its measured rate")
	}
	r.Row("memory", "at most "+harness.ByteSize(1.25*float64(p.from.MemoryLimit)),
		"the bound of `--memory`; measured "+harness.ByteSize(float64(p.from.PeakMemory)))
	r.Row("input", scaled(p.from.InputBytes), "the same bytes per element")
	r.Row("temporary disk", scaled(p.from.PeakTempBytes), "the same")
	r.Row("Cassandra's disk, one replica", scaled(p.from.Cassandra.DiskBytes), "the same, with no room for compaction")
}
