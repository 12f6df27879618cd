//go:build servers

package acceptance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/loader"
)

type repairReport struct {
	loader.RepairResult
	Listed, Repaired []loader.Difference
}

func (g *graph) repair(code int, args ...string) (r repairReport) {
	g.t.Helper()
	g.run(code, with([]string{"verify", "--repair", "--json"}, args...)...).decodes(&r)
	return r
}

// everyKindOfElement is made by JanusGraph alone.
const everyKindOfElement = `
def m = graph.openManagement(), key = { name, type -> m.makePropertyKey(name).dataType(type) }, hour = java.time.Duration.ofHours(1)
def (id, name, code, tag, text) = [keyProperty, 'name', 'code', 'tag', 'text'].collect { key(it, String).make() }
def rank = key('rank', Integer).make(), blob = key('blob', Object).make()
def log = key('log', Integer).cardinality(org.janusgraph.core.Cardinality.LIST).make()
m.setTTL(code, hour)
m.setTTL(m.makeVertexLabel('brief').setStatic().make(), hour.multipliedBy(2))
m.makeVertexLabel('hub').partition().make()
def next = m.makeEdgeLabel('next').signature(tag).make(), passing = m.makeEdgeLabel('passing').make()
m.setTTL(passing, hour.multipliedBy(3))
m.makeEdgeLabel('boss').multiplicity(Multiplicity.MANY2ONE).make()
m.makeEdgeLabel('spouse').multiplicity(Multiplicity.ONE2ONE).make()
m.makeEdgeLabel('cites').unidirected().make()
m.makeEdgeLabel('carries').make()
m.buildIndex('byID', Vertex).addKey(id).unique().buildCompositeIndex()
m.buildIndex('byName', Vertex).addKey(name).addInlinePropertyKey(id).buildCompositeIndex()
m.buildIndex('byCode', Vertex).addKey(code).addKey(log).buildCompositeIndex()
m.buildIndex('byTag', Edge).addKey(tag).buildCompositeIndex()
m.buildIndex('byText', Vertex).addKey(text).buildMixedIndex('search')
m.buildIndex('byRank', Edge).addKey(rank).indexOnly(next).buildMixedIndex('search')
m.buildEdgeIndex(next, 'ranked', Direction.BOTH, Order.desc, rank)
m.buildEdgeIndex(passing, 'tagged', Direction.IN, tag)
m.buildPropertyIndex(log, 'ordered', rank)
m.commit()

def (ann, bob, cyd) = ['ann', 'bob', 'cyd'].collect { graph.addVertex(keyProperty, it, 'name', it, 'code', it, 'text', 'a note') }
def hub = graph.addVertex(T.label, 'hub', keyProperty, 'hub', 'text', 'a note')
def brief = graph.addVertex(T.label, 'brief', keyProperty, 'brief')
[1, 1, 2].each { ann.property('log', it, 'rank', it) }
[[ann, bob], [bob, cyd], [cyd, cyd], [hub, ann], [bob, hub], [hub, hub]].each { from, to ->
  from.addEdge('next', to, 'rank', 7, 'tag', 'n')
}
['passing', 'boss', 'spouse', 'cites'].each { ann.addEdge(it, bob, 'tag', it) }
brief.addEdge('passing', ann, 'tag', 'brief')
ann.addEdge('carries', cyd, 'tag', 'c', 'blob', new int[] {1, 2})
[]`

const searchCounts = "[graph.indexQuery('byText', 'v.text:note').vertexTotals(), graph.indexQuery('byRank', 'e.rank:7').edgeTotals()]"

// cellsWithTTLs describes each cell: whether a repair can work it out from the others, its table, its bytes, and its hours to live.
const cellsWithTTLs = `
def session = graph.backend.storeManager.session, m = graph.openManagement()
def hex = { it == null ? '' : com.datastax.oss.protocol.internal.util.Bytes.toHexString(it) }
try {
  def indexes = ['byID', 'byName', 'byCode', 'byTag'].collect { m.getGraphIndex(it).baseIndex.longId() }
  ['edgestore', 'graphindex'].collectMany { table ->
    session.execute("SELECT key, column1, value, TTL(value) FROM ${keyspace}.$table".toString()).collect { row ->
      def (key, column) = [0, 1].collect { org.janusgraph.diskstorage.util.StaticArrayBuffer.of(row.getByteBuffer(it)) }
      def isDerived = table == 'graphindex' && graph.indexSerializer.getIndexIdFromKey(key) in indexes
      if (table == 'edgestore' && (key.getByte(7) & 1) == 0 && (column.getByte(0) & 0xff) >= 0x60) {
        def head = org.janusgraph.graphdb.database.idhandling.IDHandler.readRelationType(column.asReadBuffer())
        isDerived = (column.getByte(0) & 0x80) != 0 || head.dirID.direction == Direction.IN
      }
      [isDerived, table, *(0..2).collect { hex(row.getByteBuffer(it)) }, Math.round(row.getInt(3) / 3600.0d)].join(' ')
    }
  }
} finally {
  m.rollback()
}`

