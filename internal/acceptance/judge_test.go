//go:build servers

package acceptance

import (
	"strings"
	"testing"
)

// Every other test trusts the snapshot, so this one shows that it can fail.
func TestSnapshotNoticesALostRow(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(starSchema)
	g.query(`def (a, b, c) = (1..3).collect { graph.addVertex(keyProperty, it) }
		a.addEdge('spoke', b, 'rank', 1)
		b.addEdge('spoke', c, 'rank', 2)
		[]`)
	g.holds("vertex:1", "vertex:2", "vertex:3", "vertex:1 -spoke-> vertex:2 rank=1", "vertex:2 -spoke-> vertex:3 rank=2")

	g.Query(t, `def row = graph.IDManager.getKey(g.V().has(keyProperty, 3).id().next()).asByteBuffer()
		graph.backend.storeManager.session.execute('DELETE FROM ' + keyspace + '.edgestore WHERE key = ?', row)
		[]`, map[string]any{"keyProperty": defaultKey, "keyspace": g.Keyspace})
	faults := strings.Join(g.inspect().Faults, "\n")
	if want := []string{"the IN end of spoke", "the index down IN", "the index byKey has 3 entries, not 2"}; !containsAll(faults, want) {
		t.Errorf("want faults in %q, got:\n%s", want, faults)
	}
}
