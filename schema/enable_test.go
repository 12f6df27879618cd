//go:build servers

package schema

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"jgload/internal/testing/testgraph"
)

const (
	people = `
vertexLabels: [person]
edgeLabels: {knows: {}}
propertyKeys: {name: {type: String}, since: {type: Integer}}
`
	byName = "indexes: {byName: {keys: [name]}}"
	// Queries fail unless an index answers them.
	forceIndex = "query.force-index=true"
)

// populate makes a chain of 20 people, p0 to p19, whose edges have since 1 to 19.
func populate(t *testing.T, server *testgraph.Graph, graph *Graph) {
	t.Helper()
	mustApply(t, graph, people)
	server.Query(t, `def all = (0..<20).collect { graph.addVertex(T.label, 'person', 'name', 'p' + it) }
		for (i in 1..<20) all[i - 1].addEdge('knows', all[i], 'since', i)`, nil)
}

func findsByName(t *testing.T, server *testgraph.Graph) {
	t.Helper()
	equal(t, []any{int64(20)}, server.Query(t, "g.V().has('name', within((0..<20).collect { 'p' + it })).count()", nil))
}

func TestIndexesOnOldDataAreFilled(t *testing.T) {
	t.Parallel()
	server, graph := open(t, forceIndex)
	populate(t, server, graph)
	// JanusGraph can leave such a transaction behind, and then acknowledges no index until it is ended.
	server.Query(t, "def own = graph; graph.backend.systemMgmtLog.readExecutor.execute { own.tx().open() }; []", nil)

	const file = `
propertyKeys: {rank: {type: Integer}}
indexes:
  byName: {keys: [name], unique: true}
  bySince: {element: edge, keys: [since]}
  byRank: {keys: [name, rank]}
edgeIndexes:
  recent: {label: knows, keys: [since, rank], order: DESC}
`
	var notices []string
	changes, err := graph.Apply(t.Context(), mustParse(t, file), ApplyOptions{Notice: func(s string) { notices = append(notices, s) }})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []string{
		"create property key rank {type: Integer}",
		"create index byName {keys: [name], unique: true} (reindexes the graph)",
		"create index bySince {element: edge, keys: [since]} (reindexes the graph)",
		"create index byRank {keys: [name, rank]}",
		"create edge index recent {label: knows, keys: [since, rank], direction: BOTH, order: DESC} (reindexes the graph)",
	}, lines(changes))
	if !strings.Contains(notices[0], `share a value of the unique index "byName"`) {
		t.Errorf("no search for duplicates in %q", notices)
	}
	equal(t, nil, mustPlan(t, graph, file))

	findsByName(t, server)
	equal(t, []any{"p7"}, server.Query(t, "g.E().has('since', 7).inV().values('name')", nil))
	// The edges are older than the key rank, and must be in the edge index all the same.
	equal(t, []any{int64(2), true}, server.Query(t, `def edges = { g.V().has('name', 'p7').bothE('knows').has('since', gt(0)) }
		[edges().count().next(), edges().profile().next().toString().contains(':recent')]`, nil))
}

