//go:build servers

package acceptance

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

// roads has a cycle, a loop, parallel edges, a dead end, a second component and a vertex with no edge.
var (
	towns = strings.Fields("a b c d e f g")
	roads = [][3]string{{"a", "b", "1"}, {"a", "b", "7"}, {"b", "c", "1"}, {"a", "c", "5"}, {"c", "a", "1"}, {"c", "c", "1"},
		{"c", "d", "1"}, {"e", "f", "1"}}
)

// These need the plugin of `jgload local`. They share a graph, and count its transactions, so they run one by one.
func TestAResearchersFirstHour(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "log.janusgraph.read-interval=100", "log.janusgraph.read-lag-time=500", "log.janusgraph.send-delay=0")
	vertices, edges := []string{"~id,~label,name"}, []string{"~from,~to,~label,km:int"}
	for _, town := range towns {
		vertices = append(vertices, town+",town,"+town)
	}
	for _, road := range roads {
		edges = append(edges, road[0]+","+road[1]+",road,"+road[2])
	}
	g.load(0, g.file("towns.csv", vertices...), g.file("roads.csv", edges...))

	g.untouched(func() {
		g.subtest("pageRank", (*graph).checkPageRank)
		g.subtest("other algorithms", (*graph).checkOtherAlgorithms)
		g.subtest("failed queries", (*graph).checkFailedQueries)
	})
	g.applySchema("indexes: {byName: {keys: [name]}}")
	g.answers("g.V().has('name', 'a').count()", "1")
}

// ranksOfTowns is PageRank by its definition, with a damping factor of 0.85.
func ranksOfTowns() map[string]float64 {
	n, ranks := float64(len(towns)), map[string]float64{towns[0]: 1}
	for range 200 {
		next := map[string]float64{}
		for from, rank := range ranks {
			var targets []string
			for _, road := range roads {
				if road[0] == from {
					targets = append(targets, road[1])
				}
			}
			if targets == nil {
				targets = towns
			}
			for _, to := range targets {
				next[to] += 0.85 * rank / float64(len(targets))
			}
			for _, to := range towns {
				next[to] += 0.15 * rank / n
			}
		}
		ranks = next
	}
	return ranks
}

func (g *graph) checkPageRank() {
	const ranked = ".V().pageRank().with(PageRank.propertyName, 'rank').order().by('rank', desc).project('name', 'rank').by('name').by('rank')"
	want := ranksOfTowns()
	for _, source := range []string{"g.withComputer()", "g"} {
		rows := strings.Fields(g.run(0, "query", "--csv", source+ranked).stdout.String())[1:]
		if len(rows) != len(towns) {
			g.t.Fatalf("%s gave %q", source, rows)
		}
		above := 1.0
		for _, row := range rows {
			town, text, _ := strings.Cut(row, ",")
			rank, err := strconv.ParseFloat(text, 64)
			if err != nil || math.Abs(rank-want[town]) > 1e-4 || rank > above {
				g.t.Errorf("%s gave %q, want %v from the highest down", source, rows, want)
			}
			above = rank
		}
	}
	g.run(1, "query", "g.V().pageRank().property('name', 'lost')").says("read only")
	g.run(1, "query", "g.V().pageRank().sideEffect { it.get().property('name', 'lost') }").says("not an element compute key")
	g.closesItsTransactions()
}

