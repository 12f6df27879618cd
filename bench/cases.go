package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/generate"
)

// The size that the floors are set for.
const referenceVertices, referenceEdges = 2_000_000, 10_000_000

const (
	mebibyte    = 1 << 20
	smallMemory = 256 * mebibyte
	largeMemory = 2048 * mebibyte // jgload's default
)

// A benchCase is one contender on one data set.
type benchCase struct {
	name, title string
	groups      []string
	data        generate.Options
	counted     bool // its first run has all cells counted

	baseline    string // embedded or gremlin; empty for jgload
	engine      []string
	memory      int64
	twoCommands bool
	format      string // a key of formats, or empty for points and adjacency lists
	task        task   // if set, it is timed instead of the load
}

func allCases(opt options) []benchCase {
	sized := func(times, divisor int64) generate.Options {
		return generate.Options{Vertices: opt.vertices * times / divisor, Edges: opt.edges * times / divisor, Seed: opt.seed}
	}
	plain, slow := sized(1, 1), sized(1, opt.slowDivisor)
	stringKeys, powerLaw, narrow, star := plain, plain, sized(25, 1), plain
	stringKeys.Keys = generate.StringKeys
	powerLaw.Degrees = generate.PowerLaw
	narrow.Shape = generate.Narrow
	star.Vertices, star.Degrees, star.Shape = max(star.Edges, 1), generate.Star, generate.Shared

	headline, variant, scale := []string{"default", "headline"}, []string{"default", "variants"}, []string{"scale"}
	converted := []string{"default", "formats"}
	live := []string{"default", "live"}
	imported := []string{"--engine", "sstable", "--deliver", "import"}
	streamed := []string{"--engine", "sstable", "--deliver", "stream"}
	return []benchCase{
		{name: "embedded", title: "embedded JanusGraph, batch-loading", groups: headline, data: slow, counted: true, baseline: "embedded"},
		{name: "gremlin", title: "batched Gremlin", groups: append(headline, "live"), data: slow, counted: true, baseline: "gremlin"},
		{name: "gremlin-engine", title: "jgload gremlin", groups: live, data: slow, counted: true, engine: []string{"--engine", "gremlin"}, memory: largeMemory},
		{name: "cql", title: "jgload cql", groups: headline, data: slow, counted: true, engine: []string{"--engine", "cql"}, memory: largeMemory},
		{name: "stream", title: "jgload sstable, streamed", groups: headline, data: plain, engine: streamed, memory: largeMemory},
		{name: "import", title: "jgload sstable, imported", groups: []string{"default", "headline", "variants", "formats", "scale"},
			data: plain, counted: true, engine: imported, memory: largeMemory},
		{name: "small", title: "imported, the baselines' data", groups: variant, data: slow, counted: true, engine: imported, memory: largeMemory},
		{name: "string-keys", title: "imported, string keys", groups: variant, data: stringKeys, engine: imported, memory: largeMemory},
		{name: "power-law", title: "imported, power-law degrees", groups: variant, data: powerLaw, engine: imported, memory: largeMemory},
		{name: "two-commands", title: "imported, points then edges", groups: variant, data: plain, engine: imported, memory: largeMemory, twoCommands: true},
		{name: "low-memory", title: "imported, --memory 256MiB", groups: variant, data: plain, engine: imported, memory: smallMemory},
		{name: "neo4j", title: "imported, neo4j-admin CSV", groups: converted, data: plain, counted: true, engine: imported, memory: largeMemory, format: "neo4j"},
		{name: "neptune", title: "imported, Neptune CSV", groups: converted, data: plain, counted: true, engine: imported, memory: largeMemory, format: "neptune"},
		{name: "parquet", title: "imported, Parquet", groups: converted, data: plain, counted: true, engine: imported, memory: largeMemory, format: "parquet"},
		{name: "get-or-create", title: "merge by batched get-or-create", groups: live, data: sized(1, 2), task: merging(opt.slowDivisor, getOrCreate)},
		{name: "merge", title: "merge by jgload", groups: live, data: sized(1, 2), task: mergeByJgload()},
		{name: "merge-rescan", title: "merge by jgload, with no key list", groups: live, data: sized(1, 2), task: mergeByJgload("--rescan")},
		{name: "io-write", title: "export by g.io().write()", groups: live, data: sized(1, 20), task: exportByIO},
		{name: "export", title: "export by jgload", groups: live, data: sized(1, 20), task: exportByJgload},
		{name: "tenfold", title: "imported, ten times the size", groups: scale, data: sized(10, 1), engine: imported, memory: largeMemory},
		{name: "narrow", title: "imported, narrow shape", groups: scale, data: narrow, engine: imported, memory: largeMemory},
		{name: "star", title: "imported, star and shared index value, 256MiB", groups: scale, data: star, counted: true, engine: imported, memory: smallMemory},
	}
}

// catalogue lists the cases in the order of the report. Their sizes mean nothing.
func catalogue() []benchCase { return allCases(options{slowDivisor: 1}) }

func caseNames() string {
	names := []string{"default", "headline", "variants", "formats", "live", "scale", "none"}
	for _, c := range catalogue() {
		names = append(names, c.name)
	}
	return strings.Join(names, ", ")
}

// comparable reports whether the case does what the two baselines do: load the credit shape.
func (c benchCase) comparable() bool { return c.data.Shape == "" && c.task == nil }

func (c benchCase) matches(name string) bool {
	return c.name == name || slices.Contains(c.groups, name)
}

// plannedRun is one run of a case. Rounds count from 1.
type plannedRun struct {
	benchCase
	round int
}

// plan interleaves the chosen cases, so that a slow spell of the machine falls on all alike.
func plan(opt options) ([]plannedRun, error) {
	if opt.runs < 1 || opt.scaleRuns < 1 || opt.slowDivisor < 1 || opt.sample < 1 {
		return nil, errors.New("--runs, --scale-runs, --slow-divisor and --sample must be at least 1")
	}
	cases := allCases(opt)
	for _, name := range opt.cases {
		if name != "none" && !slices.ContainsFunc(cases, func(c benchCase) bool { return c.matches(name) }) {
			return nil, fmt.Errorf("--cases has no %q; choose from %s", name, caseNames())
		}
	}
	var usual, large []plannedRun
	for round := 1; round <= max(opt.runs, opt.scaleRuns); round++ {
		for _, c := range cases {
			if !slices.ContainsFunc(opt.cases, c.matches) {
				continue
			}
			if _, err := generate.New(c.data); err != nil {
				return nil, fmt.Errorf("the data of %s: %w", c.name, err)
			}
			switch isLarge := !c.matches("default"); {
			case isLarge && round <= opt.scaleRuns:
				large = append(large, plannedRun{c, round})
			case !isLarge && round <= opt.runs:
				usual = append(usual, plannedRun{c, round})
			}
		}
	}
	// The runs of a large case stay together, so that the disk holds one large data set at a time.
	slices.SortStableFunc(large, func(a, b plannedRun) int { return strings.Compare(b.name, a.name) })
	return append(usual, large...), nil
}
