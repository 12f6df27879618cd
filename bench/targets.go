package main

import (
	"fmt"
	"math"
)

// A target is a ratio of two measured figures that the project holds itself to.
type target struct {
	title      string
	value      float64 // NaN if a case that it needs has no figures
	floor, aim float64 // an aim of 0 is none
	atMost     bool
}

func (rs results) targets() []target {
	best, plain := rs.bestBaselineRate(), rs.rate("import")
	return []target{
		{title: "`sstable` imported, over embedded JanusGraph", value: plain / rs.rate("embedded"), floor: 25},
		{title: "`sstable` imported, over the best baseline", value: plain / best, floor: 60, aim: 100},
		{title: "`sstable` streamed, over the best baseline", value: rs.rate("stream") / best, floor: 35, aim: 60},
		{title: "`cql`, over the best baseline", value: rs.rate("cql") / best, floor: 3, aim: 5},
		{title: "string keys, over the plain case", value: rs.rate("string-keys") / plain, floor: 0.7, aim: 0.9},
		{title: "power-law degrees, over the plain case", value: rs.rate("power-law") / plain, floor: 0.7, aim: 0.9},
		{title: "two commands, over one", value: rs.rate("two-commands") / plain, floor: 0.7, aim: 0.8},
		{title: "neo4j-admin CSV, over the plain case", value: rs.rate("neo4j") / plain, floor: 0.7},
		{title: "Neptune CSV, over the plain case", value: rs.rate("neptune") / plain, floor: 0.7},
		{title: "Parquet, over the plain case", value: rs.rate("parquet") / plain, floor: 0.7},
		{title: "`gremlin`, over batched Gremlin", value: rs.rate("gremlin-engine") / rs.rate("gremlin"), floor: 0.9},
		{title: "merge, over get-or-create", value: rs.rate("merge") / rs.rate("get-or-create"), floor: 10},
		{title: "export, over `g.io().write()`", value: rs.rate("export") / rs.rate("io-write"), floor: 10},
		{title: "time per element at ten times the size", value: plain / rs.rate("tenfold"), floor: 1.3, aim: 1, atMost: true},
		{title: "highest peak memory over `--memory 256MiB`", value: rs.memoryShare(smallMemory), floor: 1.25, atMost: true},
		{title: "highest peak memory over `--memory 2GiB`", value: rs.memoryShare(largeMemory), floor: 1.25, atMost: true},
	}
}

// rate returns a case's median rate, or NaN.
func (rs results) rate(name string) float64 {
	if !rs[name].sound() {
		return math.NaN()
	}
	return rs[name].median(result.rate)
}

// bestBaselineRate is NaN unless both baselines ran, since the other might have been the better.
func (rs results) bestBaselineRate() float64 { return max(rs.rate("embedded"), rs.rate("gremlin")) }

// memoryShare returns the highest peak of any run with this limit, as a share of it, or NaN.
func (rs results) memoryShare(limit int64) float64 {
	var peak float64
	for _, s := range rs {
		if s[0].MemoryLimit == limit && s.sound() {
			peak = max(peak, s.greatest(func(r result) int64 { return r.PeakMemory }))
		}
	}
	if peak == 0 {
		return math.NaN()
	}
	return peak / float64(limit)
}

func (t target) measured() bool { return !math.IsNaN(t.value) }

func (t target) reaches(bound float64) bool {
	if t.atMost {
		return t.value <= bound
	}
	return t.value >= bound
}

func (t target) verdict() string {
	switch {
	case !t.measured():
		return "not measured"
	case !t.reaches(t.floor):
		return "**FAIL**"
	case t.aim == 0:
		return "pass"
	case t.reaches(t.aim):
		return "pass, aim met"
	}
	return "pass, short of the aim"
}

// failures lists the failed runs and the missed floors.
func (rs results) failures() []error {
	var failures []error
	for _, c := range catalogue() {
		for _, r := range rs[c.name] {
			if r.Failure != "" {
				failures = append(failures, fmt.Errorf("run %d of %s failed: %s", r.Round, r.Case, r.Failure))
			}
		}
	}
	for _, t := range rs.targets() {
		if t.measured() && !t.reaches(t.floor) {
			failures = append(failures, fmt.Errorf("missed a floor: %s is %.2f against %g", t.title, t.value, t.floor))
		}
	}
	return failures
}
