//go:build servers

package acceptance

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"jgload/loader"
)

func TestExportNoticesEachKindOfWrite(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema("{edgeLabels: {knows: {}}, propertyKeys: {name: {type: String}, since: {type: Integer}}}")
	g.query(`def all = (0..<20).collect { graph.addVertex('name', 'p' + it) }
		for (i in 1..<20) all[i - 1].addEdge('knows', all[i], 'since', i)`)
	exportWhile := func(script string, opt loader.ExportOptions) error {
		opt.GremlinURL, opt.Graph, opt.Out = g.URL, g.Name, t.TempDir()
		opt.Progress = func(p loader.Progress) {
			if script != "" && p.Phase != "preflight" && p.Phase != "scan" {
				g.query(script + "; []")
				script = ""
			}
		}
		_, err := loader.Export(t.Context(), opt)
		if left, _ := os.ReadDir(opt.Out); err != nil && len(left) > 0 {
			t.Errorf("a refused export left %v", left)
		}
		return err
	}
	for _, serverOnly := range []bool{false, true} {
		opt := loader.ExportOptions{Connection: loader.Connection{ServerOnly: serverOnly}}
		for _, script := range []string{
			"graph.addVertex()",
			"g.V().not(has('name')).drop().iterate()",
			"g.E().limit(1).drop().iterate()",
			"def e = g.E().next(); e.property('since', e.value('since') + 100)",
			"def m = graph.openManagement(); m.makeEdgeLabel('l' + System.nanoTime()).make(); m.commit()",
		} {
			err := exportWhile(script, opt)
			if _, refused := errors.AsType[*loader.Refusal](err); !refused || !strings.Contains(err.Error(), "--live") {
				t.Errorf("an export during %s (through the server: %v) gave %v", script, serverOnly, err)
			}
		}
		if err := exportWhile("g.V().count().next()", opt); err != nil {
			t.Errorf("an export of a graph that is only read gave %v", err)
		}
	}
}

// The writer numbers its vertices, so the graph has the first so many at every moment.
func TestExportBesideAWriterIsOfOneMomentOrRefused(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	g.applySchema("propertyKeys: {turn: {type: String}}")
	g.load(0, with(byCQL, g.writeChain(0, ringSize, ringDegree/4)...)...)
	const addSome = "10.times { graph.addVertex('turn', 'turn-' + (begun + it)); graph.tx().commit() }; []"
	g.Query(t, addSome, map[string]any{"begun": 0})
	writing, stop := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() {
		var err error
		for begun := 10; err == nil && writing.Err() == nil; begun += 10 {
			_, err = g.Client.Submit(t.Context(), addSome, map[string]any{"begun": begun})
		}
		stopped <- err
	}()
	p := g.start("export", "--out", "moment", "--format", "graphson")
	<-p.done
	live := g.start("export", "--out", "live", "--live")
	<-live.done
	stop()
	must(t, <-stopped)

	if p.cmd.ProcessState.ExitCode() != 0 {
		p.exits(2).says("was written while", "--live")
	} else {
		text, err := os.ReadFile(filepath.Join(g.dir, "moment/data/graph.json"))
		turns := regexp.MustCompile(`turn-\d+`).FindAllString(string(text), -1)
		if err != nil || !isEveryTurn(turns) {
			t.Errorf("the export has %d vertices of the writer's, and not the first ones: %v", len(turns), err)
		}
	}
	live.exits(0)
	newGraph(t).restore(0, filepath.Join(g.dir, "live"), byCQL...).says("--live")
}

func isEveryTurn(turns []string) bool {
	var first []string
	for i := range turns {
		first = append(first, "turn-"+strconv.Itoa(i))
	}
	return len(without(first, turns)) == 0
}
