//go:build servers

package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// killAt kills a command when so many of its bulk requests have been answered, and the next is on its way.
func (l library) killAt(answered int, args ...string) {
	l.t.Helper()
	p, gate := l.held(answered+1, args...)
	p.signalWhen(os.Kill, gate.isHolding).exits(-1)
}

func (l library) indexSettings() (settings map[string]any) {
	l.t.Helper()
	l.Search.Request(l.t, http.MethodGet, "/"+l.Search.Prefix+"_*/_settings", nil, &settings)
	return settings
}

// keepsSettings checks, when it is called again, that the search server's indexes have the settings that they have now.
func (l library) keepsSettings() func() {
	before := l.indexSettings()
	return func() {
		l.t.Helper()
		if diff := cmp.Diff(before, l.indexSettings()); diff != "" || len(before) != 2 {
			l.t.Errorf("the settings of %d indexes (-before +after):\n%s", len(before), diff)
		}
	}
}

// A job has at least one request for each index, so after one answer it is in the middle of its documents.
func TestAKilledCommandFinishesItsDocuments(t *testing.T) {
	t.Parallel()
	for _, engine := range shortOrLong([][]string{byCQL}, directEngines) {
		for _, answered := range shortOrLong([]int{1}, []int{0, 1}) {
			t.Run(fmt.Sprint(engine[len(engine)-1], " after ", answered), func(t *testing.T) { killEachVerb(t, engine, answered) })
		}
	}
}

func killEachVerb(t *testing.T, engine []string, answered int) {
	t.Parallel()
	l := newLibrary(t)
	defer l.keepsSettings()()
	finish := func(args ...string) {
		t.Helper()
		l.killAt(answered, args...)
		l.run(0, args...)
	}
	load := loadCommand(with(engine, l.books("a", 30, 1)...))
	l.killAt(0, load...)
	l.isNotIndexed()
	finish(load...)
	l.isIndexed(30, 30)
	finish(loadCommand(slices.Concat(engine, updating, l.books("a", 40, 2)))...)
	l.isIndexed(40, 40)
	finish(with([]string{"delete", "--vertex-list", l.file("vertices.txt", "a0", "a3")}, engine...)...)
	l.isIndexed(38, 35)
	if !long {
		return
	}
	l.loadDirectly(l.books("b", 10, 1)...)
	finish("jobs", "undo", "last")
	l.isIndexed(38, 35)
	l.killAt(0, loadCommand(with(engine, l.books("c", 10, 1)...))...)
	finish("jobs", "abandon", "last")
	l.isIndexed(48, 45)
	l.killAt(1, loadCommand(with(engine, l.books("d", 10, 1)...))...)
	l.run(0, "jobs", "undo", "last")
	l.isIndexed(48, 45)
	l.verifies()
}

func TestALoadOutlivesItsSearchServer(t *testing.T) {
	t.Parallel()
	server := testservers.StartOpenSearch(t, testservers.OpenSearchOptions{})
	l := newLibraryAt(t, server.URL)
	defer l.keepsSettings()()
	killHalfway := func(args ...string) *process {
		t.Helper()
		p, gate := l.held(2, loadCommand(args)...)
		server.Kill()
		gate.open()
		return p
	}

	first := with(byCQL, l.books("a", 30, 1)...)
	killHalfway(with(first, "--retry-for", "1s")...).exits(1).says("search server", "127.0.0.1")
	l.lastJobIs("writing")
	server.Start()
	l.isNotIndexed()
	l.loadDirectly(first...)
	l.isIndexed(30, 30)
	if !long {
		return
	}

	p := killHalfway(slices.Concat(byImport, updating, l.books("a", 40, 2), []string{"--retry-for", "10m"})...)
	server.Start()
	p.exits(0)
	l.isIndexed(40, 40)
	l.verifies()
}

// The first requests are those that JanusGraph makes for the preflight.
func TestALoadWaitsForABusySearchServer(t *testing.T) {
	t.Parallel()
	address, err := testgraph.SearchURL()
	must(t, err)
	gate := newGateTo(t, address, 0)
	l := newLibraryAt(t, gate.URL)
	books := l.books("a", 10, 1)
	gate.busyFor.Store(1000)
	l.load(1, with(books, "--retry-for", "300ms")...).says("search server", "429")
	gate.busyFor.Store(3)
	l.loadDirectly(books...)
	l.isIndexed(10, 10)
	gate.busyFor.Store(3)
	l.load(0, with(l.books("b", 10, 1), byGremlin...)...)
	l.isIndexed(20, 20)
}

// meddle changes books of the prefix a as an application would. Those from 20 on are new in the job, and the others updated.
const meddle = `
def book = { g.V().has(keyProperty, 'a' + it).next() }
[10, 20].each { first ->
  book(first).property('title', 'Changed')
  book(first + 1).property('loans', 99)
  book(first + 2).properties('tags', 'stars').each { it.remove() }
  book(first + 3).property('weight', 1.5d)
  book(first + 4).edges(Direction.OUT).next().property('page', 99)
}
book(25).edges(Direction.OUT).next().remove()
book(26).remove()
[]`

