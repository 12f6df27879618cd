//go:build servers

package testgraph

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/client/gremlin"
)

func TestGraphIsSeparateAndLeavesNothing(t *testing.T) {
	g, err := Open(t.Context(), "ids.block-size=500")
	if err != nil {
		t.Fatal(err)
	}
	g.Query(t, "g.addV().iterate()", nil)
	got := g.Query(t, "def c = g.graph.configuration.configuration\n"+
		"[graph.traversal().V().count().next(), c.get(org.janusgraph.diskstorage.cql.CQLConfigOptions.KEYSPACE), "+
		"c.get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.IDS_BLOCK_SIZE)]", nil)
	if diff := cmp.Diff([]any{int64(1), g.Keyspace, int32(500)}, got); diff != "" {
		t.Error(diff)
	}
	if err := g.Drop(t.Context()); err != nil {
		t.Fatal(err)
	}

	client, err := gremlin.Dial(t.Context(), gremlin.Config{URL: g.URL, Graph: g.Name})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if _, err := client.Submit(t.Context(), "1", nil); !errors.Is(err, gremlin.ErrUnknownGraph) {
		t.Errorf("a request to the dropped graph gave %v", err)
	}
	const keyspaceIsGone = `assert !graph.backend.storeManager.session.execute(
		'SELECT * FROM system_schema.keyspaces WHERE keyspace_name = ?', name).one()`
	if err := g.manage(t.Context(), keyspaceIsGone, map[string]any{"name": g.Keyspace}); err != nil {
		t.Error(err)
	}
}
