//go:build servers

package acceptance

import (
	"strings"
	"testing"
)

// The pitfalls of ids and values that other loaders have met, each judged by JanusGraph.
func TestIDsAndValuesSurvive(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.rule("any text is a key", func(g *graph, gained func(...string)) {
		long := strings.Repeat("k", 1024)
		keys := []string{"0", "-1", "007", "7", "#1", "2147483648", "9007199254740993", "9223372036854775808", "18446744073709551615",
			"123e4567-e89b-12d3-a456-426614174000", "张三 é"}
		nodes, edges, want := []string{"\ufeff\":ID\"", long}, []string{"\ufeff:START_ID,:END_ID"}, []string(nil)
		for _, key := range keys {
			nodes, edges = append(nodes, key), append(edges, "0,"+key)
			want = append(want, "vertex:"+key, "vertex:0 -link-> vertex:"+key)
		}
		g.load(0, with(byImport, "--nodes", g.file("n", nodes...), "--relationships", g.file("r", edges...))...)
		g.answers("g.V().has(keyProperty, 'k' * 1024).count()", "1")
		g.query("g.V().has(keyProperty, 'k' * 1024).drop().iterate()")
		gained(want...)
	})
	g.rule("whole numbers are exact or rejected", func(g *graph, gained func(...string)) {
		g.load(3, "--max-errors", "2", "--id-type", "integer", "--nodes",
			g.file("n", ":ID(N)", "2147483648", "9007199254740993", "9223372036854775808", "18446744073709551615"))
		g.rejected("n:4", "n:5")
		gained("vertex:null bulkLoader.N.id=2147483648", "vertex:null bulkLoader.N.id=9007199254740993")
	})
	g.rule("empty, null and zero differ", func(g *graph, gained func(...string)) {
		file := g.file("v", "~id,s:String,n:Int,x:Double,b:Bool,d:Date", "e,,,,,", `q,"","","","",""`, `n,\N,\N,\N,\N,\N`, "z,0,0,0,false,1970-01-01", "w,NULL,NULL,,,", ",a,,,,")
		g.load(3, file, "--null", `\N`, "--max-errors", "2")
		if reason := g.rejected("v:6", "v:7")["v:6"].Reason; !strings.Contains(reason, "--null 'NULL'") {
			g.t.Errorf("the reason is %q", reason)
		}
		gained("vertex:e", "vertex:q s=", "vertex:n", "vertex:z b=false d=1970-01-01T00:00:00Z n=0 s=0 x=0.0")
	})
	g.rule("times do not depend on the machine's zone", func(g *graph, gained func(...string)) {
		file := g.file("v", "~id,d:Date", "t1,2020-01-02T03:04:05", "t2,2020-01-02 03:04:05.25+0100", "t3,1969-12-31", "t4,-86400", "t5,02/01/2020")
		g.startWith([]string{"TZ=Asia/Tokyo"}, loadCommand([]string{file, "--date-format", "epoch-seconds", "--max-errors", "1"})...).exits(3).says("v:6:", "(d)", "epoch-seconds")
		gained("vertex:t1 d=2020-01-02T03:04:05Z", "vertex:t2 d=2020-01-02T02:04:05.250Z", "vertex:t3 d=1969-12-31T00:00:00Z", "vertex:t4 d=1969-12-31T00:00:00Z")
	})
	g.rule("a backslash is text unless a flag says otherwise", func(g *graph, gained func(...string)) {
		g.load(0, g.file("1", "~id,s,t", `b1,"a\","b"`))
		g.load(0, g.file("2", "~id,s,t", `b2,"a\",\"b",`), "--backslash-escapes")
		g.load(0, g.file("3", "~id,s,t", `b3,"a,b`), "--quote", "none")
		gained(`vertex:b1 s=a\ t=b`, `vertex:b2 s=a","b`, `vertex:b3 s="a t=b`)
	})
}
