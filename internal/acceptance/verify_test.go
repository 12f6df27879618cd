//go:build servers

package acceptance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"jgload/loader"
)

type verdict struct {
	loader.Verdict
	Listed []loader.Difference
}

func (g *graph) verify(code int, args ...string) (v verdict) {
	g.t.Helper()
	g.run(code, with([]string{"verify", "--json"}, args...)...).decodes(&v)
	return v
}

// verifies checks that verify passes a graph of which it can read every cell.
func (g *graph) verifies(args ...string) {
	g.t.Helper()
	if v := g.verify(0, args...); v.Vertices == 0 || v.Sampled == 0 || v.UncheckedCells > 0 {
		g.t.Errorf("verify passed too little: %+v", v)
	}
}

// finds checks that each wanted text, as `FILE:LINE kind: words`, goes with a difference, and that no other kind is found.
func (g *graph) finds(args []string, want ...string) {
	g.t.Helper()
	v, kinds := g.verify(5, args...), map[string]bool{}
	for _, text := range want {
		head, words, _ := strings.Cut(text, ": ")
		kinds[head[strings.LastIndexByte(head, ' ')+1:]] = true
		if !slices.ContainsFunc(v.Listed, func(d loader.Difference) bool {
			return strings.TrimPrefix(fmt.Sprintf("%s:%d %s", d.File, d.Line, d.Kind), ":0 ") == head && strings.Contains(d.Text, words)
		}) {
			g.t.Errorf("verify does not say %q:\n%s", text, firstLines(v.Listed))
		}
	}
	sameLines(g.t, fmt.Sprintf("the list of kinds in %+v", v.Listed), slices.Collect(maps.Keys(kinds)), slices.Collect(maps.Keys(v.Kinds)))
}

const damageSchema = `
vertexLabels: [item, other]
edgeLabels: {next: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: Integer}
  name: {type: String}
  note: {type: String}
  tag: {type: String}
indexes:
  byKey: {keys: [bulkLoader.vertex.id]}
  byName: {keys: [name]}
  byTag: {keys: [tag], element: edge}
edgeIndexes:
  tagged: {label: next, keys: [tag], direction: OUT}`

