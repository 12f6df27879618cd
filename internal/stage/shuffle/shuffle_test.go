package shuffle_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/sstable"
	"jgload/internal/stage/shuffle"
	"jgload/internal/store"
	"jgload/internal/work"
)

type cell struct {
	token              int64
	key, column, value string
}

// recorder is a sink.
type recorder struct {
	open       cell
	cells      []cell
	partitions int
	err        error
}

func (r *recorder) StartPartition(token int64, key []byte) {
	r.open, r.partitions = cell{token: token, key: string(key)}, r.partitions+1
}

func (r *recorder) AddCells(cells []byte) {
	for len(cells) > 0 {
		column, rest := janus.NextField(cells)
		value, rest := janus.NextField(rest)
		r.cells, cells = append(r.cells, cell{r.open.token, r.open.key, string(column), string(value)}), rest
	}
}

func (r *recorder) Err() error { return r.err }

func newSpace(t *testing.T, dir string, workers int, area int64) *work.Space {
	store := spill.NewStore(spill.Options{Dir: dir, PageSize: 256, Memory: 64 << 10})
	t.Cleanup(store.Close)
	return &work.Space{Store: store, Workers: workers, Area: area, MaxBins: 16}
}

func row(fields ...string) (row []byte) {
	for _, field := range fields {
		row = janus.AppendField(row, []byte(field))
	}
	return row
}

// randomRow favours one key, and columns that repeat, share long prefixes, or differ only in trailing zeros.
func randomRow(r *rand.Rand) (cells []cell, encoded []byte) {
	key := "hub"
	if r.IntN(3) > 0 {
		key = fmt.Sprint(strings.Repeat("k", r.IntN(2)*130), r.IntN(200))
	}
	encoded = row(key)
	for range 1 + r.IntN(5) {
		column := strings.Repeat("\x80", []int{1, 6, 8, 14, 16, 140}[r.IntN(6)])
		for range r.IntN(6) {
			column += []string{"\x00", "\x01", "\xff"}[r.IntN(3)]
		}
		value := strings.Repeat(column, len(key)%3)
		cells, encoded = append(cells, cell{sstable.Token([]byte(key)), key, column, value}), append(encoded, row(column, value)...)
	}
	return cells, encoded
}

func TestCellsComeInCassandrasOrder(t *testing.T) {
	for _, test := range []struct {
		name           string
		workers, parts int
		area, estimate int64
	}{
		{"one bin", 1, 1, 64 << 20, 0},
		{"many bins in each part", 3, 4, 64 << 20, 1 << 30},
		{"more parts than bins", 2, 32, 64 << 20, 0},
		{"the hub's bin exceeds the area", 2, 2, 160 << 10, 1 << 30},
		{"every bin exceeds the area", 2, 2, 16 << 10, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			var parts []store.Part
			for table := range janus.Table(janus.Tables) {
				for index := range test.parts {
					if index != 1 || table == janus.EdgeStore { // as if that one had been delivered
						parts = append(parts, store.Part{Table: table, Index: index, Of: test.parts})
					}
				}
			}
			space := newSpace(t, t.TempDir(), test.workers, test.area)
			s := shuffle.New(space, parts, [janus.Tables]int64{test.estimate, test.estimate})
			var all [janus.Tables][]cell
			r := rand.New(rand.NewPCG(1, 2))
			for range 4000 {
				table := janus.Table(r.IntN(janus.Tables))
				cells, encoded := randomRow(r)
				all[table] = append(all[table], cells...)
				s.Writer(r.IntN(test.workers)).Add(table, encoded)
			}
			for i, part := range parts {
				tokens := part.Tokens()
				checkPart(t, s, i%test.workers, part,
					slices.DeleteFunc(slices.Clone(all[part.Table]), func(c cell) bool { return c.token < tokens.First || c.token > tokens.Last }))
			}
			if now, _ := space.Disk(); now != 0 {
				t.Errorf("%d bytes are left on disk", now)
			}
		})
	}
}

