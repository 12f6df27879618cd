//go:build servers

package acceptance

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/zeebo/xxh3"

	"jgload/internal/testing/testservers"
)

// The phases of a job, in order. Any that is not listed counts as the one before it.
var faultPhases = []string{"preflight", "read", "resolve", "record", "encode", "write", "deliver"}

// The input is large enough to spill at the least --memory, and to give edgestore several parts.
const faultVertices, faultDegree, faultPadding = 600, 4, 15_000

const faultSchema = `
vertexLabels: [item]
edgeLabels: {next: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: Integer}
  name: {type: String}
  visits: {type: Integer, cardinality: LIST}
  padding: {type: String, cardinality: LIST}
  rank: {type: Integer}
indexes:
  byKey: {keys: [bulkLoader.vertex.id], unique: true}
  byName: {keys: [name]}
edgeIndexes:
  byRank: {label: next, keys: [rank], direction: OUT}`

// faultRun breaks loads on a Cassandra of its own. jgload reaches it, and JanusGraph Server, through proxies.
type faultRun struct {
	cassandra *testservers.Cassandra
	cql       *testservers.Proxy
	storage   *testservers.Proxy
	inputs    string
	clean     snapshot
	hits      []hit
}

// hit is a fault that met a running job.
type hit struct{ engine, kind, phase string }

func newFaultRun(t *testing.T) *faultRun {
	const address, announced = "127.0.0.21", "127.0.0.22"
	r := &faultRun{}
	r.cassandra = testservers.StartCassandra(t, testservers.CassandraOptions{
		Addresses: []string{address}, Seed: announced, YAML: map[string]any{"broadcast_address": announced, "broadcast_rpc_address": announced},
	})
	r.cql = testservers.StartProxy(t, fmt.Sprint(announced, ":", r.cassandra.Port), r.cassandra.Nodes[0].CQL)
	storagePort := fmt.Sprint(":", r.cassandra.StoragePort)
	r.storage = testservers.StartProxy(t, announced+storagePort, address+storagePort)

	g := newGraph(t)
	r.writeInputs(g)
	g.load(0, r.inputArgs()...)
	r.clean = g.snapshot()
	if got, want := len(r.clean.Elements), faultVertices*(1+faultDegree); got != want {
		t.Fatalf("the clean load has %d elements, want %d", got, want)
	}
	t.Cleanup(func() { t.Logf("seed %d:\n%s", *firstSeed, r.table()) })
	return r
}

// writeInputs gives each vertex a repeated LIST value and parallel edges, which only ids keep from doubling.
func (r *faultRun) writeInputs(g *graph) {
	vertices, edges := []string{"~id,~label,name,visits,padding"}, []string{"~from,~to,~label,rank"}
	for i := range faultVertices {
		vertices = append(vertices, fmt.Sprintf("%d,item,n%d,1,", i, i%7), fmt.Sprintf("%d,item,,1,", i))
		for step := range faultDegree {
			edges = append(edges, fmt.Sprintf("%d,%d,next,%d", i, (i+1+step/2*299)%faultVertices, step/2))
		}
	}
	letters := rand.New(rand.NewPCG(0, 0))
	for i := 1; i < len(vertices); i++ {
		vertices[i] += randomLetters(letters, faultPadding)
	}
	r.inputs = g.dir
	g.file("schema.yaml", faultSchema)
	g.file("some.csv", vertices[:1+2*40]...)
	g.file("vertices.csv", vertices...)
	g.file("edges.csv", edges...)
}

func (r *faultRun) inputArgs() []string {
	return []string{"--schema", r.input("schema.yaml"), r.input("vertices.csv"), r.input("edges.csv")}
}

func (r *faultRun) input(name string) string { return filepath.Join(r.inputs, name) }

func (r *faultRun) hasHit(engine, phase string) bool {
	return slices.ContainsFunc(r.hits, func(h hit) bool { return h.engine == engine && h.phase == phase })
}

