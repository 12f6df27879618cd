package load

import (
	"math"
	"slices"

	"jgload/bench/harness"
)

func targets(rs results) []harness.Target {
	return slices.Concat(mainTargets(rs), readBackTargets(rs), adminTargets(rs), searchTargets(rs), guards(rs))
}

// adminTargets compare jgload with the server's own way of changing a loaded graph.
func adminTargets(rs results) []harness.Target {
	return []harness.Target{indexTarget(rs), deleteTarget(rs)}
}

// mainTargets are the ratios that the manual gives.
func mainTargets(rs results) []harness.Target {
	best, imported := bestDeliveryRate(rs), rs["import"].Rate()
	return []harness.Target{
		{Title: "best delivery, over the better baseline with its JIT warm", Value: best / warmBaselineRate(rs), Floor: 72, Aim: 100},
		{Title: "streamed, over imported", Value: rs["stream"].Rate() / imported, Floor: 0.85, Aim: 1},
		{Title: "best delivery, over Ladybug", Value: best / rs["ladybug"].Rate(), Floor: 2.5, Aim: 4},
		{Title: "best delivery, over neo4j-admin", Value: best / rs["neo4j-admin"].Rate(), Floor: 7, Aim: 10},
		{Title: "imported, over the better baseline's whole load of the same data", Value: rs["small"].Rate() / wholeBaselineRate(rs),
			Floor: 50, Aim: 70},
		{Title: "time per element at ten times the size", Value: imported / rs["tenfold"].Rate(), Floor: 1.15, Aim: 1, AtMost: true},
		{Title: "peak temporary disk at that size, over the input's", Value: diskShare(rs["tenfold"]), Floor: 1.5, Aim: 1, AtMost: true},
		{Title: "highest peak memory of any case, over its `--memory`", Value: memoryShare(rs), Floor: 1.25, AtMost: true},
	}
}

// guards keep the other cases from falling behind.
func guards(rs results) []harness.Target {
	plain := rs["import"].Rate()
	return []harness.Target{
		{Title: "`cql`, over the better baseline's whole load", Value: rs["cql"].Rate() / wholeBaselineRate(rs), Floor: 3, Aim: 5},
		{Title: "string keys, over the plain case", Value: rs["string-keys"].Rate() / plain, Floor: 0.7, Aim: 0.9},
		{Title: "power-law degrees, over the plain case", Value: rs["power-law"].Rate() / plain, Floor: 0.7, Aim: 0.9},
		{Title: "two commands, over one", Value: rs["two-commands"].Rate() / plain, Floor: 0.7, Aim: 0.8},
		{Title: "neo4j-admin CSV, over the plain case", Value: rs["neo4j"].Rate() / plain, Floor: 0.7},
		{Title: "Neptune CSV, over the plain case", Value: rs["neptune"].Rate() / plain, Floor: 0.7},
		{Title: "plain CSV with detected types, over the plain case", Value: rs["csv"].Rate() / plain, Floor: 0.8},
		{Title: "Parquet, over the plain case", Value: rs["parquet"].Rate() / plain, Floor: 0.7},
		{Title: "`gremlin`, over batched Gremlin's whole load", Value: rs["gremlin-engine"].Rate() / wholeRate(rs["gremlin"]), Floor: 0.9},
		{Title: "merge, over get-or-create", Value: rs["merge"].Rate() / rs["get-or-create"].Rate(), Floor: 10},
		{Title: "export, over `g.io().write()`", Value: rs["export"].Rate() / rs["io-write"].Rate(), Floor: 10},
	}
}

// bestDeliveryRate makes do with one of the two, since that can only understate it.
func bestDeliveryRate(rs results) float64 {
	imported, streamed := rs["import"].Rate(), rs["stream"].Rate()
	if math.IsNaN(imported) || streamed > imported {
		return streamed
	}
	return imported
}

// warmBaselineRate is NaN unless both baselines ran, since the other might have been the better.
func warmBaselineRate(rs results) float64 { return max(rs["embedded"].Rate(), rs["gremlin"].Rate()) }

// wholeBaselineRate is its like for a load of the baselines' own size, of which the JIT's work is a part.
func wholeBaselineRate(rs results) float64 {
	return max(wholeRate(rs["embedded"]), wholeRate(rs["gremlin"]))
}

// wholeRate is a baseline's rate from its first element to its last, or NaN.
func wholeRate(baseline series) float64 {
	if !baseline.Sound() {
		return math.NaN()
	}
	return baseline.Median(func(r result) float64 { return r.elements() / r.InnerSeconds })
}

// diskShare returns the highest peak of temporary disk as a share of the input, or NaN.
func diskShare(s series) float64 {
	if !s.Sound() {
		return math.NaN()
	}
	return s.Greatest(func(r result) int64 { return r.PeakTempBytes }) / float64(s[0].InputBytes)
}

// memoryShare returns the highest peak of any run as a share of its limit, or NaN.
func memoryShare(rs results) float64 {
	var share float64
	for _, s := range rs {
		if s[0].MemoryLimit > 0 && s.Sound() {
			share = max(share, s.Greatest(func(r result) int64 { return r.PeakMemory })/float64(s[0].MemoryLimit))
		}
	}
	if share == 0 {
		return math.NaN()
	}
	return share
}
