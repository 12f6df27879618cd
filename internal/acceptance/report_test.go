//go:build servers

package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"jgload/internal/testing/testbrowser"
)

// tinyInput is three people and a firm, with keys that start with a prefix. One edge is bad.
func (g *graph) tinyInput(prefix string) []string {
	lines := func(lines ...string) string { return strings.ReplaceAll(strings.Join(lines, "\n"), "@", prefix) }
	return with(withReport, "--max-errors", "1",
		g.file("v.csv", lines("~id,~label,city", "@ann,Person,Oslo", "@bo,Person,Oslo", "@cy,Person,Rome", "@acme,Firm,Oslo")),
		g.file("e.csv", lines("~from,~to,~label", "@ann,@bo,knows", "@ann,@ann,knows", "@ann,@acme,worksAt", "@bo,@acme,worksAt", "@bo,@bo,knows", "@ann,@acme,worksAt", "@bo,nobody,knows")))
}

func (p reportPage) showsTinyInput(prefix string) {
	p.t.Helper()
	p.lists("#totals", "tr", "Vertices | 4 | 4 | 0 | 0 | 0", "Edges | 7 | 6 | 0 | 0 | 1")
	p.lists("#diagram", ".label", "Person 3", "Person 3", "Firm 1")
	p.lists("#diagram", ".route", "knows 3", "worksAt 3")
	p.lists("#routes", "tr", "Person | knows | Person | 3", "Person | worksAt | Firm | 3")
	p.lists("#degrees", "tr", "0 | 1 | 2 | 1", "1 | 0 | 0 | 1", "2 – 3 | 1 | 1 | 2", "4 – 7 | 2 | 1 | 0")
	p.lists("#vertices", "tr", prefix+"ann | Person | uid | 4 | 1 | 5", prefix+"bo | Person | uid | 2 | 2 | 4", prefix+"acme | Firm | uid | 0 | 3 | 3")
	p.lists("#indexes", "h3", "byCity on city: 4 entries for 2 values", "byUid on uid: 4 entries for 4 values, none shared")
	p.lists("#indexes", "tr", "Oslo | 3")
	p.says("#rejects", "1 × the target is in neither the input nor the graph", "e.csv:8 "+prefix+"bo,nobody,knows")
	if warnings := append(p.All(".heavy"), p.All(".severe")...); len(warnings) > 0 && len(p.All(".error")) == 0 {
		p.t.Errorf("a tiny graph gets a warning: %s", warnings[0].Text())
	}
}

func TestReport(t *testing.T) {
	t.Parallel()
	g, browser := newGraph(t), testbrowser.Start(t)
	g.applySchema("propertyKeys: {city: {type: String}}\nindexes: {byCity: {keys: [city]}}")
	load := func(g *graph, code int, args ...string) reportPage {
		g.t.Helper()
		g.load(code, with(args, "--key", "uid")...)
		return g.openReport(browser)
	}

	// These come first, while the key's index is only inferred.
	g.subtest("dry run", func(g *graph) {
		p := load(g, 3, with(g.tinyInput("d"), "--dry-run")...)
		p.says("#outcome", "Dry run", "Nothing was written")
		p.showsTinyInput("d")
	})
	g.subtest("too many bad records", func(g *graph) {
		p := load(g, 4, with(g.tinyInput("f"), "--max-errors", "0")...)
		p.says("#outcome", "Too many bad records", "Nothing was written", "e.csv:8: the target")
		p.showsTinyInput("f")
		g.answers("g.V().count()", "0")
	})
	g.subtest("bad header", func(g *graph) {
		p := load(g, 4, with(withReport, g.file("v.csv", "~id,<b>:Nonsense", "1,2"))...)
		p.says("#outcome", "Failed", "there are no figures", "v.csv:1:")
	})
	g.subtest("bad path", func(g *graph) {
		input := g.tinyInput("p")
		g.load(2, with(input, "--report", "nowhere/report.html")...).says("--report", "nowhere/report.html")
		g.load(2, with(input, "--report", ".")...).says("--report", "directory")
		g.load(2, with(input, "--report", "v.csv")...).says("--report would overwrite v.csv")
		g.answers("g.V().count()", "0")
	})
	g.subtest("fifty labels with markup", func(g *graph) { testHostileReport(g, browser) })

	g.subtest("gremlin, and again", func(g *graph) {
		input := with(g.tinyInput("g"), byGremlin...)
		p := load(g, 3, input...)
		p.says("#outcome", "Loaded", "Engine gremlin")
		p.showsTinyInput("g")
		if phases := p.texts("#throughput", ".word"); !slices.Contains(phases, "read") || !slices.Contains(phases, "write") {
			g.t.Errorf("the phases are %q", phases)
		}
		g.answers("g.V().has('uid', 'gann').bothE().count()", "5")
		p = load(g, 3, input...)
		p.says("#outcome", "Already loaded", "this one wrote nothing")
		p.showsTinyInput("g")
	})
	g.subtest("shards by cql", func(g *graph) {
		input := with(g.tinyInput("c"), byCQL...)
		for shard, outcome := range []string{"Shard done", "Loaded"} {
			p := load(g, 3, with(input, "--shard", fmt.Sprint(shard, "/2"))...)
			p.says("#outcome", outcome, fmt.Sprintf("shard %d/2. The figures cover the whole job", shard))
			p.showsTinyInput("c")
		}
		g.answers("g.V().has('uid', 'cann').bothE().count()", "5")
	})
	g.subtest("resumed", func(g *graph) {
		input := with(g.tinyInput("r"), "--sstable-dir", "files", "--engine", "sstable")
		p := load(g, 3, with(input, "--deliver", "none")...)
		p.says("#outcome", "Not yet delivered")
		p.showsTinyInput("r")
		p = load(g, 3, with(input, byCQL...)...)
		p.says("#outcome", "Loaded", "resumed the job. The figures cover the whole job")
		p.showsTinyInput("r")
		g.answers("g.V().has('uid', 'rann').bothE().count()", "5")
	})
	g.subtest("onto stored vertices", func(g *graph) {
		input := with(withReport, g.file("v.csv", "~id,~label", "dee,Person", "gcy,Person"), g.file("e.csv", "~from,~to,~label", "dee,gacme,worksAt", "gbo,gacme,owns"))
		p := load(g, 0, input...)
		p.lists("#labels", "tr", "Person | 1 | 1", "Firm | 0 | 1")
		p.lists("#routes", "tr", "Person | owns | Firm | 1", "Person | worksAt | Firm | 1")
		p.lists("#vertices", "tr", "gacme | Firm (stored) | uid | 0 | 2 | 2", "dee | Person | uid | 1 | 0 | 1", "gbo | Person (stored) | uid | 1 | 0 | 1")

		g.query("g.V().has('uid', 'gcy').drop().iterate()")
		p = load(g, 0, input...)
		p.says("#outcome", "Loaded")
		p.lists("#totals", "tr", "Vertices | 2 | 1 | 1 | 0 | 0", "Edges | 2 | 0 | 2 | 0 | 0")
	})
}