func TestVerifyFindsEachKindOfDamage(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	args := []string{"--schema", g.file("schema.yaml", damageSchema),
		g.file("v.csv", "~id,~label,name,note", "1,item,ann,first", "2,item,bob,second", "3,other,cyd,third"),
		g.file("e.csv", "~from,~to,~label,tag", "1,2,next,red", "2,3,next,tan")}
	g.finds(args, "v.csv:2 missing: the key 1 is not in the graph", "e.csv:3 missing: from 2 to 3")
	g.load(0, args...)
	g.verifies(args...)

	tables := g.rawTables()
	good := tables.cellsOf("edgestore", "graphindex")
	// A stored String lacks its last letter, which has a mark added.
	find := func(table string, match func(rawCell) bool) rawCell {
		return good[slices.IndexFunc(good, func(c rawCell) bool { return c.table == table && match(c) })]
	}
	note := find("edgestore", func(c rawCell) bool { return strings.Contains(c.value, "firs") })
	bob := find("edgestore", func(c rawCell) bool { return strings.Contains(c.value, "secon") }).key
	cyd := find("edgestore", func(c rawCell) bool { return strings.Contains(c.value, "thir") }).key
	cell := func(row, column string) rawCell {
		return find("edgestore", func(c rawCell) bool { return c.key == row && c.column == column })
	}
	red := func(row string, class byte) rawCell {
		return find("edgestore", func(c rawCell) bool {
			return c.key == row && c.column[0]>>5 == class && (class == 5 || strings.Contains(c.value, "\xa0re"))
		})
	}
	const edgeClass, copyClass = 3, 5
	out, in, sorted := red(note.key, edgeClass), red(bob, edgeClass), red(note.key, copyClass)
	byName := find("graphindex", func(c rawCell) bool { return strings.Contains(c.key, "\xa0an") })
	byTag := find("graphindex", func(c rawCell) bool { return strings.Contains(c.key, "\xa0re") })

	changed := func(c rawCell, old, new string) rawCell {
		c.key, c.value = strings.Replace(c.key, old, new, 1), strings.Replace(c.value, old, new, 1)
		return c
	}
	valued := func(c rawCell, value string) rawCell { c.value = value; return c }
	put := func(c rawCell) {
		tables.exec("INSERT INTO "+c.table+" (key, column1, value) VALUES (?, ?, ?)", c.key, c.column, c.value)
	}
	drop := func(c rawCell) { tables.exec("DELETE FROM "+c.table+" WHERE key = ? AND column1 = ?", c.key, c.column) }
	for _, c := range []struct {
		name         string
		drop, put    []rawCell
		input, audit []string
	}{
		{name: "lost property", drop: []rawCell{note}, input: []string{`v.csv:2 missing: lacks note="first"`}},
		{name: "changed property", put: []rawCell{changed(note, "firs", "wors")}, input: []string{`v.csv:2 different: note="worst", not "first"`}},
		{name: "changed label", put: []rawCell{valued(cell(note.key, "\x24"), cell(cyd, "\x24").value)}, input: []string{`v.csv:2 different: label "other"`}},
		{name: "lost edge", drop: []rawCell{out, in, sorted, byTag}, input: []string{"e.csv:2 missing: from 1 to 2"}},
		{name: "lost half at the target", drop: []rawCell{in},
			input: []string{"e.csv:2 half-edge: only at its source"}, audit: []string{"half-edge: only at its source"}},
		{name: "lost half at the source", drop: []rawCell{out, sorted, byTag},
			input: []string{"e.csv:2 half-edge: only at its target", "e.csv:2 missing: "}, audit: []string{"half-edge: only at its target"}},
		{name: "unequal halves", put: []rawCell{changed(in, "\xa0re", "\xa0be")},
			input: []string{"e.csv:2 half-edge: other properties"}, audit: []string{"half-edge: other properties"}},
		{name: "ghost", drop: []rawCell{cell(cyd, "\x02")},
			input: []string{"v.csv:4 missing: the key 3", "ghost-vertex: ", `stale-index-entry: name="cyd"`, `extra: "next" edge`},
			audit: []string{"ghost-vertex: ", "stale-index-entry: "}},
		{name: "lost index entries", drop: []rawCell{byName, byTag, sorted},
			input: []string{`v.csv:2 missing-index-entry: name="ann"`, `e.csv:2 missing-index-entry: "byTag"`, `e.csv:2 missing-index-entry: "tagged"`},
			audit: []string{`missing-index-entry: "byName"`}},
		{name: "stale index entries", put: []rawCell{changed(byName, "\xa0an", "\xa0in"), changed(byTag, "\xa0re", "\xa0be"), valued(sorted, "\x81")},
			input: []string{`v.csv:2 stale-index-entry: name="inn"`, `e.csv:2 stale-index-entry: tag="bed"`, `e.csv:2 stale-index-entry: "tagged"`},
			audit: []string{`stale-index-entry: "byName"`}},
		{name: "garbage", put: []rawCell{valued(note, "\xa0no end")},
			input: []string{"v.csv:2 unreadable: format", "v.csv:2 missing: note"}, audit: []string{"unreadable: format"}},
	} {
		t.Log(c.name)
		for _, cell := range c.drop {
			drop(cell)
		}
		for _, cell := range c.put {
			put(cell)
		}
		if g.finds(args, c.input...); c.audit != nil {
			g.finds(nil, c.audit...)
		}
		for _, cell := range c.put {
			drop(cell)
		}
		for _, cell := range good {
			if slices.ContainsFunc(slices.Concat(c.drop, c.put), func(d rawCell) bool { return d.key == cell.key && d.column == cell.column }) {
				put(cell)
			}
		}
	}
	g.verifies(args...)
}

func TestVerifyCallsExtraWhatNoJobWrote(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(damageSchema)
	points, edges := g.writeChain(0, 20, 2)[:2], g.writeChain(0, 20, 2)[2:]
	links := []string{"--edge-list", g.file("links.txt", "0 100", "0 100", "x 1"), "--edge-label", "next", "--max-errors", "1"}
	g.load(0, points...)
	g.load(0, edges...)
	g.load(3, links...)
	for _, args := range [][]string{points, edges, links, with(points, edges...)} {
		g.verifies(args...)
	}
	g.run(4, with([]string{"verify"}, links[:4]...)...).saysAt("links.txt:3:")
	g.finds([]string{"--adjacency", g.file("more.e", "0,item 1:next,1:next,77:next")}, "more.e:1 missing: from 0 to 1", "more.e:1 missing: target 77")

	g.query(`def v = g.V().has(keyProperty, 3).next()
		v.property('note', 'added'); v.addEdge('next', graph.addVertex(keyProperty, 200)); []`)
	g.finds(points, `0.v:5 extra: also has note="added"`, `extra: the "next" edge`, "extra: bulkLoader.vertex.id=200")
	if v := g.verify(0, with(points, "--allow-extra")...); v.AllowedExtra != 3 {
		t.Errorf("want 3 allowed: %+v", v)
	}
	if printed := g.run(5, with([]string{"verify", "--list", "1"}, points...)...).stdout.String(); !containsAll(printed,
		[]string{"0.v:5: extra: the key 3 also has", "beyond --list: 2.", "Differences: 3 extra."}) {
		t.Errorf("verify prints:\n%s", printed)
	}
}

