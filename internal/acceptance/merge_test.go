//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

var updating = []string{"--on-existing-vertex", "update", "--on-existing-edge", "update"}

func eachEngine(t *testing.T, test func(t *testing.T, engine []string)) {
	t.Parallel()
	for _, engine := range [][]string{byImport, byCQL, byGremlin} {
		t.Run(engine[1], func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func TestMergeIntoAGraphOfTheAPI(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine []string) {
		g := newGraph(t)
		g.applySchema(mergeSchema)
		g.keyProperty = "email"
		g.query(`def ann = graph.addVertex(T.label, 'person', 'email', 'a', 'name', 'Ann', 'age', 30, 'tags', 'x', 'visits', 1)
			def bob = graph.addVertex(T.label, 'person', 'email', 'b', 'name', 'Bob', 'age', 40)
			ann.addEdge('knows', bob, 'kind', 'work', 'since', 1)
			ann.addEdge('knows', bob, 'kind', 'club', 'since', 2)
			(1..200).each { bob.addEdge('likes', graph.addVertex(T.label, 'city', 'email', 'c' + it), 'since', it) }
			[]`)
		g.sortLists = true
		before := g.snapshot().Elements
		args := with(with(updating, engine...), "--key", "email", "--edge-key", "kind", "--on-missing-vertex", "create",
			g.file("v.csv", "~id,~label,name,age,tags,visits", "a,person,Anna,,y,1", "b,,Bob,40,,"),
			g.file("e.csv", "~from,~to,~label,kind,since", "a,b,knows,work,5", "a,b,knows,home,", "b,c200,likes,,7", "b,d,likes,,"))
		if r := g.load(0, args...).reports(counts{Created: 1, Existing: 3}, counts{Created: 2, Existing: 2}).loadResult(); r.Updates != 4 {
			t.Errorf("the result is %+v, want 4 updates", r)
		}
		after := g.snapshot().Elements
		sameLines(t, "what is gone", []string{
			"person:a age=30 name=Ann tags=x visits=1", "person:a -knows-> person:b kind=work since=1", "person:b -likes-> city:c200 since=200",
		}, without(before, after))
		sameLines(t, "what is new", []string{
			"person:a age=30 name=Anna tags=x|y visits=1|1", "person:a -knows-> person:b kind=work since=5", "person:a -knows-> person:b kind=home",
			"person:b -likes-> city:c200 since=7", "vertex:d", "person:b -likes-> vertex:d",
		}, without(after, before))
		g.untouched(func() {
			g.load(0, args...).says("already")
			g.run(2, "jobs", "undo", "last").says("old values are gone")
		})

		g.file("v.csv", "~id,~label,name", "a,person,Anne")
		g.load(0, args...)
		g.verifies(with(args, "--allow-extra")...)
		g.query("g.E().has('since', 5).property('since', 6).iterate(); g.V().has('email', 'a').property('name', 'A').iterate()")
		g.finds(with(args, "--allow-extra"), "v.csv:2 different: Anne", "e.csv:2 different: since=6")
		g.load(4, with(args, g.file("w.csv", "~id,~label,age", "c1,person,1"))...).says("w.csv:2", "label cannot change")
	})
}

func TestUpdatesThatCouldSpoilAnIndex(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(mergeSchema)
	g.rule("undelivered files, after another job has changed their vertex", func(g *graph, gained func(...string)) {
		g.load(0, g.file("v.csv", "~id,name,age,email", "1,a,1,x"))
		renames := with(updating, g.file("name.csv", "~id,name", "1,b"))
		g.load(0, with(renames, "--deliver", "none")...)
		g.load(0, with(with(updating, g.file("age.csv", "~id,age", "1,2")), byImport...)...)
		g.load(0, with(renames, byImport...)...).says("new job")
		gained("vertex:1 age=2 email=x name=b")
	})
	g.rule("a key by which the job finds vertices", func(g *graph, gained func(...string)) {
		const byID, byEmail = "{key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: id, %s}}", "{key: email, properties: [email, name]}"
		for property, cause := range map[string]string{"email: other": "also finds vertices", "age: id": "two of its keys"} {
			job := g.file("job.yaml", "sources: [{file: rows.csv, vertices: {a: "+fmt.Sprintf(byID, property)+", b: "+byEmail+"}}]")
			g.file("rows.csv", "id,email,name,other", "1,x,c,y")
			g.load(2, with(updating, "--job", job)...).says(cause)
		}
		gained()
	})
	g.query(`def v = g.V().has(keyProperty, '1').next()
		v.addEdge('likes', v, 'kind', 'k' * 17000)
		v.property('name').property('kind', 'crm')
		graph.tx().commit()`)
	g.load(4, with(updating, g.file("e.csv", "~from,~to,~label,since", "1,1,likes,2"))...).says("e.csv:2", "too long")
	g.query(`def m = graph.openManagement()
		def token = m.makePropertyKey('token').dataType(String).make(), city = m.makePropertyKey('town').dataType(String).make()
		m.setTTL(token, java.time.Duration.ofDays(1))
		m.buildIndex('byToken', Vertex).addKey(city).addKey(token).buildCompositeIndex()
		m.commit()`)
	g.load(2, with(with(updating, byCQL...), g.file("town.csv", "~id,town", "1,Ulm"))...).says("byToken", "TTL")
	g.query(`def m = graph.openManagement()
		m.buildIndex('bySource', org.janusgraph.core.JanusGraphVertexProperty).addKey(m.makePropertyKey('source').dataType(String).make()).buildCompositeIndex()
		m.commit()`)
	g.load(2, with(with(updating, byCQL...), g.file("name.csv", "~id,name", "1,c"))...).says("meta-properties")
}

// Each kill comes a little later. The rejected record wants a unique value that the same job frees.
func TestMergeResumesAfterKills(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine []string) {
		const size = 150
		g := newGraph(t)
		g.applySchema(mergeSchema)
		day := func(n, vertices int, more ...string) []string {
			rows, edges := []string{"~id,~label,age,email,name,tags,visits"}, []string{"~from,~to,~label,since"}
			for i := range vertices {
				rows = append(rows, fmt.Sprintf("%d,person,%d,%[2]d-%[1]d,n%[2]d,t%[2]d,%[2]d", i, n))
				edges = append(edges, fmt.Sprintf("%d,%d,knows,%d", i, i/2, n))
			}
			return with(with(updating, engine...), g.file("v.csv", with(rows, more...)...), g.file("e.csv", edges...), "--max-errors", "1")
		}
		g.load(0, day(1, size)...)
		args, tables := day(2, 2*size, "late,person,,1-0,,,"), g.rawTables()
		changed := func() func() bool {
			before := strings.Join(tables.dump(), "")
			return func() bool { return strings.Join(tables.dump(), "") != before }
		}
		// The rate leaves seconds of work after each kill. The gremlin engine has only two batches.
		conditions, rate := []func() func() bool{func() func() bool { return tables.ledgerHas(`"writing"`) }, changed, changed}, "20"
		if engine[1] == "gremlin" {
			conditions, rate = conditions[:2], "40"
		}
		for _, condition := range conditions {
			stop := condition()
			g.start(loadCommand(with(args, "--rate", rate, "--workers", "1"))...).signalWhen(os.Kill, stop).exits(-1)
		}
		g.load(3, args...).says("resuming").reports(counts{Created: size, Existing: size, Rejected: 1}, counts{Created: size, Existing: size})
		var want []string
		for i := range 2 * size {
			values := map[bool]string{true: "tags=t1|t2 visits=1|2", false: "tags=t2 visits=2"}[i < size]
			want = append(want, fmt.Sprintf("person:%d age=2 email=2-%[1]d name=n2 %s", i, values), fmt.Sprintf("person:%d -knows-> person:%d since=2", i, i/2))
		}
		g.sortLists = true
		g.holds(want...)
		g.verifies()
	})
}

