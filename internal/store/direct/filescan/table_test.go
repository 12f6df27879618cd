//go:build servers

package filescan

import (
	"crypto/rand"
	"flag"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/store"
	"jgload/internal/store/direct"
)

var seed = flag.Uint64("seed", 0, "the seed of the random writes")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// table is an edgestore in a keyspace of its own, which gets random writes.
type table struct {
	t       *testing.T
	config  cassandra.Config
	session *cassandra.Session
	random  *mathrand.Rand

	keys, largestValue int
	clock              int64     // near which the next timestamps lie
	expired            time.Time // when the short TTLs are over
}

func newTable(t *testing.T, hosts []string, port, replicas int, options string) *table {
	t.Logf("to repeat this, give -seed %d", *seed)
	admin, err := cassandra.Connect(t.Context(), cassandra.Config{Hosts: hosts, Port: port, Keyspace: "system"})
	must(t, err)
	t.Cleanup(admin.Close)
	name := "filescan_" + strings.ToLower(rand.Text()[:10])
	const create = "CREATE KEYSPACE %s WITH replication = {'class': 'SimpleStrategy', 'replication_factor': %d}"
	must(t, admin.Exec(t.Context(), fmt.Sprintf(create, name, replicas)))
	t.Cleanup(func() { admin.Query("DROP KEYSPACE " + name).Exec() })
	const columns = ".edgestore (key blob, column1 blob, value blob, PRIMARY KEY (key, column1)) WITH read_repair = 'NONE' AND "
	must(t, admin.Exec(t.Context(), "CREATE TABLE "+name+columns+options))

	tb := &table{
		t: t, config: cassandra.Config{Hosts: hosts, Port: port, Keyspace: name}, random: mathrand.New(mathrand.NewPCG(*seed, 17)),
		keys: 60, largestValue: 100_000, clock: 1_700_000_000_000_000,
	}
	tb.connect()
	return tb
}

func (tb *table) connect() {
	session, err := cassandra.Connect(tb.t.Context(), tb.config)
	must(tb.t, err)
	tb.t.Cleanup(session.Close)
	tb.session = session
}

func (tb *table) exec(statement string, values ...any) {
	tb.t.Helper()
	must(tb.t, tb.session.Exec(tb.t.Context(), statement, values...))
}

// column gives few enough that writes meet, among them the empty one, prefixes of others, and some whose size takes two bytes.
func (tb *table) column() []byte {
	column := make([]byte, []int{0, 1, 1, 2, 2, 2, 2, 200}[tb.random.IntN(8)])
	for i := range min(len(column), 2) {
		column[i] = []byte{0, 1, 0x7f, 0x80, 0xff}[tb.random.IntN(5)]
	}
	return column
}

func (tb *table) value() []byte {
	size := []int{0, 1, 1, 8, 20, 120, 130}[tb.random.IntN(7)]
	if tb.random.IntN(100) == 0 {
		size = tb.random.IntN(tb.largestValue)
	}
	value := make([]byte, size)
	spread := []int{2, 256}[tb.random.IntN(2)] // Some chunks compress, and some do not.
	for i := range value {
		value[i] = byte(tb.random.IntN(spread) * 0x81)
	}
	return value
}

// ttl is none, one that is over by the next comparison, or one that outlasts the test.
func (tb *table) ttl() int {
	ttl := []int{0, 0, 0, 0, 0, 1, 100_000, 200_000}[tb.random.IntN(8)]
	if ttl == 1 {
		tb.expired = time.Now().Add(1500 * time.Millisecond)
	}
	return ttl
}

// write makes so many changes of every kind. Their timestamps often tie, or go back.
func (tb *table) write(changes int) {
	for range changes {
		key := fmt.Appendf(nil, "key %d", tb.random.IntN(tb.keys))
		tb.clock += int64(tb.random.IntN(100) / 98)
		at := tb.clock + int64(tb.random.IntN(4)) - []int64{0, 0, 0, 1 << 40}[tb.random.IntN(4)]
		const row, remove = " WHERE key = ? AND column1 = ?", "DELETE FROM edgestore USING TIMESTAMP ?"
		after := " AND column1 " + []string{">", ">="}[tb.random.IntN(2)] + " ?"
		before := " AND column1 " + []string{"<", "<="}[tb.random.IntN(2)] + " ?"
		switch kind := tb.random.IntN(100); {
		case kind < 66:
			const insert = "INSERT INTO edgestore (key, column1, value) VALUES (?, ?, ?) USING TIMESTAMP ? AND TTL ?"
			tb.exec(insert, key, tb.column(), tb.value(), at, tb.ttl())
		case kind < 76:
			tb.exec("UPDATE edgestore USING TIMESTAMP ? AND TTL ? SET value = ?"+row, at, tb.ttl(), tb.value(), key, tb.column())
		case kind < 78:
			tb.exec("INSERT INTO edgestore (key, column1) VALUES (?, ?) USING TIMESTAMP ? AND TTL ?", key, tb.column(), at, tb.ttl())
		case kind < 82:
			tb.exec("DELETE value FROM edgestore USING TIMESTAMP ?"+row, at, key, tb.column())
		case kind < 90:
			tb.exec(remove+row, at, key, tb.column())
		case kind < 97:
			tb.exec(remove+" WHERE key = ?"+after+before, at, key, tb.column(), tb.column())
		case kind < 98:
			tb.exec(remove+" WHERE key = ?"+after, at, key, tb.column())
		case kind < 99:
			tb.exec(remove+" WHERE key = ?"+before, at, key, tb.column())
		default:
			tb.exec(remove+" WHERE key = ?", at, key)
		}
	}
}

