//go:build servers

package acceptance

import (
	"encoding/base64"
	encoding "encoding/binary"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"

	"jgload/internal/janus"
	"jgload/internal/testing/testservers"
)

const ticketSource = `
- table: tickets
  vertices:
    ticket: {label: ticket, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: id, state: state}}`

// A job with a statement has the server make all its changes.
const ticketStatement = `
  statements:
    delete: ["g.addV('ticket').iterate()"]`

// followTickets returns the command of a sync that has loaded so many open tickets.
func followTickets(t *testing.T, source string, count int) (follower, []string) {
	f := follower{newTicketGraph(t), testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true, MariaDB: true}), "tickets"}
	f.sql("CREATE TABLE tickets (id VARCHAR(9) PRIMARY KEY, state VARCHAR(9)); INSERT INTO tickets " + numbers(count, "CONCAT('t', n), 'open'"))
	job := f.job(source)
	f.catchUp(0, job)
	return f, job
}

func TestASyncLeavesNoRowOfTombstonesAlone(t *testing.T) {
	t.Parallel()
	for name, source := range map[string]string{"directly": ticketSource, "through the server": ticketSource + ticketStatement} {
		t.Run(name, func(t *testing.T) {
			f, job := followTickets(t, source, 12_000)
			f.crowdIndexRow("open", 9)
			f.answers("g.V().has('state', 'open').count()", "12000")
			f.sql("UPDATE tickets SET state = 'closed' WHERE id <> 't7'")
			f.catchUp(0, job)
			f.answers(openTickets, "t7")
			f.answers("g.V().has('state', 'closed').count()", "11999")
		})
	}
}

func TestASyncsRangesWaitForAJobThatIsWriting(t *testing.T) {
	t.Parallel()
	f, job := followTickets(t, ticketSource, 12_000)
	sync := f.keepRunning(job)
	sync.await(sync.isLevel)
	late := with(byCQL, f.file("late.csv", "~id,~label,state", "late1,ticket,open", "late2,ticket,open"))
	f.halfWrite(late...)
	f.crowdIndexRow("open", 9)

	f.sql("UPDATE tickets SET state = 'closed' WHERE id <> 't7'")
	const waitsForTheJob = "could hide the cells of the job"
	isDone := func() bool { return sync.metric(`sync_changes_total{kind="update"}`) == 11_999 && sync.isLevel() }
	sync.await(func() bool { return strings.Contains(sync.stderr.String(), waitsForTheJob) || isDone() })
	f.load(0, with(late, "--shard", "1/2")...)
	sync.await(isDone)
	sync.interrupt().says(waitsForTheJob)
	f.answers(openTickets, "late1 late2 t7")
}

// storePlan leaves the ledger as a kill does that comes just after a plan was stored. The plan has a time, no cells,
// and the given records.
func (f follower) storePlan(records []byte) {
	tables, row := f.rawTables(), "sync/"+f.name
	var head []byte
	var state map[string]json.RawMessage
	must(f.t, tables.session.Query("SELECT value FROM jgload_ledger WHERE key = ? AND column1 = ?", row, "head").Scan(&head))
	must(f.t, json.Unmarshal(head, &state))
	state["pending"], _ = json.Marshal(map[string]any{"at": state["at"], "name": "last"})
	head, _ = json.Marshal(state)
	plan := encoding.BigEndian.AppendUint64([]byte{'c'}, uint64(time.Now().UnixMicro()|1))
	if records != nil {
		plan = append(janus.AppendField([]byte{'p'}, plan), records...)
	}
	const put = "UPDATE jgload_ledger SET value = ? WHERE key = ? AND column1 = ?"
	tables.exec(put, head, row, "head")
	tables.exec(put, base64.StdEncoding.EncodeToString(snappy.Encode(nil, plan)), row, "plan")
}

func TestARangeSparesTheLastChangesOfAStoppedSync(t *testing.T) {
	t.Parallel()
	f, job := followTickets(t, ticketSource, 300)
	f.storePlan(nil)
	f.crowdIndexRow("open", 340) // only a range that is later than these makes the row readable

	closing := with(byCQL, with(updating, f.tickets(300, "closed", func(i int) bool { return i != 7 }))...)
	f.load(2, closing...).says("unreadable", "the sync tickets", "--until-caught-up")
	f.catchUp(0, job)
	f.load(0, closing...)
	f.answers(openTickets, "t7")
}
