package sync

import (
	"fmt"
	"slices"
	"strconv"

	"jgload/bench/harness"
)

func writeReport(r *harness.Report, rs results) {
	timed := slices.DeleteFunc(caseList(), func(c harness.Case) bool { return len(rs[c.Name]) == 0 || c.Name == lagCase.Name })
	if len(timed) > 0 {
		speed(r, rs, timed)
		r.Ratios(targets(rs))
	}
	if s := rs[lagCase.Name]; s.Sound() {
		r.Table("Changes a second", "Runs", "Probes in each", "Lag: median", "99th percentile")
		r.Row(fmt.Sprintf("%.0f", s.Rate()), strconv.Itoa(len(s)), strconv.Itoa(s[0].Lag.Probes),
			fmt.Sprintf("%.0f ms", s.Median(func(r result) float64 { return r.Lag.Median })),
			fmt.Sprintf("%.0f ms", s.Median(func(r result) float64 { return r.Lag.P99 })))
	}
}

func speed(r *harness.Report, rs results, cases []harness.Case) {
	r.Table("Case", "Size", "Runs", "Seconds: median (least to most)", "A second", "CPU seconds: client + Cassandra + JanusGraph + MySQL")
	for _, c := range cases {
		s := rs[c.Name]
		size := float64(s[0].Size)
		cells := []string{c.Title, harness.Grouped(size) + " " + s[0].Unit, strconv.Itoa(len(s))}
		if s.Sound() {
			r.Row(append(cells, s.Times(), harness.Grouped(size/s.Seconds()), s.Typical().CPU.String())...)
		} else {
			r.Row(append(cells, "**FAILED**", "", "")...)
		}
	}
}
