package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"jgload/bench/harness"
	"jgload/internal/client/gremlin"
	"jgload/internal/generate"
)

// runGraph500 is sparing with the disk: its input lasts only until it has been read, and nothing is compacted.
func (r *runner) runGraph500(ctx context.Context, c benchCase, header harness.Header) (res result, err error) {
	graph, err := generate.NewRMAT(c.rmat)
	if err != nil {
		return res, err
	}
	want, err := sampleRMAT(ctx, graph, r.opt.Sample, rand.New(rand.NewPCG(c.rmat.Seed, uint64(header.Round))))
	if err != nil {
		return res, err
	}
	input := r.workspace.TempDir()
	defer os.RemoveAll(input)
	err = harness.NewCommand(ctx, r.opt.Jgload, "generate", "--model", "rmat", "--out", input,
		"--scale", fmt.Sprint(c.rmat.Scale), "--edge-factor", fmt.Sprint(c.rmat.EdgeFactor), "--seed", fmt.Sprint(c.rmat.Seed)).Run()
	if err != nil {
		return res, err
	}
	res = result{Header: header, Vertices: graph.Vertices(), Edges: graph.Draws(), MemoryLimit: c.memory}
	res.InputBytes, err = harness.FolderSize(input)
	if err != nil {
		return res, err
	}
	err = harness.OnFreshGraph(ctx, r.opt.Options, filepath.Join(input, "schema.yaml"), func(fresh harness.Graph) error {
		on := trial{Graph: fresh, opt: r.opt, dir: r.workspace.TempDir(), progress: inputRemover{input}}
		defer os.RemoveAll(on.dir)
		return on.loadGraph500(ctx, c, input, want, &res)
	})
	return res, err
}

func (on trial) loadGraph500(ctx context.Context, c benchCase, input string, want rmatSample, res *result) error {
	// Size-tiered compaction would merge up to 32 of the like-sized files at once, and keep them until their copy is whole.
	if err := on.Node.StopCompaction(ctx); err != nil {
		return err
	}
	count := fileCounter(on.Node)
	schemaCells, err := count(ctx)
	if err != nil {
		return err
	}
	err = on.measure(ctx, res, func() error { return on.timeJgload(ctx, c, res, []string{input}) })
	if err != nil || res.Failure != "" {
		return err
	}
	log.Printf("loaded in %.1f s; checking", res.Seconds)
	res.Sampled = len(want)
	res.Counted = true
	res.check(func() error {
		return errors.Join(want.check(ctx, on.Client), checkCounts(ctx, count, schemaCells, cellsOf(want, res.Vertices, res.Edges)))
	})
	return nil
}

// inputRemover shows a load's progress, and removes the folder of its input once the load has gone on from reading it.
type inputRemover struct{ dir string }

func (r inputRemover) Write(lines []byte) (int, error) {
	if bytes.Contains(lines, []byte("resolve: ")) {
		if err := os.RemoveAll(r.dir); err != nil {
			return 0, err
		}
	}
	return os.Stderr.Write(lines)
}

// rmatSample is the model of some vertices of an RMAT graph, by their keys.
type rmatSample map[int64]*rmatEdges

type rmatEdges struct {
	targets  []int64
	inDegree int64
}

// sampleRMAT computes all edges, and keeps those of the first vertex, the last, the hub, and n at random. One must have no edge.
func sampleRMAT(ctx context.Context, g *generate.RMAT, n int, random *rand.Rand) (rmatSample, error) {
	sample := rmatSample{0: {}, g.Vertices() - 1: {}, hubOf(g): {}}
	for range n {
		sample[random.Int64N(g.Vertices())] = &rmatEdges{}
	}
	var adding sync.Mutex
	err := g.VisitEdges(ctx, "", func(batch []generate.Link) {
		for _, link := range batch {
			source, target := sample[link.Source], sample[link.Target]
			if source == nil && target == nil {
				continue
			}
			adding.Lock()
			if source != nil {
				source.targets = append(source.targets, link.Target)
			}
			if target != nil {
				target.inDegree++
			}
			adding.Unlock()
		}
	})
	if err != nil {
		return nil, err
	}
	hasIsolated := false
	for _, edges := range sample {
		slices.Sort(edges.targets) // the cores' timing must not choose a hub's probes
		hasIsolated = hasIsolated || len(edges.targets) == 0 && edges.inDegree == 0
	}
	if !hasIsolated {
		return nil, errors.New("the sample has no isolated vertex; raise --sample or --graph500-scale")
	}
	return sample, nil
}

// hubOf returns the commonest source of the first million edges. R-MAT's hub has three times the edges of the next vertex.
func hubOf(g *generate.RMAT) (hub int64) {
	degrees := map[int64]int{}
	for n := range min(g.Draws(), 1_000_000) {
		source := g.Draw(n).Source
		degrees[source]++
		if degrees[source] > degrees[hub] {
			hub = source
		}
	}
	return hub
}

func (s rmatSample) Indexes() []generate.Index { return []generate.Index{{Key: generate.KeyProperty}} }
func (s rmatSample) Key(i int64) string        { return strconv.FormatInt(i, 10) }
func (s rmatSample) OutDegree(i int64) int64   { return int64(len(s[i].targets)) }

func (s rmatSample) Vertex(i int64) generate.Vertex {
	return generate.Vertex{Key: s.Key(i), Label: generate.RMATVertexLabel, Properties: map[string]string{generate.KeyProperty: s.Key(i)}}
}

func (s rmatSample) Edge(i, k int64) generate.Edge {
	return generate.Edge{Target: s[i].targets[k], Label: generate.RMATEdgeLabel}
}

// check reads the vertices as any sample is read, and then has JanusGraph count all their edges in each direction.
func (s rmatSample) check(ctx context.Context, client *gremlin.Client) error {
	const script = `
def vertex = g.V().has(keyName, source as int).next()
[Direction.OUT, Direction.IN].collect { vertex.query().direction(it).edgeCount() }`
	keys := slices.Sorted(maps.Keys(s))
	if err := checkSample(ctx, client, s, keys); err != nil {
		return err
	}
	for _, key := range keys {
		bindings := map[string]any{"keyName": generate.KeyProperty, "source": key}
		got, err := client.Submit(ctx, script, bindings, gremlin.EvaluationTimeout(checkTimeout))
		if err != nil {
			return fmt.Errorf("counting the edges of vertex %d: %w", key, err)
		}
		if want := []any{s.OutDegree(key), s[key].inDegree}; !slices.Equal(got, want) {
			return fmt.Errorf("vertex %d has the out- and in-degree %v, not %v", key, got, want)
		}
	}
	return nil
}
