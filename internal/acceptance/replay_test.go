//go:build servers

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/loader"
)

// slowly stretches a job of 1,000 elements to a minute, in parts of a few seconds.
var slowly = []string{"--rate", "17", "--workers", "1"}

var uniqueChainSchema = strings.Replace(chainSchema, "keys: [bulkLoader.vertex.id]", "keys: [bulkLoader.vertex.id], unique: true", 1)

func TestAHalfWrittenJobResumesOnlyWhereThatIsSafe(t *testing.T) {
	t.Parallel()
	const n = 60
	g := newGraph(t)
	g.applySchema(uniqueChainSchema)
	g.load(0, g.writeChain(0, n/2, 0)[:2]...)
	tables, began := g.rawTables(), time.Now()
	before := tables.cellsOf("edgestore", "graphindex")

	// A job that has written nothing blocks nothing.
	g.load(0, with(g.writeChain(500, 3, 1), "--deliver", "none", "--sstable-dir", "tables")...)
	args := with(g.writeChain(0, n, 2), "--on-existing-edge", "keep")
	g.halfWrite(with(args, byCQL...)...)
	half := tables.dump()
	refused := func(args []string, reason string) {
		t.Helper()
		g.load(2, args...).says(reason, "jgload jobs undo", "jgload jobs abandon")
		sameLines(t, "the graph after a refusal", half, tables.dump())
	}

	refused(g.writeChain(1000, 2, 1), "other input")
	refused(with(args, "--on-missing-vertex", "skip"), "other options")
	g.file("0.e", "0,item 5:next")
	refused(args, "0.e has changed")
	g.writeChain(0, n, 2)

	tables.exec("ALTER TABLE graphindex WITH gc_grace_seconds = 0")
	refused(args, "gc_grace_seconds")
	tables.exec("ALTER TABLE graphindex WITH gc_grace_seconds = 864000")

	claims, claimer := tables.cellsOf("janusgraph_ids"), g.job("last").ID
	claim := claims[slices.IndexFunc(claims, func(c rawCell) bool { return strings.HasSuffix(c.column, claimer) })]
	const put, drop = "INSERT INTO janusgraph_ids (key, column1, value) VALUES (?, ?, 0x)", "DELETE FROM janusgraph_ids WHERE key = ? AND column1 = ?"
	earlier := claim.column[:8] + strings.Repeat("\x00", 8) + "rival"
	tables.exec(put, claim.key, earlier)
	refusedWithNoUndo := func() {
		t.Helper()
		g.load(2, args...).says("claims on ids are gone from the graph; keep the whole elements", "jgload jobs abandon")
		sameLines(t, "the graph after a refusal", half, tables.dump())
	}
	refusedWithNoUndo()
	tables.exec(drop, claim.key, earlier)
	tables.exec(drop, claim.key, claim.column)
	refusedWithNoUndo()
	g.run(2, "jobs", "undo", "last").says("claims on ids")
	tables.exec(put, claim.key, claim.column)

	halfWritten := tables.cellsOf("edgestore", "graphindex")

	// Its own vertices, edges and unique entries are in the graph, and must not count as stored.
	g.load(0, with(args, byImport...)...).reports(counts{Created: n / 2, Existing: n / 2}, counts{Created: 2 * n})
	g.holds(chain(0, n, 2)...)

	added := func(cells, earlier []rawCell) (times []int64) {
		for _, c := range cells {
			if !slices.ContainsFunc(earlier, func(e rawCell) bool { return e.key == c.key && e.column == c.column }) {
				times = append(times, c.time)
			}
		}
		return slices.Compact(times)
	}
	first, second := added(halfWritten, before), added(tables.cellsOf("edgestore", "graphindex"), halfWritten)
	if len(first) != 1 || !slices.Equal(first, second) || first[0]%2 != 1 || first[0] < began.UnixMicro() || first[0] > time.Now().UnixMicro() {
		t.Errorf("the two commands wrote at %v and %v, want one odd time since %d", first, second, began.UnixMicro())
	}

	g.query("g.V().has(keyProperty, gte(35)).drop().iterate()")
	g.load(0, args...)
	g.holds(chain(0, n, 2)...)
}

func TestTheSameCommandTakesOverFromALiveOne(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	args, writing := with(g.writeChain(0, 200, 4), byCQL...), g.rawTables().ledgerHas(`"state":"writing"`)
	first := g.start(loadCommand(with(args, slowly...))...).signalWhen(noSignal, writing)
	g.load(2, g.writeChain(1000, 2, 1)...).says("half written")

	second := g.start(loadCommand(with(args, slowly...))...)
	first.exits(1).says("another jgload process")
	g.load(0, args...)
	<-second.done // It succeeds if it notices only when the job is done.
	if code := second.cmd.ProcessState.ExitCode(); code != 0 {
		second.exits(1).says("another jgload process")
	}
	g.holds(chain(0, 200, 4)...)
}

// Parallel edges and repeated LIST values have nothing but their ids to tell a replay from a double.
func TestRepeatsAndKillsDoubleNothing(t *testing.T) {
	t.Parallel()
	const keys, kills = 120, 6
	g := newGraph(t)
	g.applySchema(strings.Replace(uniqueChainSchema, "propertyKeys:", "propertyKeys:\n  visits: {type: Integer, cardinality: LIST}", 1))
	vertices, edges := []string{"~id,~label,name,visits"}, []string{"~from,~to,~label"}
	later := slices.Clone(vertices)
	var want []string
	for k := range keys {
		vertices = append(vertices, fmt.Sprintf("%d,item,n%[1]d,9", k), fmt.Sprintf("%d,item,,9", k))
		later = append(later, fmt.Sprintf("%d,item,n%[1]d,1", k))
		edges = append(edges, slices.Repeat([]string{fmt.Sprintf("%d,%d,next", k, k*7%keys)}, 2)...)
		want = append(want, fmt.Sprintf("item:%d name=n%[1]d visits=9|9|1", k))
		want = append(want, slices.Repeat([]string{fmt.Sprintf("item:%d -next-> item:%d", k, k*7%keys)}, 4)...)
	}
	args := []string{g.file("a.csv", vertices...), g.file("e.csv", edges...), g.file("b.csv", later...), g.file("f.csv", edges...)}

	random, tables := rand.New(rand.NewPCG(6, 0)), g.rawTables()
	for kill := range kills {
		// The first kills fall anywhere before the writes, and the others among them, which the rate spreads over a minute.
		p := g.start(loadCommand(slices.Concat(args, [][]string{byCQL, byImport}[kill%2], []string{"--rate", "10", "--workers", fmt.Sprint(1 + kill%3)}))...)
		delay := time.Duration(random.IntN(400)) * time.Millisecond
		if kill >= 2 {
			p.signalWhen(noSignal, tables.ledgerHas(`"state":"writing"`))
			delay *= 8
		}
		time.Sleep(delay)
		p.signalWhen(os.Kill, func() bool { return true }).exits(-1)
	}
	g.load(0, args...).reports(counts{Created: keys, Existing: 2 * keys}, counts{Created: 4 * keys})
	g.holds(want...)

	loaded := tables.dump()
	if r := g.load(0, with(args, byImport...)...).loadResult(); r.State != loader.AlreadyLoaded {
		t.Errorf("the second load gives %+v", r)
	}
	sameLines(t, "the graph after a second load", loaded, tables.dump())
}
