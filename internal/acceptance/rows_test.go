//go:build servers

package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func writeParquet[Row any](g *graph, name string, rows ...Row) string {
	g.t.Helper()
	path := filepath.Join(g.dir, name)
	must(g.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(g.t, parquet.WriteFile(path, rows, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(2)))
	return name
}

func TestTablesOfJSONAndParquet(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.rule("plain tables keep their own types", func(g *graph, gained func(...string)) {
		type road struct {
			Source string   `parquet:"source"`
			Target string   `parquet:"target"`
			Km     int32    `parquet:"km"`
			Via    []string `parquet:"via,list"`
			Toll   int64    `parquet:"toll,decimal(2:9)"`
		}
		nodes := g.file("nodes.jsonl", `{"id":"a","label":"Town","size":9,"zip":"31","old":true}`,
			`{"id":"b","label":"Town","size":31,"mayor":{"age":50.5}}`)
		more := g.file("more.json", "[", ` {"id": "c", "label": "Town", "size": NaN}`, "]")
		g.load(0, nodes, more, writeParquet(g, "edges.parquet", road{"a", "b", 7, []string{"x", "x"}, 950}))
		gained("Town:a old=true size=9.0 zip=31", "Town:b mayor.age=50.5 size=31.0", "Town:c size=NaN", `Town:a -link-> Town:b km=7 toll=9.5 via=["x","x"]`)
		for key, want := range map[string]string{"size": "Double", "zip": "String", "old": "Boolean", "km": "Integer", "toll": "Double", "via": "String"} {
			g.declares(key, want+" SINGLE")
		}
	})

	g.subtest("an array keeps its order and repeats, and is never doubled", func(g *graph) {
		type buoy struct {
			Code  string    `parquet:"buoy"`
			Vec   []float64 `parquet:"vec,list"`
			Depth *int32    `parquet:"depth,optional"`
		}
		const job = "sources: {file: FILE, vertices: {b: {label: Buoy, key: buoy}}}"
		vector := []float64{0.5, 0, 0, -0.25}
		stays := func() { g.answers("g.V().has('buoy', 'n').values('vec')", "0.5 0 0 -0.25") }
		first := g.jobFile(job, writeParquet(g, "1.parquet", buoy{Code: "n", Vec: vector}, buoy{Code: "n", Vec: vector}, buoy{Code: "e"}))
		g.load(0, first...).says(`no element in the array "vec"`)
		g.declares("vec", "Double LIST")
		stays()
		g.load(0, first...).reports(counts{Existing: 3}, counts{})
		second := g.jobFile(job, g.file("2.jsonl", `{"buoy":"n","vec":[0.5,0,0,-0.25],"depth":4}`, `{"buoy":"e","vec":[2,1]}`, `{"buoy":"e","vec":[2,1]}`))
		g.load(0, with(second, "--on-existing-vertex", "update")...)
		stays()
		g.answers("g.V().has('buoy', 'e').values('vec')", "2 1")
		third := g.jobFile(job, g.file("3.jsonl", `{"buoy":"e","vec":[1,2]}`, `{"buoy":"w","vec":[1]}`, `{"buoy":"w","vec":[2]}`, `{"buoy":"s","vec":[1,null]}`))
		g.load(3, with(third, "--on-existing-vertex", "update", "--max-errors", "3")...)
		g.rejected("3.jsonl:3", "3.jsonl:4")
		g.answers("g.V().has('buoy', 'e').values('vec')", "1 2")
	})

	g.subtest("an update replaces a list and its index entries", func(g *graph) {
		schema := g.file("marks.yaml", "propertyKeys: {marks: {type: String, cardinality: LIST}}", "indexes: {byMarks: {keys: [marks]}}")
		g.load(0, g.file("marks.jsonl", `{"id":"m","marks":["old","both"]}`), "--schema", schema)
		previous := "old"
		for _, engine := range []string{"gremlin", "cql", "sstable"} {
			row := g.file(engine+".jsonl", `{"id":"m","marks":["both","`+engine+`","both"]}`)
			g.load(4, row).says(`another list for "marks"`)
			g.load(0, row, "--on-existing-vertex", "update", "--engine", engine)
			g.answers("g.V().has('marks', '"+engine+"').values('marks')", "both "+engine+" both")
			g.answers("g.V().has('marks', 'both').dedup().count()", "1")
			g.answers("g.V().has('marks', '"+previous+"').count()", "0")
			previous = engine
		}
	})

	g.subtest("the folders of Hive are columns", func(g *graph) {
		type pier struct {
			Code string `parquet:"pier"`
		}
		writeParquet(g, "piers/country=NO/built=1990/part-0.parquet", pier{"p1"}, pier{"p2"})
		writeParquet(g, "piers/country=DE/built=2004/part-0.parquet", pier{"p3"})
		g.load(0, g.jobFile("sources: {file: FILE, vertices: {p: {label: Pier, key: pier, properties: [country, built]}}}", "piers")...)
		g.answers("g.V().hasLabel('Pier').order().by('pier').values('country')", "NO NO DE")
		g.declares("built", "Long SINGLE")
	})

	g.subtest("nothing of a mapped table vanishes", func(g *graph) {
		const users = "sources:\n  - {file: FILE, vertices: {u: {label: User, key: uid}}}\n"
		twice := g.jobFile(users, g.file("twice.csv", "uid,email", "1,old", "1,new", ",nobody"))
		g.load(4, twice...).says("twice.csv:")
		g.load(4, g.jobFile(users, g.file("misspelt.jsonl", `{"UID":1,"email":"x"}`))...).saysAt("misspelt.jsonl:1:", `"uid"`)
		g.load(3, with(twice, "--max-errors", "2")...).reports(counts{Created: 1, Rejected: 2}, counts{})
		g.rejected("twice.csv:3", "twice.csv:4")

		g.file("pays.csv", "payer,payee,amount,note", "2,3,9,x", "3,2,31")
		job := g.jobFile(users+"  - {file: pays.csv, ignore: note, edges: {label: pays, from: payer, to: payee, other-columns: true}}",
			g.file("users.csv", "uid,email", "2,old", "2,new", "3"))
		p := g.load(0, with(job, "--on-duplicate-vertex", "first")...)
		p.says("pays.csv: the other columns are properties: amount; the mapping leaves out note")
		p.reports(counts{Created: 2, Skipped: 1}, counts{Created: 2})
		g.answers("g.V().has('uid', '2').values('email')", "old")
		g.answers("g.E().hasLabel('pays').values('amount').max()", "31")
	})
}
