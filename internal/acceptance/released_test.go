//go:build servers

package acceptance

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/testing/testservers"
	"jgload/loader"
	"jgload/parsers"
)

var releaseDir = flag.String("record-release", "", "the folder of the released programs, to make testdata/released anew")

// upgrade is something that a user did with the release, and then goes on with after an upgrade.
type upgrade struct {
	name   string
	before func(g *graph) // runs only when the recording is made
	after  func(g *graph)
}

var upgrades = []upgrade{
	{"finished", finishBefore, finishAfter},
	{"killed-cql", killBefore(byCQL), killAfter(byCQL)},
	{"killed-gremlin", killBefore(byGremlin), killAfter(byGremlin)},
	{"killed-update", updateBefore, updateAfter},
	{"sstables", sstablesBefore, sstablesAfter},
	{"records", recordsBefore, recordsAfter},
	{"mysql", mysqlBefore, mysqlAfter},
	{"mysql-shared", sharedBefore, sharedAfter},
	{"export", exportBefore, exportAfter},
	{"schema", exportBefore, schemaAfter},
}

// The recordings are what the released program wrote. If this test fails, mend the code or migrate: never record with a later program.
func TestWhatTheReleaseStoredOpens(t *testing.T) {
	t.Parallel()
	for _, u := range upgrades {
		t.Run(u.name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join("testdata", "released", u.name+".zip")
			if *releaseDir != "" {
				g := newGraph(t)
				u.before(g)
				g.record(path, g.rawTables().existing("edgestore", "graphindex", "janusgraph_ids", ledgerTable)...)
			}
			// No job may be resumed after gc_grace_seconds, which is here 50 years.
			g := newGraph(t, "storage.cql.gc-grace-seconds=1576800000")
			g.playBack(path)
			u.after(g)
		})
	}
}

func (r *rawTables) existing(tables ...string) []string {
	return slices.DeleteFunc(tables, func(table string) bool { return r.session.Query("SELECT key FROM "+table+" LIMIT 1").Exec() != nil })
}

// released starts the released jgload.
func (g *graph) released(args ...string) *process {
	g.t.Helper()
	return g.startBare(nil, filepath.Join(*releaseDir, "jgload"), with(args, "--gremlin", g.URL, "--graph", g.Name)...)
}

// cellsChange returns a condition that holds once edgestore has a cell that it does not have now.
func (g *graph) cellsChange() func() bool {
	tables := g.rawTables()
	before := tables.cellsOf("edgestore")
	return func() bool {
		time.Sleep(20 * time.Millisecond)
		return slices.ContainsFunc(tables.cellsOf("edgestore"), func(c rawCell) bool { return !slices.Contains(before, c) })
	}
}

// isPartOf checks that the graph has some of the elements, and not all.
func (g *graph) isPartOf(elements []string) {
	g.t.Helper()
	if missing := without(elements, g.inspect().Elements); len(missing) == 0 || len(missing) == len(elements) {
		g.t.Fatalf("the recorded graph lacks %d of %d elements, so its job is not half written", len(missing), len(elements))
	}
}

const oldSize, oldDegree = 150, 1

var oldLoad = []string{"--temp-dir", "temp", "--points", "0.v", "--adjacency", "0.e"}

func (g *graph) prepareOldLoad() {
	g.released("schema", "apply", g.file("schema.yaml", chainSchema)).exits(0)
	g.writeChain(0, oldSize, oldDegree)
}

func finishBefore(g *graph) {
	g.prepareOldLoad()
	g.released(loadCommand(oldLoad)...).exits(0)
}

