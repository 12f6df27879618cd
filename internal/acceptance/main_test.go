//go:build servers

package acceptance

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var binary string

func TestMain(m *testing.M) {
	flag.StringVar(&binary, "jgload", "", "the absolute path of a binary to test, in place of this tree's")
	flag.Parse()
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	if binary != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "jgload-acceptance")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "jgload")
	if printed, err := exec.Command("go", "build", "-pgo=off", "-o", binary, "jgload/cmd/jgload").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building jgload: %v\n%s", err, printed)
		return 1
	}
	return m.Run()
}

// process is one run of jgload.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdout bytes.Buffer
	stderr liveOutput
	done   chan struct{}
}

// liveOutput may be read while its process still writes.
type liveOutput struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *liveOutput) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *liveOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// environment leaves out the settings of whoever runs the tests.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "JGLOAD_") && !strings.HasPrefix(setting, "JGLOAD_HOME=")
	})
}

// start runs jgload on the graph, in the graph's folder.
func (g *graph) start(args ...string) *process {
	g.t.Helper()
	return g.startWith(nil, args...)
}

// startWith is start with more environment variables.
func (g *graph) startWith(variables []string, args ...string) *process {
	g.t.Helper()
	return g.startBare(with([]string{"TMPDIR=" + g.dir}, variables...), binary, with(args, "--gremlin", g.URL, "--graph", g.Name)...)
}

// startBare starts a command line as it is, in the graph's folder.
func (g *graph) startBare(variables []string, program string, args ...string) *process {
	g.t.Helper()
	p := &process{t: g.t, cmd: exec.CommandContext(g.t.Context(), program, args...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = g.dir, &p.stdout, &p.stderr
	p.cmd.Stdin = g.stdin
	p.cmd.Env = slices.Concat(environment(), variables)
	must(g.t, p.cmd.Start())
	go func() {
		defer close(p.done)
		p.cmd.Wait() // exits reads the outcome
	}()
	return p
}

func (g *graph) run(code int, args ...string) *process {
	g.t.Helper()
	return g.start(args...).exits(code)
}

func (g *graph) load(code int, args ...string) *process {
	g.t.Helper()
	return g.start(loadCommand(args)...).exits(code)
}

// loadCommand leaves the rejects beside the input, not in the user's home.
func loadCommand(args []string) []string {
	return slices.Concat([]string{"load", "--json", "--rejects", "rejects.jsonl"}, args)
}

func (p *process) String() string {
	return fmt.Sprintf("jgload %s\n%s%s", strings.Join(p.cmd.Args[1:], " "), &p.stdout, &p.stderr)
}

// exits waits for the process. Its code is -1 if a signal ended it.
func (p *process) exits(code int) *process {
	p.t.Helper()
	<-p.done
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("exit %d, want %d: %v", got, code, p)
	}
	return p
}

// says checks that one line of standard error has all the words.
func (p *process) says(words ...string) *process {
	p.t.Helper()
	return p.saysAt("", words...)
}

// saysAt is says for a line that starts with place.
func (p *process) saysAt(place string, words ...string) *process {
	p.t.Helper()
	for line := range strings.Lines(p.stderr.String()) {
		if rest, ok := strings.CutPrefix(line, place); ok && containsAll(rest, words) {
			return p
		}
	}
	p.t.Errorf("no line starts with %q and has %q: %v", place, words, p)
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func containsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// counts leaves out read, which must be their sum.
type counts struct{ Created, Existing, Skipped, Rejected int }

type tally struct {
	Read int
	counts
}

type report struct {
	Job, Engine     string
	Seconds         float64
	Vertices, Edges tally
	Phases          []struct{ Name string }
}

func (p *process) report() (r report) {
	p.t.Helper()
	p.decodes(&r)
	for _, c := range []tally{r.Vertices, r.Edges} {
		if c.Read != c.Created+c.Existing+c.Skipped+c.Rejected {
			p.t.Errorf("read is not the sum of the others: %v", p)
		}
	}
	return r
}

func (p *process) reports(vertices, edges counts) *process {
	p.t.Helper()
	if r := p.report(); r.Vertices.counts != vertices || r.Edges.counts != edges {
		p.t.Errorf("want vertices %+v and edges %+v: %v", vertices, edges, p)
	}
	return p
}

// findsKeysBy checks the phase that gathered the stored keys; there is none if they were looked up one by one.
func (p *process) findsKeysBy(want string) *process {
	p.t.Helper()
	got := ""
	for _, phase := range p.report().Phases {
		if phase.Name == "read key list" || phase.Name == "scan keys" || phase.Name == "scan graph" {
			got += phase.Name
		}
	}
	if got != want {
		p.t.Errorf("found the stored keys by %q, want %q: %v", got, want, p)
	}
	return p
}

// The ways in which data reaches Cassandra.
var (
	byImport  = []string{"--engine", "sstable", "--deliver", "import"}
	byStream  = []string{"--engine", "sstable", "--deliver", "stream"}
	byCQL     = []string{"--engine", "cql"}
	byGremlin = []string{"--engine", "gremlin"}
)

// shortOrLong returns the second under the build tag long.
func shortOrLong[T any](usually, inALongRun T) T {
	if long {
		return inALongRun
	}
	return usually
}

func with(args []string, more ...string) []string { return slices.Concat(args, more) }
