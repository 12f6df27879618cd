//go:build servers

package direct_test

import (
	"bytes"
	"cmp"
	"strconv"
	"testing"

	"jgload/internal/client/cassandra"
	"jgload/internal/store"
	"jgload/internal/store/direct"
	"jgload/internal/testing/testgraph"
)

func connectToNewGraph(t *testing.T) *cassandra.Session {
	g := testgraph.New(t)
	address := g.Query(t, `
		def config = graph.configuration.configuration, option = org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration
		[config.get(option.STORAGE_HOSTS)[0], (config.has(option.STORAGE_PORT) ? config.get(option.STORAGE_PORT) : 9042) as String]`, nil)
	port, _ := strconv.Atoi(address[1].(string))
	session, err := cassandra.Connect(t.Context(), cassandra.Config{Hosts: []string{address[0].(string)}, Port: port, Keyspace: g.Keyspace})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func TestRowsOfMoreThanAPageComeWholeAndOnce(t *testing.T) {
	session := connectToNewGraph(t)
	want := map[string]int{"a": 3000, "c": 2000, "d": 1, "e": 6000}
	for key, count := range want {
		var columns [][]byte
		for i := range count {
			columns = append(columns, []byte(strconv.Itoa(i)))
		}
		if err := session.Exec(t.Context(), `UPDATE edgestore SET value = 0x WHERE key = ? AND column1 IN ?`, []byte(key), columns); err != nil {
			t.Fatal(err)
		}
	}
	keys := bytes.Fields([]byte("e d c b a"))
	for _, limit := range []int{0, 2500, 4000} {
		got := map[string]int{}
		err := direct.New(session).Rows(t.Context(), "edgestore", keys, store.Slice{Limit: limit}, func(c *store.Cell) bool {
			got[string(c.Key)]++
			return true
		})
		for key, count := range want {
			if err != nil || got[key] != min(count, cmp.Or(limit, count)) {
				t.Errorf("with the limit %d, the row %s has %d cells: %v", limit, key, got[key], err)
			}
		}
	}
}

func TestWriteMarkChangesOnlyWithTheTable(t *testing.T) {
	session := connectToNewGraph(t)
	mark := func() string {
		mark, err := session.WriteMark(t.Context(), "edgestore")
		if err != nil {
			t.Fatal(err)
		}
		return mark
	}
	before := mark()
	for _, step := range []struct {
		statement string
		changes   bool
	}{
		{`SELECT * FROM edgestore`, false},
		{`INSERT INTO graphindex (key, column1, value) VALUES (0x01, 0x01, 0x)`, false},
		{`INSERT INTO edgestore (key, column1, value) VALUES (0x01, 0x01, 0x)`, true},
		{`DELETE FROM edgestore WHERE key = 0x01`, true},
		{`TRUNCATE edgestore`, true},
	} {
		if err := session.Exec(t.Context(), step.statement); err != nil {
			t.Fatal(err)
		}
		after := mark()
		if (after != before) != step.changes {
			t.Errorf("%s: the mark goes from %q to %q", step.statement, before, after)
		}
		before = after
	}
}
