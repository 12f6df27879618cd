//go:build servers

package acceptance

import (
	"testing"
	"time"

	"jgload/loader"
)

// expiringGraph starts the scripts that make a graph whose elements have other times left than its schema says.
const expiringGraph = `
	def manage = { change -> def m = graph.openManagement(); change(m); m.commit() }
	def setTTLs = { seconds -> manage { m ->
		[m.getVertexLabel('session'), m.getEdgeLabel('visited'), m.getPropertyKey('token'), m.getPropertyKey('codes')].each {
			m.setTTL(it, java.time.Duration.ofSeconds(seconds)) } } }
	def add = { name ->
		def user = graph.addVertex('name', name + 'User', 'token', name), ann = g.V().has('name', 'ann').next()
		def session = graph.addVertex(T.label, 'session', 'name', name + 'Session')
		session.addEdge('of', user); user.addEdge('of', session); session.addEdge('of', session)
		user.addEdge('visited', ann, 'page', name); ann.property('codes', name, 'page', name)
		graph.tx().commit()
	}
`

const lastingElements = `
	manage { m ->
		def key = { m.makePropertyKey(it).dataType(String) }
		def name = key('name').make(), token = key('token').make(), page = key('page').make()
		def codes = key('codes').cardinality(org.janusgraph.core.Cardinality.LIST).make()
		m.makeVertexLabel('session').setStatic().make(); m.makeEdgeLabel('of').make()
		m.buildEdgeIndex(m.makeEdgeLabel('visited').unidirected().make(), 'byPage', Direction.OUT, page)
		m.setConsistency(m.buildIndex('byToken', Vertex).addKey(token).unique().buildCompositeIndex(), ConsistencyModifier.LOCK)
		m.buildIndex('byName', Vertex).addKey(name).buildCompositeIndex()
		m.buildIndex('byCode', Vertex).addKey(name).addKey(codes).buildCompositeIndex()
		m.buildIndex('visitsByPage', Edge).addKey(page).buildCompositeIndex()
	}
	graph.addVertex('name', 'ann'); graph.tx().commit()
	add('lasting')
	setTTLs(5000); add('hour')
	[]`

// timesLeft is JanusGraph's account of every property and edge, with the thousands of seconds that it has left.
// The value of ~ttl would be the schema's.
const timesLeft = `def left = { Math.round((it.getValueDirect(org.janusgraph.graphdb.types.system.ImplicitKey.TTL) ?: 0) / 1000) }
	g.V().toList().collectMany { v ->
		v.properties().toList().collect { [v.label(), v.value('name'), it.key(), it.value(), it.property('page').orElse('-'), left(it)] } +
		v.edges(Direction.OUT).toList().collect { [v.value('name'), it.label(), it.inVertex().value('name'), left(it)] }
	}*.join(' ')`

// cellsLeft is the same for each cell of both tables, as Cassandra has them.
const cellsLeft = `['edgestore', 'graphindex'].collectMany { table ->
		graph.backend.storeManager.session.execute('SELECT ttl(value) FROM ' + keyspace + '.' + table).all()
			.findAll { !it.isNull(0) }.collect { table + ' ' + Math.round(it.getInt(0) / 1000) }
	}`

func (g *graph) lifetimes() (lines []string) {
	g.t.Helper()
	for _, script := range []string{timesLeft, cellsLeft} {
		for _, line := range g.Query(g.t, script, map[string]any{"keyspace": g.Keyspace}) {
			lines = append(lines, line.(string))
		}
	}
	return lines
}

// exportBeforeExpiry adds elements that live briefly, and returns an export that has them, once they are gone.
// They expire between its two scans, which is no write. If the machine is too slow for that, they get longer.
func (g *graph) exportBeforeExpiry(edges int64) string {
	for seconds := 8; ; seconds *= 3 {
		g.query("g.V().has('name', 'briefUser').drop().iterate()") // of an earlier try
		g.Query(g.t, expiringGraph+"setTTLs(brief); add('brief'); setTTLs(90000); []", map[string]any{"brief": seconds})
		gone := time.Now().Add(time.Duration(seconds+1) * time.Second)
		opt := loader.ExportOptions{Connection: loader.Connection{GremlinURL: g.URL, Graph: g.Name}, Out: g.t.TempDir()}
		opt.Progress = func(p loader.Progress) {
			if p.Phase != "preflight" && p.Phase != "scan" {
				time.Sleep(time.Until(gone))
			}
		}
		began := time.Now()
		exported, err := loader.Export(g.t.Context(), opt)
		must(g.t, err)
		if exported.Edges == edges {
			// The export's times may be late by as long as its scan took.
			time.Sleep(time.Until(gone.Add(time.Duration(exported.Phases[1].Seconds * float64(time.Second)))))
			return opt.Out
		}
		if seconds > 100 {
			g.t.Fatalf("an export that took %v has %d edges, want %d", time.Since(began), exported.Edges, edges)
		}
	}
}

func TestRestoreKeepsTTLsAndStaticVertices(t *testing.T) {
	t.Parallel()
	const withTTLs = "storage.meta.edgestore.ttl=true"
	source := newGraph(t, withTTLs)
	source.query(expiringGraph + lastingElements)
	direct := source.exportBeforeExpiry(12)
	throughServer, _ := source.export("server", "--server-only")
	want := source.lifetimes()
	if lacking := without([]string{"hourUser visited ann 5", "vertex ann codes lasting lasting 0"}, want); len(lacking) > 0 {
		t.Fatalf("the source lacks %q: %q", lacking, want)
	}

	for i, dir := range []string{direct, throughServer} {
		g := newGraph(t, withTTLs)
		p := g.restore(0, dir)
		if i == 0 {
			p.says("expired", "vertices: 1; edges: 4").reports(counts{Created: 6, Skipped: 1}, counts{Created: 8, Skipped: 4})
		}
		sameLines(t, "the restored graph", want, g.lifetimes())
		g.answers("g.V().has('token', within('lasting', 'hour', 'brief')).values('name').order()", "hourUser lastingUser")
		g.answers("g.V().hasLabel('session').both('of').values('name').order()",
			"hourSession hourSession hourUser hourUser lastingSession lastingSession lastingUser lastingUser")
		g.answers(`def m = graph.openManagement()
			try {
				[m.getTTL(m.getPropertyKey('token')).seconds, m.getVertexLabel('session').isStatic(), m.getEdgeLabel('visited').isUnidirected(),
				m.getConsistency(m.getGraphIndex('byToken')).name()]
			} finally { m.rollback() }`, "90000 true true LOCK")
	}
}

func TestExportOfTTLsThatTheServerDoesNotTell(t *testing.T) {
	t.Parallel()
	source, g := newGraph(t), newGraph(t, "storage.meta.edgestore.ttl=true")
	source.applySchema("{vertexLabels: {session: {static: true, ttl: 5000s}}, edgeLabels: {of: {}}, propertyKeys: {name: {type: String}}}")
	source.query("graph.addVertex('name', 'ann').addEdge('of', graph.addVertex(T.label, 'session', 'name', 's')); []")
	source.run(2, "export", "--out", "refused", "--server-only").says("TTL", "--full-ttl")
	_, p := source.export("foreign", "--server-only", "--format", "neptune")
	p.says("has no TTLs")
	dir, _ := source.export("full", "--server-only", "--full-ttl")
	g.restore(0, dir)
	g.answers(timesLeft+".sort()", "ann of s 5 session s name s - 5 vertex ann name ann - 0")
}
