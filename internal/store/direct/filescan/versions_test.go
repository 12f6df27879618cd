//go:build long

package filescan

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/store/direct"
	"jgload/internal/testing/testservers"
)

// nodes has a Cassandra for each format of SSTables.
var nodes = []struct {
	name, format, version string
	yaml                  map[string]any
}{
	{"4.0", "nb", "4.0.17", map[string]any{}},
	{"4.1", "nb", "4.1.10", map[string]any{}},
	{"5.0", "nb", "", map[string]any{}},
	{"5.0-oa", "oa", "", map[string]any{"storage_compatibility_mode": "NONE"}},
	{"5.0-bti", "da", "", map[string]any{"storage_compatibility_mode": "NONE", "sstable": map[string]any{"selected_format": "bti"}}},
}

func startNode(t *testing.T, version string, yaml map[string]any) *testservers.Cassandra {
	yaml["flush_compression"] = "table"
	return testservers.StartCassandra(t, testservers.CassandraOptions{Version: version, YAML: yaml})
}

// hasFile reports whether the node has an SSTable in a format, and with a compressor.
func hasFile(node *testservers.Node, tb *table, format, compressor string) bool {
	return slices.ContainsFunc(node.Files(tb.config.Keyspace, "edgestore", "Data.db"), func(path string) bool {
		info, err := os.ReadFile(strings.TrimSuffix(path, "Data.db") + "CompressionInfo.db")
		return strings.HasPrefix(filepath.Base(path), format) && (bytes.Contains(info, []byte(compressor)) || err != nil && compressor == "none")
	})
}

func TestBothWaysAgreeInEachFormat(t *testing.T) {
	for _, n := range nodes {
		t.Run(n.name, func(t *testing.T) {
			ring := startNode(t, n.version, n.yaml)
			node := ring.Nodes[0]
			tb := newTable(t, ring.Addresses(), ring.Port, 1, neverCompacts)
			files := tb.open(Options{Required: true})
			for _, compression := range compressions {
				tb.exec("ALTER TABLE edgestore WITH compression = " + compression.options)
				tb.writeAsALoad(30)
				tb.write(1500)
				tb.compare(files)
				if !hasFile(node, tb, n.format, compression.name) {
					t.Fatalf("the node wrote no file in the format %s with the compressor %s", n.format, compression.name)
				}
			}
			if n.format != "nb" {
				tb.exec("INSERT INTO edgestore (key, column1, value) VALUES (0x01, 0x02, 0x03) USING TTL 630005000") // until after 2038
			}

			tb.exec("ALTER TABLE edgestore WITH " + compactsSoon + " AND gc_grace_seconds = 0 AND compression = " + compressions[0].options)
			const rounds = 8
			for range rounds {
				tb.write(700)
				tb.compare(files)
			}
			if count := len(node.Files(tb.config.Keyspace, "edgestore", "Data.db")); count >= rounds {
				t.Errorf("the node has %d files, so it has not compacted", count)
			}
		})
	}
}

func TestBothWaysAgreeOnARingWithAStaleReplica(t *testing.T) {
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{
		Addresses: []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"}, YAML: map[string]any{"hinted_handoff_enabled": false},
	})
	for replicas := 1; replicas <= 2; replicas++ {
		tb := newTable(t, ring.Addresses(), ring.Port, replicas, compactsSoon)
		tb.writeAsALoad(100)
		tb.write(1000)
		tb.compare(tb.open(Options{Required: true}))
		overCQL := &countedScans{Reader: direct.New(tb.session)}
		forAWriter := tb.open(Options{Required: true, Repairs: true})
		forAWriter.Reader = overCQL
		tb.compare(forAWriter)
		if overCQL.count > 0 {
			t.Errorf("%d equal replicas were left to CQL to repair", replicas)
		}
	}

	// The second table's replicas forget deletions at once, so a read brings back what the stale one still has.
	tables := []*table{
		newTable(t, ring.Addresses()[:1], ring.Port, 3, neverCompacts),
		newTable(t, ring.Addresses()[:1], ring.Port, 3, neverCompacts+" AND gc_grace_seconds = 0"),
	}
	write := func() {
		for _, tb := range tables {
			tb.write(1500)
			tb.scan(tb.open(Options{Required: true}), everything) // which flushes
		}
	}
	write()
	ring.Nodes[2].Stop()
	write()
	ring.Nodes[2].Start()
	tables[0].compare(tables[0].open(Options{Required: true}))

	ring.Nodes[1].Stop() // Every quorum now has the stale replica.
	time.Sleep(2 * time.Second)
	for _, tb := range tables {
		files := tb.open(Options{Required: true})
		tb.compare(files)
		overCQL := &countedScans{Reader: direct.New(tb.session)}
		forAWriter := tb.open(Options{Required: true, Repairs: true})
		forAWriter.Reader = overCQL
		tb.compare(forAWriter)
		if overCQL.count == 0 {
			t.Error("a writer's scan did not have CQL repair the stale replica")
		}

		tb.session.Ring.Replicas = 1
		files.absent = slices.DeleteFunc(slices.Clone(tb.session.Ring.Nodes), func(n cassandra.Node) bool { return n.Address.String() == "127.0.0.3" })
		if slices.Equal(tb.scan(files, everything), tb.scan(direct.New(tb.session), everything)) {
			t.Error("the replica that was away has missed nothing, so the comparison shows nothing")
		}
	}
	ring.Nodes[1].Start()
}

func TestFilesAreFetchedOverTLS(t *testing.T) {
	const password = testservers.StorePassword
	a := testservers.NewAuthority(t, "IP:127.0.0.1")
	ring := startNode(t, "", map[string]any{"server_encryption_options": map[string]any{
		"internode_encryption": "all", "optional": false, "require_client_auth": true,
		"keystore": a.KeyStore, "keystore_password": password, "truststore": a.TrustStore, "truststore_password": password,
	}})
	tb := newTable(t, ring.Addresses(), ring.Port, 1, neverCompacts)
	tb.write(500)
	credentials, err := access.Stream.Load(access.Options{CAFile: a.CA, CertFile: a.Cert, KeyFile: a.Key})
	must(t, err)
	tb.compare(tb.open(Options{Required: true, TLS: credentials.TLS}))

	inTheClear := tb.open(Options{})
	tb.compare(inTheClear)
	if inTheClear.ScansFiles() {
		t.Error("a node that wants TLS seems to have streamed without it")
	}
}

func TestAStockLimitOnStreamingIsWeighed(t *testing.T) {
	ring := startNode(t, "", map[string]any{"stream_throughput_outbound": nil})
	tb := newTable(t, ring.Addresses(), ring.Port, 1, neverCompacts+" AND compression = {'enabled': false}")
	tb.exec("INSERT INTO edgestore (key, column1, value) VALUES (0x01, 0x, ?)", make([]byte, 6<<20))
	tb.scan(tb.open(Options{Required: true}), everything) // which flushes
	for workers, want := range map[int]string{2: "scan: sstable, at Cassandra's pace", 32: "scan: cql, as a node streams only 24 MiB"} {
		var heard string
		opt := Options{Workers: workers, TempDir: t.TempDir(), Memory: 64 << 20, Notice: func(text string) { heard += text }}
		reader, err := Open(t.Context(), direct.New(tb.session), tb.session, opt)
		must(t, err)
		cells := tb.scan(reader, everything)
		reader.Close()
		if len(cells) != 1 || !strings.HasPrefix(heard, want) {
			t.Errorf("with %d workers, got %d cells and heard %q, not %q", workers, len(cells), heard, want)
		}
	}
}