// Cassandra aborts a read that passes 100,000 tombstones, so a merge that read the hub's whole row would fail.
func TestMergeOntoASupernodeReadsLittleOfItsRow(t *testing.T) {
	t.Parallel()
	g := newPeopleGraph(t)
	spokes := []string{"~from,~to,~label,since"}
	for i := range 104_000 {
		spokes = append(spokes, fmt.Sprintf("hub,%d,knows,1", i%1000))
	}
	g.load(0, with(byImport, g.file("spokes.csv", spokes...), "--on-missing-vertex", "create")...)
	tables := g.rawTables()
	hub := g.query("graph.IDManager.getKey(g.V().has(keyProperty, 'hub').id().next()).asByteBuffer()")[0]
	columns := tables.columnsOf(hub)
	tables.deleteCells(hub, columns[1000:len(columns)-1000])
	if _, err := tables.session.Query("SELECT column1 FROM "+g.Keyspace+".edgestore WHERE key = ?", hub).Iter().SliceMap(); err == nil {
		t.Fatal("the whole row can still be read")
	}
	for i, engine := range [][]string{byImport, byCQL, byGremlin} {
		g.load(0, with(with(updating, engine...), g.file("v.csv", "~id,age", fmt.Sprint("hub,", i)),
			g.file("e.csv", "~from,~to,~label,since", fmt.Sprint("hub,hub,knows,", i)))...).
			reports(counts{Existing: 1}, counts{Created: 1 - min(i, 1), Existing: min(i, 1)})
		g.answers(`def hub = g.V().has(keyProperty, 'hub').next()
			[hub.value('age')] + hub.query().labels('knows').direction(Direction.OUT).adjacent(hub).edges()*.value('since')`, fmt.Sprint(i, i))
	}
}

func (r *rawTables) columnsOf(row any) (columns [][]byte) {
	iter := r.session.Query("SELECT column1 FROM edgestore WHERE key = ?", row).Iter()
	for column := []byte(nil); iter.Scan(&column); column = nil {
		columns = append(columns, column)
	}
	must(r.t, iter.Close())
	return columns
}

func (r *rawTables) deleteCells(row any, columns [][]byte) {
	for first := 0; first < len(columns); first += 1000 {
		r.exec("DELETE FROM edgestore WHERE key = ? AND column1 IN ?", row, columns[first:min(first+1000, len(columns))])
	}
}
