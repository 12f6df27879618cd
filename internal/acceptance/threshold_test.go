//go:build long

package acceptance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"jgload/internal/client/cassandra"
	"jgload/internal/store"
	"jgload/internal/store/direct"
	"jgload/internal/testing/testservers"
)

func TestALowTombstoneThreshold(t *testing.T) {
	node := testservers.StartCassandra(t, testservers.CassandraOptions{
		YAML: map[string]any{"tombstone_failure_threshold": 400, "tombstone_warn_threshold": 50},
	})
	g := newGraph(t, node.GraphSettings("storage.write-time=4000")...)
	g.applySchema(ticketSchema)
	const n = 1500
	g.load(0, with(byCQL, g.tickets(n, "open", everyTicket))...)
	closing := func(chosen func(int) bool) []string {
		return with(with(updating, byCQL...), g.tickets(n, "closed", chosen))
	}

	// No range helps where every other entry stays.
	half := closing(func(i int) bool { return i%2 == 0 })
	for _, flags := range [][]string{nil, {"--shard", "0/2"}} {
		g.load(2, with(half, flags...)...).says("byState", "unreadable", "allows 400", "tombstone_failure_threshold")
	}
	g.answers("g.V().has('state', 'open').count()", fmt.Sprint(n))

	// Nothing blocks the graph, and small jobs do not add up to an unreadable row.
	for job, code := range []int{0, 0, 2} {
		g.load(code, closing(func(i int) bool { return i%10 == 3*job })...)
	}
	g.answers("g.V().has('state', 'open').count()", fmt.Sprint(n*8/10))
	for _, shard := range []string{"0/2", "1/2"} {
		g.load(0, with(closing(func(i int) bool { return i != 401 }), "--shard", shard)...)
	}
	g.answers(openTickets, "t401")
	g.verifies()

	session, err := cassandra.Connect(t.Context(), cassandra.Config{Hosts: node.Addresses(), Port: node.Port, Keyspace: g.Keyspace})
	must(t, err)
	defer session.Close()
	readsEqualAModel(t, session)
}

// readsEqualAModel fills a table with runs of live and of deleted cells, and reads it in every way.
func readsEqualAModel(t *testing.T, session *cassandra.Session) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	check := func(err error) {
		t.Helper()
		must(t, err)
	}
	check(session.Exec(ctx, "CREATE TABLE cells (key blob, column1 blob, value blob, PRIMARY KEY (key, column1))"))
	column := func(i int) []byte { return fmt.Appendf(nil, "a long prefix %05d", i) }
	var keys [][]byte
	live := map[string][][]byte{}
	for row := range 12 {
		key := fmt.Append(nil, "row", row)
		keys = append(keys, key)
		for i, runs := 0, random.IntN(6); runs > 0; runs-- {
			dead := [][]byte{{0}}
			for range []int{0, 150, 450}[random.IntN(3)] {
				dead = append(dead, column(i))
				i++
			}
			check(session.Exec(ctx, "DELETE FROM cells WHERE key = ? AND column1 IN ?", key, dead))
			for range random.IntN(4) {
				check(session.Exec(ctx, "INSERT INTO cells (key, column1, value) VALUES (?, ?, 0x01)", key, column(i)))
				live[string(key)] = append(live[string(key)], column(i))
				i++
			}
		}
	}

	cluster := direct.New(session)
	type yielder = func(*store.Cell) bool
	ring, middle := store.SplitRing(1)[0], column(700)
	var listed [][]byte
	for i := 100; i < 620; i++ {
		listed = append(listed, column(i))
	}
	for name, test := range map[string]struct {
		read  func(yielder) error
		has   func(column []byte) bool
		limit int
	}{
		"a scan": {read: func(y yielder) error {
			return cluster.ScanTable(ctx, "cells", store.Scan{Tokens: ring, Detail: store.WithTimes}, y)
		}},
		"a scan of the first columns": {
			read: func(y yielder) error {
				return cluster.ScanTable(ctx, "cells", store.Scan{Tokens: ring, Until: middle}, y)
			},
			has: func(c []byte) bool { return bytes.Compare(c, middle) < 0 },
		},
		"a scan of listed columns": {
			read: func(y yielder) error {
				return cluster.ScanTable(ctx, "cells", store.Scan{Tokens: ring, Columns: listed, Detail: store.WithTimes}, y)
			},
			has: func(c []byte) bool { return bytes.Compare(c, column(100)) >= 0 && bytes.Compare(c, column(620)) < 0 },
		},
		"rows": {read: func(y yielder) error { return cluster.Rows(ctx, "cells", keys, store.Slice{}, y) }},
		"the start of rows": {
			read:  func(y yielder) error { return cluster.Rows(ctx, "cells", keys, store.Slice{Limit: 4}, y) },
			limit: 4,
		},
	} {
		got := map[string][][]byte{}
		check(test.read(func(c *store.Cell) bool {
			got[string(c.Key)] = append(got[string(c.Key)], slices.Clone(c.Column))
			return true
		}))
		for _, key := range keys {
			want := slices.DeleteFunc(slices.Clone(live[string(key)]), func(c []byte) bool { return test.has != nil && !test.has(c) })
			if test.limit > 0 {
				want = want[:min(len(want), test.limit)]
			}
			if !slices.EqualFunc(got[string(key)], want, bytes.Equal) {
				t.Errorf("%s gives %q for %s, want %q", name, got[string(key)], key, want)
			}
		}
	}
	found := 0
	check(cluster.Keys(ctx, "cells", ring, 100, func([]byte, int64) { found++ }))
	if found != len(live) {
		t.Errorf("found %d keys, want %d", found, len(live))
	}
}
