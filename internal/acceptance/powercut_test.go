//go:build long

package acceptance

import (
	"testing"

	"jgload/internal/testing/testservers"
)

func TestSSTablesDoNotOutliveWhatTheyBuildOn(t *testing.T) {
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{})
	node := ring.Nodes[0]
	imports := with(byImport, "--jmx", node.JMX)
	settings := ring.GraphSettings()
	imported, streamed, updated := newGraph(t, settings...), newGraph(t, settings...), newGraph(t, settings...)
	updated.applySchema(peopleSchema)
	updated.load(0, updated.file("v.csv", "~id,name", "1,Old"))
	streamedUpdate := newGraph(t, settings...)
	streamedUpdate.applySchema(ticketSchema)
	streamedUpdate.load(0, streamedUpdate.tickets(2, "first", everyTicket))
	node.Stop()
	node.Start() // which replays the commit log into SSTables
	for _, g := range []*graph{imported, streamed, updated, streamedUpdate} {
		g.Reopen(t)
	}

	imported.load(0, with(imports, "--edge-list", imported.file("e.txt", "a b"))...)
	streamed.load(0, with(byStream, "--edge-list", streamed.file("e.txt", "a b"))...)
	updated.load(0, with(with(imports, updating...), updated.file("v.csv", "~id,name", "1,New"))...)
	streamedUpdate.load(0, with(with(byStream, updating...), streamedUpdate.tickets(2, "second", everyTicket))...)
	node.CutPower()
	node.Start()

	streamedUpdate.Reopen(t)
	streamedUpdate.answers("['first', 'second'].collect { g.V().has('state', it).count().next() }", "0 2")
	updated.Reopen(t)
	updated.holds("vertex:1 name=New")
	for _, g := range []*graph{imported, streamed} {
		g.Reopen(t)
		g.holds("vertex:a", "vertex:b", "vertex:a -link-> vertex:b")
		g.load(0, "--edge-list", "e.txt") // The ledger may not know that the job ended.
		g.load(0, g.file("v.csv", "~id,~label,more", "c,thing,1"))
		g.holds("vertex:a", "vertex:b", "vertex:a -link-> vertex:b", "thing:c more=1")
	}
}
