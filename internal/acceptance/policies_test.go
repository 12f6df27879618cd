//go:build servers

package acceptance

import "testing"

func TestMissingVertices(t *testing.T) {
	t.Parallel()
	g := newPeopleGraph(t)
	g.rule("reject and skip", func(g *graph, gained func(...string)) {
		args := []string{"--points", g.file("a.v", "id,label", "a1,person"),
			"--adjacency", g.file("a.e", "a1,person a1:knows,a2:knows", "a3,person a1:knows")}
		g.load(4, args...).saysAt("a.e:1:", "a2")
		g.load(0, with(args, "--on-missing-vertex", "skip")...).reports(counts{Created: 1}, counts{Created: 1, Skipped: 2})
		gained("person:a1", "person:a1 -knows-> person:a1")
	})
	g.rule("create", func(g *graph, gained func(...string)) {
		r := g.load(0, "--on-missing-vertex", "create", "--points", g.file("b.v", "id,label,age", "b1,person,1"),
			"--adjacency", g.file("b.e", "b1,person b2:knows,b3:knows,b2:knows", "b3,city b1:knows")).report()
		if r.Vertices.Created != 3 || r.Edges.Created != 4 {
			g.t.Errorf("the report is %+v", r)
		}
		gained("person:b1 age=1", "vertex:b2", "city:b3", "person:b1 -knows-> vertex:b2", "person:b1 -knows-> vertex:b2",
			"person:b1 -knows-> city:b3", "city:b3 -knows-> person:b1")
	})
	g.rule("a source with another label", func(g *graph, gained func(...string)) {
		args := []string{"--points", g.file("c.v", "id,label", "c1,person", "c2,person"),
			"--adjacency", g.file("c.e", "c1,city c2:knows", "c2,person c1:knows")}
		g.load(4, args...).saysAt("c.e:1:", "city", "person")
		g.load(0, with(args, "--on-missing-vertex", "create")...)
		gained("person:c1", "person:c2", "city:c1", "city:c1 -knows-> person:c2", "person:c2 -knows-> person:c1")
	})
	g.rule("a source with another label than the stored vertex", func(g *graph, gained func(...string)) {
		g.load(0, "--points", g.file("d.v", "id,label", "d1,person"))
		g.load(4, "--adjacency", g.file("d.e", "d1,city d1:knows")).saysAt("d.e:1:", "city", "person")
		g.load(0, "--adjacency", "d.e", "--on-missing-vertex", "create")
		gained("person:d1", "city:d1", "city:d1 -knows-> person:d1")
	})
	g.rule("a key of several stored vertices", func(g *graph, gained func(...string)) {
		g.query("[['person', 'e1'], ['city', 'e1'], ['person', 'e2']].each { g.addV(it[0]).property(keyProperty, it[1]).iterate() }; []")
		g.load(3, "--max-errors", "-1", "--adjacency", g.file("e.e", "e1,city e2:knows", "e2,person e1:knows", "e1,person e2:likes"),
			g.file("e.csv", "~from,~to,~label", "e1,e2,knows"))
		g.rejected("e.e:2", "e.csv:2")
		gained("person:e1", "city:e1", "person:e2", "city:e1 -knows-> person:e2", "person:e1 -likes-> person:e2")
	})
}

func TestRepeatedElements(t *testing.T) {
	t.Parallel()
	g := newPeopleGraph(t)
	g.rule("duplicate vertices: reject and first", func(g *graph, gained func(...string)) {
		args := []string{"--points", g.file("a.v", "id,label,name", "a1,person,Ann", "a2,person,Bo"),
			"--points", g.file("b.v", "id,label,name", "a1,person,Anna")}
		g.load(4, args...).saysAt("b.v:2:", "a1")
		g.load(0, with(args, "--on-duplicate-vertex", "first")...).reports(counts{Created: 2, Skipped: 1}, counts{})
		gained("person:a1 name=Ann", "person:a2 name=Bo")
	})
	g.rule("duplicate vertices: merge", func(g *graph, gained func(...string)) {
		args := []string{"--on-duplicate-vertex", "merge", "--points", g.file("b.v", "id,label,name,age,tags",
			"b1,person,Ann,,x", "b1,person,Ann,30,y", "b1,person,,,x", "b1,person,Anna,,z")}
		g.load(4, args...).saysAt("b.v:5:", "name")
		g.load(3, with(args, "--max-errors", "1")...).report()
		gained("person:b1 age=30 name=Ann tags=x|y")
	})
	g.rule("existing vertices", func(g *graph, gained func(...string)) {
		g.load(0, "--points", g.file("old.v", "id,label,name", "c1,person,Ann"))
		args := []string{"--points", g.file("new.v", "id,label,name,age", "c2,person,Bo,2", "c1,person,Anna,1"),
			"--adjacency", g.file("c.e", "c2,person c1:knows")}
		g.load(4, with(args, "--on-existing-vertex", "reject")...).saysAt("new.v:3:", "c1")
		g.load(4, args...).saysAt("new.v:3:", "c1", "--on-existing-vertex")
		g.load(0, with(args, "--on-existing-vertex", "keep")...).reports(counts{Created: 1, Existing: 1}, counts{Created: 1})
		gained("person:c1 name=Ann", "person:c2 age=2 name=Bo", "person:c2 -knows-> person:c1")
	})
	g.rule("existing edges", func(g *graph, gained func(...string)) {
		const header = "~from,~to,~label,since"
		g.load(0, g.file("v.csv", "~id", "d1", "d2"), g.file("1.csv", header, "d1,d2,knows,1", "d1,d2,bornIn,2"))
		g.load(2, g.file("2.csv", header, "d1,d2,knows,3")).says("--on-existing-edge")
		g.load(0, "2.csv", "--on-existing-edge", "add").reports(counts{}, counts{Created: 1})
		third := g.file("3.csv", header, "d1,d2,knows,4", "d1,d2,bornIn,5", "d2,d1,knows,6", "d2,d1,knows,7", "d1,d2,likes,8")
		g.load(0, third, "--on-existing-edge", "keep").reports(counts{}, counts{Created: 2, Existing: 3})
		gained("vertex:d1", "vertex:d2", "vertex:d1 -knows-> vertex:d2 since=1", "vertex:d1 -bornIn-> vertex:d2 since=2",
			"vertex:d1 -knows-> vertex:d2 since=3", "vertex:d2 -knows-> vertex:d1 since=6", "vertex:d1 -likes-> vertex:d2 since=8")
	})
}
