//go:build long

package acceptance

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestADeleteMeetsAMixedIndexThatIsNewerThanItsCatalog(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	l.loadDirectly(l.file("two.csv", "~id,title", "a,One", "b,Two"))
	list := filepath.Join(t.TempDir(), "list.txt")
	must(t, syscall.Mkfifo(list, 0o600))
	p := l.start("delete", "--vertex-list", list)
	pipe, err := os.OpenFile(list, os.O_WRONLY, 0) // which waits for the command to open it
	must(t, err)
	l.query(`def m = graph.openManagement()
		m.buildIndex('notes', Vertex).addKey(m.makePropertyKey('note').dataType(Integer).make()).buildMixedIndex('search')
		m.commit(); []`)
	l.query("g.V().property('note', 7).iterate()")
	_, err = pipe.WriteString("a\n")
	must(t, errors.Join(err, pipe.Close()))
	p.exits(0)
	if documents, faults := l.judgeSearch("notes"); documents[0] != 1 || len(faults) > 0 {
		t.Errorf("the new index calls for %v documents, and has the faults %v", documents, faults)
	}
}

func TestAnOutdatedJobThatMeetsARefusedDocumentNamesAWayOn(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	load := loadCommand(with(byCQL, l.books("a", 6, 1)...))
	l.killAt(0, load...)
	const book = "g.V().has(keyProperty, 'a3')"
	l.query(book + ".property('title', 'x' * 40000).iterate()")
	load = with(load, "--on-existing-vertex", "update")
	l.run(1, load...).says("refuses", "the same command")
	l.query(book + ".property('title', 'Short').iterate()")
	l.run(0, load...)
	l.isIndexed(6, 6)
}
