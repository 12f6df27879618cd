//go:build servers

package acceptance

import "testing"

func (g *graph) declares(key, want string) {
	g.t.Helper()
	got := g.Query(g.t, "def k = graph.getPropertyKey(name); k ? k.dataType().simpleName + ' ' + k.cardinality() : 'nothing'", map[string]any{"name": key})
	if got[0] != want {
		g.t.Errorf("the key %s is %s, want %s", key, got[0], want)
	}
}

func TestInferredSchema(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.subtest("--dry-run and --no-infer create nothing", func(g *graph) {
		args := []string{g.file("v.csv", "~id,~label,age:Int", "1,person,1"), g.file("e.csv", "~from,~to,~label", "1,1,knows")}
		g.untouched(func() {
			g.load(0, with(args, "--dry-run")...).reports(counts{Created: 1}, counts{Created: 1})
			g.load(0, with(args, "--dry-run", "--schema", g.file("schema.yaml", peopleSchema))...).reports(counts{Created: 1}, counts{Created: 1})
			g.load(2, with(args, "--no-infer")...).says(defaultKey)
		})
	})
	g.rule("types come from headers alone", func(g *graph, gained func(...string)) {
		g.load(0, g.file("v.csv", "~id,~label,zip,age:Int,nick:String,tags:String[]", "007,person;spy,01234,40,Jim,a;b", "7,,7,,,", "007,person,,,James,"),
			g.file("e.csv", "~from,~to,weight:Double", "007,7,0.5"))
		gained("person:007 age=40 labels=person|spy nick=James|Jim tags=a|b zip=01234", "vertex:7 zip=7", "person:007 -link-> vertex:7 weight=0.5")
		for key, want := range map[string]string{defaultKey: "String SINGLE", "zip": "String SINGLE", "age": "Integer SINGLE",
			"nick": "String SET", "tags": "String SET", "labels": "String SET", "weight": "Double SINGLE"} {
			g.declares(key, want)
		}
		g.answers("g.V().has(keyProperty, '007').profile().next().toString().contains('index=')", "true")
	})
	g.subtest("--no-infer keeps to what the graph has", func(g *graph) {
		g.untouched(func() {
			g.load(4, "--no-infer", g.file("v.csv", "~id,~label", "n1,person", "n2,robot")).saysAt("v.csv:3:", "robot")
		})
	})
	g.subtest("a header that contradicts the graph", func(g *graph) {
		g.untouched(func() {
			g.load(2, g.file("v.csv", "~id,age:String", "t1,old")).says("v.csv", "age", "String", "Integer")
		})
	})
	g.rule("reserved names", func(g *graph, gained func(...string)) {
		g.load(0, "--rename", "key=code", "--rename", "edge=joins",
			g.file("v.csv", "~id,key,Label,owner", "r1,k,l,o"), g.file("e.csv", "~from,~to,~label", "r1,r1,edge", "r1,r1,owner")).
			says("Label", "Label_").says("owner", "owner_")
		gained("vertex:r1 Label_=l code=k owner=o", "vertex:r1 -joins-> vertex:r1", "vertex:r1 -owner_-> vertex:r1")
	})
	g.subtest("--key names another id space", func(g *graph) {
		g.keyProperty = "isbn"
		before := g.snapshot()
		g.load(0, "--key", "isbn", g.file("v.csv", "~id,~label", "7,book", "8,book")).reports(counts{Created: 2}, counts{})
		g.load(4, "--key", "isbn", g.file("e.csv", "~from,~to,~label", "7,007,cites")).saysAt("e.csv:2:", "007")
		g.load(0, "--key", "isbn", g.file("e.csv", "~from,~to,~label", "7,8,cites"))
		g.gained(before, "book:7", "book:8", "book:7 -cites-> book:8")
	})
}

func TestIntegerKeys(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	g.load(3, "--max-errors", "-1",
		"--points", g.file("v", "id,label", "007,item", "7,item", "010,item", "2147483648,item", "x,item", "-2147483648,item"),
		"--adjacency", g.file("e", "7,item 10:next,-2147483648:next", "10,item 8:next"))
	g.rejected("v:3", "v:5", "v:6", "e:2")
	g.holds("item:7", "item:10", "item:-2147483648", "item:7 -next-> item:10", "item:7 -next-> item:-2147483648")
}