func (r *faultRun) table() string {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%d faults\t%s\n", len(r.hits), strings.Join(faultPhases, "\t"))
	rows := map[string]map[string]int{}
	for _, h := range r.hits {
		for _, name := range []string{h.kind, "all with --engine " + h.engine} {
			if rows[name] == nil {
				rows[name] = map[string]int{}
			}
			rows[name][h.phase]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprint(out, name)
		for _, phase := range faultPhases {
			fmt.Fprint(out, "\t", rows[name][phase])
		}
		fmt.Fprintln(out)
	}
	out.Flush()
	return text.String()
}

// maxJobs is how many jobs a round may take for all its faults to meet one.
const maxJobs = 20

// round strikes jobs with the faults, until each has met one. Its random choices follow from the seed and its name, so it can
// be replayed alone. Only the moment at which a fault lands is the machine's. The routes take turns, from the one numbered first.
func (r *faultRun) round(t *testing.T, name string, routes [][]string, first int, faults []fault, isDone func() bool) {
	t.Run(name, func(t *testing.T) {
		printsReplay(t)
		for pending, i := faults, first; len(pending) > 0 || !isDone(); i++ {
			if i == first+maxJobs {
				t.Fatalf("after %d jobs, %d faults have met none, or none met the phase that it was aimed at", maxJobs, len(pending))
			}
			if len(pending) == 0 {
				pending = faults
			}
			pending = r.job(t, i, routes[i%len(routes)], pending)
		}
	})
	if t.Failed() {
		t.FailNow()
	}
}

// faultJob is one job on a fresh graph.
type faultJob struct {
	*faultRun
	g       *graph
	gremlin *testservers.Proxy
	route   []string
	random  *rand.Rand // of the attempt
}

// job runs one command again and again under the faults, and compares the graph with that of the clean load.
// It returns the faults that the job ended too early for. Every third job loads onto stored vertices.
func (r *faultRun) job(t *testing.T, number int, route []string, faults []fault) []fault {
	t.Run(fmt.Sprint(number, " by ", route[len(route)-1]), func(t *testing.T) {
		g := newGraph(t, r.cassandra.GraphSettings("ids.authority.wait-time=300")...)
		server, _, _ := strings.Cut(strings.TrimPrefix(g.URL, "ws://"), "/")
		job := &faultJob{faultRun: r, g: g, gremlin: testservers.StartProxy(t, "", server), route: route}
		if number%3 == 2 {
			g.load(0, with(byCQL, "--cassandra", r.cql.Address, "--schema", r.input("schema.yaml"), r.input("some.csv"))...)
		}
		for done, attempt := false, 0; !done; attempt++ {
			// With a stream for each attempt, a fault that misses does not shift the choices of the later ones.
			stream := xxh3.HashString(fmt.Sprint(t.Name(), " ", attempt))
			done, faults = job.attempt(rand.New(rand.NewPCG(*firstSeed, stream)), faults)
		}
		sameGraph(t, "the graph", r.clean, g.snapshot())
		if left, _ := filepath.Glob(filepath.Join(g.dir, "temp", "*")); len(left) > 0 {
			t.Errorf("the finished job left %q", left)
		}
	})
	if t.Failed() {
		t.FailNow()
	}
	return faults
}

// attempt runs the command once. It may fail only if a fault hit it, and then only in a way that can be resumed.
func (r *faultJob) attempt(random *rand.Rand, faults []fault) (done bool, rest []fault) {
	t, v := r.g.t, r.start(random)
	r.random = random
	allowed := []int{0}
	for earliest := 0; len(faults) > 0; earliest = v.phase + 1 {
		next := faults[0]
		if earliest > next.latest() || !v.freezeIn(choosePhase(random, next, earliest), chooseDelay(random)) {
			break
		}
		phase := faultPhases[v.phase]
		allowed = append(allowed, next.exits...)
		if next.strike(r, v) {
			t.Logf("%s in %s", next.kind, phase)
			r.hits, faults = append(r.hits, hit{r.route[1], next.kind, phase}), faults[1:]
		}
	}
	code := v.wait()
	if t.Logf("exit %d: %s", code, v.lastLine); !slices.Contains(allowed, code) {
		t.Fatalf("%v, want an exit among %v: %s\n%s", v.cmd.ProcessState, allowed, v.cmd, &v.said)
	}
	return code == 0, faults
}

func choosePhase(random *rand.Rand, f fault, earliest int) int {
	earliest = max(earliest, f.earliest())
	return earliest + random.IntN(f.latest()-earliest+1)
}

// chooseDelay spreads evenly over the orders of magnitude from 10 µs to 300 ms, as the lengths of phases do.
func chooseDelay(random *rand.Rand) time.Duration {
	return time.Duration(math.Pow(10, 4+4.5*random.Float64()))
}

// awaitServer returns once JanusGraph Server has found its Cassandra again.
func (r *faultJob) awaitServer() {
	ctx, cancel := context.WithTimeout(r.g.t.Context(), 5*time.Minute)
	defer cancel()
	for {
		_, err := r.g.Client.Submit(ctx, "graph.backend.storeManager.session.execute('SELECT key FROM system.local'); []", nil)
		if err == nil {
			return
		} else if ctx.Err() != nil {
			r.g.t.Fatal(err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// victim is a load whose standard error tells which phase it is in.
type victim struct {
	t        *testing.T
	cmd      *exec.Cmd
	stderr   *os.File
	lines    *bufio.Scanner
	exited   chan struct{}
	said     strings.Builder
	lastLine string
	phase    int // -1 before the first
	drained  bool
}

// The test writes these to the victim's standard error, to know when it has read all that came before.
const frozenMark, exitedMark = "\x00frozen", "\x00exited"

func (r *faultJob) start(random *rand.Rand) *victim {
	t := r.g.t
	reader, writer, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { reader.Close(); writer.Close() })
	v := &victim{t: t, stderr: writer, lines: bufio.NewScanner(reader), exited: make(chan struct{}), phase: -1}
	v.cmd = exec.CommandContext(t.Context(), binary, loadCommand(slices.Concat(r.inputArgs(), r.route, []string{
		"--verbose", "--temp-dir", "temp", "--gremlin", "ws://" + r.gremlin.Address + "/gremlin", "--graph", r.g.Name,
		"--cassandra", r.cql.Address, "--jmx", r.cassandra.Nodes[0].JMX,
		"--workers", fmt.Sprint(1 + random.IntN(4)), "--memory", []string{"128MiB", "160MiB", "2GiB"}[random.IntN(3)],
	}))...)
	v.cmd.Dir, v.cmd.Stderr = r.g.dir, writer
	v.cmd.Env = environment()
	must(t, v.cmd.Start())
	go func() {
		v.cmd.Wait() // wait reads the outcome
		close(v.exited)
		fmt.Fprintln(writer, exitedMark)
	}()
	return v
}

// readUntil reports whether a line met the condition before the process ended.
func (v *victim) readUntil(condition func(line string) bool) bool {
	for !v.drained && v.lines.Scan() {
		line := v.lines.Text()
		if v.drained = strings.HasSuffix(line, exitedMark); !v.drained && line != frozenMark {
			v.phase, v.lastLine = max(v.phase, slices.Index(faultPhases, strings.TrimSuffix(line, ": started"))), line
			fmt.Fprintln(&v.said, line)
		}
		if !v.drained && condition(line) {
			return true
		}
	}
	return false
}

// freezeIn stops the process some time after it has reached a phase, so that a fault meets it at a known place.
func (v *victim) freezeIn(phase int, delay time.Duration) bool {
	if !v.readUntil(func(string) bool { return v.phase >= phase }) {
		return false
	}
	time.Sleep(delay)
	if v.cmd.Process.Signal(syscall.SIGSTOP) != nil {
		return false
	}
	fmt.Fprintln(v.stderr, frozenMark)
	return v.readUntil(func(line string) bool { return strings.HasSuffix(line, frozenMark) })
}

// thaw sends signals to a frozen process, and lets it go on.
func (v *victim) thaw(signals ...os.Signal) {
	for _, signal := range append(signals, syscall.SIGCONT) {
		v.cmd.Process.Signal(signal) // If it has ended, its exit code shows that the fault missed.
	}
}

// wait returns the exit code, or -1 if a signal ended the process.
func (v *victim) wait() int {
	v.readUntil(func(string) bool { return false })
	<-v.exited
	return v.cmd.ProcessState.ExitCode()
}

// await reports whether the condition came to hold while the process ran.
func (v *victim) await(condition func() bool) bool {
	for !condition() {
		select {
		case <-v.exited:
			return false
		case <-time.After(time.Millisecond):
		}
	}
	return true
}
