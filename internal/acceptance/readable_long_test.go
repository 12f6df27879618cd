//go:build long

package acceptance

import (
	"fmt"
	"testing"
)

func TestAHubIsReadableAfterAnUpdateOfItsSortKey(t *testing.T) {
	t.Parallel()
	const spokes, kept = 102_000, 7
	g := newTicketGraph(t)
	edges := func(n, at int) []string {
		rows := []string{"~from,~to,~label,at,serial:Int"}
		for i := range n {
			rows = append(rows, fmt.Sprintf("hub,t%d,sent,%d,%d", i, at, i))
		}
		return with(byImport, g.file("sent.csv", rows...), "--on-missing-vertex", "create")
	}
	g.load(0, edges(spokes+kept, 1)...)
	g.load(0, with(with(updating, "--edge-key", "serial"), edges(spokes, 2)...)...)
	g.answers("[1, 2].collect { g.V().has(keyProperty, 'hub').outE('sent').has('at', it).count().next() }", fmt.Sprint(kept, spokes))
}

func TestAnIndexIsReadableAfterAnUpdateOfAllThatShareAValue(t *testing.T) {
	t.Parallel()
	const n = 105_000
	g := newTicketGraph(t)
	g.load(0, with(byImport, g.tickets(n, "open", everyTicket))...)
	closing := with(updating, g.tickets(n, "closed", func(i int) bool { return i%50_000 != 1 }))

	g.load(2, with(byGremlin, closing...)...).says(`"open"`, "byState", "unreadable", "--engine cql")
	g.answers("g.V().has('state', 'closed').count()", "0")

	// A range could hide the entry of a job that has an earlier time, and is not delivered yet.
	late := with([]string{"--engine", "sstable", "--sstable-dir", "tables"}, g.file("late.csv", "~id,~label,state", "late,ticket,open"))
	g.load(0, with(late, "--deliver", "none")...)
	g.load(0, with(byImport, closing...)...).reports(counts{Existing: n - 3}, counts{})
	g.load(0, with(late, "--deliver", "import")...)
	g.answers(openTickets, "late t1 t100001 t50001")
	g.answers("g.V().has('state', 'closed').limit(3).count()", "3")
}