// writeAsALoad adds rows that nothing else touches.
func (tb *table) writeAsALoad(rows int) {
	for range rows {
		key := fmt.Appendf(nil, "loaded %d", tb.random.Int())
		for range 5 {
			at := tb.clock + int64(tb.random.IntN(300))
			tb.exec("INSERT INTO edgestore (key, column1, value) VALUES (?, ?, ?) USING TIMESTAMP ?", key, tb.column(), tb.value(), at)
		}
	}
}

func (tb *table) open(opt Options) *Reader {
	opt.TempDir = tb.t.TempDir()
	opt.Workers = 2
	if opt.Memory == 0 {
		opt.Memory = 64 << 20
	}
	if opt.Notice == nil {
		opt.Notice = func(string) {}
	}
	isRequired := opt.Required
	opt.Required = true // whatever the table's size
	reader, err := Open(tb.t.Context(), direct.New(tb.session), tb.session, opt)
	must(tb.t, err)
	tb.t.Cleanup(reader.Close)
	reader.opt.Required = isRequired
	return reader
}

func describe(c *store.Cell) string { return sstabletest.Describe((*sstabletest.Cell)(c)) }

func (tb *table) scan(by store.Reader, scan store.Scan) (cells []string) {
	tb.t.Helper()
	scan.Table = janus.EdgeStore
	scan.Detail = store.WithTTLs
	must(tb.t, by.Scan(tb.t.Context(), scan, func(c *store.Cell) bool {
		cells = append(cells, describe(c))
		return true
	}))
	return cells
}

var everything = store.Scan{Tokens: store.SplitRing(1)[0]}

// compare scans both ways. A node sends its files whole for the whole ring, and in sections for a part of it.
func (tb *table) compare(files store.Reader) {
	tb.t.Helper()
	time.Sleep(time.Until(tb.expired))
	cut := tb.random.Int64N(math.MaxInt64) - math.MaxInt64/2
	low, high := store.TokenRange{First: math.MinInt64, Last: cut}, store.TokenRange{First: cut + 1, Last: math.MaxInt64}
	scans := []store.Scan{
		everything, {Tokens: low}, {Tokens: high},
		{Tokens: low, Until: store.Next(tb.column())}, {Tokens: high, Columns: [][]byte{{0x80}, {1, 0xff}, {0}}},
	}
	for i, scan := range scans {
		want := tb.scan(direct.New(tb.session), scan)
		if i == 0 && len(want) == 0 {
			tb.t.Fatal("the table is empty, so the comparison shows nothing")
		}
		if diff := cmp.Diff(want, tb.scan(files, scan)); diff != "" {
			tb.t.Fatalf("the scan %+v differs (-CQL +files):\n%s", scan, diff)
		}
	}
}

// compressions has all that Cassandra has. Small chunks make rows and sections cross them.
var compressions = []struct{ name, options string }{
	{"LZ4Compressor", "{'class': 'LZ4Compressor', 'chunk_length_in_kb': 1}"},
	{"none", "{'enabled': false}"},
	{"ZstdCompressor", "{'class': 'ZstdCompressor', 'chunk_length_in_kb': 64}"},
	{"SnappyCompressor", "{'class': 'SnappyCompressor', 'chunk_length_in_kb': 1, 'min_compress_ratio': 1.7}"},
	{"DeflateCompressor", "{'class': 'DeflateCompressor', 'chunk_length_in_kb': 2}"},
	{"NoopCompressor", "{'class': 'NoopCompressor', 'chunk_length_in_kb': 4}"},
}

const (
	// compactsSoon merges files while the scans run, each of which flushes one more.
	compactsSoon  = "compaction = {'class': 'SizeTieredCompactionStrategy', 'min_threshold': 3}"
	neverCompacts = "compaction = {'class': 'SizeTieredCompactionStrategy', 'enabled': false}"
)
