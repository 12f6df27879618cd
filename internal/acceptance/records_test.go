//go:build servers

package acceptance

import (
	"strings"
	"testing"
)

const peopleSchema = `
vertexLabels: [person, city]
edgeLabels:
  knows: {}
  likes: {multiplicity: SIMPLE}
  bornIn: {multiplicity: MANY2ONE}
  founded: {multiplicity: ONE2MANY}
  married: {multiplicity: ONE2ONE}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  name: {type: String}
  age: {type: Integer}
  email: {type: String}
  tags: {type: String, cardinality: SET}
  since: {type: Integer}
indexes:
  byKey: {keys: [bulkLoader.vertex.id]}
  byName: {keys: [name]}
  byEmail: {keys: [email], unique: true}`

func newPeopleGraph(t *testing.T) *graph {
	g := newGraph(t)
	g.applySchema(peopleSchema)
	return g
}

// rule runs a subtest on a shared graph, so each must use keys of its own. gained checks all that it added so far.
func (g *graph) rule(name string, test func(g *graph, gained func(elements ...string))) {
	g.subtest(name, func(g *graph) {
		before := g.snapshot()
		test(g, func(elements ...string) {
			g.t.Helper()
			g.gained(before, elements...)
		})
	})
}

func TestBadRecords(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.subtest("a bad last line leaves no data and no schema", func(g *graph) {
		good, bad := g.file("good.csv", "~id,~label,age:Int", "1,person,30", "2,person,31"), "~from,~to,~label,since:Int"
		g.untouched(func() {
			for _, engine := range [][]string{byImport, byCQL} {
				g.load(4, with(engine, good, g.file("e.csv", bad, "1,2,knows,2001", "2,1,knows,20x2"))...).saysAt("e.csv:3:", "since", "20x2")
			}
			g.load(4, g.file("v.csv", "~id,~label,age:Int", "1,person,30", "2,person,9223372036854775808")).saysAt("v.csv:3:", "age", "9223372036854775808")
			g.load(4, good, g.file("e.csv", bad, "1,2,knows,2001", "2,nobody,knows,2002")).saysAt("e.csv:3:", "nobody")
		})
	})
	g.applySchema(peopleSchema)

	g.rule("more than --max-errors", func(g *graph, gained func(...string)) {
		args := []string{"--points", g.file("a.v", "id,label,age", "a1,person,1", "a2,person,two", "a3,person,3,3", "a4,person,4"),
			"--adjacency", g.file("a.e", "a1,person a4:knows", "a4,person a1:knows,a2:knows,a4:knows")}
		g.load(4, args...).saysAt("a.v:3:", "age", "two")
		g.load(4, with(args, "--max-errors", "2")...)
		gained()
		g.load(3, with(args, "--max-errors", "3")...).reports(counts{Created: 2, Rejected: 2}, counts{Created: 3, Rejected: 1})
		if r := g.rejected("a.v:3", "a.v:4", "a.e:2")["a.v:3"]; r.Text != "a2,person,two" || !strings.Contains(r.Reason, "age") {
			g.t.Errorf("the reject is %+v", r)
		}
		gained("person:a1 age=1", "person:a4 age=4",
			"person:a1 -knows-> person:a4", "person:a4 -knows-> person:a1", "person:a4 -knows-> person:a4")
	})
	g.rule("--dry-run finds what a load would", func(g *graph, gained func(...string)) {
		g.load(3, "--dry-run", "--max-errors", "-1", g.file("v.csv", "~id,~label,age", "b1,person,1", "b2,person,x"),
			g.file("e.csv", "~from,~to,~label", "b1,b1,married", "b1,b1,married", "b1,b2,knows")).
			reports(counts{Created: 1, Rejected: 1}, counts{Created: 1, Rejected: 2})
		gained()
	})
	g.rule("near misses are suggested", func(g *graph, gained func(...string)) {
		schema := []string{"--schema", g.file("schema.yaml", peopleSchema)}
		g.load(4, with(schema, "--points", g.file("l.v", "id,label", "c1,Person"))...).saysAt("l.v:2:", "Person", "person")
		g.load(4, with(schema, "--points", g.file("k.v", "id,label,emial", "c1,person,c"))...).saysAt("k.v:", "emial", "email")
		g.load(4, with(schema, "--points", g.file("c.v", "id,label", "c1,person"), "--adjacency", g.file("c.e", "c1,person c1:knws"))...).
			saysAt("c.e:1:", "knws", "knows")
		gained()
	})
	g.rule("values that JanusGraph could not look up", func(g *graph, gained func(...string)) {
		long := strings.Repeat("x", 16001)
		g.load(3, "--max-errors", "-1", g.file("v.csv", "~id,~label,name,tags", "d1,person,"+long+",", "d2,person,,"+long, long+",person,,", "d4,person,,"))
		g.rejected("v.csv:2", "v.csv:3", "v.csv:4")
		gained("person:d4")
	})
}

