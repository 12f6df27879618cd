//go:build servers

package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/client/cassandra"
	"jgload/internal/graph"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/store/direct"
	"jgload/internal/testing/testgraph"
	"jgload/internal/work"
)

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("the error is %v, want %v", err, want)
	}
}

func TestLedger(t *testing.T) {
	ctx := t.Context()
	session := connect(t, testgraph.New(t))
	table := session.Table("jgload_ledger")
	read := func(t *testing.T) *ledger.Ledger {
		l, err := ledger.Read(ctx, direct.New(session).LedgerTable())
		wantError(t, err, nil)
		return l
	}
	first, rival := read(t), read(t)
	wantError(t, first.Create(ctx), nil)
	wantError(t, rival.Create(ctx), nil)
	job := &ledger.Job{ID: "a", Timestamp: 1<<60 + 1, VertexIDs: ids.Pool{{Start: 1, Count: 10}}, Parts: [janus.Tables]int{4, 1}}

	t.Run("a process with a stale view changes nothing", func(t *testing.T) {
		wantError(t, first.Save(ctx, job, ledger.Writing), nil)
		wantError(t, rival.Save(ctx, &ledger.Job{ID: "b"}, ledger.Writing), ledger.ErrOvertaken)
		held := first.Holder()
		wantError(t, held(ctx), nil)

		heir := read(t)
		if diff := cmp.Diff([]*ledger.Job{job}, heir.Jobs); diff != "" || heir.HalfWritten() == nil {
			t.Fatalf("half written: %v; jobs (-want +got):\n%s", heir.HalfWritten(), diff)
		}
		wantError(t, heir.Save(ctx, heir.HalfWritten(), ledger.Writing), nil)
		wantError(t, held(ctx), ledger.ErrOvertaken)
		wantError(t, first.Save(ctx, job, ledger.Done), ledger.ErrOvertaken)

		wantError(t, heir.Save(ctx, &ledger.Job{ID: "c"}, ledger.Planned), nil)
		if read(t).HalfWritten() == nil {
			t.Error("planning another job unblocked the graph")
		}
		wantError(t, heir.Save(ctx, heir.Find("a"), ledger.Done), nil)
		if l := read(t); l.HalfWritten() != nil || l.Find("last").ID != "a" || l.Find("a").State != ledger.Done {
			t.Errorf("half written: %v; last: %v", l.HalfWritten(), l.Find("last"))
		}
	})

	t.Run("a part is listed once", func(t *testing.T) {
		d := ledger.Delivery{Table: janus.GraphIndex, Index: 3, Samples: []store.Sample{{Key: []byte{0xff}, Column: []byte{0}, ValueCRC: 7}}}
		wantError(t, errors.Join(first.AddDelivery(ctx, job, d), first.AddDelivery(ctx, job, d)), nil)
		got, err := first.Deliveries(ctx, job)
		if diff := cmp.Diff([]ledger.Delivery{d}, got); err != nil || diff != "" {
			t.Errorf("error %v; (-want +got):\n%s", err, diff)
		}
	})

	t.Run("key lists", func(t *testing.T) {
		var want, got []stored.Vertex
		var block ledger.KeyBlock
		listing := read(t)
		wantError(t, listing.Save(ctx, job, ledger.Writing), nil)
		writer := listing.NewKeyList()
		for i := range uint64(3000) {
			want = append(want, stored.Vertex{ID: i * 0x9e3779b97f4a7c15 >> 1, LabelID: i % 3 * 525, Key: fmt.Append(nil, strings.Repeat("k", int(i%300)), i)})
			if block.Add(want[i]) {
				wantError(t, writer.Write(ctx, block.Finish()), nil)
			}
		}
		wantError(t, writer.Write(ctx, block.Finish()), nil)
		list := writer.List()
		collect := func(v stored.Vertex) {
			v.Key = slices.Clone(v.Key)
			got = append(got, v)
		}
		for number := range list.Blocks {
			wantError(t, first.ReadKeyBlock(ctx, list, number, collect), nil)
		}
		wantError(t, first.ReadKeyBlock(ctx, list, list.Blocks, collect), ledger.ErrKeyListGone)

		block.Add(want[1])
		damaged := block.Finish()
		damaged[len(damaged)-1]++
		wantError(t, writer.Write(ctx, damaged), nil)
		wantError(t, first.ReadKeyBlock(ctx, list, list.Blocks, collect), ledger.ErrKeyListGone)
		if list.Blocks < 2 || !slices.EqualFunc(want, got, func(a, b stored.Vertex) bool {
			return a.ID == b.ID && a.LabelID == b.LabelID && slices.Equal(a.Key, b.Key)
		}) {
			t.Errorf("%d blocks give %d vertices that are not the %d written", list.Blocks, len(got), len(want))
		}

		job.State, job.Keys = ledger.Done, &ledger.Keys{Lists: []ledger.KeyList{list}}
		wantError(t, first.DropKeyLists(ctx, job), nil)
		wantError(t, first.ReadKeyBlock(ctx, list, list.Blocks-1, collect), nil)
		job.State = ledger.Undone
		wantError(t, first.DropKeyLists(ctx, job), nil)
		wantError(t, first.ReadKeyBlock(ctx, list, list.Blocks-1, collect), ledger.ErrKeyListGone)
	})

	t.Run("shards hold a job together, and each is held by one process", func(t *testing.T) {
		wantError(t, read(t).Save(ctx, job, ledger.Writing), nil)
		take := func(shard int) func(context.Context) error {
			held, err := read(t).TakeShard(ctx, job, shard)
			wantError(t, err, nil)
			return held
		}
		zero, one, heir := take(0), take(1), take(1)
		wantError(t, errors.Join(zero(ctx), heir(ctx)), nil)
		wantError(t, one(ctx), ledger.ErrOvertaken)
		wantError(t, read(t).Save(ctx, job, ledger.Abandoned), nil)
		wantError(t, zero(ctx), ledger.ErrOvertaken)
	})

	t.Run("a lock has one holder, and the same shard takes it over", func(t *testing.T) {
		var inside atomic.Int32
		var group sync.WaitGroup
		for shard := range 3 {
			group.Go(func() {
				unlock, err := first.Lock(ctx, "test", shard, func() {})
				if err != nil {
					t.Error(err)
					return
				}
				defer unlock()
				if inside.Add(1) > 1 {
					t.Error("two shards have the lock")
				}
				time.Sleep(100 * time.Millisecond)
				inside.Add(-1)
			})
		}
		group.Wait()
		for range 2 {
			unlock, err := first.Lock(ctx, "test", 0, func() { t.Error("a shard waits for itself") })
			wantError(t, err, nil)
			defer unlock()
		}
	})

	t.Run("a newer version is refused", func(t *testing.T) {
		wantError(t, session.Exec(ctx, `UPDATE `+table+` SET value = ? WHERE key = ? AND column1 = ? IF EXISTS`, `{"version":3}`, "jobs", "head"), nil)
		_, err := ledger.Read(ctx, direct.New(session).LedgerTable())
		if _, ok := errors.AsType[*work.Refusal](err); !ok {
			t.Errorf("the error is %v, want a refusal", err)
		}
	})
}

func connect(t *testing.T, g *testgraph.Graph) *cassandra.Session {
	opened, err := graph.Connection{GremlinURL: g.URL, Graph: g.Name}.Open(t.Context(), graph.ToReadDirectly, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	return opened.Cluster().Session
}
