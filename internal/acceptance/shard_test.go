//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"jgload/loader"
)

// They race for the ledger's table, the schema, the ids and the job's entry.
func TestShardsStartedTogetherGiveTheGraphOfTheAPI(t *testing.T) {
	t.Parallel()
	g, m := newGraph(t, "storage.batch-loading=true"), fullModel()
	args := m.writeNeptune(g)
	var shards []*process
	for i, route := range [][]string{byCQL, byImport, byCQL, with(byCQL, "--workers", "3", "--memory", "128MiB")} {
		shards = append(shards, g.start(loadCommand(slices.Concat(args, route, []string{"--shard", fmt.Sprint(i, "/4")}))...))
	}
	var jobs []string
	for _, shard := range shards {
		jobs = append(jobs, shard.exits(0).report().Job)
	}
	if done := g.lastJobIs("done"); !slices.Equal(slices.Compact(jobs), []string{done.ID}) {
		t.Errorf("the shards of %s report the jobs %q", done.ID, jobs)
	}
	g.equalsAPI(m)
}

// All of them read the input before the first has created the schema that it infers.
func TestShardsStartedTogetherShareAnInferredSchema(t *testing.T) {
	t.Parallel()
	const n, shards = 300, 3
	g := newGraph(t)
	args := with(g.writeChain(0, n, 2), byCQL...)
	var running []*process
	for shard := range shards {
		running = append(running, g.start(loadCommand(with(args, "--shard", fmt.Sprint(shard, "/", shards)))...))
	}
	for _, p := range running {
		if written := p.exits(0).loadResult().PartsWritten; written == 0 {
			t.Errorf("another shard took the share of %v", p)
		}
	}
	g.lastJobIs("done")
	g.holds(chain(0, n, 2)...)
}

// The first shard creates the schema, so the others meet another catalog, and a graph that has a part of the job.
func TestShardsInAnyOrderShareTheWorkAndTheRejects(t *testing.T) {
	t.Parallel()
	const n, shards = 300, 3
	g := newGraph(t)
	args := with(g.writeChain(0, n, 2), "--adjacency", g.file("bad.e", "1,item 999:next"), "--points", g.file("bad.v", "id,label,name", "2,item,again"),
		"--max-errors", "2", "--engine", "cql")
	var total int64
	var results []loader.Result
	for turn, shard := range []int{2, 0, 1} {
		p := g.load(3, with(args, "--shard", fmt.Sprint(shard, "/", shards))...).reports(counts{Created: n, Rejected: 1}, counts{Created: 2 * n, Rejected: 1})
		g.rejected("bad.e:1", "bad.v:2")
		r := p.loadResult()
		if want := [][]int{{0, 1}, {1}, nil}[turn]; !slices.Equal(r.ShardsLeft, want) || (r.State == loader.Loaded) != (want == nil) {
			t.Errorf("want the shards %v left: %v", want, p)
		}
		results, total = append(results, r), total+r.BytesWritten
		if turn == 0 {
			if again := g.load(3, with(args, "--shard", "2/3")...).loadResult(); again.PartsWritten != 0 {
				t.Errorf("a finished shard wrote again: %+v", again)
			}
		}
	}
	for _, r := range results {
		if share := float64(r.BytesWritten) * shards / float64(total); share < 0.7 || share > 1.3 {
			t.Errorf("a shard wrote %.2f times its share", share)
		}
	}
	g.holds(chain(0, n, 2)...)
	for _, bad := range []string{"3/3", "-1/3", "0/0", "1", "a/b", "0/65"} {
		g.load(2, with(args, "--shard", bad)...).says("--shard", "I/N")
	}
}

// The test plays the scheduler: it runs each example's command with the variables that a task gets.
func TestTheShardExamplesLoadAGraph(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	examples, _ := filepath.Abs("../../examples/shards")
	task := func(command []string, variables ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Env = append(environment(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"), "JGLOAD_GREMLIN="+g.URL, "JGLOAD_GRAPH="+g.Name)
		cmd.Dir, cmd.Env = g.dir, append(cmd.Env, variables...)
		if printed, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, printed)
		}
	}

	var job struct {
		Spec struct {
			Completions int
			Template    struct {
				Spec struct{ Containers []struct{ Args []string } }
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(examples, "kubernetes.yaml"))
	if err == nil {
		err = yaml.Unmarshal(text, &job)
	}
	must(t, err)
	g.file("schema.yaml", chainSchema)
	g.writeChain(0, 30, 2)
	for index := range job.Spec.Completions {
		pod := strings.NewReplacer("$(SHARD)", fmt.Sprint(index), "/data/point.v", "0.v", "/data/edge.e", "0.e", "/data/", "", "/work", g.dir)
		command := []string{binary}
		for _, arg := range job.Spec.Template.Spec.Containers[0].Args {
			command = append(command, pod.Replace(arg))
		}
		task(command)
	}
	g.lastJobIs("done")

	for index := range 4 {
		task(with([]string{filepath.Join(examples, "slurm.sh")}, g.writeChain(100, 30, 2)...), fmt.Sprint("SLURM_ARRAY_TASK_ID=", index), "SLURM_CPUS_PER_TASK=2")
	}
	g.lastJobIs("done")
	g.holds(slices.Concat(chain(0, 30, 2), chain(100, 30, 2))...)
}
