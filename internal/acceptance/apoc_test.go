//go:build servers

package acceptance

import "testing"

func TestExportsOfNeo4jAndNeptune(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.rule("apoc.export.csv.all", func(g *graph, gained func(...string)) {
		file := g.file("all.csv", `"_id","_labels","marks","since","title","_start","_end","_type","since"`,
			`"0",":Book","[3,0,3]","1961","Solaris",,,,`, `"1",":Author:Person","","","",,,,`, `,,,,,"1","0","WROTE","1959"`)
		g.load(0, file).reports(counts{Created: 2}, counts{Created: 1})
		gained("Book:0 marks=3|0|3 since=1961 title=Solaris", "Author:1 labels=Author|Person", "Author:1 -WROTE-> Book:0 since=1959")
		g.declares("since", "Long SINGLE")
	})
	g.rule("apoc.export.json, with a node listed twice", func(g *graph, gained func(...string)) {
		const hut = `{"type":"node","id":"10","labels":["Hut"],"properties":{"beds":12,"zip":"3920","temps":[0.5,0,0.5],` +
			`"at":{"crs":"wgs-84","latitude":46.5,"longitude":7.25,"height":null}}}`
		file := g.file("all.json", hut, hut, `{"type":"node","id":"11","labels":["Peak","Sight"]}`,
			`{"type":"relationship","id":"10","label":"PATH","properties":{"km":4.5},"start":{"id":"10","labels":["Hut"]},"end":{"id":"11"}}`)
		g.load(0, file).reports(counts{Created: 2, Existing: 1}, counts{Created: 1})
		gained("Hut:10 at=POINT(7.25 46.5) beds=12 temps=0.5|0.0|0.5 zip=3920", "Peak:11 labels=Peak|Sight", "Hut:10 -PATH-> Peak:11 km=4.5")
		g.declares("beds", "Long SINGLE")
		g.declares("zip", "String SINGLE")
		g.declares("temps", "Double LIST")
		g.verifies(file)
	})
	g.rule("neo4j-admin's widths, pandas' integers and APOC's points", func(g *graph, gained func(...string)) {
		g.load(0, "--nodes", g.file("wide.csv", ":ID,price:float,views:int,seen:datetime{timezone:+01:00},floors:int",
			"20,1234567.89,3000000000,2020-01-02T04:04:05.000006,3.0", "21,,,,"),
			"--nodes", g.file("bulk.csv", `":ID","title","spot:point",":LABEL"`,
				`"22","","{""crs"":""wgs-84"",""latitude"":1.5,""longitude"":2.5,""height"":null}","Hut"`),
			"--relationships", g.file("ends.csv", ":START_ID:int,:END_ID:int,:TYPE", "20,22,PATH"))
		gained("vertex:20 floors=3 price=1234567.89 seen=2020-01-02T03:04:05.000006Z views=3000000000", "vertex:21",
			"Hut:22 spot=POINT(2.5 1.5)", "vertex:20 -PATH-> Hut:22")
		g.declares("floors", "Integer SINGLE")
		g.declares("price", "Double SINGLE")
		g.declares("spot", "Geoshape SINGLE")
	})
	g.rule("a graph that has the narrow types", func(g *graph, gained func(...string)) {
		const header = ":ID,share:float,floors:int,built:datetime{timezone:+01:00}"
		g.load(0, g.file("fits.csv", header, "30,0.1,2,2020-01-02T04:04:05.006"))
		fine := g.file("fine.csv", header, "31,0.5,3,2020-01-02T04:04:05.006007")
		g.load(4, fine).saysAt("fine.csv:2:", "--lossy")
		g.load(0, fine, "--lossy")
		gained("vertex:30 built=2020-01-02T03:04:05.006Z floors=2 share=0.1", "vertex:31 built=2020-01-02T03:04:05.006Z floors=3 share=0.5")
		g.declares("built", "Date SINGLE")
	})
	g.rule("Neptune's two formats, with rows that end early", func(g *graph, gained func(...string)) {
		g.load(0, g.file("nodes.csv", ":ID,:LABEL,open:Bool,title:String", "a,Hut,true,Alm", "b,Hut,false"),
			g.file("rels.csv", ":ID,:START_ID,:END_ID,:TYPE,km:Double", "r1,a,b,PATH,1.5", "r2,a,b,PATH"),
			g.file("v.csv", "~id,~label,title:String,floors:Int", "c,Hut,Alp", "d,Hut,,2"),
			g.file("e.csv", "~id,~from,~to,~label,km:Double", "e1,c,d,PATH"))
		gained("Hut:a open=true title=Alm", "Hut:b open=false", "Hut:a -PATH-> Hut:b km=1.5", "Hut:a -PATH-> Hut:b",
			"Hut:c title=Alp", "Hut:d floors=2", "Hut:c -PATH-> Hut:d")
	})
}
