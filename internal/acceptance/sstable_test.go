//go:build servers

package acceptance

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/sstable/sstabletest"
)

const starSchema = `
edgeLabels: {spoke: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: Integer}
  rank: {type: Integer}
  padding: {type: String}
indexes:
  byKey: {keys: [bulkLoader.vertex.id]}
edgeIndexes:
  up: {label: spoke, keys: [rank], direction: OUT}
  down: {label: spoke, keys: [rank], direction: IN, order: desc}`

// The hub's row spans dozens of the 64 KiB blocks that Cassandra finds through a row index.
func TestCassandraAcceptsAStarAndSlicesIt(t *testing.T) {
	t.Parallel()
	const leaves, spokes = 100, 3000
	g := newGraph(t)
	vertices, edges := []string{"~id", "0"}, []string{"~from,~to,~label,rank,padding"}
	for leaf := 1; leaf <= leaves; leaf++ {
		vertices = append(vertices, fmt.Sprint(leaf))
	}
	for i := range spokes {
		rank := i * 1009 % spokes
		leaf, padding := 1+rank%leaves, strings.Repeat("p", 200)
		edges = append(edges, fmt.Sprintf("0,%d,spoke,%d,%s", leaf, rank, padding), fmt.Sprintf("%d,0,spoke,%d,%s", leaf, rank, padding))
	}
	g.load(0, with(byImport, "--schema", g.file("schema.yaml", starSchema), g.file("v.csv", vertices...), g.file("e.csv", edges...))...).
		reports(counts{Created: leaves + 1}, counts{Created: 2 * spokes})

	checkSlices := func() {
		// Each query has a transaction of its own, or the first would fill the cache for the rest.
		ask := func(steps, want string) {
			t.Helper()
			g.answers("g.V().has(keyProperty, 0)."+steps, want)
		}
		ask("outE('spoke').has('rank', between(1500, 1504)).values('rank')", "1500 1501 1502 1503")
		ask("inE('spoke').has('rank', between(1500, 1504)).values('rank')", "1503 1502 1501 1500")
		ask("outE('spoke').has('rank', gt(2997)).values('rank')", "2998 2999")
		ask("inE('spoke').has('rank', lt(2)).values('rank')", "1 0")
		ask("outE('spoke').has('rank', 2042).inV().values(keyProperty)", "43")
		ask("inE('spoke').has('rank', between(700, 2300)).count()", "1600")
		ask("outE('spoke').where(inV().is(g.V().has(keyProperty, 50).next())).count()", fmt.Sprint(spokes/leaves))
		g.answers(`[outE('spoke'), inE('spoke')].collect {
			def plan = g.V().has(keyProperty, 0).local(it.has('rank', between(5, 9))).profile().next().toString()
			['index=byKey', 'index=up', 'index=down', ':up', ':down'].findAll { plan.contains(it) }.collect { it.split('[=:]')[1] }.unique().join('+')
		}`, "byKey+up byKey+down")
	}
	checkSlices()
	before := g.snapshot()
	sstabletest.RunTool(t, "NodeTool", "verify", "--force", "--extended-verify", g.Keyspace, "edgestore", "graphindex")
	sstabletest.RunTool(t, "NodeTool", "compact", g.Keyspace, "edgestore", "graphindex")
	checkSlices()
	sameGraph(t, "the compacted graph", before, g.snapshot())
}

func TestADamagedFileFailsTheLoad(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	args := with(g.writeChain(0, 50, 3), "--engine", "sstable", "--sstable-dir", "tables", "--deliver")
	components := []string{"Data.db", "Index.db", "Summary.db", "Filter.db", "Statistics.db", "CompressionInfo.db", "Digest.crc32", "TOC.txt"}
	for i, component := range components {
		g.load(0, with(args, "none")...)
		damaged := flipABit(t, filepath.Join(g.dir, "tables"), []string{"edgestore", "graphindex"}[i/2%2], component)
		g.load(1, with(args, []string{"import", "stream"}[i%2])...).says(filepath.Base(damaged))
		g.holds()
	}
	g.load(0, with(args, "import")...).reports(counts{Created: 50}, counts{Created: 150})
	g.holds(chain(0, 50, 3)...)
}

func TestUndeliveredFilesAreDeliveredLater(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	args := with(g.writeChain(0, 50, 3), "--schema", g.file("schema.yaml", chainSchema), "--engine", "sstable", "--sstable-dir", "tables", "--deliver")
	g.load(0, with(args, "none")...)
	g.holds()
	g.load(0, with(args, "import")...).reports(counts{Created: 50}, counts{Created: 150})
	g.holds(chain(0, 50, 3)...)
}

func TestSSTablesNeedNothingButTheBinary(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	bare := []string{"PATH=" + g.dir, "JAVA_HOME=", "JGLOAD_JDKS=" + g.dir, "JGLOAD_HOME=" + g.dir}
	rows := []string{"~id,text"}
	for i := range 30 {
		rows = append(rows, fmt.Sprint(i, ",", strings.Repeat("x", 10_000)))
	}
	load := []string{"load", g.file("v.csv", rows...)}
	g.startWith(bare, with(with(load, updating...), "--dry-run")...).exits(0).says("engine: cql, as the input is small")
	g.startWith(bare, load...).exits(0).says("engine: sstable", "delivery: stream")
	g.answers("g.V().values('text').count()", "30")
}

// findFile returns the first file below dir that has the folder in its path and ends in suffix, or "".
func findFile(dir, folder, suffix string) (found string) {
	filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if found == "" && strings.Contains(path[len(dir):], folder) && strings.HasSuffix(path, suffix) {
			found = path
		}
		return nil
	})
	return found
}

func flipABit(t *testing.T, dir, table, component string) string {
	t.Helper()
	path := findFile(dir, table, component)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("no %s of %s: %v", component, table, err)
	}
	data[len(data)/2] ^= 1
	must(t, os.WriteFile(path, data, 0o600))
	return path
}
