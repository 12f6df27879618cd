//go:build long

package filescan

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"jgload/internal/client/streaming"
	"jgload/internal/sstable/fetched"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/store"
	"jgload/internal/store/direct"
)

var recordTo = flag.String("record", "", "the folder to which TestRecordStreams writes; by default a temporary one")

// TestRecordStreams makes the testdata of package fetched: what real nodes stream, beside what they answer over CQL.
func TestRecordStreams(t *testing.T) {
	dir := *recordTo
	if dir == "" {
		dir = t.TempDir()
	}
	for _, n := range []int{1, 3, 4} {
		t.Run(nodes[n].name, func(t *testing.T) {
			ring := startNode(t, nodes[n].version, nodes[n].yaml)
			for i, compression := range compressions {
				if i > 0 && nodes[n].format != "nb" {
					break
				}
				tb := newTable(t, ring.Addresses(), ring.Port, 1, neverCompacts+" AND compression = "+compression.options)
				tb.keys, tb.largestValue = 4, 1500
				tb.writeAsALoad(3)
				tb.write(40)
				tb.scan(tb.open(Options{Required: true}), everything) // which flushes
				tb.write(40)
				name := filepath.Join(dir, nodes[n].format+"-"+compression.name)
				tb.record(name+"-whole.json", everything.Tokens)
				tb.record(name+"-sections.json", store.TokenRange{First: math.MinInt64 / 2, Last: math.MaxInt64})
			}
		})
	}
}

func (tb *table) record(path string, tokens store.TokenRange) {
	t := tb.t
	time.Sleep(time.Until(tb.expired))
	recorded := sstabletest.Recording{First: tokens.First, Last: tokens.Last, Now: time.Now()}
	must(t, direct.New(tb.session).Scan(t.Context(), store.Scan{Tokens: tokens, Detail: store.WithTTLs}, func(c *store.Cell) bool {
		recorded.Cells = append(recorded.Cells, describe(c))
		return true
	}))
	id, _, err := tb.session.TableID(t.Context(), "edgestore")
	must(t, err)
	spool, err := fetched.NewSpool(t.TempDir())
	must(t, err)
	defer spool.Close()
	var fetcher streaming.Fetcher
	defer fetcher.Close()
	var mu sync.Mutex
	must(t, fetcher.Fetch(t.Context(), streaming.Request{
		Node: tb.session.Ring.Nodes[0].StorageEndpoint(), Keyspace: tb.config.Keyspace, Table: "edgestore", TableID: id,
		Ranges: []streaming.Range{{Left: max(tokens.First, math.MinInt64+1) - 1, Right: tokens.Last}},
		Receive: func(in io.Reader) error {
			var file bytes.Buffer
			_, err := fetched.Receive(io.TeeReader(in, &file), spool)
			mu.Lock()
			defer mu.Unlock()
			recorded.Files = append(recorded.Files, file.Bytes())
			return err
		},
	}))
	if len(recorded.Files) != 2 || len(recorded.Cells) == 0 {
		t.Fatalf("%s would have %d files and %d cells; choose another -seed", path, len(recorded.Files), len(recorded.Cells))
	}
	text, err := json.MarshalIndent(recorded, "", " ")
	must(t, err)
	must(t, os.WriteFile(path, append(text, '\n'), 0o644))
}
