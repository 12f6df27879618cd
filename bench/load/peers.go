package load

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"jgload/bench/harness"
	"jgload/internal/generate"
	"jgload/internal/local"
	"jgload/internal/local/java"
)

// A peer is another database with a bulk loader. It keeps the graph in a folder, which is empty at first.
type peer interface {
	load(ctx context.Context, input, folder string) *harness.Command
	// read prints a peerView with the vertices of these keys.
	read(ctx context.Context, folder string, keys []string) *harness.Command
}

type peerView struct {
	Vertices, Edges int64
	Sample          []seenVertex
}

// runPeer times a load until all that it wrote is on the disk, and then has the peer read the graph back.
func (on trial) runPeer(ctx context.Context, p peer, input string, res *result) (err error) {
	res.Idle, err = on.AwaitIdle(ctx)
	if err != nil {
		return err
	}
	used, err := p.load(ctx, input, on.dir).Watch(on.dir)
	if err != nil {
		res.Failure = err.Error()
		return nil
	}
	start := time.Now()
	syscall.Sync()
	res.Seconds = used.Seconds + time.Since(start).Seconds()
	res.CPUSeconds = used.CPUSeconds
	res.PeakMemory = used.Memory
	res.StoredBytes, err = harness.FolderSize(on.dir)
	if err != nil {
		return err
	}
	sample := chooseSample(on.data.graph, on.opt.Sample, uint64(res.Round))
	res.Sampled = len(sample)
	res.Counted = true
	res.check(func() error {
		view, err := readPeer(ctx, p, on.dir, on.data.graph, sample)
		if err != nil {
			return err
		}
		return view.check(on.data.graph, sample)
	})
	return nil
}

func readPeer(ctx context.Context, p peer, folder string, g *generate.Graph, sample []int64) (view peerView, err error) {
	var keys []string
	for _, i := range sample {
		keys = append(keys, g.Key(i))
	}
	reader := p.read(ctx, folder, keys)
	if err := reader.Run(); err != nil {
		return view, err
	}
	err = reader.Decode(&view)
	return view, err
}

func (v peerView) check(g *generate.Graph, sample []int64) error {
	if opt := g.Options(); v.Vertices != opt.Vertices || v.Edges != opt.Edges {
		return fmt.Errorf("it holds %d vertices and %d edges, not %d and %d", v.Vertices, v.Edges, opt.Vertices, opt.Edges)
	}
	var want []seenVertex
	for _, i := range sample {
		_, vertex := expect(g, i)
		vertex.Found = nil // a peer has no such indexes
		want = append(want, vertex)
	}
	return compareVertices(g, sample, want, v.Sample)
}

//go:embed ladybug_peer.py
var ladybugScript string

type ladybug struct{ python string }

// fetchLadybug must run at the top of the repository, as make does.
func fetchLadybug(ctx context.Context) (peer, error) {
	install := exec.CommandContext(ctx, "scripts/python-tools.sh", "ladybug")
	install.Stderr = os.Stderr
	python, err := install.Output()
	if err != nil {
		return nil, fmt.Errorf("installing Ladybug: %w", err)
	}
	return ladybug{strings.TrimSpace(string(python))}, nil
}

func (l ladybug) load(ctx context.Context, input, folder string) *harness.Command {
	return harness.NewCommand(ctx, l.python, "-c", ladybugScript, "load", folder, input)
}

func (l ladybug) read(ctx context.Context, folder string, keys []string) *harness.Command {
	return harness.NewCommand(ctx, l.python, append([]string{"-c", ladybugScript, "read", folder}, keys...)...)
}

var (
	//go:embed neo4j/pom.xml
	neo4jPOM []byte
	//go:embed neo4j/neo4j.conf
	neo4jSettings []byte
	//go:embed neo4j/read.groovy
	neo4jReadScript string
)

// neo4jFlags keep the heap small, since the importer works outside it. Its page cache needs the packages that are opened.
var neo4jFlags = []string{
	"-XX:+UseParallelGC", "-Xms1g", "-Xmx1g", "-XX:+UnlockExperimentalVMOptions", "-XX:+TrustFinalNonStaticFields",
	"--add-opens=java.base/java.nio=ALL-UNNAMED", "--add-opens=java.base/java.io=ALL-UNNAMED", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
}

type neo4j struct{ java, jars string }

func fetchNeo4j(ctx context.Context) (peer, error) {
	javaPath, err := java.Find(ctx)
	if err != nil {
		return nil, err
	}
	home, err := local.DefaultHome()
	if err != nil {
		return nil, err
	}
	jars, err := local.FetchJars(ctx, home, "neo4j", neo4jPOM, func(notice string) { log.Print(notice) })
	if err != nil {
		return nil, err
	}
	return neo4j{javaPath, jars}, os.WriteFile(filepath.Join(jars, "neo4j.conf"), neo4jSettings, 0o666)
}

func (n neo4j) command(ctx context.Context, folder string, args ...string) *harness.Command {
	command := harness.NewCommand(ctx, n.java, slices.Concat(neo4jFlags, []string{"-cp", filepath.Join(n.jars, "*")}, args)...)
	command.Setenv("NEO4J_HOME", folder)
	command.Setenv("NEO4J_CONF", n.jars)
	return command
}

// load makes the keys the nodes' own ids, which spares the importer its map of ids.
func (n neo4j) load(ctx context.Context, input, folder string) *harness.Command {
	vertices, edges := tablesIn(input)
	return n.command(ctx, folder, "org.neo4j.cli.AdminTool", "database", "import", "full",
		"--id-type=actual", "--high-parallel-io=on", "--report-file="+filepath.Join(folder, "import.report"),
		"--nodes="+vertices, "--relationships="+edges)
}

func (n neo4j) read(ctx context.Context, folder string, keys []string) *harness.Command {
	return n.command(ctx, folder, append([]string{"groovy.ui.GroovyMain", "-e", neo4jReadScript}, keys...)...)
}
