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

// writesTo is the node's count of writes to a table over CQL.
func (g *graph) writesTo(table string) (writes int64) {
	const query = "SELECT count FROM system_views.local_write_latency WHERE keyspace_name = ? AND table_name = ?"
	must(g.t, g.rawTables().session.Query(query, g.Keyspace, table).Scan(&writes))
	return writes
}

// Without ranges the row would have over 100,000 tombstones. The files also delete single entries, and the cells of edges.
func TestAnUpdateDeliversItsDeletionsAsSSTables(t *testing.T) {
	t.Parallel()
	for name, way := range map[string][]string{"import": byImport, "stream": byStream} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newTicketGraph(t)
			sent := func(at int) string { return g.file("sent.csv", "~from,~to,~label,at", fmt.Sprint("t1,t2,sent,", at)) }
			g.load(0, with(byImport, g.tickets(300, "open", everyTicket), sent(1), g.file("odd.csv", "~id,~label,state", "t300,ticket,odd"))...)
			g.crowdIndexRow("open", 333)
			closing := g.tickets(301, "closed", func(i int) bool { return i != 7 })
			writes := g.writesTo("graphindex")
			r := g.load(0, slices.Concat(way, updating, []string{"--rescan", "--scan", "sstable", closing, sent(2)})...).loadResult()
			if r.Vertices.Updated != 300 || r.Edges.Updated != 1 || r.ValuesUpdated != 301 {
				t.Errorf("the result is %+v", r)
			}
			if now := g.writesTo("graphindex"); now != writes {
				t.Errorf("the job made %d writes over CQL", now-writes)
			}
			g.answers(openTickets, "t7")
			g.answers("['odd', 'closed'].collect { g.V().has('state', it).count().next() }", "0 300")
			g.answers("[1, 2].collect { g.V().has(keyProperty, 't1').outE('sent').has('at', it).count().next() }", "0 1")
			g.verifies()
		})
	}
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
