package fetched

import (
	"math"
	"testing"
	"time"
)

// The order is that of Cassandra's Cells.resolveRegular. Random writes seldom tie in all these ways.
func TestEachVersionBeatsThoseBeforeIt(t *testing.T) {
	versions := []version{
		noVersion,
		{timestamp: 1, end: 900},
		{timestamp: 2, end: never, value: []byte{0x7f, 0xff}},
		{timestamp: 2, end: never, value: []byte{0x80}},
		{timestamp: 2, end: 500, ttl: 10, value: []byte{9}},
		{timestamp: 2, end: 600, ttl: 20, value: []byte{9}},
		{timestamp: 2, end: 600, ttl: 10, value: []byte{1}},
		{timestamp: 2, end: 600, ttl: 10, value: []byte{2}},
		{timestamp: 2, end: 100},
		{timestamp: 2, end: 200},
		{timestamp: 3, end: never},
	}
	for i, v := range versions {
		for j, other := range versions {
			if v.beats(&other) != (i > j) {
				t.Errorf("that %+v beats %+v is %t", v, other, i <= j)
			}
		}
	}
}

// fileOfOneRow has a row that was inserted or deleted at a timestamp, in the first second of the epoch.
func fileOfOneRow(t *testing.T, timestamp byte, isDeletion bool) *File {
	row := []byte{insertedRow, 0, 1, 'c', 3, 0, timestamp, usesRowTimestamp | isEmpty}
	if isDeletion {
		row = []byte{hasDeletion, 0, 1, 'c', 4, 0, timestamp, 0, 1}
	}
	plain := append(append([]byte{0, 1, 'k', 0x80}, row...), endOfPartition)
	spool := newSpool(t)
	if _, err := spool.file.Write(plain); err != nil {
		t.Fatal(err)
	}
	return &File{
		encoding:    encoding{isUnsigned: true, hasValues: true, baseTimestamp: timestampEpoch, baseDeletion: deletionEpoch},
		compression: compression{inflate: copyPlain, chunkSize: len(plain)},
		spool:       spool, pieces: []piece{{size: len(plain), to: len(plain)}},
	}
}

func TestADeletionPastItsGraceHidesOnlyWhatItsOwnReplicaHas(t *testing.T) {
	written, deleted := fileOfOneRow(t, 1, false), fileOfOneRow(t, 2, true)
	const grace = 100
	for _, c := range []struct {
		replicas   []Replica
		age, cells int64
	}{
		{[]Replica{{written}, {deleted}}, grace, 0},
		{[]Replica{{written}, {deleted}}, grace + 1, 1},
		{[]Replica{{written, deleted}}, grace + 1, 0},
	} {
		now := func() time.Time { return time.Unix(deletionEpoch+c.age, 0) }
		var cells int64
		query := Query{First: math.MinInt64, Last: math.MaxInt64, Grace: grace, Memory: 1 << 20, Now: now}
		err := Merge(t.Context(), c.replicas, query, func(*Cell) bool {
			cells++
			return true
		})
		if err != nil || cells != c.cells {
			t.Errorf("%d replicas gave %d cells after %d seconds, and %v", len(c.replicas), cells, c.age, err)
		}
	}
}
