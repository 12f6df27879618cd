// Package testgraph opens a fresh graph, in a keyspace of its own, inside the running JanusGraph Server.
//
// The server is the one at JGLOAD_TEST_GREMLIN, by default that of `jgload local up`. Its own graph is left alone.
// Graphs are independent of each other, so tests that use them may run in parallel.
package testgraph

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/client/gremlin"
)

const requestTimeout = 5 * time.Minute

// quickSettings change how soon a graph opens, reconnects and closes, and nothing of how it reads and writes.
var quickSettings = []string{
	// Cassandra changes its schema one statement at a time, so a CREATE TABLE waits for those of other tests.
	"storage.cql.request-timeout=120000",
	"storage.cql.metadata-schema-enabled=false",
	"storage.cql.internal.string-configuration=" +
		"datastax-java-driver.advanced.reconnection-policy.max-delay = 1 second\n" +
		"datastax-java-driver.advanced.netty.io-group.shutdown.quiet-period = 0\n" +
		"datastax-java-driver.advanced.netty.admin-group.shutdown.quiet-period = 0",
}

const openScript = `
def stored = graph.configuration.configuration, option = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration
def builder = JanusGraphFactory.build().set('storage.backend', 'cql').set('storage.cql.keyspace', name)
  .set('storage.hostname', stored.get(option.STORAGE_HOSTS).join(','))
  .set('storage.cql.local-datacenter', stored.get(org.janusgraph.diskstorage.cql.CQLConfigOptions.LOCAL_DATACENTER))
if (stored.has(option.STORAGE_PORT)) builder.set('storage.port', stored.get(option.STORAGE_PORT))
settings.each { k, v -> builder.set(k, v) }
def opened = builder.open(), manager = org.janusgraph.graphdb.management.JanusGraphManager.instance
manager.putGraph(name, opened)
manager.putTraversalSource(name + '_traversal', opened.traversal())
[]`

// dropScript borrows the session of the server's own graph, since closing a graph ends its session.
const dropScript = `
def manager = org.janusgraph.graphdb.management.JanusGraphManager.instance
manager.removeTraversalSource(name + '_traversal')
try {
  manager.removeGraph(name)?.close()
} finally {
  graph.backend.storeManager.session.execute(com.datastax.oss.driver.api.querybuilder.SchemaBuilder
    .dropKeyspace(name).ifExists().build().setTimeout(java.time.Duration.ofMinutes(2)))
}
[]`

// Graph is an open graph. Name is the value for --graph.
type Graph struct {
	URL, Name, Keyspace string
	Client              *gremlin.Client // its scripts see this graph as `graph` and `g`
	Search              *Search         // nil unless its backend `search` is Elasticsearch or OpenSearch

	settings map[string]string
}

// URL returns the address of the server that tests use.
func URL() string {
	return cmp.Or(os.Getenv("JGLOAD_TEST_GREMLIN"), "ws://127.0.0.1:8182/gremlin")
}

// New opens a graph that is dropped when the test ends. Settings look like "ids.block-size=500".
// Unless they say otherwise, schema.default is none and ids.authority.wait-time is shorter than JanusGraph's own.
func New(t testing.TB, settings ...string) *Graph {
	t.Helper()
	return NewAt(t, URL(), settings...)
}

// NewAt is New on another server, which must ask for no login or certificate.
func NewAt(t testing.TB, url string, settings ...string) *Graph {
	t.Helper()
	g, err := open(t.Context(), url, append([]string{"ids.authority.wait-time=100"}, settings...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := g.Drop(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return g
}

// Open opens a graph with schema.default=none, the given settings, and otherwise JanusGraph's defaults.
// The caller must Drop it.
func Open(ctx context.Context, settings ...string) (*Graph, error) {
	return open(ctx, URL(), settings)
}

func open(ctx context.Context, url string, settings []string) (*Graph, error) {
	values := map[string]string{"schema.default": "none"}
	for _, setting := range slices.Concat(quickSettings, settings) {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, fmt.Errorf("the graph setting %q is not KEY=VALUE", setting)
		}
		values[key] = value
	}
	name := "test_" + strings.ToLower(rand.Text()[:12])
	g := &Graph{URL: url, Name: name, Keyspace: name, Search: searchOf(name, values), settings: values}
	var err error
	g.Client, err = gremlin.Dial(ctx, gremlin.Config{URL: g.URL, Graph: name, Traversal: name + "_traversal"})
	if err != nil {
		return nil, fmt.Errorf("this needs the servers of `jgload local up`, or JGLOAD_TEST_GREMLIN: %w", err)
	}
	// On a busy ring, JanusGraph may use a new table on a node that has yet to hear of it. It then goes on where it stopped.
	for range 10 {
		err = g.manage(ctx, openScript, map[string]any{"name": name, "settings": values})
		if err == nil || !strings.Contains(err.Error(), "does not exist") {
			break
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening a test graph: %w", err), g.Drop(context.WithoutCancel(ctx)))
	}
	return g, nil
}

// Reopen closes the graph and opens it again, which leaves it as a restart of the server would: with no cache and no ids.
func (g *Graph) Reopen(t testing.TB) {
	t.Helper()
	const closeScript = "org.janusgraph.graphdb.management.JanusGraphManager.instance.removeGraph(name).close()"
	if err := g.manage(t.Context(), closeScript+openScript, map[string]any{"name": g.Name, "settings": g.settings}); err != nil {
		t.Fatal(err)
	}
}

// Drop closes the graph, removes it from the server and drops its keyspace and its indexes in a search server.
func (g *Graph) Drop(ctx context.Context) error {
	g.Client.Close()
	err := g.manage(ctx, dropScript, map[string]any{"name": g.Name})
	if g.Search != nil {
		err = errors.Join(err, g.Search.Clear())
	}
	if err != nil {
		return fmt.Errorf("dropping the test graph %s: %w", g.Name, err)
	}
	return nil
}

// Query runs a script in which `graph` and `g` are this graph's, and ends the test if it fails.
// The server commits what the script changed through them.
func (g *Graph) Query(t testing.TB, script string, bindings map[string]any) []any {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	results, err := g.Client.Submit(ctx, script, bindings, gremlin.AnySize())
	if err != nil {
		t.Fatalf("%v\nin the script: %s", err, script)
	}
	return results
}

// manage runs a script in which `graph` is the server's own.
func (g *Graph) manage(ctx context.Context, script string, bindings map[string]any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	client, err := gremlin.Dial(ctx, gremlin.Config{URL: g.URL})
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Submit(ctx, script, bindings, gremlin.EvaluationTimeout(requestTimeout))
	return err
}
