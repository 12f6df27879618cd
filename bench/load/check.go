package load

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"jgload/internal/client/gremlin"
	"jgload/internal/generate"
)

//go:embed check.groovy
var checkScript string

const (
	defaultLabel     = "vertex"
	hubDegree        = 200 // a vertex with more out-edges has only some of them read
	probesPerHub     = 50
	samplesPerScript = 50
	checkTimeout     = 10 * time.Minute // of a script; a large graph is read from the disk
)

// A model tells what a load should have stored.
type model interface {
	Indexes() []generate.Index
	Key(i int64) string
	Vertex(i int64) generate.Vertex
	OutDegree(i int64) int64
	Edge(i, k int64) generate.Edge
}

// seenVertex is what check.groovy reports of one vertex. Lists are in no order.
type seenVertex struct {
	Found   map[string][]string // for each indexed property, the keys of the vertices that have this one's value
	Label   string
	Values  []string // name=value
	Out, In []string // target:label, read at the source and at the target
}

// chooseSample returns the first vertex, the last, the one with most out-edges, and n at random.
func chooseSample(g *generate.Graph, n int, round uint64) []int64 {
	opt := g.Options()
	var hub, most int64
	for i := range opt.Vertices {
		if degree := g.OutDegree(i); degree > most {
			hub, most = i, degree
		}
	}
	sample := []int64{0, opt.Vertices - 1, hub}
	random := rand.New(rand.NewPCG(opt.Seed, round))
	for range n {
		sample = append(sample, random.Int64N(opt.Vertices))
	}
	slices.Sort(sample)
	return slices.Compact(sample)
}

// checkSample compares vertices, as JanusGraph reads them, with the generator.
func checkSample(ctx context.Context, client *gremlin.Client, g model, sample []int64) error {
	for batch := range slices.Chunk(sample, samplesPerScript) {
		var questions []any
		var want, got []seenVertex
		for _, i := range batch {
			question, answer := expect(g, i)
			questions = append(questions, question)
			want = append(want, answer)
		}
		bindings := map[string]any{"keyName": generate.KeyProperty, "samples": questions}
		if err := client.SubmitJSON(ctx, checkScript, bindings, &got, gremlin.EvaluationTimeout(checkTimeout)); err != nil {
			return fmt.Errorf("reading the sample: %w", err)
		}
		if err := compareVertices(g, batch, want, got); err != nil {
			return err
		}
	}
	return nil
}

func compareVertices(g model, sample []int64, want, got []seenVertex) error {
	if len(got) != len(want) {
		return fmt.Errorf("asked for %d vertices and got %d", len(want), len(got))
	}
	for n, i := range sample {
		if diff := cmp.Diff(want[n], got[n], cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
			return fmt.Errorf("vertex %s differs (-generated +stored):\n%s", g.Key(i), diff)
		}
	}
	return nil
}

// expect returns what to ask about vertex i, and the right answer.
func expect(g model, i int64) (question map[string]any, answer seenVertex) {
	vertex := g.Vertex(i)
	answer = seenVertex{Label: vertex.Label, Found: map[string][]string{}}
	for name, value := range vertex.Properties {
		answer.Values = append(answer.Values, name+"="+value)
	}
	lookups := map[string]any{}
	for _, index := range g.Indexes() {
		if value := vertex.Properties[index.Key]; value != generate.SharedValue {
			lookups[index.Key] = value
			answer.Found[index.Key] = []string{vertex.Key}
		}
	}
	question = map[string]any{"lookups": lookups}

	degree := g.OutDegree(i)
	probed := map[generate.Edge]bool{}
	if degree > hubDegree {
		var probes []any
		for n := range int64(probesPerHub) {
			if e := g.Edge(i, n*(degree-1)/(probesPerHub-1)); !probed[e] {
				probed[e] = true
				probes = append(probes, []any{g.Key(e.Target), e.Label})
			}
		}
		question["probes"] = probes
	}
	for k := range degree {
		if e := g.Edge(i, k); degree <= hubDegree || probed[e] {
			answer.Out = append(answer.Out, g.Key(e.Target)+":"+e.Label)
		}
	}
	answer.In = answer.Out
	return question, answer
}

// checkSharedValue reads the head of the index entry that all vertices share. The cell count covers the rest.
func checkSharedValue(ctx context.Context, client *gremlin.Client, g *generate.Graph) error {
	const script = "g.V().has(name, shared).limit(most).values(keyName).dedup().count()"
	most := min(g.Options().Vertices, 1000)
	got, err := client.Submit(ctx, script, map[string]any{
		"name": g.Indexes()[0].Key, "shared": generate.SharedValue, "most": most, "keyName": generate.KeyProperty})
	if err != nil {
		return fmt.Errorf("reading the shared value: %w", err)
	}
	if !slices.Equal(got, []any{most}) {
		return fmt.Errorf("the shared value finds %v vertices, not %d", got, most)
	}
	return nil
}

// checkDetectedTypes fails unless the columns of numbers have become numbers.
func checkDetectedTypes(ctx context.Context, client *gremlin.Client) error {
	names := []any{"historyOverdueTime", "currentOverdueTime", "vlabel", "status"}
	got, err := client.Submit(ctx, "names.collect { graph.getPropertyKey(it).dataType().simpleName }", map[string]any{"names": names})
	if err != nil {
		return fmt.Errorf("reading the types: %w", err)
	}
	if want := []any{"Long", "Long", "Long", "String"}; !slices.Equal(got, want) {
		return fmt.Errorf("%v have the types %v, not %v", names, got, want)
	}
	return nil
}

// cellsOf returns the cells that JanusGraph stores for a graph whose vertices are all like the first: for a vertex its existence,
// its label unless that is the default, and each property; for an edge one at each end; and one for each index entry.
func cellsOf(g model, vertices, edges int64) cellCounts {
	first := g.Vertex(0)
	perVertex := int64(1 + len(first.Properties))
	if first.Label != defaultLabel {
		perVertex++
	}
	return cellCounts{vertices*perVertex + 2*edges, vertices * int64(len(g.Indexes()))}
}

// checkCounts compares the cells that a load added with those that it should have.
func checkCounts(ctx context.Context, count counter, before, want cellCounts) error {
	after, err := count(ctx)
	if err != nil {
		return err
	}
	got := cellCounts{after.edgestore - before.edgestore, after.graphindex - before.graphindex}
	if got != want {
		return fmt.Errorf("the load added the cells %+v, not %+v", got, want)
	}
	return nil
}
