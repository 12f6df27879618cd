package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"jgload/bench/harness"
	"jgload/internal/generate"
)

// The size that the floors are set for.
const referenceVertices, referenceEdges = 2_000_000, 10_000_000

const (
	mebibyte    = harness.Mebibyte
	smallMemory = 256 * mebibyte
	largeMemory = 2048 * mebibyte // jgload's default
)

// A benchCase is one contender on one data set.
type benchCase struct {
	harness.Case
	data generate.Options
	rmat generate.RMATOptions // if set, it is the data

	baseline      string                              // embedded or gremlin
	peer          func(context.Context) (peer, error) // with neither, the contender is jgload
	engine        []string
	memory        int64
	twoCommands   bool
	format        generate.Format // empty for points and adjacency lists
	settings      []string        // of its graph, before those of all cases
	task          task            // if set, it is timed instead of the load
	onlyDocuments bool            // those of the mixed index are posted, and nothing is loaded
}

func allCases(opt options) []benchCase {
	sized := func(times, divisor int64) generate.Options {
		return generate.Options{Vertices: opt.vertices * times / divisor, Edges: opt.edges * times / divisor, Seed: opt.seed}
	}
	plain, slow := sized(1, 1), sized(1, opt.slowDivisor)
	stringKeys := plain
	stringKeys.Keys = generate.StringKeys
	powerLaw := plain
	powerLaw.Degrees = generate.PowerLaw
	narrow := sized(25, 1)
	narrow.Shape = generate.Narrow
	star := plain
	star.Vertices = max(star.Edges, 1)
	star.Degrees = generate.Star
	star.Shape = generate.Shared
	graph500 := generate.RMATOptions{Scale: opt.graph500Scale, EdgeFactor: 16, Seed: opt.seed}

	usual := func(name, title string, groups ...string) harness.Case {
		return harness.Case{Name: name, Title: title, Groups: append(groups, "default")}
	}
	large := func(name, title string) harness.Case {
		return harness.Case{Name: name, Title: title, Groups: []string{"scale"}}
	}
	imported := []string{"--engine", "sstable", "--deliver", "import"}
	streamed := []string{"--engine", "sstable", "--deliver", "stream"}
	cases := []benchCase{
		{Case: usual("embedded", "embedded JanusGraph, batch-loading", "headline"), data: slow, baseline: "embedded"},
		{Case: usual("gremlin", "batched Gremlin", "headline", "live"), data: slow, baseline: "gremlin"},
		{Case: usual("gremlin-engine", "jgload gremlin", "live"), data: slow, engine: []string{"--engine", "gremlin"}, memory: largeMemory},
		{Case: usual("cql", "jgload cql", "headline"), data: slow, engine: []string{"--engine", "cql"}, memory: largeMemory},
		{Case: usual("stream", "jgload sstable, streamed", "headline"), data: plain, engine: streamed, memory: largeMemory},
		{Case: usual("import", "jgload sstable, imported", "headline", "variants", "formats", "scale"),
			data: plain, engine: imported, memory: largeMemory},
		{Case: usual("neo4j-admin", "Neo4j, by neo4j-admin import", "headline", "peers"), data: plain, peer: fetchNeo4j, format: generate.Neo4j},
		{Case: usual("ladybug", "Ladybug, by COPY", "headline", "peers"), data: plain, peer: fetchLadybug, format: ladybugFormat},

		{Case: usual("small", "imported, the baselines' data", "headline", "variants"), data: slow, engine: imported, memory: largeMemory},
		{Case: usual("string-keys", "imported, string keys", "variants"), data: stringKeys, engine: imported, memory: largeMemory},
		{Case: usual("power-law", "imported, power-law degrees", "variants"), data: powerLaw, engine: imported, memory: largeMemory},
		{Case: usual("two-commands", "imported, points then edges", "variants"),
			data: plain, engine: imported, memory: largeMemory, twoCommands: true},
		{Case: usual("low-memory", "imported, --memory 256MiB", "variants"), data: plain, engine: imported, memory: smallMemory},

		{Case: usual("neo4j", "imported, neo4j-admin CSV", "formats"),
			data: plain, engine: imported, memory: largeMemory, format: generate.Neo4j},
		{Case: usual("neptune", "imported, Neptune CSV", "formats"),
			data: plain, engine: imported, memory: largeMemory, format: generate.Neptune},
		{Case: usual("csv", "imported, plain CSV with detected types", "formats"),
			data: plain, engine: imported, memory: largeMemory, format: generate.CSV},
		{Case: usual("parquet", "imported, Parquet", "formats"), data: plain, engine: imported, memory: largeMemory, format: generate.Parquet},

		{Case: usual("get-or-create", "merge by batched get-or-create", "live"), data: sized(1, 2), task: merging(opt.slowDivisor, getOrCreate)},
		{Case: usual("merge", "merge by jgload", "live"), data: sized(1, 2), task: mergeByJgload()},
		{Case: usual("merge-cql", "merge by jgload, over CQL", "live"), data: sized(1, 2), task: mergeByJgload("--scan", "cql")},
		{Case: usual("io-write", "export by g.io().write()", "live"), data: sized(1, 20), task: exportByIO},
		{Case: usual("export", "export by jgload", "live"), data: sized(1, 20), task: exportByJgload()},

		{Case: large("tenfold", "imported, ten times the size"), data: sized(10, 1), engine: imported, memory: largeMemory},
		{Case: large("narrow", "imported, narrow shape"), data: narrow, engine: imported, memory: largeMemory},
		{Case: large("star", "imported, star and shared index value, 256MiB"), data: star, engine: imported, memory: smallMemory},
		{Case: large("graph500", "imported, Graph500"), rmat: graph500, engine: imported, memory: largeMemory},
	}
	return slices.Concat(cases, readBackCases(plain, sized(10, 1)), indexCases(plain), deleteCases(plain), searchCases(plain, slow))
}