func finishAfter(g *graph) {
	g.holds(chain(0, oldSize, oldDegree)...)
	job := g.lastJobIs("done")
	if want := []string{filepath.Join(g.dir, "0.v"), filepath.Join(g.dir, "0.e")}; !slices.Equal(job.Files, want) {
		g.t.Errorf("the job has the files %q, want %q", job.Files, want)
	}
	if !job.Started.Equal(job.Created) || job.Seconds != 0 || job.Runs != nil {
		g.t.Errorf("the release kept no times, but the job is %+v", job)
	}
	if listed := g.run(0, "jobs", "list").stdout.String(); !containsAll(listed, []string{job.ID, "done", fmt.Sprint(oldSize), "0.v, 0.e"}) {
		g.t.Errorf("jobs list prints:\n%s", listed)
	}
	g.untouched(func() {
		g.load(0, oldLoad...).reports(counts{Existing: oldSize}, counts{Existing: oldSize * oldDegree})
	})

	later := g.load(0, g.writeChain(1000, 2, 1)...).report().Job
	g.holds(slices.Concat(chain(0, oldSize, oldDegree), chain(1000, 2, 1))...)
	g.undo(later)
	g.undo(job.ID)
	g.holds()
}

func killBefore(engine []string) func(*graph) {
	return func(g *graph) {
		g.prepareOldLoad()
		changed := g.cellsChange()
		g.released(loadCommand(slices.Concat(oldLoad, engine, slowly))...).signalWhen(os.Kill, changed).exits(-1)
	}
}

func killAfter(engine []string) func(*graph) {
	return func(g *graph) {
		g.isPartOf(chain(0, oldSize, oldDegree))
		g.finishes(g.lastJobIs("writing"), slices.Concat(oldLoad, engine))
		g.holds(chain(0, oldSize, oldDegree)...)
	}
}

// finishes checks that a command ends the job, and does not start another in its place.
func (g *graph) finishes(job loader.Job, args []string) {
	g.t.Helper()
	p := g.load(0, args...)
	done := g.job(job.ID)
	if done.State != "done" {
		g.t.Errorf("the job %s is not done: %v", job.ID, p)
	}
	if len(done.Runs) != 1 || done.Runs[0].Outcome != loader.Loaded || done.ElementsPerSecond != 0 {
		g.t.Errorf("the job must have today's command, and no rate from that alone: %+v", done)
	}
}

var oldUpdate = with(byCQL, "--temp-dir", "temp", "--on-existing-vertex", "update", "update.csv")

// The update replaces an indexed value, and adds to a LIST.
func updateBefore(g *graph) {
	finishBefore(g)
	g.released("schema", "apply", g.file("notes.yaml", "propertyKeys: {notes: {type: String, cardinality: LIST}}")).exits(0)
	lines := []string{"~id,~label,name,notes"}
	for i := range oldSize {
		lines = append(lines, fmt.Sprintf("%d,item,new%d,note", i, i%7))
	}
	g.file("update.csv", lines...)
	changed := g.cellsChange()
	g.released(loadCommand(slices.Concat(oldUpdate, slowly))...).signalWhen(os.Kill, changed).exits(-1)
}

func updateAfter(g *graph) {
	want := chain(0, oldSize, oldDegree)
	for i, element := range want {
		if strings.Contains(element, "name=n") {
			want[i] = strings.Replace(element, "name=n", "name=new", 1) + " notes=note"
		}
	}
	if updated := g.query("g.V().has('notes').count()")[0].(int64); updated == 0 || updated == oldSize {
		g.t.Fatalf("the recorded job has updated %d of %d vertices, so it is not half written", updated, oldSize)
	}
	g.finishes(g.lastJobIs("writing"), oldUpdate)
	g.holds(want...)
}

var oldSSTables = with(oldLoad, "--engine", "sstable", "--sstable-dir", "tables", "--deliver")

func sstablesBefore(g *graph) {
	g.prepareOldLoad()
	g.released(loadCommand(with(oldSSTables, "none"))...).exits(0)
}

func sstablesAfter(g *graph) {
	g.holds()
	job := g.lastJobIs("planned")
	p := g.load(0, with(oldSSTables, "import")...)
	encodes := slices.ContainsFunc(p.report().Phases, func(phase struct{ Name string }) bool { return phase.Name == "encode" })
	if p.report().Job != job.ID || encodes {
		g.t.Errorf("the files of the job %s were not the ones delivered: %v", job.ID, p)
	}
	g.holds(chain(0, oldSize, oldDegree)...)
}