func (g *graph) cellsWithTTLs() (cells []string) {
	for _, cell := range g.Query(g.t, cellsWithTTLs, map[string]any{"keyspace": g.Keyspace}) {
		cells = append(cells, cell.(string))
	}
	return cells
}

func (g *graph) cql(statement string) {
	g.t.Helper()
	g.Query(g.t, "graph.backend.storeManager.session.execute(statement); []", map[string]any{"statement": statement})
}

// makeGhost deletes the cell that says that a vertex exists. It takes a script for the vertex's id.
func (g *graph) makeGhost(vertex string) {
	g.t.Helper()
	row := g.query("String.format('%016x', graph.IDManager.getKey(" + vertex + ").getLong(0))")[0]
	g.cql(fmt.Sprintf("DELETE FROM %s.edgestore WHERE key = 0x%s AND column1 = 0x02", g.Keyspace, row))
}

func TestRepairWritesTheCellsThatJanusGraphWrote(t *testing.T) {
	eachBackend(t, repairEveryKindOfElement)
}

func repairEveryKindOfElement(t *testing.T, newSearchGraph searchBackend) {
	g := newSearchGraph(t, "cache.db-cache=true")
	g.query(everyKindOfElement)
	whole := g.cellsWithTTLs()
	if r := g.repair(0); r.Repair.Repaired > 0 || r.Repair.Job != "" {
		t.Fatalf("a whole graph is repaired: %+v", r)
	}

	lost := 0
	for _, cell := range whole {
		if fields := strings.Split(cell, " "); fields[0] == "true" {
			g.cql(fmt.Sprintf("DELETE FROM %s.%s WHERE key = %s AND column1 = %s", g.Keyspace, fields[1], fields[2], fields[3]))
			lost++
		}
	}
	g.query(`def tx = graph.newTransaction()
		['byText', 'byRank'].each { name ->
			def index = org.janusgraph.graphdb.database.management.ManagementSystem.getGraphIndexDirect(name, tx), documents = [:]
			(name == 'byText' ? tx.vertices() : tx.edges()).each { graph.indexSerializer.removeElement(it.id(), index, documents) }
			tx.txHandle.getIndexTransaction('search').restore(documents)
		}
		tx.commit(); []`)
	g.answers(searchCounts, "0 0")
	damaged := g.cellsWithTTLs()
	dry := g.repair(5, "--dry-run")
	sameLines(t, "the cells after a dry run", damaged, g.cellsWithTTLs())
	r := g.repair(0)
	if !maps.Equal(dry.Repair.Kinds, r.Repair.Kinds) || r.Repair.WrittenCells != int64(lost) || r.Repair.RemovedCells > 0 {
		t.Errorf("%d cells were lost; a dry run says %+v, and the repair %+v", lost, dry.Repair, r.Repair)
	}
	sameLines(t, "the cells", whole, g.cellsWithTTLs())
	g.answers(searchCounts, "4 6")
	g.verify(0)

	for _, name := range []string{"hub", "cyd"} {
		g.makeGhost("g.V().has(keyProperty, '" + name + "').id().next()")
	}
	damaged = g.cellsWithTTLs()
	g.finds(nil, "ghost-vertex: in some partitions", `stale-index-entry: is gone, but is still in the mixed index "byText"`)
	r = g.repair(0)
	if r.Repair.Kinds["ghost-vertex"] != 2 || r.Repair.RemovedEdges != 6 || r.Repair.Documents != 7 {
		t.Errorf("two ghosts with six edges, and seven documents: %+v", r)
	}
	g.answers("g.V().values(keyProperty).order()", "ann bob brief")
	g.answers("[g.E().count(), g.V().bothE().count(), g.E().has('tag', 'n').count()]*.next()", "6 11 1")
	g.answers(searchCounts, "2 1")
	g.verify(0)
	saved, err := os.ReadFile(filepath.Join(g.dir, r.Repair.SavedTo))
	must(t, err)
	for _, cell := range without(damaged, g.cellsWithTTLs()) {
		f := strings.Split(strings.ReplaceAll(cell, "0x", ""), " ")
		if want := fmt.Sprintf(`"table":%q,"key":%q,"column":%q,"value":%q`, f[1], f[2], f[3], f[4]); !strings.Contains(string(saved), want) {
			t.Errorf("%s lacks %s", r.Repair.SavedTo, want)
		}
	}
}

