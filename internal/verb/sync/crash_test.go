package sync

import (
	"encoding/json"
	"testing"

	"jgload/internal/store"
	"jgload/internal/store/memory"
	"jgload/internal/verb/sync/position"
)

// crashAfterRestart has Cassandra crash soon after the sync has stored a new beginning, and so take that back.
func (r *rig) crashAfterRestart(isRestarted func(position.State) bool, meanwhile func()) (hasCrashed *bool) {
	table := r.graph.Connect().LedgerTable
	var before []byte
	hasCrashed = new(bool)
	r.graph.BeforeChange(func(c memory.Change) error {
		key := string(c.Key)
		if key != store.SyncRowPrefix+"shop.orders" {
			return nil
		}
		head, err := table.Cell(r.t.Context(), key, store.HeadColumn)
		r.must(err)
		var state position.State
		if head == nil || json.Unmarshal(head, &state) != nil || !isRestarted(state) {
			before = head
			return nil
		}
		r.graph.BeforeChange(nil)
		r.must(table.Put(r.t.Context(), key, store.HeadColumn, before))
		*hasCrashed = true
		meanwhile()
		return memory.ErrInterrupted
	})
	return hasCrashed
}

func TestACrashDoesNotCancelANewSnapshot(t *testing.T) {
	withShop(t, func(r *rig) {
		r.runUnlogged("users 1 anna a@x")
		hasCrashed := r.crashAfterRestart(func(s position.State) bool { return s.Snapshot != nil }, func() {})
		r.sync(resnapshot)
		if !*hasCrashed {
			r.t.Fatal("there was no crash")
		}
		r.wantALoad()
	})
}

func TestACrashDoesNotMoveTheLatestStart(t *testing.T) {
	withRig(t, []Source{users(), orders(false)}, func(r *rig) {
		r.opt.Start = startLatest
		hasCrashed := r.crashAfterRestart(func(s position.State) bool { return s.HasStart() }, func() { r.run("users 2 bob -") })
		r.sync()
		if !*hasCrashed {
			r.t.Fatal("there was no crash")
		}
		r.wantALoad()
	})
}

func TestChangesAreCountedThoughTheirWriteFailsOnce(t *testing.T) {
	withShop(t, func(r *rig) {
		r.run("users 9 zed z@x")
		r.graph.BeforeChange(func(c memory.Change) error {
			if c.Table != "edgestore" {
				return nil
			}
			r.graph.BeforeChange(nil)
			return memory.ErrInterrupted
		})
		if result := r.sync(); result.Inserts != 1 || result.Reconnects != 1 {
			r.t.Errorf("want one insert and one reconnection: %+v", result)
		}
		r.wantALoad()
	})
}
