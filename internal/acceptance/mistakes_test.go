//go:build servers

package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// failureStart matches the first line of a failure's message, and no notice.
var failureStart = regexp.MustCompile(`(?m)^(jgload|[^\s:]+:\d+): `)

// advises checks that a run failed with one short message, which has all the words.
func (p *process) advises(code int, words ...string) {
	p.t.Helper()
	said := p.exits(code).stderr.String()
	starts := failureStart.FindAllStringIndex(said, -1)
	if len(starts) != 1 || p.stdout.Len() > 0 {
		p.t.Fatalf("want one message, and no output: %v", p)
	}
	if message := said[starts[0][0]:]; !containsAll(message, words) || strings.Count(message, "\n") > 5 {
		p.t.Errorf("want a few lines with %q: %v", words, p)
	}
}

// at is the same folder with another server.
func (g *graph) at(url string) *graph {
	return &graph{Graph: &testgraph.Graph{URL: url, Name: g.Name}, t: g.t, dir: g.dir}
}

// refuseLogins answers as a Gremlin Server does to a wrong password. TestSecuredServers has a real one, and Cassandra and JMX.
func refuseLogins(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow()
	for _, code := range []int{407, 401} {
		if _, _, err := conn.Read(r.Context()); err != nil {
			return
		}
		reply, _ := json.Marshal(map[string]any{"status": map[string]any{"code": code}})
		conn.Write(r.Context(), websocket.MessageText, reply)
	}
}

func TestEachLikelyMistakeGetsOneMessageWithTheNextStep(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	load := func(g *graph, args ...string) *process { return g.start(append([]string{"load"}, args...)...) }
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return "ws://" + server.Listener.Addr().String() + "/gremlin"
	}

	g.subtest("no server", func(g *graph) {
		away := g.at(fmt.Sprintf("ws://127.0.0.1:%d/gremlin", testservers.FreePort(g.t)))
		for _, args := range [][]string{with([]string{"load"}, g.writeChain(0, 3, 1)...), {"query", "1"}, {"console"}} {
			away.start(args...).advises(1, "no Gremlin Server answers at "+away.URL, "jgload local up", "--gremlin")
		}
	})
	g.subtest("wrong port", func(g *graph) {
		input := g.writeChain(0, 3, 1)
		load(g.at(serve(http.NotFound)), input...).advises(1, "something else does", "404", "--gremlin", "8182")
		cassandra := g.query("def node = graph.backend.storeManager.session.metadata.nodes.values()[0].endPoint.resolve(); node.address.hostAddress + ':' + node.port")
		load(g.at(fmt.Sprintf("ws://%s/gremlin", cassandra[0])), input...).advises(1, "something else does", "--gremlin", "8182")
		closed := fmt.Sprint("127.0.0.1:", testservers.FreePort(g.t))
		load(g, with(input, "--cassandra", closed, "--engine", "cql")...).advises(1, closed, "--cassandra")
	})
	g.subtest("wrong password", func(g *graph) {
		login := []string{"--gremlin-user", "ada", "--gremlin-password-file", g.file("password", "mistyped")}
		load(g.at(serve(refuseLogins)), with(g.writeChain(0, 3, 1), login...)...).advises(2, "valid login", "--gremlin-user", "--gremlin-password-file")
	})
	g.subtest("no Java", func(g *graph) {
		bare := []string{"PATH=" + g.dir, "JAVA_HOME=", "JGLOAD_JDKS=" + g.dir, "JGLOAD_HOME=" + g.dir}
		advice := []string{"Java 17", "JAVA_HOME", "install"}
		up := []string{"local", "up"}
		for _, server := range []string{"gremlin", "cql", "storage", "jmx"} {
			up = append(up, fmt.Sprintf("--%s-port=%d", server, testservers.FreePort(g.t)))
		}
		g.startBare(bare, binary, up...).advises(1, advice...)
		g.startWith(bare, "console").advises(1, advice...)
		g.startWith(bare, slices.Concat([]string{"load"}, g.writeChain(0, 3, 1), byImport, []string{"--jmx", "127.0.0.1:7199"})...).advises(1, advice...)
	})
	g.subtest("misspelt label", func(g *graph) {
		points := g.file("a.v", "id,label,name", "1,item,a", "2,itme,b")
		load(g, "--schema", g.file("schema.yaml", chainSchema), "--points", points).advises(4, "a.v:3:", `did you mean "item"?`)
	})
	g.subtest("wrong column count", func(g *graph) {
		load(g, "--points", g.file("a.v", "id,label,name", "1,item,a", "2,item,Smith, Ada")).advises(4, "a.v:3:", "expected 3 fields", "found 4", "needs quotes", "--max-errors")
	})
	g.subtest("edges before vertices", func(g *graph) {
		load(g, g.writeChain(0, 3, 1)[2:]...).advises(4, "0.e:1:", "--on-missing-vertex", "load its vertex first")
	})
	g.subtest("full disk", func(g *graph) {
		// A limit on the size of files needs no privilege, as a small file system would.
		limited := []string{"-c", `ulimit -f 8 && exec "$@"`, "sh", binary}
		args := slices.Concat(limited, []string{"load", "--gremlin", g.URL, "--graph", g.Name, "--temp-dir", "temp"}, g.writeChain(0, 2000, 2), []string{"--engine", "sstable", "--deliver", "none"})
		g.startBare(nil, "sh", args...).advises(1, "temp", "make room", "same command")
		g.startBare(nil, "sh", with(limited, "generate", "--vertices", "2000", "--edges", "2000", "--out", "made")...).advises(1, "made", "make room")
	})
	g.subtest("schema conflict", func(g *graph) {
		changed := g.file("schema.yaml", strings.Replace(chainSchema, "name: {type: String}", "name: {type: Long}", 1))
		g.start("schema", "apply", changed).advises(2, "name", "String", "Long", "schema dump")
	})
	g.holds()
	g.subtest("unfinished job", func(g *graph) {
		g.halfWrite(g.writeChain(0, 3, 1)...)
		load(g, g.writeChain(10, 3, 1)...).advises(2, g.job("last").ID, "running its command again", "jobs undo", "jobs abandon")
	})
}