// overwriteAndKill lets a command's documents, which are older, land on those of a script. It dies before it can notice.
func (l library) overwriteAndKill(script string, args ...string) {
	l.t.Helper()
	p, gate := l.held(1, args...)
	p.signalWhen(syscall.SIGSTOP, func() bool { return gate.bulks.Load() >= 2 })
	l.query(script)
	gate.open()
	p.signalWhen(os.Kill, func() bool { return gate.answered.Load() == gate.bulks.Load() }).exits(-1)
}

// JanusGraph makes a document anew for an element that it changes.
func TestAnApplicationWritesToElementsWhoseDocumentsAreGone(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, refreshedByJanusGraph)
	deleteBesideEdits := func(key string, args ...string) {
		t.Helper()
		const edit = `g.V().has(keyProperty, book).property('weight', Math.random())
			.outE().property('page', new Random().nextInt()).iterate()`
		gate := l.newGate(0)
		gate.afterBulk = func() {
			if gate.bulks.Load() > 2 {
				return
			}
			if _, err := l.Client.Submit(t.Context(), edit, map[string]any{"keyProperty": defaultKey, "book": key}); err != nil {
				t.Error(err)
			}
		}
		l.run(0, with([]string{"delete", "--search", gate.URL}, args...)...)
	}
	l.loadDirectly(l.books("a", 10, 1)...)
	deleteBesideEdits("a9", with(byCQL, "--vertex-list", l.file("nine.txt", "a9"))...)
	l.isIndexed(9, 9)
	deleteBesideEdits("a8", with(byImport, "--edge-list", l.file("edge.txt", "a8 a4"))...)
	l.isIndexed(9, 8)
	deleteBesideEdits("a7", with(byImport, "--vertex-list", l.file("seven.txt", "a7"))...)
	l.isIndexed(8, 7)
}

func TestAnApplicationWritesWhileTheDocumentsAreOnTheirWay(t *testing.T) {
	t.Parallel()
	cases := map[string]func(l library, update []string){
		"a request is held": func(l library, update []string) {
			p, gate := l.held(1, update...)
			l.query(meddle)
			gate.open()
			p.exits(0)
		},
	}
	if long {
		cases["the command is killed"] = func(l library, update []string) {
			l.killAt(1, update...)
			l.query(meddle)
			l.run(0, update...)
		}
		cases["the command is killed once its old documents have arrived"] = func(l library, update []string) {
			l.overwriteAndKill(meddle, update...)
			l.run(0, update...)
		}
		cases["a load is then undone"] = func(l library, _ []string) {
			l.overwriteAndKill("g.V().has(keyProperty, 'b9').drop().iterate()", loadCommand(l.books("b", 10, 1))...)
			l.run(0, "jobs", "undo", "last")
		}
		cases["updated elements are dropped"] = func(l library, update []string) {
			p, gate := l.held(1, update...)
			l.query("g.V().has(keyProperty, 'a3').drop().iterate(); g.V().has(keyProperty, 'a9').outE().drop().iterate()")
			gate.open()
			p.exits(0)
		}
		cases["the cells are being written"] = func(l library, update []string) {
			changed := l.cellsChange()
			p := l.start(with(update, "--rate", "10", "--workers", "1")...).signalWhen(syscall.SIGSTOP, changed)
			l.query(`g.V().has(keyProperty, 'a3').drop().iterate()
				g.V().has(keyProperty, 'a4').property('weight', 2d).iterate()`)
			p.signalWhen(syscall.SIGCONT, func() bool { return true }).exits(0)
		}
	}
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLibrary(t)
			l.loadDirectly(l.books("a", 20, 1)...)
			run(l, loadCommand(slices.Concat(byCQL, updating, l.books("a", 30, 2))))
			l.isIndexedAsStored()
			l.verifies()
		})
	}
}

// JanusGraph stores a value that the search server refuses, and only logs that.
func TestARefusedDocumentFailsTheJob(t *testing.T) {
	t.Parallel()
	values := map[string]string{"title": "'x' * 40000", "weight": "Double.NaN"}
	for _, key := range shortOrLong([]string{"title"}, []string{"title", "weight"}) {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			l := newLibrary(t)
			const book = "g.V().has(keyProperty, 'a3')"
			spoil := func() { l.query(book + ".property('" + key + "', " + values[key] + ").iterate()") }
			mend := func() { l.query(book + ".properties('" + key + "').drop().iterate()") }

			load := loadCommand(with(byCQL, l.books("a", 10, 1)...))
			p, gate := l.held(1, load...)
			spoil()
			gate.open()
			vertex := "the vertex " + l.query(book + ".id().next().toString()")[0].(string)
			job := l.job("last").ID
			p.exits(1).says(vertex, `"books"`, "the same command", "jgload jobs show "+job)
			l.run(0, "jobs", "show", job)
			l.run(1, load...).says(vertex)
			mend()
			l.run(0, load...)
			l.isIndexed(10, 10)

			spoil()
			stars := l.file("stars.csv", "~id,stars", "a3,9", "a4,9")
			l.load(1, slices.Concat(byCQL, updating, []string{stars})...).says(vertex)
			l.run(1, "jobs", "abandon", "last").says(vertex, "jgload verify --repair")
			l.lastJobIs("abandoned")
			l.run(5, "verify", "--repair")
			mend()
			l.run(0, "verify", "--repair")
			l.isIndexed(10, 10)
		})
	}
}