func (g *graph) checkOtherAlgorithms() {
	const (
		groups  = ".group().by('group').by(values('name').order().fold()).next().values()*.join().sort()"
		fromA   = "g.withComputer().V().has('name', 'a').shortestPath().with(ShortestPath.target, has('name', 'd'))"
		labeled = ".V().connectedComponent().with(ConnectedComponent.propertyName, 'group')"
	)
	g.answers("g.withComputer()"+labeled+groups, "abcd ef g")
	g.answers("g"+labeled+".with(ConnectedComponent.edges, bothE().has('km', gt(1)))"+groups, "abc d e f g")
	g.answers("g.withComputer(Computer.compute().vertices(has('name', neq('c'))))"+labeled+groups, "ab d ef g")
	g.answers("g"+labeled+".has('name', 'e').as('from').out().pageRank().where(eq('from')).by('group').select('from').values('name')", "e")
	g.answers("g"+labeled+".peerPressure().with(PeerPressure.propertyName, 'cluster')"+
		".group().by('cluster').by(values('group').dedup().count()).select(values).unfold().dedup()", "1")
	g.answers(fromA+".unfold().values('name')", "a c d")
	g.answers("g.inject("+fromA+".with(ShortestPath.edges, OUT).with(ShortestPath.distance, 'km').with(ShortestPath.includeEdges, true)"+
		".toList().toArray()).unfold().values('name', 'km')", "a 1 b 1 c 1 d")
	g.answers("g.withStrategies(new SubgraphStrategy(vertices: __.has('name', neq('c'))))"+labeled+groups, "ab d ef g")
	g.answers("g.withComputer().withStrategies(new SubgraphStrategy(edges: __.has('km', gt(1))))"+labeled+groups, "abc d e f g")
	// JanusGraph gives a value the type of its key.
	g.answers("g"+labeled+".with(ConnectedComponent.edges, bothE().has('km', within('5', '7')))"+groups, "abc d e f g")
	g.answers("g.V().pageRank().outE().has('km', between('5', 7.5)).has('km', neq('5')).values('km')", "7")
	g.answers("g.V().connectedComponent().with(ConnectedComponent.propertyName, 'km').has('km', gt('0')).count()", "7")
	g.answers("g.withComputer().V().out().count()", strconv.Itoa(len(roads)))

	// A driver sends bytecode, not a script.
	byDriver := g.Query(g.t, `def address = new URI(url)
		def remote = traversal().withRemote(
			org.apache.tinkerpop.gremlin.driver.remote.DriverRemoteConnection.using(address.host, address.port, source))
		try { remote.withComputer()`+labeled+`.values('group').dedup().count().next() } finally { remote.close() }`,
		map[string]any{"url": g.URL, "source": g.Name + "_traversal"})
	if len(byDriver) != 1 || byDriver[0] != int64(3) {
		g.t.Errorf("a driver counts %v components, want 3", byDriver)
	}
	g.closesItsTransactions()
}

func (g *graph) checkFailedQueries() {
	const begin = `g.addV('town').iterate(); graph.newTransaction().addVertex('town')
		m = graph.openManagement(); m.makeVertexLabel('village').make(); `
	const byFulgora = "graph.compute().program(PageRankVertexProgram.build().create(graph)).submit().get()"
	for _, end := range []string{"1 / 0", "graph", "g.withComputer().V().map { 1 / 0 }", byFulgora} {
		g.run(1, "query", begin+end)
		g.closesItsTransactions()
	}
	// Groovy's own sleep sits out an interruption.
	for _, end := range []string{"while (true) {}", "sleep(1500); []"} {
		g.run(1, "query", "--timeout", "1s", begin+end).says("ran out of time")
		g.closesItsTransactions()
	}
	hasBegun := func() bool { return g.query("graph.openTransactions.size() >= 3")[0] == true }
	g.start("query", begin+"Thread.sleep(600000)").signalWhen(os.Interrupt, hasBegun).exits(130)
	g.closesItsTransactions()

	g.run(0, "query", "graph.openManagement().printSchema()")
	g.closesItsTransactions()
	g.answers("graph.containsVertexLabel('village')", "false")
}

// closesItsTransactions allows for a client that hears of a failure before the server has cleared up.
func (g *graph) closesItsTransactions() {
	g.t.Helper()
	g.answers("for (i in 1..600) { if (graph.openTransactions) Thread.sleep(50) }; graph.openTransactions.size()", "0")
}
