//go:build servers

package mysql

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"jgload/internal/testing/testservers"
	"jgload/parsers"
)

// Rows come with any watermark, are updated and go. The memory holds a few receipts, so the table is read in many passes.
func TestEachVersionOfARowIsTakenOnce(t *testing.T) {
	server := testservers.StartMySQL(t, testservers.MySQLOptions{MariaDB: true})
	address, err := ParseDSN(server.DSN)
	if err != nil {
		t.Fatal(err)
	}
	session, err := address.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	server.Exec(t, "CREATE TABLE keyed (id INT PRIMARY KEY, edge INT, note INT, at INT); CREATE VIEW unkeyed AS SELECT * FROM keyed")

	for _, table := range []string{"keyed", "unkeyed"} {
		server.Exec(t, "DELETE FROM keyed")
		source := Source{SQL: parsers.SQL{Table: table, Watermark: "at"}, Columns: []string{"edge", "note"}}
		random := rand.New(rand.NewPCG(1, 2))
		var receipts bytes.Buffer
		var last *Mark
		present := map[int]bool{}
		for round := range 12 {
			var rows, updated int64
			for _, id := range random.Perm(40)[:10] {
				switch {
				case !present[id]:
					at := []string{"NULL", "1", "2", fmt.Sprint(round)}[random.IntN(4)]
					server.Exec(t, fmt.Sprintf("INSERT keyed VALUES (%d, %d, 0, %s)", id, round, at))
					present[id] = true
					rows++
				case random.IntN(3) == 0:
					server.Exec(t, fmt.Sprint("DELETE FROM keyed WHERE id = ", id))
					present[id] = false
				default:
					server.Exec(t, fmt.Sprintf("UPDATE keyed SET note = %d WHERE id = %d", round, id))
					rows++
					updated++
				}
			}
			if table == "unkeyed" {
				updated = 0
			}
			old := bytes.Clone(receipts.Bytes())
			taken, err := session.CopyNew(t.Context(), source, Increment{
				After: last, OldReceipts: func() io.Reader { return bytes.NewReader(old) }, OldSize: int64(len(old)), Memory: 10 * heldSize,
				EdgeColumns: []string{"edge"}, Rows: io.Discard, Updated: io.Discard, Receipts: &receipts,
			})
			if err != nil || taken.Rows != rows || taken.Updated != updated {
				t.Fatalf("%s, round %d: took %+v (%v), want %d rows of which %d are updated", table, round, taken, err, rows, updated)
			}
			last = &taken.Mark
		}
	}
}
