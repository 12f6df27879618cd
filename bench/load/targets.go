package load

import (
	"math"

	"jgload/bench/harness"
)

func targets(rs results) []harness.Target {
	best, plain := bestBaselineRate(rs), rs["import"].Rate()
	return []harness.Target{
		{Title: "`sstable` imported, over embedded JanusGraph", Value: plain / rs["embedded"].Rate(), Floor: 25},
		{Title: "`sstable` imported, over the best baseline", Value: plain / best, Floor: 60, Aim: 100},
		{Title: "`sstable` streamed, over the best baseline", Value: rs["stream"].Rate() / best, Floor: 35, Aim: 60},
		{Title: "`cql`, over the best baseline", Value: rs["cql"].Rate() / best, Floor: 3, Aim: 5},
		{Title: "string keys, over the plain case", Value: rs["string-keys"].Rate() / plain, Floor: 0.7, Aim: 0.9},
		{Title: "power-law degrees, over the plain case", Value: rs["power-law"].Rate() / plain, Floor: 0.7, Aim: 0.9},
		{Title: "two commands, over one", Value: rs["two-commands"].Rate() / plain, Floor: 0.7, Aim: 0.8},
		{Title: "neo4j-admin CSV, over the plain case", Value: rs["neo4j"].Rate() / plain, Floor: 0.7},
		{Title: "Neptune CSV, over the plain case", Value: rs["neptune"].Rate() / plain, Floor: 0.7},
		{Title: "plain CSV with detected types, over the plain case", Value: rs["csv"].Rate() / plain, Floor: 0.8},
		{Title: "Parquet, over the plain case", Value: rs["parquet"].Rate() / plain, Floor: 0.7},
		{Title: "`gremlin`, over batched Gremlin", Value: rs["gremlin-engine"].Rate() / rs["gremlin"].Rate(), Floor: 0.9},
		{Title: "merge, over get-or-create", Value: rs["merge"].Rate() / rs["get-or-create"].Rate(), Floor: 10},
		{Title: "export, over `g.io().write()`", Value: rs["export"].Rate() / rs["io-write"].Rate(), Floor: 10},
		{Title: "time per element at ten times the size", Value: plain / rs["tenfold"].Rate(), Floor: 1.3, Aim: 1, AtMost: true},
		{Title: "highest peak memory over `--memory 256MiB`", Value: memoryShare(rs, smallMemory), Floor: 1.25, AtMost: true},
		{Title: "highest peak memory over `--memory 2GiB`", Value: memoryShare(rs, largeMemory), Floor: 1.25, AtMost: true},
	}
}

// bestBaselineRate is NaN unless both baselines ran, since the other might have been the better.
func bestBaselineRate(rs results) float64 { return max(rs["embedded"].Rate(), rs["gremlin"].Rate()) }

// memoryShare returns the highest peak of any run with this limit, as a share of it, or NaN.
func memoryShare(rs results, limit int64) float64 {
	var peak float64
	for _, s := range rs {
		if s[0].MemoryLimit == limit && s.Sound() {
			peak = max(peak, s.Greatest(func(r result) int64 { return r.PeakMemory }))
		}
	}
	if peak == 0 {
		return math.NaN()
	}
	return peak / float64(limit)
}