func TestConstraints(t *testing.T) {
	t.Parallel()
	g := newPeopleGraph(t)
	g.rule("a unique index", func(g *graph, gained func(...string)) {
		args := []string{g.file("v.csv", "~id,~label,email", "a1,person,a", "a2,person,a", "a3,person,b", "a4,city,a"),
			g.file("e.csv", "~from,~to,~label", "a1,a3,knows", "a3,a2,knows")}
		g.load(4, args...).saysAt("v.csv:3:", "byEmail")
		g.load(3, with(args, "--max-errors", "-1")...).reports(counts{Created: 2, Rejected: 2}, counts{Created: 1, Rejected: 1})
		g.rejected("v.csv:3", "v.csv:5", "e.csv:3")

		g.query("g.addV('person').property(keyProperty, 'a5').property('email', 'c').iterate()")
		g.load(3, "--max-errors", "-1", g.file("more.csv", "~id,~label,email", "a6,person,b", "a7,person,c", "a8,person,d"))
		g.rejected("more.csv:2", "more.csv:3")
		gained("person:a1 email=a", "person:a3 email=b", "person:a5 email=c", "person:a8 email=d", "person:a1 -knows-> person:a3")
	})
	g.rule("multiplicity", func(g *graph, gained func(...string)) {
		args := []string{g.file("v.csv", "~id", "x", "y", "z"), g.file("e.csv", "~from,~to,~label,since",
			"x,y,likes,2", "x,y,likes,3", "y,x,likes,4",
			"x,y,bornIn,5", "x,z,bornIn,6", "z,y,bornIn,7",
			"x,y,founded,8", "z,y,founded,9", "x,z,founded,10",
			"x,y,married,11", "x,z,married,12", "z,y,married,13",
			"y,z,married,14", // z is free, since line 12 does not stand
		)}
		g.load(4, args...).saysAt("e.csv:3:", "SIMPLE")
		gained()
		g.load(3, with(args, "--max-errors", "-1")...).reports(counts{Created: 3}, counts{Created: 8, Rejected: 5})
		g.rejected("e.csv:3", "e.csv:6", "e.csv:9", "e.csv:12", "e.csv:13")

		g.load(3, "--max-errors", "-1", "--on-existing-edge", "add", g.file("w.csv", "~id", "w"), g.file("more.csv", "~from,~to,~label",
			"x,y,likes", "x,w,bornIn", "w,y,founded", "x,w,married", "w,y,married", "x,z,likes", "w,y,bornIn", "x,w,founded", "z,x,married"))
		g.rejected("more.csv:2", "more.csv:3", "more.csv:4", "more.csv:5", "more.csv:6")
		gained("vertex:w", "vertex:x", "vertex:y", "vertex:z",
			"vertex:x -likes-> vertex:y since=2", "vertex:y -likes-> vertex:x since=4", "vertex:x -likes-> vertex:z",
			"vertex:x -bornIn-> vertex:y since=5", "vertex:z -bornIn-> vertex:y since=7", "vertex:w -bornIn-> vertex:y",
			"vertex:x -founded-> vertex:y since=8", "vertex:x -founded-> vertex:z since=10", "vertex:x -founded-> vertex:w",
			"vertex:x -married-> vertex:y since=11", "vertex:y -married-> vertex:z since=14", "vertex:z -married-> vertex:x")
	})
}