func recordsBefore(g *graph) {
	g.released("schema", "apply", g.file("schema.yaml", chainSchema)).exits(0)
	changed := g.cellsChange()
	g.startBare(nil, filepath.Join(*releaseDir, "records"), g.URL, g.Name).signalWhen(os.Kill, changed).exits(-1)
}

// A source that gives nothing makes the job read its copy.
func recordsAfter(g *graph) {
	g.isPartOf(chain(0, oldSize, oldDegree))
	job := g.lastJobIs("writing")
	_, err := loader.Load(g.t.Context(), loader.Options{
		Connection: loader.Connection{GremlinURL: g.URL, Graph: g.Name},
		Inputs:     []loader.Input{{Path: "feed", Records: func(func(parsers.TextRecord, error) bool) {}}},
		Engine:     "cql",
		TempDir:    filepath.Join(g.dir, "temp"),
	})
	if err != nil || g.job(job.ID).State != "done" {
		g.t.Errorf("the job %s is not done: %v", job.ID, err)
	}
	g.holds(chain(0, oldSize, oldDegree)...)
}

// A watermark belongs to the server's address, and only that of a socket is the same in each run.
const oldDSN = "root@unix(mysql.sock)/shop"

var (
	oldSync      = []string{"sync", "--json", "--mysql", oldDSN, "--temp-dir", "temp", "--job", "sync.yaml", "--until-caught-up"}
	oldWatermark = with(byCQL, "--mysql", oldDSN, "--temp-dir", "temp", "--job", "watermark.yaml")
)

func (g *graph) startOldShop() *testservers.MySQL {
	server := testservers.StartMySQL(g.t, testservers.MySQLOptions{Binlog: true, GTID: true})
	var dataDir string
	must(g.t, server.DB.QueryRow("SELECT @@datadir").Scan(&dataDir))
	must(g.t, os.Symlink(filepath.Join(dataDir, "mysql.sock"), filepath.Join(g.dir, "mysql.sock")))
	server.Exec(g.t, `CREATE TABLE t (id INT PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'Ann'), (2, 'Bob');
		CREATE TABLE calls (id INT PRIMARY KEY, caller INT, callee INT, secs INT); INSERT INTO calls VALUES (1, 5, 6, 10), (2, 5, 6, 20)`)
	return server
}

const oldChange = "INSERT INTO t VALUES (3, 'Cy')"

func mysqlBefore(g *graph) {
	server := g.startOldShop()
	g.released("schema", "apply", g.file("schema.yaml", shopSchema)).exits(0)
	g.file("sync.yaml", "sources:"+plainSource)
	g.file("watermark.yaml", `sources:
- table: calls
  watermark: id
  vertices:
    a: {label: Phone, key: k, properties: {k: caller}}
    b: {label: Phone, key: k, properties: {k: callee}}
  edges: {label: called, from: a, to: b, properties: [secs]}`)
	g.released(loadCommand(oldWatermark)...).exits(0)
	g.released(oldSync...).exits(0)
	server.Exec(g.t, oldChange)
	g.file("gtids", g.released(oldSync...).exits(0).changes("1 0 0").syncResult().Position)
}

// The server is set up as one that is restored from a backup: it has the rows, and knows which transactions gave them.
func mysqlAfter(g *graph) {
	g.keyProperty = "k"
	server := g.startOldShop()
	server.Exec(g.t, oldChange+"; RESET BINARY LOGS AND GTIDS; SET GLOBAL gtid_purged = '"+g.recorded("gtids")+"'")
	calls := []string{"Phone:5", "Phone:6", "Phone:5 -called-> Phone:6 secs=10", "Phone:5 -called-> Phone:6 secs=20"}
	g.holds(with(calls, "User:1 name=Ann", "User:2 name=Bob", "User:3 name=Cy")...)

	server.Exec(g.t, `INSERT INTO t VALUES (4, 'Di'); UPDATE t SET name = 'Al' WHERE id = 1; DELETE FROM t WHERE id = 2;
		INSERT INTO calls VALUES (3, 5, 6, 30)`)
	if p := g.run(0, oldSync...).changes("1 1 1"); p.syncResult().Snapshot != nil {
		g.t.Errorf("the sync did not go on from its position: %v", p)
	}
	g.load(0, with(oldWatermark, "--on-existing-edge", "add")...)
	g.holds(with(calls, "Phone:5 -called-> Phone:6 secs=30", "User:1 name=Al", "User:3 name=Cy", "User:4 name=Di")...)
}

