package load

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"jgload/bench/harness"
	"jgload/internal/generate"
)

// A readBack is a verb that reads all of a loaded graph. Its bounds are multiples of the load's time.
type readBack struct {
	name, title string
	most, aim   float64
	task        func(flags ...string) task
}

var readBacks = []readBack{
	{"stats", "`stats`", 1, 0.5, statsByJgload},
	{"backup", "`export`", 2, 1, exportByJgload},
	{"verify", "`verify` against the input", 3, 1.5, verifyByJgload},
	{"update", "updating an indexed value on a quarter of the vertices", 2, 1, updateByJgload},
}

// Each readBack has a case of its name, and one with each of these endings.
const overCQL, tenfold = "-cql", "-tenfold"

func readBackCases(plain, large generate.Options) (cases []benchCase) {
	for _, v := range readBacks {
		add := func(ending, title string, groups []string, data generate.Options, flags ...string) {
			cases = append(cases, benchCase{
				Case: harness.Case{Name: v.name + ending, Title: v.title + title, Groups: groups}, data: data, memory: largeMemory,
				task: v.task(flags...),
			})
		}
		add("", "", []string{"read-back", "default"}, plain)
		add(overCQL, ", over CQL", []string{"read-back", "scale"}, plain, "--scan", "cql")
		add(tenfold, ", ten times the size", []string{"read-back", "scale"}, large)
	}
	return cases
}

func readBackTargets(rs results) (targets []harness.Target) {
	for _, v := range readBacks {
		targets = append(targets,
			harness.Target{Title: v.title + ", over the load's time", Value: loads(rs[v.name]), Floor: v.most, Aim: v.aim, AtMost: true},
			harness.Target{Title: "the same over CQL", Value: loads(rs[v.name+overCQL])},
			harness.Target{
				Title: "its time per element at ten times the size", Value: rs[v.name].Rate() / rs[v.name+tenfold].Rate(), Floor: 1.3, AtMost: true,
			})
	}
	return targets
}

// loads returns the time of a task as a multiple of that of the load before it, or NaN.
func loads(s series) float64 {
	if !s.Sound() {
		return math.NaN()
	}
	return s.Median(func(r result) float64 { return r.Seconds / r.LoadSeconds })
}

// timeReading times a verb whose JSON has the graph's totals, which must be those of the data.
func (on trial) timeReading(ctx context.Context, res *result, args ...string) error {
	command := on.Jgload(ctx, append(args, "--json", "--temp-dir", on.dir)...)
	if err := on.timeCommand(command, res); err != nil {
		return err
	}
	var totals struct{ Vertices, Edges int64 }
	if err := command.Decode(&totals); err != nil {
		return err
	}
	if totals.Vertices != res.Vertices || totals.Edges != res.Edges {
		return fmt.Errorf("%s found %d vertices and %d edges, not %d and %d", args[0], totals.Vertices, totals.Edges, res.Vertices, res.Edges)
	}
	return nil
}

func statsByJgload(flags ...string) task {
	return func(ctx context.Context, on trial, res *result) error {
		return on.timeReading(ctx, res, append([]string{"stats"}, flags...)...)
	}
}

// exportByJgload counts on the export's own totals. The tests restore exports, and compare them.
func exportByJgload(flags ...string) task {
	return func(ctx context.Context, on trial, res *result) error {
		return on.timeReading(ctx, res, append([]string{"export", "--out", filepath.Join(on.dir, "export")}, flags...)...)
	}
}

// verifyByJgload fails with the command, which exits 5 on a difference.
func verifyByJgload(flags ...string) task {
	return func(ctx context.Context, on trial, res *result) error {
		return on.timeReading(ctx, res, slices.Concat([]string{"verify"}, on.data.inputFlags(), flags)...)
	}
}

// Every so many vertices, one gets a new value of the indexed key orderNo.
const updateStride = 4

func updatedValue(key string) string { return "changed-" + key }

func updateByJgload(flags ...string) task {
	return func(ctx context.Context, on trial, res *result) error {
		input := filepath.Join(on.dir, "update.csv")
		rows, err := writeUpdate(on.data.graph, input)
		if err != nil {
			return err
		}
		res.Vertices, res.Edges = rows, 0
		args := []string{"load", "--json", "--temp-dir", on.dir, "--on-existing-vertex", "update", input}
		summary, err := on.timeLoad(on.Jgload(ctx, append(args, flags...)...), res)
		if err != nil {
			return err
		}
		if summary.Vertices.Updated != rows || summary.Vertices.Created != 0 {
			return fmt.Errorf("%d rows updated %d vertices, and created %d", rows, summary.Vertices.Updated, summary.Vertices.Created)
		}
		res.Sampled = on.opt.Sample
		return on.checkUpdate(ctx)
	}
}

func writeUpdate(g *generate.Graph, path string) (rows int64, _ error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "~id,~label,orderNo")
	for i := int64(0); i < g.Options().Vertices; i += updateStride {
		v := g.Vertex(i)
		fmt.Fprintf(out, "%s,%s,%s\n", v.Key, v.Label, updatedValue(v.Key))
		rows++
	}
	return rows, errors.Join(out.Flush(), file.Close())
}

// updatedGraph is the model of the graph after the update.
type updatedGraph struct{ *generate.Graph }

func (g updatedGraph) Vertex(i int64) generate.Vertex {
	v := g.Graph.Vertex(i)
	if i%updateStride == 0 {
		v.Properties["orderNo"] = updatedValue(v.Key)
	}
	return v
}

// checkUpdate has JanusGraph read changed vertices and their unchanged neighbours in the input, and look for the old values.
func (on trial) checkUpdate(ctx context.Context) error {
	g := on.data.graph
	var sample []int64
	var oldValues []string
	for range on.opt.Sample {
		changed := rand.Int64N(g.Options().Vertices/updateStride) * updateStride
		sample = append(sample, changed, changed+1)
		oldValues = append(oldValues, g.Vertex(changed).Properties["orderNo"])
	}
	if err := checkSample(ctx, on.Client, updatedGraph{g}, sample); err != nil {
		return err
	}
	stale, err := on.Client.Submit(ctx, "old.findAll { g.V().has('orderNo', it).hasNext() }", map[string]any{"old": oldValues})
	if len(stale) > 0 {
		return fmt.Errorf("the index still has %d of the sampled old values, such as %v", len(stale), stale[0])
	}
	return err
}