func TestVerifyIsNotFooledByThePolicies(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(damageSchema)
	points, edges := g.writeChain(0, 5, 1)[:2], []string{"--adjacency", g.file("e", "0,item 1:next,2:next,9:next"), "--on-missing-vertex", "skip"}
	links := []string{"--edge-list", g.file("links.txt", "10 11"), "--edge-label", "next", "--vertex-label", "other"}
	for _, args := range [][]string{points, edges, links} {
		g.load(0, args...)
		g.verifies(args...)
	}
	g.finds(with(points, "--schema", g.file("more.yaml", strings.Replace(damageSchema, "indexes:", "indexes:\n  byNote: {keys: [note]}", 1))), "missing: byNote")

	g.query("graph.addVertex(keyProperty, 4); []")
	g.finds(points, "extra: bulkLoader.vertex.id=4")
	g.query("g.V().has(keyProperty, 4).not(hasLabel('item')).drop().iterate(); g.addV('item').property(keyProperty, 3).iterate()")
	g.finds(with(points, "--max-errors", "-1", "--allow-extra"), "different: the key 3 belongs to several", "missing: 1 records")
	g.query("g.V().has(keyProperty, 2).drop().iterate()")
	g.finds(with(edges, "--allow-extra"), "missing: 1 records")

	g.Query(t, `def row = graph.IDManager.getKey(g.V().has(keyProperty, 11).id().next()).asByteBuffer()
		graph.backend.storeManager.session.execute('DELETE FROM ' + keyspace + '.edgestore WHERE key = ? AND column1 = 0x24', row)
		[]`, map[string]any{"keyProperty": defaultKey, "keyspace": g.Keyspace})
	g.finds(with(links, "--allow-extra"), `different: has the label "vertex", not "other"`)
}

// Long Strings differ by their compressor, and the rest is beyond what jgload writes.
func TestVerifyPassesAGraphOfTheAPI(t *testing.T) {
	t.Parallel()
	g, m := newGraph(t), fullModel()
	args := m.writeNeptune(g)
	g.run(0, "schema", "apply", args[1])
	g.buildThroughAPI(m)
	g.verifies(args...)

	g.query(`def m = graph.openManagement()
		def any = m.makePropertyKey('any').dataType(Object).make(), since = m.makePropertyKey('since').dataType(Integer).make()
		def history = m.makePropertyKey('history').dataType(String).cardinality(org.janusgraph.core.Cardinality.LIST).make()
		m.buildIndex('byAny', Vertex).addKey(any).buildCompositeIndex()
		m.buildPropertyIndex(history, 'bySince', since)
		m.makeVertexLabel('hub').partition().make()
		m.makeVertexLabel('event').setStatic().make()
		m.makeEdgeLabel('seen').unidirected().make()
		m.makeEdgeLabel('near').signature(since).make()
		m.commit()
		def hub = graph.addVertex(T.label, 'hub', 'aLong', 1L), event = graph.addVertex('event'), v = graph.addVertex('any', [1, 2] as int[])
		v.property('history', 'old', 'since', 1999)
		v.property('aGeoshape', Geoshape.circle(1, 2, 3))
		v.addEdge('seen', hub); event.addEdge('near', v, 'since', 3); hub.addEdge('multi', v, 'any', 'x', 'aLong', 5L); v.addEdge('near', hub)
		[]`)
	if v := g.verify(0); v.UncheckedCells != 3 || v.Vertices != int64(len(m.Vertices)+3) {
		t.Errorf("want a value, an edge and an entry unchecked: %+v", v)
	}
}

func TestVerifyAuditsAGraphWithItsOwnIDs(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "graph.set-vertex-id=true", "graph.allow-custom-vid-types=true")
	g.applySchema(chainSchema)
	g.query(`def (a, b, c) = [256L, 512L, 'text'].collect { graph.addVertex(T.id, it, 'name', 'n') }
		a.addEdge('next', b); b.addEdge('next', c); c.addEdge('next', a); []`)
	if v := g.verify(0); v.Vertices != 2 || v.Edges != 1 || v.UncheckedCells == 0 {
		t.Errorf("want the String id unchecked: %+v", v)
	}
}

func TestVerifyGivesTheIDsThatGremlinTakes(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(damageSchema)
	g.load(0, g.file("v.csv", "~id,~label", "1,item", "2,other"), g.file("e.csv", "~from,~to,~label,tag", "1,2,next,red"))
	tables := g.rawTables()
	for _, c := range tables.cellsOf("graphindex") {
		if strings.Contains(c.key, "\xa0re") {
			tables.exec("DELETE FROM graphindex WHERE key = ?", c.key)
		}
	}
	listed := g.verify(5).Listed
	if len(listed) != 1 || listed[0].Edge == nil {
		t.Fatalf("want one edge: %+v", listed)
	}
	e := listed[0].Edge
	if e.Label != "next" || e.From.Key != defaultKey || e.From.Value != "1" || e.To.Value != "2" || e.To.Label != "other" {
		t.Errorf("the edge is named %+v", e)
	}
	g.answers(fmt.Sprintf("g.E('%s').values('tag')", e.ID), "red")
	g.answers(fmt.Sprintf("g.V(%dL).label()", e.To.ID), "other")
}