func TestOpenTransactionBlocksAnIndexUntilARerun(t *testing.T) {
	t.Parallel()
	server, graph := open(t, forceIndex, "graph.unique-instance-id=busy")
	populate(t, server, graph)
	server.Query(t, "graph.newTransaction(); []", nil)

	_, err := graph.Apply(t.Context(), mustParse(t, byName), ApplyOptions{Timeout: 2 * time.Second})
	failsWith[error](t, err, `index "byName" is still INSTALLED`, "the instance busy, which is this server", "transactions")
	equal(t, []string{"enable index byName {keys: [name]} (reindexes the graph)"}, mustPlan(t, graph, byName))
	equal(t, []string{"The index \"byName\" is INSTALLED; `jgload schema apply` enables it."}, mustDump(t, graph).Notes)

	_, err = graph.Apply(t.Context(), mustParse(t, byName), ApplyOptions{ForceCloseInstances: []string{"busy"}})
	failsWith[error](t, err, "--force-close-instance", "current instance")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if _, err := graph.Apply(ctx, mustParse(t, byName), ApplyOptions{Notice: func(string) { interrupt() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted wait gave %v", err)
	}

	// A server that restarts forgets the registrations that it was waiting for.
	server.Query(t, "graph.managementLogger.evictionTriggerMap.clear(); graph.openTransactions*.rollback(); []", nil)
	equal(t, 1, len(mustApply(t, graph, byName)))
	findsByName(t, server)
}

func TestOnlyTheNamedGhostIsClosed(t *testing.T) {
	t.Parallel()
	server, graph := open(t, forceIndex, "graph.unique-instance-id=alive")
	populate(t, server, graph)
	// This is all that a killed server leaves behind.
	server.Query(t, `def option = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration
		def stored = new org.janusgraph.diskstorage.configuration.ModifiableConfiguration(option.ROOT_NS,
			graph.backend.globalSystemConfig, org.janusgraph.diskstorage.configuration.BasicConfiguration.Restriction.GLOBAL)
		for (ghost in ['ghost1', 'ghost2']) stored.set(option.REGISTRATION_TIME, java.time.Instant.now().minusSeconds(60), ghost)`, nil)
	instances := func() []any {
		return server.Query(t, "def m = graph.openManagement(); try { m.openInstances.sort() } finally { m.rollback() }", nil)
	}

	_, err := graph.Apply(t.Context(), mustParse(t, byName), ApplyOptions{Timeout: time.Second})
	failsWith[error](t, err, `index "byName" is still INSTALLED`, "--force-close-instance ghost1", "--force-close-instance ghost2")
	equal(t, []any{"alive(current)", "ghost1", "ghost2"}, instances())

	var notices []string
	_, err = graph.Apply(t.Context(), mustParse(t, byName), ApplyOptions{
		Timeout: time.Second, ForceCloseInstances: []string{"ghost1", "ghost"}, Notice: func(s string) { notices = append(notices, s) },
	})
	failsWith[error](t, err, "--force-close-instance ghost2")
	equal(t, []string{"closed the instance ghost1", "no instance ghost is open; the graph listed alive, ghost1, ghost2"}, notices[:2])
	equal(t, []any{"alive(current)", "ghost2"}, instances())

	if _, err = graph.Apply(t.Context(), mustParse(t, byName), ApplyOptions{ForceCloseInstances: []string{"ghost2"}}); err != nil {
		t.Fatal(err)
	}
	findsByName(t, server)
	// None of the three registrations is left to set the index back.
	equal(t, []any{int32(0)}, server.Query(t, "graph.managementLogger.evictionTriggerMap.values().collectMany { it.updatedTypeTriggers }.size()", nil))
	equal(t, nil, mustPlan(t, graph, byName))
}

func TestMixedIndexes(t *testing.T) {
	t.Parallel()
	server, graph := open(t, forceIndex, "index.search.backend=lucene", "index.search.directory="+t.TempDir())
	populate(t, server, graph)

	const file = `
propertyKeys: {bio: {type: String}, age: {type: Integer}}
indexes:
  fresh: {keys: [age], backend: search}
  text: {label: person, keys: [name, bio], backend: search}
  years: {element: edge, keys: [since], backend: search}
`
	equal(t, []string{
		"create index fresh {keys: [age], backend: search}",
		"create index text {label: person, keys: [name, bio], backend: search} (reindexes the graph)",
		"create index years {element: edge, keys: [since], backend: search} (reindexes the graph)",
	}, mustApply(t, graph, file)[2:])
	equal(t, nil, mustPlan(t, graph, file))
	equal(t, sortIndexKeys(mustParse(t, file)).Indexes, sortIndexKeys(mustDump(t, graph)).Indexes)

	server.Query(t, "g.addV('person').property('bio', 'wrote the first program').property('age', 36).iterate()", nil)
	equal(t, []any{int64(11), int64(1), int64(1), int64(4)}, server.Query(t, `[
		g.V().has('person', 'name', textContainsPrefix('p1')), g.V().has('person', 'bio', textContains('program')),
		g.V().has('age', gt(30)), g.E().has('since', gt(15))].collect { it.count().next() }`, nil))

	before := mustDump(t, graph)
	_, err := graph.Apply(t.Context(), mustParse(t, "{propertyKeys: {c: {type: Character}}, indexes: {byC: {keys: [c], backend: search}}}"), ApplyOptions{})
	failsWith[*FileError](t, err, "schema.yaml:1: ", `cannot index "c" {type: Character}`)
	equal(t, before, mustDump(t, graph))

	server.Query(t, `def m = graph.openManagement()
		m.addIndexKey(m.getGraphIndex('fresh'), m.makePropertyKey('code').dataType(String).make(), Mapping.STRING.asParameter()); m.commit()`, nil)
	if dumped := text(t, mustDump(t, graph)); !strings.Contains(dumped, "mappings: {code: STRING}") {
		t.Errorf("the dump lacks the mapping:\n%s", dumped)
	}
}