const oldCalls = "INSERT INTO calls VALUES (3, 6, 7, 30), (4, 8, 9, 40)"

// sharedBefore has a sync write by its snapshot and by the binlog, beside an application.
func sharedBefore(g *graph) {
	server := g.startOldShop()
	g.released("schema", "apply", g.file("schema.yaml", shopSchema)).exits(0)
	g.file("sync.yaml", `sources:
- table: calls
  vertices:
    a: {label: Phone, key: k, properties: {k: caller}}
    b: {label: Phone, key: k, properties: {k: callee}}
  edges: {label: called, from: a, to: b, properties: [secs]}`)
	g.released(oldSync...).exits(0)
	server.Exec(g.t, oldCalls)
	g.file("gtids", g.released(oldSync...).exits(0).changes("2 0 0").syncResult().Position)
	g.query(`g.addV('Phone').property('k', 'app').as('a').V().has('k', '7').addE('called').to('a').iterate()`)
}

// The release kept no record of what it wrote.
func sharedAfter(g *graph) {
	g.keyProperty = "k"
	server := g.startOldShop()
	server.Exec(g.t, oldCalls+"; RESET BINARY LOGS AND GTIDS; SET GLOBAL gtid_purged = '"+g.recorded("gtids")+"'")
	server.Exec(g.t, "DELETE FROM calls WHERE id = 4; TRUNCATE calls")
	g.run(1, oldSync...).says("TRUNCATE", "--resnapshot")
	applications := []string{"Phone:app", "Phone:7", "Phone:7 -called-> Phone:app"}
	g.holds(with(applications, "Phone:5", "Phone:6", "Phone:5 -called-> Phone:6 secs=10", "Phone:5 -called-> Phone:6 secs=20",
		"Phone:6 -called-> Phone:7 secs=30")...)
	g.run(0, with(oldSync, "--resnapshot")...)
	g.holds(applications...)
}

// exportBefore records files alone, with JanusGraph's account of the graph that they are from.
func exportBefore(g *graph) {
	source, m := newGraph(g.t), fullModel()
	source.dir = g.dir
	source.released("schema", "apply", m.writeSchema(source)).exits(0)
	source.buildThroughAPI(m)
	source.released("export", "--out", "backup", "--temp-dir", "temp").exits(0)
	g.file("dumped.yaml", source.released("schema", "dump").exits(0).stdout.String())
	g.file("schema.txt", source.schemaText())
	g.file("graph.txt", source.describedForAnExport()...)
}

// describedForAnExport is a snapshot with each line quoted, as values hold line breaks.
func (g *graph) describedForAnExport() (lines []string) {
	s := g.snapshot()
	for _, line := range slices.Concat(s.Elements, s.Indexes) {
		lines = append(lines, fmt.Sprintf("%q", line))
	}
	return lines
}

func exportAfter(g *graph) {
	g.restore(0, "backup")
	sameLines(g.t, "the restored graph", strings.Split(g.recorded("graph.txt"), "\n"), g.describedForAnExport())
	g.hasRecordedSchema()
}

func schemaAfter(g *graph) {
	g.run(0, "schema", "apply", "dumped.yaml")
	g.hasRecordedSchema()
}

func (g *graph) hasRecordedSchema() {
	g.t.Helper()
	sameLines(g.t, "the schema", strings.Split(g.recorded("schema.txt"), "\n"), strings.Split(g.schemaText(), "\n"))
}
