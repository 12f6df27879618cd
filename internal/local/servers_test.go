//go:build servers

package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/gremlin"
)

// testHome is a home of its own, with real servers on free ports and the default home's jars.
type testHome struct {
	t     *testing.T
	dir   string
	ports Ports
}

func newTestHome(t *testing.T) testHome {
	shared, err := DefaultHome()
	must(t, err)
	// The servers live for seconds, in which an optimising compiler only takes time from them.
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote")
	h := testHome{t, filepath.Join(t.TempDir(), "a home"), freePorts(t)}
	must(t, os.MkdirAll(filepath.Join(shared, "lib"), 0o755))
	must(t, os.Mkdir(h.dir, 0o755))
	must(t, os.Symlink(filepath.Join(shared, "lib"), filepath.Join(h.dir, "lib")))
	t.Cleanup(func() {
		must(t, errors.Join(janusGraphProcess(h.dir).kill(context.Background()), cassandraProcess(h.dir).kill(context.Background())))
	})
	return h
}

func (h testHome) pids() [2]int {
	h.t.Helper()
	status, err := Inspect(h.t.Context(), h.dir)
	if err != nil || !status.Running {
		h.t.Fatalf("got %+v, %v; want both servers running", status, err)
	}
	return [2]int{status.Cassandra.PID, status.JanusGraph.PID}
}

func (h testHome) expect(script, want string) {
	h.t.Helper()
	client, err := gremlin.Dial(h.t.Context(), gremlin.Config{URL: h.ports.GremlinURL()})
	must(h.t, err)
	defer client.Close()
	results, err := client.Submit(h.t.Context(), script, nil)
	must(h.t, err)
	if got := fmt.Sprint(results); got != want {
		h.t.Fatalf("%s\ngave %s, want %s", script, got, want)
	}
}

const (
	settingsInForce = `def c = graph.configuration, o = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration
		[c.configuration.get(o.IDS_BLOCK_SIZE), c.configuration.get(o.IDAUTHORITY_WAIT).toMillis(), c.batchLoading, c.configuration.get(o.DB_CACHE)]`
	addPerson = `def m = graph.openManagement(); m.makeVertexLabel('person').make(); m.commit()
		g.addV('person').label()`
	labelsAndSchema = `[g.V().label().toList(), graph.containsVertexLabel('person')]`
	labelsOfOther   = `other_traversal.V().label()`
	instanceCount   = `def m = graph.openManagement(), n = m.openInstances.size(); m.rollback(); n`
)

// TestLifecycle is one story, since each start of the servers costs seconds.
func TestLifecycle(t *testing.T) {
	ctx, h := t.Context(), newTestHome(t)

	t.Log("Two ups at once start one pair of servers, with the settings in force.")
	first := Options{Ports: h.ports, CassandraHeap: "1g", JanusGraphHeap: "512m",
		Set: []string{"ids.block-size=500", "ids.authority.wait-time=50", "cache.db-cache=true"}}
	var ups errgroup.Group
	for range 2 {
		ups.Go(func() error { return Up(ctx, h.dir, first) })
	}
	must(t, ups.Wait())
	pids := h.pids()
	h.expect(settingsInForce, "[500 50 false true]")
	h.expect(addPerson, "[person]")
	if ports, running, err := RunningPorts(h.dir); ports != h.ports || !running || err != nil {
		t.Fatalf("RunningPorts gave %v, %v, %v; want %v", ports, running, err, h.ports)
	}

	t.Log("A plain up, and refused options, leave servers and data alone.")
	must(t, Up(ctx, h.dir, Options{}))
	wantError(t, Reset(ctx, h.dir, Options{Set: []string{"ids.blocksize=1", "ids.block-size=many"}}),
		"ids.blocksize: JanusGraph has no such setting", "ids.block-size: the value must be a valid Integer")
	wantError(t, Up(ctx, h.dir, Options{Set: []string{"cluster.max-partitions=8", "ids.block-size=600"}}),
		"cluster.max-partitions=32", "local reset")
	if h.pids() != pids {
		t.Fatal("a server was restarted")
	}

	t.Log("A second graph joins the servers as they run, with data and settings of its own.")
	must(t, Up(ctx, h.dir, Options{Graph: "other", Set: []string{"schema.default=default", "ids.authority.wait-time=50"}}))
	if h.pids() != pids {
		t.Fatal("a server was restarted")
	}
	h.expect("other_traversal.addV('pet').label()", "[pet]")

	t.Log("Settings that the graph has stored change too, and its data stays.")
	must(t, Up(ctx, h.dir, Options{Set: []string{"ids.block-size=700", "storage.batch-loading=true"}, Unset: []string{"cache.db-cache"}}))
	h.expect(settingsInForce, "[700 50 true false]")

	t.Log("Data and settings outlast a killed JanusGraph Server and a down, with no ghost instance.")
	must(t, janusGraphProcess(h.dir).kill(ctx))
	must(t, Down(ctx, h.dir, func(string) {}))
	if _, running, err := RunningPorts(h.dir); running || err != nil {
		t.Fatalf("after down, running is %v, %v", running, err)
	}
	must(t, Up(ctx, h.dir, Options{}))
	h.expect(labelsAndSchema, "[[person] true]")
	h.expect(instanceCount, "[1]")
	h.expect(labelsOfOther, "[pet]")

	t.Log("Reset deletes data and schema, and keeps the graphs, the settings and the running Cassandra.")
	pids = h.pids()
	must(t, Reset(ctx, h.dir, Options{}))
	h.expect(labelsAndSchema, "[[] false]")
	h.expect(labelsOfOther, "[]")
	h.expect(settingsInForce, "[700 50 true false]")
	if h.pids()[0] != pids[0] {
		t.Fatal("Cassandra was restarted")
	}
}
