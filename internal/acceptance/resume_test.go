//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (p *process) await(condition func() bool) {
	p.t.Helper()
	for !condition() {
		select {
		case <-p.done:
			p.t.Fatalf("it ended before it could be stopped: %v", p)
		case <-time.After(time.Millisecond):
		}
	}
}

// signalWhen sends the signal as soon as the condition holds.
func (p *process) signalWhen(signal os.Signal, condition func() bool) *process {
	p.t.Helper()
	p.await(condition)
	must(p.t, p.cmd.Process.Signal(signal))
	return p
}

// rowsArrive returns a condition that holds once edgestore has more rows than now. Gremlin is too slow to watch it.
func (g *graph) rowsArrive() func() bool {
	session := g.rawTables().session
	rows := func() int {
		iter := session.Query("SELECT DISTINCT key FROM " + g.Keyspace + ".edgestore").Iter()
		n := iter.NumRows()
		must(g.t, iter.Close())
		return n
	}
	before := rows()
	return func() bool { return rows() > before }
}

// The load is long enough to be caught while it writes.
const ringSize, ringDegree = 400, 100

// holdsTheRing is a cheap snapshot for that load: a relation id that differed between runs would double an edge.
func (g *graph) holdsTheRing() {
	g.t.Helper()
	g.Query(g.t, `def vertices = g.V().toList(), keys = vertices.collectEntries { [it.id(), it.value(keyProperty)] }
		assert keys.values().sort() == (0..<size).toList()
		vertices.each { v ->
		  def k = keys[v.id()]
		  assert g.V().has(keyProperty, k).toList() == [v] && v.value('name') == 'n' + k % 7
		  assert v.vertices(Direction.OUT).collect { (keys[it.id()] + size - k) % size }.sort() == (1..degree).toList()
		  assert v.vertices(Direction.IN).collect { (k + size - keys[it.id()]) % size }.sort() == (1..degree).toList()
		}
		assert (0..6).sum { g.V().has('name', 'n' + it).count().next() } == size`,
		map[string]any{"keyProperty": defaultKey, "size": int32(ringSize), "degree": int32(ringDegree)})
}

func TestAStoppedLoadResumes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name          string
		signal        os.Signal
		code          int
		first, second []string
	}{
		{"killed", os.Kill, -1, byCQL, with(byCQL, "--workers", "3", "--memory", "128MiB")},
		{"interrupted, then finished by SSTables", os.Interrupt, 130, byCQL, byImport},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			g.applySchema(chainSchema)
			args, arrived := g.writeChain(0, ringSize, ringDegree), g.rowsArrive()
			g.start(loadCommand(with(args, with(c.first, "--workers", "1")...))...).signalWhen(c.signal, arrived).exits(c.code)
			g.load(2, g.writeChain(1000, 2, 1)...).says("jgload jobs abandon")
			g.load(0, with(args, c.second...)...).reports(counts{Created: ringSize}, counts{Created: ringSize * ringDegree})
			g.holdsTheRing()
		})
	}
	t.Run("killed while it adds to a stored graph, and does not take its own cells for stored ones", func(t *testing.T) {
		t.Parallel()
		g := newGraph(t)
		g.applySchema(strings.Replace(chainSchema, "next: {}", "next: {multiplicity: SIMPLE}", 1))
		g.load(0, with(byImport, g.writeChain(0, ringSize/2, 0)[:2]...)...)
		g.load(0, "--adjacency", g.file("first.e", "0,item 1:next,2:next"))
		args := with(g.writeChain(0, ringSize, ringDegree), "--engine", "cql", "--on-existing-edge", "keep")
		arrived := g.rowsArrive()
		g.start(loadCommand(with(args, "--workers", "1"))...).signalWhen(os.Kill, arrived).exits(-1)
		g.load(0, args...).reports(counts{Created: ringSize / 2, Existing: ringSize / 2}, counts{Created: ringSize*ringDegree - 2, Existing: 2})
		g.holdsTheRing()
	})
	t.Run("killed while it writes SSTables", func(t *testing.T) {
		t.Parallel()
		g := newGraph(t)
		g.applySchema(chainSchema)
		args := with(g.writeChain(0, ringSize, ringDegree), "--engine", "sstable", "--sstable-dir", "tables")
		g.start(loadCommand(with(args, "--deliver", "stream"))...).
			signalWhen(os.Kill, func() bool { return findFile(filepath.Join(g.dir, "tables"), "", "Data.db") != "" }).exits(-1)
		g.load(0, with(args, "--deliver", "import", "--workers", "1")...)
		g.holdsTheRing()
	})
}

func TestAbandonUnblocksTheGraph(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	arrived := g.rowsArrive()
	g.start(loadCommand(with(g.writeChain(0, ringSize, ringDegree), with(byCQL, "--workers", "1")...))...).signalWhen(os.Kill, arrived).exits(-1)
	other := g.writeChain(1000, 2, 1)
	g.load(2, other...)
	g.answers("g.V().has(keyProperty, 1000).count()", "0")
	g.run(0, "jobs", "abandon", "last")
	g.load(0, other...)
	g.answers("g.V().has(keyProperty, 1000).out().values(keyProperty)", "1001")
}

// The files span several chunks, and every policy that depends on order has work to do across them.
func TestWorkersAndMemoryChangeNothing(t *testing.T) {
	t.Parallel()
	const keys, rows = 60, 150_000
	g := newPeopleGraph(t)
	var results []snapshot
	for run, flags := range [][]string{{"--workers", "1"}, {"--workers", "3", "--memory", "128MiB"}} {
		vertices, edges := []string{"~id,~label,name,age"}, []string{"~from,~to,~label,since"}
		r := newGenerator(1, false)
		for i := range rows {
			known := 1 + i*keys/rows
			vertices = append(vertices, fmt.Sprintf("key%d,person,name number %d,%d", r.IntN(known), i, i))
			edges = append(edges, fmt.Sprintf("key%d,key%d,knows,%d", r.IntN(known), r.IntN(5), i))
		}
		g.load(0, with(flags, "--on-duplicate-vertex", "first", "--on-existing-edge", "keep",
			g.file(fmt.Sprint(run, "v.csv"), vertices...), g.file(fmt.Sprint(run, "e.csv"), edges...))...).
			reports(counts{Created: keys, Skipped: rows - keys}, counts{Created: 5 * keys, Existing: rows - 5*keys})
		results = append(results, g.snapshot())
		g.dropEverything()
	}
	sameGraph(t, "the second graph", results[0], results[1])
}
