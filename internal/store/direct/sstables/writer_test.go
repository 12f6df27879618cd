package sstables

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/sstable/sstabletest"
	"jgload/internal/store"
)

// ring has 32 vnodes on each node. One with more nodes is the same ring after they have joined.
func ring(nodes, factor int) cassandra.Placement {
	random := rand.New(rand.NewPCG(1, 1))
	members := make([]cassandra.Node, nodes)
	for i := range members {
		members[i].StorageAddress = net.IPv4(127, 0, 0, byte(1+i))
		for range 32 {
			members[i].Tokens = append(members[i].Tokens, int64(random.Uint64()))
		}
	}
	return cassandra.Place(members, map[string]string{"class": "SimpleStrategy", "replication_factor": fmt.Sprint(factor)})
}

var secondHalf = store.Part{Index: 1, Of: 2}

// source gives a row to each of some keys of secondHalf.
func source() (_ store.Source, keys []string) {
	for i := range 4000 {
		if key := fmt.Sprint(i); sstable.Token([]byte(key)) >= 0 {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(sstable.Token([]byte(a)), sstable.Token([]byte(b))) })
	drain := func(sink store.Sink) error {
		for _, key := range keys {
			sink.StartPartition(sstable.Token([]byte(key)), []byte(key))
			sink.AddCells(janus.AppendField(janus.AppendField(nil, []byte{1}), nil))
		}
		return sink.Err()
	}
	return store.Source{Part: secondHalf, Time: 1, MaxPartitions: int64(len(keys)), Drain: drain}, keys
}

// deliver checks that each key is in one set, which is addressed to just its replicas. It returns the sets.
func deliver(t *testing.T, w *Writer, written *store.Written, keys []string) (sets []Set) {
	t.Helper()
	placement := w.Cutter.Placement
	var found []string
	w.Deliver = func(_ context.Context, folder Folder) error {
		sets = folder.Sets
		addressed, err := folder.Addressed(placement)
		for i, set := range addressed {
			for _, key := range sstabletest.Keys(t, sets[i].Base+"-Index.db") {
				found = append(found, key)
				var want []string
				for _, node := range placement.Members(placement.Group(placement.Stretch(sstable.Token([]byte(key))))) {
					want = append(want, node.StorageEndpoint())
				}
				if !slices.Equal(set.Nodes, want) {
					t.Fatalf("the key %s goes to %v, want %v", key, set.Nodes, want)
				}
			}
			if !slices.ContainsFunc(written.Samples, func(s store.Sample) bool { return slices.Equal(s.Key, set.FirstKey) }) {
				t.Errorf("%s has no sample", sets[i].Base)
			}
		}
		return err
	}
	if err := written.Deliver(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(keys))) {
		t.Errorf("the sets have %d keys, want %d others", len(found), len(keys))
	}
	return sets
}

func write(t *testing.T, placement cassandra.Placement, area int64) (*Writer, *store.Written, []string) {
	t.Helper()
	w := &Writer{Dir: t.TempDir(), Keyspace: "ks", Cutter: Cutter{Placement: placement, Area: area}}
	rows, keys := source()
	written, err := w.Write(t.Context(), rows)
	if err != nil {
		t.Fatal(err)
	}
	return w, written, keys
}

func TestEachSetHasOneGroupOfReplicas(t *testing.T) {
	const ample = 1 << 30
	for _, c := range []struct {
		nodes, factor int
		area          int64
		least, most   int // sets
	}{
		{3, 3, ample, 1, 1},
		{3, 1, ample, 3, 3},
		{4, 2, ample, 6, 6},
		{4, 2, 18 << 20, 6, 6}, // if they are lean
		{4, 2, 9 << 20, 7, 40}, // three groups can stay open
		{1, 1, 4000, 4, 5},     // a set takes 500 keys
		{3, 1, 4000, 20, 60},
	} {
		w, written, keys := write(t, ring(c.nodes, c.factor), c.area)
		if sets := deliver(t, w, written, keys); len(sets) < c.least || len(sets) > c.most {
			t.Errorf("%+v: %d sets", c, len(sets))
		}
	}
}

func TestWaitingSetsMustFitTheRing(t *testing.T) {
	for name, c := range map[string]struct {
		then, now    cassandra.Placement
		withoutSpans bool // as the first release wrote its manifests
		isKept       bool
	}{
		"the same ring":                  {ring(3, 2), ring(3, 2), false, true},
		"a node has joined":              {ring(3, 2), ring(4, 2), false, false},
		"fewer replicas":                 {ring(3, 3), ring(3, 2), false, false},
		"more replicas":                  {ring(3, 2), ring(3, 3), false, true},
		"the release's, on a new ring":   {ring(1, 1), ring(2, 1), true, false},
		"the release's, on all replicas": {ring(1, 1), ring(2, 2), true, true},
	} {
		t.Run(name, func(t *testing.T) {
			w, _, keys := write(t, c.then, 1<<30)
			if c.withoutSpans {
				dropSpans(t, filepath.Join(w.partDir(secondHalf), manifestName))
			}
			w.Cutter.Placement = c.now
			waiting, err := w.Waiting(secondHalf)
			if err != nil || (waiting != nil) != c.isKept {
				t.Fatalf("got %v and %v", waiting, err)
			}
			if c.isKept {
				deliver(t, w, waiting, keys)
			}
		})
	}
}

func dropSpans(t *testing.T, path string) {
	var m manifest
	text, err := os.ReadFile(path)
	if err := cmp.Or(err, json.Unmarshal(text, &m)); err != nil {
		t.Fatal(err)
	}
	for i := range m.Files {
		m.Files[i].Spans = nil
	}
	text, err = json.Marshal(m)
	if err := cmp.Or(err, os.WriteFile(path, text, 0o600)); err != nil {
		t.Fatal(err)
	}
}
