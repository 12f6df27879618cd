//go:build servers

package acceptance

import "testing"

func TestNeo4jCommandLines(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.rule("the old spellings", func(g *graph, gained func(...string)) {
		args := []string{
			"--database=graph.db", "--nodes:BasicNode", g.file("n.csv", "name:ID,value,serviceType:int,hometown", "a,1,2,Ulm,surplus", "b,,3,", "a,,9,"),
			"--relationships", g.file("r.csv", ":START_ID,:END_ID,:TYPE", "a,b,CALLS", "a,nobody,CALLS"),
			"--ignore-extra-columns=true", "--ignore-missing-nodes", "true", "--ignore-duplicate-nodes",
		}
		g.load(0, with(byImport, args...)...).reports(counts{Created: 2, Skipped: 1}, counts{Created: 1, Skipped: 1}).says("--database", "no effect")
		gained("BasicNode:a hometown=Ulm name=a serviceType=2 value=1", "BasicNode:b name=b serviceType=3", "BasicNode:a -CALLS-> BasicNode:b")
		g.declares("serviceType", "Integer SINGLE")
		g.verifies(args...)
	})

	// Key 1 in two id spaces gives two vertices. A snapshot names them by a key that they lack.
	nodes := []string{
		"neo4j", "--overwrite-destination", "--id-type=INTEGER", "--delimiter", "|", "--array-delimiter", "U+002C", "--quote", "'",
		"--nodes=Person:Actor=" + g.file("header.csv", "id:ID(People)|born:date|alias:string[]|home:point") + `,part-\d.csv`,
		"Movie=" + g.file("m.csv", ":ID(Movies)|title", "1|'Up|Down", "2'"), "--nodes", "Note=" + g.file("notes.csv", "text", "same", "same"),
	}
	g.file("part-1.csv", "01|1964-09-02|b,a,b|{latitude:1.5,longitude:2}")
	g.file("part-2.csv", "2|||")
	relationships := []string{"--delimiter", "|", "--relationships=ACTED=" + g.file("r.csv", ":START_ID(People)|:END_ID(Movies)|roles:string[]", "1|1|Neo;Tom")}
	one, movie := "Person:null alias=b|a|b born=1964-09-02T00:00:00Z bulkLoader.People.id=1 home=POINT(2.0 1.5) id=1 labels=Actor|Person", "Movie:null bulkLoader.Movies.id=1 title=Up|Down\n2"
	before := g.snapshot()
	g.load(0, with(byStream, nodes...)...).reports(counts{Created: 5}, counts{}).says("neo4j", "database")
	g.load(0, relationships...).reports(counts{}, counts{Created: 1})
	g.load(4, "--relationships=ACTED="+g.file("wrong.csv", ":START_ID(Movies),:END_ID(Movies)", "2,1")).saysAt("wrong.csv:2:", "source 2")
	g.answers("g.V().hasLabel('Note').values('bulkLoader.row').dedup().count()", "2")
	g.verifies(with(nodes, relationships...)...)
	g.query("g.V().hasLabel('Note').drop().iterate()")
	g.gained(before, one, "Person:null bulkLoader.People.id=2 id=2 labels=Actor|Person", movie, "Person:null -ACTED-> Movie:null roles=Neo;Tom")
	g.answers("g.V().has('bulkLoader.Movies.id', 1L).in('ACTED').values('id')", "1")
	g.answers("g.V().has('bulkLoader.Movies.id', 1L).profile().next().toString().contains('index=')", "true")
	g.declares("alias", "String LIST")
}