// testHostileReport has a supernode, a dense index row, more routes than are drawn, and markup in all that users write.
func testHostileReport(g *graph, browser *testbrowser.Browser) {
	const (
		markup = `</title></text></svg><img src=x.png onerror=alert(1)><script>alert('1')</script>&lt`
		spokes = 10_000
	)
	labels := []string{markup, strings.Repeat("W", 300), strings.Repeat("顧客", 40), "﷽﷽﷽﷽﷽﷽﷽﷽", "O'Brien & <i>Sons"}
	for len(labels) < 50 {
		labels = append(labels, fmt.Sprint("Label", len(labels)))
	}
	hub, edgeLabel := `"><b>hub`+strings.Repeat("x", 150), "<u>"+strings.Repeat("long", 60)
	vertices := []string{"~id,~label,city,age:Int", quote(hub) + "," + labels[0] + ",,"}
	edges := []string{"~from,~to,~label"}
	for i := range spokes {
		vertices = append(vertices, fmt.Sprintf("%d,%s,%s,", i, labels[i%50], quote(markup)))
		edges = append(edges, fmt.Sprintf("%d,%s,%s", i, quote(hub), edgeLabel))
	}
	for i := range 100 {
		edges = append(edges, fmt.Sprintf("%d,%d,link%d", i, i*7%50, i))
	}
	for i := range 60 {
		vertices = append(vertices, fmt.Sprintf("bad%d,Label9,,%s", i, quote(markup+strings.Repeat("y", i*20))))
	}
	g.load(3, with(withReport, "--key", "uid", "--dry-run", "--max-errors", "-1", g.file("<em>v.csv", vertices...), g.file("e.csv", edges...))...)
	p := g.openReport(browser)

	want := []string{markup + " | 201 | 0"}
	for _, label := range slices.Sorted(slices.Values(labels[1:])) {
		want = append(want, label+" | 200 | 0")
	}
	p.lists("#labels", "tr", want...)
	p.says("#schema", "the largest 100 of 150 kinds of edge")
	if drawn, listed := p.texts("#diagram", ".route"), p.texts("#routes", "tr"); len(drawn) != 100 || len(listed) != 150 ||
		!slices.Contains(listed, "Label49 | "+edgeLabel+" | "+markup+" | 200") {
		g.t.Errorf("%d routes are drawn, and these listed: %q", len(drawn), listed)
	}
	p.says("#diagram", "O'Brien & <i>Sons 200", "Label49 200", "W…W")
	p.says("#outcome", "1 vertex has 10,000 edges or more", "1 index value has 10,000 entries or more", "<em>v.csv")
	p.says("#vertices", "Warning: 1 supernode")
	if rows := p.texts("#vertices", "tr"); len(rows) != 20 || rows[0] != hub+" | "+markup+" | uid | 0 | 10,000 | 10,000 | heavy" {
		g.t.Errorf("the largest vertices are %q", rows)
	}
	p.says("#indexes", "Warning: 1 value has", markup+" 10,000 heavy")
	p.says("#rejects", "60 × column 4 (age)", "<em>v.csv:10003 bad0,Label9,,"+quote(markup), "More of the first 50", "<em>v.csv:10052 bad49", "yyy…")
}