const racedSchema = `
def m = graph.openManagement(), key = { name, type -> m.makePropertyKey(name).dataType(type).make() }
def id = key(keyProperty, Integer), name = key('name', String), email = key('email', String), tag = key('tag', String)
def person = m.makeVertexLabel('person').make(), knows = m.makeEdgeLabel('knows').make()
def boss = m.makeEdgeLabel('boss').multiplicity(Multiplicity.MANY2ONE).make()
m.addProperties(person, id, name, email)
m.addProperties(knows, tag)
[knows, boss].each { m.addConnection(it, person, person) }
m.buildIndex('byID', Vertex).addKey(id).buildCompositeIndex()
m.buildIndex('byName', Vertex).addKey(name).buildCompositeIndex()
m.buildIndex('byEmail', Vertex).addKey(email).unique().buildCompositeIndex()
m.buildIndex('byTag', Edge).addKey(tag).buildCompositeIndex()
m.buildEdgeIndex(knows, 'tagged', Direction.BOTH, tag)
m.commit()
def all = (1..40).collect {
  graph.addVertex(T.id, graph.IDManager.toVertexId(it), T.label, 'person', keyProperty, it, 'name', 'n' + it)
}
(0..<39).each { all[it].addEdge('knows', all[it + 1], 'tag', 'first') }
[]`

// race lets two transactions read and change the graph before either commits.
const race = `
def race = { first, second ->
  def both = [first, second].collect { change ->
    def tx = graph.newTransaction()
    change({ tx.getVertex(graph.IDManager.toVertexId(it)) })
    tx
  }
  both*.commit()
}
`

// busyWriter changes the vertices from 20 on, one transaction at a time, until the graph has a variable.
const busyWriter = `
def target = graph, random = new Random(1)
Thread.start {
  def commits = 0
  while (target.isOpen() && !target.variables().get('stop').isPresent()) {
    def tx = target.newTransaction(), v = { tx.getVertex(target.IDManager.toVertexId(20 + random.nextInt(21))) }
    v().property('name', "w${commits++}".toString())
    v().edges(Direction.OUT, 'knows').take(1).each { it.remove() }
    v().addEdge('knows', v(), 'tag', "w$commits".toString())
    tx.commit()
  }
  target.variables().set('commits', commits)
}
[]`

func TestRepairMendsWhatRacesLeaveBesideAWriter(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "graph.set-vertex-id=true", "graph.allow-custom-vid-types=true", "schema.constraints=true")
	g.query(racedSchema)
	g.query(race + `
		race({ v -> v(2).remove() }, { v -> v(2).property('name', 'ghost'); v(5).addEdge('knows', v(2), 'tag', 'late') })
		race({ v -> v(7).addEdge('knows', v(8), 'tag', 'late') }, { v -> v(8).remove() })
		race({ v -> v(10).property('name', 'one') }, { v -> v(10).property('name', 'other') })
		race(*['one', 'other'].collect { tag -> return { v -> v(11).edges(Direction.OUT).next().property('tag', tag) } })
		race({ v -> v(30).property('name', 'one') }, { v -> v(30).property('name', 'busy') })
		[]`)
	if len(g.inspect().Faults) == 0 {
		t.Fatal("the races have done no damage")
	}
	g.query(busyWriter)
	r := g.repair(0)
	g.query("graph.variables().set('stop', true); while (!graph.variables().get('commits').isPresent()) Thread.sleep(20); []")
	g.answers("graph.variables().get('commits').get() > 10", "true")
	if r.Repair.Kinds["ghost-vertex"] != 2 || r.Repair.RemovedEdges < 2 {
		t.Errorf("two ghosts have an edge each: %+v", r)
	}
	g.snapshot()
	g.verifies()
	g.answers("g.V().has(keyProperty, lt(20)).outE().values('tag').groupCount().next().sort().toString()", "[first:14, other:1]")

	g.query(race + `
		race({ v -> v(13).property('email', 'same') }, { v -> v(14).property('email', 'same') })
		race({ v -> v(15).addEdge('boss', v(16)) }, { v -> v(15).addEdge('boss', v(17)) })
		graph.addVertex(T.id, 'text', T.label, 'person').addEdge('knows', graph.vertices(graph.IDManager.toVertexId(1)).next())
		[]`)
	g.makeGhost("graph.IDManager.toVertexId(1)")
	p := g.run(5, "verify", "--repair")
	for _, words := range [][]string{
		{"duplicate: the vertex " + defaultKey + "=13 (person)", `shares email="same"`},
		{"duplicate: the vertex " + defaultKey + "=14 (person)", `shares email="same"`},
		{`duplicate: the "boss" edge`, "=16 (person)", "MANY2ONE"},
		{`duplicate: the "boss" edge`, "=17 (person)", "MANY2ONE"},
		{"ghost-vertex: ", "has an edge of a vertex whose id is a String"},
		{"Differences left: 4 duplicate, 1 ghost-vertex."},
	} {
		if !slices.ContainsFunc(strings.Split(p.stdout.String(), "\n"), func(line string) bool { return containsAll(line, words) }) {
			t.Errorf("no line has %q: %v", words, p)
		}
	}
	g.answers("g.V().has(keyProperty, within(13, 14)).values('email')", "same same")
	g.answers("g.V().has(keyProperty, within(16, 17)).inE('boss').count()", "2")
}
