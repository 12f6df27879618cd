package sstables

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"jgload/internal/janus"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/store"
	"jgload/internal/work"
)

// The deletions come in no order, and one cell is deleted twice. They are enough for several folders.
func TestEachDeletionGoesToItsReplicasOnce(t *testing.T) {
	const rows = 6000
	space := work.NewSpace(t.TempDir(), 256<<20, 2)
	defer space.Close()
	space.Scheduler = func(tasks int, run func(worker, task int) error) error {
		for task := range tasks {
			if err := run(0, task); err != nil {
				return err
			}
		}
		return nil
	}
	long := make([]byte, 6000)
	var keys []string
	var deletions []store.Deletion
	for i := range rows {
		key := fmt.Append(nil, i)
		keys = append(keys, string(key))
		deletions = append(deletions,
			store.Deletion{Time: 7, Key: key, First: []byte{2}, Last: []byte{2}},
			store.Deletion{Time: 3, Key: key, First: []byte{2}, Between: true},
			store.Deletion{Time: 9, Key: key, First: []byte{2}, Last: []byte{2}},
			store.Deletion{Time: 9, Key: key, First: long, Last: long})
	}
	placement := ring(4, 2)
	d := &Deleter{Dir: t.TempDir(), Keyspace: "ks", Cutter: Cutter{Placement: placement, Area: space.Area}, Space: space}
	var found []string
	var folders, tombstones, done int
	d.Deliver = func(_ context.Context, folder Folder) error {
		folders++
		for _, set := range folder.Sets {
			found = append(found, sstabletest.Keys(t, set.Base+"-Index.db")...)
			tombstones += int(set.Rows)
		}
		_, err := folder.Addressed(placement)
		return err
	}
	if err := d.Delete(t.Context(), janus.GraphIndex, slices.Values(deletions), func(count int) { done += count }); err != nil {
		t.Fatal(err)
	}
	slices.Sort(keys)
	slices.Sort(found)
	if !slices.Equal(found, keys) || tombstones != 2*rows || done != len(deletions) || folders != 2 {
		t.Errorf("%d folders have %d keys and %d tombstones of cells, for %d deletions", folders, len(found), tombstones, done)
	}
	if left, _ := os.ReadDir(d.Dir); len(left) > 0 {
		t.Errorf("the files %v are left", left)
	}
}
