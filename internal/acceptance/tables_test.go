//go:build servers

package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPlainCSV(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.rule("edges before their vertices, as pandas writes them", func(g *graph, gained func(...string)) {
		edges := g.file("e.csv", ",to,from,label,id", "0,#b,a,knows,e1", "1,#b,a,knows,e2")
		nodes := g.file("n.csv", "age,Label,ID", "9,person,a", "31,person,#b", ",city,c")
		g.load(0, edges, nodes).reports(counts{Created: 3}, counts{Created: 2}).says("edges from from to to")
		gained("person:a age=9", "person:#b age=31", "city:c", "person:a -knows-> person:#b id=e1", "person:a -knows-> person:#b id=e2")
		g.answers("g.V().values('age').max()", "31")
	})
	g.rule("only edges alone create vertices", func(g *graph, gained func(...string)) {
		edges := g.file("e.csv", "src,dst", "p,q")
		g.load(4, edges, g.file("n.csv", "id", "p")).saysAt("e.csv:2:", "target")
		g.load(4, edges, "--on-missing-vertex", "reject")
		g.load(0, edges, "--undirected", "--vertex-label", "stop", "--edge-label", "bus")
		gained("stop:p", "stop:q", "stop:p -bus-> stop:q", "stop:q -bus-> stop:p")
	})
	g.rule("Gephi's tables behind flags", func(g *graph, gained func(...string)) {
		nodes := g.file("n.csv", "Id,Label,river", "ulm,Ulm,Danube", "bsl,Basel,Rhine", "lyo,Lyon,Rhone")
		edges := g.file("e.csv", "Id,Label,Source,Target,Weight", "t1,train,ulm,bsl,3", "t2,train,bsl,lyo,4")
		g.load(0, "--points", nodes, "--edge-list", edges).says("--label-column")
		gained("vertex:ulm caption=Ulm river=Danube", "vertex:bsl caption=Basel river=Rhine", "vertex:lyo caption=Lyon river=Rhone",
			"vertex:ulm -train-> vertex:bsl Id=t1 Weight=3.0", "vertex:bsl -train-> vertex:lyo Id=t2 Weight=4.0")
	})
	g.rule("a few more rows go by the graph", func(g *graph, gained func(...string)) {
		g.load(0, g.file("n.csv", "id,label", "d,person", "e,city", "f,stop"))
		more := g.file("more.csv", "Id,Label", "bon,Bonn", "pas,Passau")
		g.load(4, more).saysAt("more.csv:1:", "labels or captions").says("--label-column none")
		g.load(0, more, "--label-column", "none")
		gained("person:d", "city:e", "stop:f", "vertex:bon caption=Bonn", "vertex:pas caption=Passau")
	})
	g.rule("a file that was cut off", func(g *graph, gained func(...string)) {
		must(g.t, os.WriteFile(filepath.Join(g.dir, "n.csv"), []byte("id,river,age\nx,Inn,1\ny,Is"), 0o600))
		g.load(4, "n.csv", "--max-errors", "5").saysAt("n.csv:3:", "cut off")
		gained()
	})
}

func TestInitGivesTheSameGraph(t *testing.T) {
	t.Parallel()
	direct, byJob := newGraph(t), newGraph(t)
	byJob.dir = direct.dir
	g := direct
	args := []string{
		g.file("people.csv", "Staff;;;;", ";Id;Label;height;born", "0;1;Ann Lee;1,75;2001-02-03", "1;2;Bo;NA;", "2;3;Cy"),
		g.file("firms.jsonl", `{"id":"f","label":"firm","sizes":[2,1,2],"seat":{"city":"Ulm"},"code":"007"}`),
		g.file("works.csv", "source,target,label,share:Float", "1,f,owns,0.5", "2,f,,"),
		g.file("twice.csv", "id,note,note", "t,a,b"),
		g.file("neptune.csv", "~id,~label,nick", "n,spy,a", "n,spy,b"),
		g.file("g.graphml", `<graphml><graph edgedefault="directed"><node id="x"/><edge source="x" target="x"/></graph></graphml>`),
		"--nodes", "Film=" + g.file("films.csv", ":ID,year:int", "m,1999"),
		"--points", g.file("p.v", "p,place,4"), "--columns", "floors",
		"--edge-list", g.file("list.txt", "1 new"),
		"--null", "NA", "--rename", "born=birthday", "--edge-label", "near",
	}
	direct.load(0, args...).reports(counts{Created: 10, Existing: 1}, counts{Created: 4})
	g.run(0, with([]string{"init"}, args...)...)
	byJob.load(0, "--job", "job.yaml")
	sameGraph(t, "the graph of the job file", direct.snapshot(), byJob.snapshot())
	sameLines(t, "its schema", strings.Split(direct.schemaText(), "\n"), strings.Split(byJob.schemaText(), "\n"))
	job, err := os.ReadFile(filepath.Join(g.dir, "job.yaml"))
	must(t, err)
	if mappings := strings.Count(string(job), "properties:"); mappings != 3 {
		t.Errorf("the job file has %d mappings:\n%s", mappings, job)
	}
}