func checkPart(t *testing.T, s *shuffle.Shuffle, lane int, part store.Part, want []cell) {
	t.Helper()
	slices.SortFunc(want, func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.token, b.token), cmp.Compare(a.key, b.key), cmp.Compare(a.column, b.column))
	})
	var got recorder
	if err := s.Drain(t.Context(), lane, part, &got); err != nil {
		t.Fatal(err)
	}
	if want = slices.Compact(want); !slices.Equal(got.cells, want) {
		t.Errorf("%v has %d cells that are not the %d of a plain sort", part, len(got.cells), len(want))
	}
	if keys := slices.CompactFunc(want, func(a, b cell) bool { return a.key == b.key }); got.partitions != len(keys) {
		t.Errorf("%v starts %d partitions for %d keys", part, got.partitions, len(keys))
	}
}

var whole = store.Part{Of: 1}

func TestAPartitionWithTooManyCellsInABinThatFits(t *testing.T) {
	s := shuffle.New(newSpace(t, t.TempDir(), 1, 512<<10), []store.Part{whole}, [janus.Tables]int64{})
	var want []cell
	for _, key := range []string{"a", "b", "c"} {
		for i := range 50 {
			encoded := row(key)
			for j := range 100 {
				column := fmt.Sprint((j*50 + i) * 7 % 4999)
				want, encoded = append(want, cell{sstable.Token([]byte(key)), key, column, ""}), append(encoded, row(column, "")...)
			}
			s.Writer(0).Add(janus.EdgeStore, encoded)
		}
	}
	checkPart(t, s, 0, whole, want)
}

func TestManyKeysInOneBin(t *testing.T) {
	for _, area := range []int64{256 << 10, 64 << 20} {
		s := shuffle.New(newSpace(t, t.TempDir(), 1, area), []store.Part{whole}, [janus.Tables]int64{})
		var want []cell
		for i := range 40_000 {
			key, column := fmt.Sprintf("%08d", i%25_000), fmt.Sprint(40_000-i)
			want = append(want, cell{sstable.Token([]byte(key)), key, column, ""})
			s.Writer(0).Add(janus.EdgeStore, row(key, column, ""))
		}
		checkPart(t, s, 0, whole, want)
	}
}

func TestTwoValuesForOneCellAreAnError(t *testing.T) {
	for _, area := range []int64{16, 1 << 20} {
		s := shuffle.New(newSpace(t, t.TempDir(), 1, area), []store.Part{whole}, [janus.Tables]int64{})
		s.Writer(0).Add(janus.EdgeStore, row("key", "column", "one", "other", ""))
		s.Writer(0).Add(janus.EdgeStore, row("key", "column", "two"))
		if err := s.Drain(t.Context(), 0, whole, &recorder{}); err == nil {
			t.Errorf("with an area of %d, Drain succeeds", area)
		}
	}
}

func TestDrainReportsWhatStoppedIt(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	full := errors.New("the sink is full")
	for _, test := range []struct {
		ctx        context.Context
		dir        string
		sink, want error
	}{
		{cancelled, t.TempDir(), nil, context.Canceled},
		{t.Context(), filepath.Join(t.TempDir(), "missing"), nil, fs.ErrNotExist},
		{t.Context(), t.TempDir(), full, full},
	} {
		for _, area := range []int64{64 << 10, 64 << 20} {
			s := shuffle.New(newSpace(t, test.dir, 1, area), []store.Part{whole}, [janus.Tables]int64{})
			r := rand.New(rand.NewPCG(1, 2))
			for range 1000 {
				_, encoded := randomRow(r)
				s.Writer(0).Add(janus.EdgeStore, encoded)
			}
			if err := s.Drain(test.ctx, 0, whole, &recorder{err: test.sink}); !errors.Is(err, test.want) {
				t.Errorf("with an area of %d, Drain = %v, want %v", area, err, test.want)
			}
		}
	}
}