// catalogue lists the cases in the order of the report. Their sizes mean nothing.
func catalogue() []benchCase { return allCases(options{slowDivisor: 1}) }

func caseList() (cases []harness.Case) {
	for _, c := range catalogue() {
		cases = append(cases, c.Case)
	}
	return cases
}

func (c benchCase) isImported() bool { return slices.Contains(c.engine, "import") }

func (c benchCase) isGraph500() bool { return c.rmat != generate.RMATOptions{} }

func (c benchCase) checkData() (err error) {
	if c.isGraph500() {
		_, err = generate.NewRMAT(c.rmat)
	} else {
		_, err = generate.New(c.data)
	}
	return err
}

// detectsTypes reports whether the load creates a part of the schema.
func (c benchCase) detectsTypes() bool { return c.format == generate.CSV }

type turn = harness.Turn[benchCase]

// plan has the usual cases take turns. The runs of a large case stay together, so that the disk holds one large data set at a time.
func plan(opt options) ([]turn, error) {
	var usual, large []benchCase
	for _, c := range allCases(opt) {
		if !opt.Chose(c.Case) {
			continue
		}
		if err := c.checkData(); err != nil {
			return nil, fmt.Errorf("the data of %s: %w", c.Name, err)
		}
		if c.Matches("default") {
			usual = append(usual, c)
		} else {
			large = append(large, c)
		}
	}
	turns := harness.Rounds(opt.Runs, usual...)
	slices.SortStableFunc(large, func(a, b benchCase) int {
		return cmp.Or(cmp.Compare(a.rmat.Scale, b.rmat.Scale), cmp.Compare(a.data.Vertices, b.data.Vertices))
	})
	for _, c := range large {
		turns = append(turns, harness.Rounds(opt.scaleRuns, c)...)
	}
	return turns, nil
}
