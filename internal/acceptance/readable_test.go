//go:build servers

package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const ticketSchema = `
vertexLabels: [ticket]
edgeLabels: {sent: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  state: {type: String}
  at: {type: Integer}
indexes:
  byKey: {keys: [bulkLoader.vertex.id], unique: true}
  byState: {keys: [state]}
edgeIndexes:
  byTime: {label: sent, keys: [at]}
`

// newTicketGraph gives up on a commit soon, since a deletion by range waits for that.
func newTicketGraph(t *testing.T) *graph {
	g := newGraph(t, "storage.write-time=4000")
	g.applySchema(ticketSchema)
	return g
}

// tickets writes a file that gives a state to those of the first n tickets that pass a test.
func (g *graph) tickets(n int, state string, chosen func(i int) bool) string {
	rows := []string{"~id,~label,state"}
	for i := range n {
		if chosen(i) {
			rows = append(rows, fmt.Sprintf("t%d,ticket,%s", i, state))
		}
	}
	return g.file(state+".csv", rows...)
}

func everyTicket(int) bool { return true }

const openTickets = "g.V().has('state', 'open').values(keyProperty).order()"

// crowdIndexRow puts tombstones after each entry for a value, as JanusGraph does when it drops the vertices in between.
func (g *graph) crowdIndexRow(value string, each int) {
	tables := g.rawTables()
	var row string
	var columns [][]byte
	for _, c := range tables.cellsOf("graphindex") {
		if strings.Contains(c.key, value[:len(value)-1]) { // the last letter of a String is marked
			row = c.key
			for i := range each {
				columns = append(columns, fmt.Append([]byte(c.column), i))
			}
		}
	}
	for some := range slices.Chunk(columns, 1000) {
		tables.exec("DELETE FROM graphindex WHERE key = ? AND column1 IN ?", row, some)
	}
}

func TestASmallUpdateCountsTheTombstonesThatAreThere(t *testing.T) {
	t.Parallel()
	g := newTicketGraph(t)
	g.load(0, g.tickets(300, "open", everyTicket))
	g.crowdIndexRow("open", 333)
	g.answers("g.V().has('state', 'open').count()", "300")
	closing := with(updating, g.tickets(300, "closed", func(i int) bool { return i != 7 }))
	g.load(2, with(byGremlin, closing...)...).says("byState", "unreadable")

	// The application adds an entry to the row while the job is under way.
	p := g.start(loadCommand(with(byCQL, closing...))...)
	g.query("g.addV('ticket').property(keyProperty, 'new').property('state', 'open').iterate()")
	p.exits(0)
	g.answers(openTickets, "new t7")
	g.verifies()
}

// No page passes all the tombstones while the job's cells lie between them.
func TestAnUndoLeavesNoRowOfTombstonesAlone(t *testing.T) {
	t.Parallel()
	g := newTicketGraph(t)
	g.load(0, g.file("first.csv", "~id,~label,state", "first,ticket,open"))
	g.load(0, with(byImport, g.tickets(12_000, "open", everyTicket))...)
	g.crowdIndexRow("open", 9)
	g.answers("g.V().has('state', 'open').count()", "12001")
	g.undo("last")
	g.answers(openTickets, "first")
}
