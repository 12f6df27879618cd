//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"
)

// residents is a graph of vertices that share an indexed name, and the update that renames them all and adds some.
type residents struct {
	*graph
	update []string
}

const oldResidents, allResidents = 150, 200

func newResidents(t *testing.T, engine []string) residents {
	g := newGraph(t)
	g.applySchema(mergeSchema)
	g.sortLists = true
	day := func(name string, vertices int) []string {
		rows, edges := []string{"~id,~label,name,age,visits"}, []string{"~from,~to,~label,kind"}
		for i := range vertices {
			rows = append(rows, fmt.Sprintf("%d,person,%s,1,%d", i, name, vertices))
			edges = append(edges, fmt.Sprintf("%d,%d,likes,%s", i, i/2, name))
		}
		return slices.Concat(updating, engine, []string{g.file(name+".v.csv", rows...), g.file(name+".e.csv", edges...)})
	}
	g.load(0, day("Old", oldResidents)...)
	return residents{g, day("New", allResidents)}
}

// stopHalfway signals the update once it has begun to change the graph, or for the few batches of the server, is about to.
func (r residents) stopHalfway(signal os.Signal) *process {
	condition := r.cellsChange()
	if slices.Contains(r.update, "gremlin") {
		condition = r.rawTables().ledgerHas(`"state":"writing"`)
	}
	return r.start(loadCommand(with(r.update, "--rate", "40", "--workers", "1"))...).signalWhen(signal, condition)
}

// areUpdated takes the keys of the vertices that were dropped, and so have lost their old values.
func (r residents) areUpdated(dropped ...int) {
	r.t.Helper()
	var want []string
	for i := range allResidents {
		visits := fmt.Sprint(allResidents)
		if i < oldResidents && !slices.Contains(dropped, i) {
			visits = fmt.Sprint(oldResidents, "|", visits)
		}
		want = append(want, fmt.Sprintf("person:%d age=1 name=New visits=%s", i, visits), fmt.Sprintf("person:%d -likes-> person:%d kind=New", i, i/2))
	}
	r.holds(want...)
	r.answers("g.V().has('person', 'name', 'New').count()", fmt.Sprint(allResidents))
}

func TestAnInterruptedUpdateFinishesWhateverOthersWrote(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine []string) {
		r := newResidents(t, engine)
		r.stopHalfway(os.Kill).exits(-1)
		r.query(`g.V().has(keyProperty, '7').drop().iterate()
			g.V().has(keyProperty, '8').property('name', 'Other').iterate()
			g.V().has(keyProperty, '199').fold().coalesce(unfold(), addV('person').property(keyProperty, '199')).iterate()`)
		r.load(0, r.update...)
		r.areUpdated(7)
		r.lastJobIs("done")
	})
}

func TestAnUpdateNoticesWhatOthersWriteMeanwhile(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine []string) {
		r := newResidents(t, engine)
		p := r.stopHalfway(syscall.SIGSTOP)
		r.query("g.V().has(keyProperty, within('7', '80')).drop().iterate()")
		p.signalWhen(syscall.SIGCONT, func() bool { return true }).exits(0)
		r.areUpdated(7, 80)
	})
}

func TestAbandonLeavesAWholeGraph(t *testing.T) {
	t.Parallel()
	r := newResidents(t, byCQL)
	r.halfWrite(r.update...)
	if len(r.inspect().Faults) == 0 {
		t.Fatal("half of the job has left the graph whole")
	}
	r.run(0, "jobs", "abandon", "last")
	r.snapshot()
	r.load(0, r.update...)
	r.areUpdated()
}

func TestUndoTakesOutAJobThatAnotherHadToFinish(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	g.load(0, g.writeChain(0, 10, 0)[:2]...)
	args := g.writeChain(0, 60, 2)
	g.halfWrite(args...)
	g.query("g.V().has(keyProperty, 3).drop().iterate()")
	g.load(0, args...)
	g.holds(chain(0, 60, 2)...)
	g.run(0, "jobs", "undo", "last")
	g.holds(slices.DeleteFunc(chain(0, 10, 0), func(line string) bool { return line == "item:3 name=n3" })...)
}

func TestAnUpdateThatWouldLoseToALaterTimestampFails(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine []string) {
		g := newPeopleGraph(t)
		g.load(0, g.file("v.csv", "~id,age", "1,1"))
		tables := g.rawTables()
		for _, c := range tables.cellsOf("edgestore") {
			tables.exec("UPDATE edgestore USING TIMESTAMP ? SET value = ? WHERE key = ? AND column1 = ?",
				time.Now().Add(time.Hour).UnixMicro(), c.value, c.key, c.column)
		}
		code := map[bool]int{false: 2, true: 1}[engine[1] == "gremlin"] // which sees no timestamps, only that its write was lost
		g.load(code, slices.Concat(updating, engine, []string{g.file("u.csv", "~id,age", "1,2")})...).says("timestamp in the future")
		g.load(0, g.file("w.csv", "~id", "2"))
		g.holds("vertex:1 age=1", "vertex:2")
	})
}

func TestMixedIndexesGetWhatAnUnfinishedJobWrote(t *testing.T) { eachBackend(t, leaveNotesUnfinished) }

func leaveNotesUnfinished(t *testing.T, newSearchGraph searchBackend) {
	g := newSearchGraph(t)
	g.applySchema(notesSchema + searchIndexes)
	const stored = "[g.V().values('text'), g.E().values('year')]*.count()*.next()"
	g.halfWrite(slices.Concat(byCQL, g.notes("a", 40), []string{"--reindex"})...)
	g.run(0, "jobs", "abandon", "last")
	kept := g.query(stored)
	if kept[0] == int64(0) {
		t.Fatal("no vertex was kept")
	}
	g.answers(searchNotes, fmt.Sprint(kept[0], " ", kept[1]))

	// The edit makes this job start over, and the next one has no vertex left to write.
	args := slices.Concat(byCQL, g.notes("b", 40), []string{"--reindex"})
	g.halfWrite(args...)
	g.query("g.V().filter { it.get().value(keyProperty).startsWith('b') }.limit(1).property('text', 'an edited note').iterate()")
	g.load(0, args...).says("goes on")
	g.answers(searchNotes, fmt.Sprint(kept[0].(int64)+40, " ", kept[1].(int64)+40))
	g.verifies()
}

// The server commits the vertices long before their edges, which would then hang from a vertex that is gone.
func TestAFirstLoadThroughTheServerNoticesADroppedVertex(t *testing.T) {
	t.Parallel()
	const size = 100
	g := newGraph(t)
	g.applySchema(chainSchema)
	p := g.start(loadCommand(slices.Concat(g.writeChain(0, size, 2), byGremlin, []string{"--rate", "40"}))...)
	p.signalWhen(syscall.SIGSTOP, g.rawTables().ledgerHas(`"samples"`))
	g.query("g.V().has(keyProperty, 3).drop().iterate()")
	p.signalWhen(syscall.SIGCONT, func() bool { return true }).exits(0).says("goes on")
	g.holds(chain(0, size, 2)...)
}
