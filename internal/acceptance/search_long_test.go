//go:build long

package acceptance

import (
	"slices"
	"testing"
)

// With one worker, most elements have yet to be read when the first requests wait.
func TestManyDocumentsOutliveKillsAndAnApplication(t *testing.T) {
	t.Parallel()
	const size = 24_000
	l := newLibrary(t)
	load := loadCommand(with(l.books("a", size, 1), "--workers", "1", "--memory", "128MiB"))
	l.killAt(3, load...)
	l.run(0, load...)
	l.isIndexed(size, size)

	p, gate := l.held(1, loadCommand(slices.Concat(updating, l.books("a", size, 2), []string{"--workers", "1"}))...)
	l.query(`(0..<200).each { i ->
		  def book = g.V().has(keyProperty, 'a' + i * 100).next()
		  book.property('weight', i + 0.5d)
		  book.edges(Direction.OUT).next().property('memo', 'seen')
		}
		[]`)
	gate.open()
	p.exits(0)
	l.isIndexed(size, size)
	l.verifies()

	l.killAt(3, "delete", "--all", "--yes")
	l.run(0, "delete", "--all", "--yes")
	l.isIndexed(0, 0)
}
