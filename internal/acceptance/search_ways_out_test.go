//go:build servers

package acceptance

import (
	"net/http"
	"slices"
	"testing"
)

// The index cannot be dropped and made anew while a job is unfinished.
func TestAJobCanBeEndedWhoseIndexIsGone(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	lose := func(index string) { l.Search.Request(t, http.MethodDelete, "/"+l.Search.Index(index), nil, nil) }
	load := loadCommand(with(byCQL, l.books("a", 6, 1)...))
	l.killAt(0, load...)
	lose("books")
	l.run(2, load...).says("is missing", "jgload schema drop")
	l.run(2, "jobs", "abandon", "last").says("the job is abandoned", "is missing", "jgload schema drop")
	l.lastJobIs("abandoned")
	l.run(0, "schema", "drop", "books", "--search", "none")
	if documents, faults := l.judgeSearch("citations"); documents[0] != 6 || len(faults) > 0 {
		t.Errorf("the other index calls for %v documents, and has the faults %v", documents, faults)
	}

	l.killAt(0, "delete", "--vertex-list", l.file("five.txt", "a5"))
	lose("citations")
	l.run(0, "jobs", "abandon", "last", "--search", "none")
	l.answers("g.V().count()", "5")
	l.run(2, "delete", "--vertex-list", l.file("four.txt", "a4")).says("is missing")
}

// JanusGraph's reindexing passes over an element that has no indexed value.
func TestAnAbandonThroughTheServerLeavesNoEmptiedDocument(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	l.loadDirectly(l.books("a", 6, 1)...)
	emptied := l.file("empty.csv", "~id,title,stars,tags:String[],loans:Int(list)[]", "a3,,,,", "a4,,2,,")
	l.halfWrite(slices.Concat(byCQL, updating, []string{emptied, "--on-empty", "remove"})...)
	l.run(0, "jobs", "abandon", "last", "--search", "none")
	l.isIndexed(5, 6)
}
