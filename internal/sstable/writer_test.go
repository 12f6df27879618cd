package sstable

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func TestBytesOfOnePartition(t *testing.T) {
	info := write(t, t.TempDir(), 1, 5, sorted([]partition{{key: []byte("k"), rows: []row{{[]byte("a"), []byte("xy")}, {[]byte("b"), nil}}}}))
	chunks := must(openChunks(info.Base))
	defer chunks.file.Close()
	const want = "00016b" + "7fffffff8000000000000000" + "24000161060f0008027879" + "24000162030b000c" + "01"
	if got := hex.EncodeToString(must(io.ReadAll(chunks))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if info.Partitions != 1 || info.Rows != 2 || info.PlainBytes != int64(len(want)/2) || info.LastToken != Token([]byte("k")) {
		t.Errorf("got %+v", info)
	}
	if mode := must(os.Stat(info.Base + "-Data.db")).Mode(); mode != 0o600 {
		t.Errorf("mode %v", mode)
	}
}

func TestVintsOfEverySize(t *testing.T) {
	for value, want := range map[uint64]string{
		0: "00", 127: "7f", 128: "8080", 1<<14 - 1: "bfff", 1 << 14: "c04000", 1 << 32: "f100000000",
		1<<56 - 1: "feffffffffffffff", 1 << 56: "ff0100000000000000", math.MaxUint64: "ffffffffffffffffff",
	} {
		b := appendVint(nil, value)
		if back, err := readVint(bytes.NewReader(b)); hex.EncodeToString(b) != want || back != value || err != nil {
			t.Errorf("%d: got %x, read back as %d (%v); want %s", value, b, back, err, want)
		}
	}
}

func TestRefusalsLeaveNoFile(t *testing.T) {
	keys := sorted([]partition{{key: []byte("a")}, {key: []byte("b")}})
	low, high := keys[0].key, keys[1].key
	start := func(w *Writer, key []byte, columns ...string) {
		w.StartPartition(Token(key), key)
		for _, column := range columns {
			w.AddRow([]byte(column), nil)
		}
	}
	for _, c := range []struct {
		want string
		use  func(w *Writer)
	}{
		{"out of order", func(w *Writer) { start(w, high, "c"); start(w, low, "c") }},
		{"repeated", func(w *Writer) { start(w, low, "c"); start(w, low, "d") }},
		{"column 63 is repeated", func(w *Writer) { start(w, low, "c", "c") }},
		{"column 7f is repeated or out of order after 80", func(w *Writer) { start(w, low, "\x80", "\x7f") }},
		{"column 63 is repeated or out of order after 6300", func(w *Writer) { start(w, low, "c\x00", "c") }},
		{"column 61 is repeated", func(w *Writer) {
			start(w, low)
			w.AddRow([]byte("a"), make([]byte, 2*plainBufferSize))
			w.AddRow([]byte("a"), nil)
		}},
		{"has token", func(w *Writer) { start(w, low, "c"); w.StartPartition(math.MaxInt64, high) }},
		{"before any partition", func(w *Writer) { w.AddRow(nil, nil) }},
		{"no rows", func(w *Writer) { start(w, low); start(w, high, "c") }},
		{"key has 0 bytes", func(w *Writer) { start(w, nil, "c") }},
		{"key has 65536 bytes", func(w *Writer) { start(w, make([]byte, maxKeySize+1), "c") }},
		{"column has 65536 bytes", func(w *Writer) { start(w, low, strings.Repeat("c", maxColumnSize+1)) }},
		{"value has", func(w *Writer) { start(w, low); w.AddRow(nil, make([]byte, maxValueSize+1)) }},
		{"file already closed", func(w *Writer) { w.outputs[dataFile].file.Close(); feed(w, wideShape(8000)) }},
		{"writer is closed", func(w *Writer) { start(w, low, "c"); w.Abort(); start(w, high, "c") }},
	} {
		dir := t.TempDir()
		w := must(Create(dir, 1, Options{}))
		c.use(w)
		early := w.Err()
		if _, err := w.Close(); err == nil || err != early || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v and then %v, want %q", early, err, c.want)
		}
		if left := must(os.ReadDir(dir)); len(left) > 0 {
			t.Errorf("%s: left %v", c.want, left)
		}
	}
}

func TestEmptySetLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	if info := write(t, dir, 1, 1, nil); info.Base != "" || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("got %+v and %v", info, must(os.ReadDir(dir)))
	}
}

func TestCreateKeepsAnExistingSet(t *testing.T) {
	dir := t.TempDir()
	info := write(t, dir, 1, 1, wideShape(1))
	if _, err := Create(dir, 1, Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if err := info.Check(dir); err != nil {
		t.Error(err)
	}
}

func TestHugePartitionNeedsLittleMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w, column := must(Create(t.TempDir(), 1, Options{})), make([]byte, 8)
	w.StartPartition(Token(largeKey), largeKey)
	for i := range uint64(10_000_000) {
		be.PutUint64(column, i*0x9e3779b97f)
		w.AddRow(column, nil)
	}
	info := must(w.Close())
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 6<<20 || info.Rows != 10_000_000 {
		t.Errorf("allocated %d bytes for %d rows", allocated, info.Rows)
	}
}

func TestEachWayOfWritingGivesTheSameFiles(t *testing.T) {
	var sets [][]Component
	for _, opt := range []Options{{WriteBehind: 1}, {WriteBehind: 6}, {Lean: true}} {
		dir, column := t.TempDir(), make([]byte, 8)
		w := must(Create(dir, 1, opt))
		w.StartPartition(Token(largeKey), largeKey)
		for i := range uint64(2_000_000) {
			be.PutUint64(column, i*0x9e3779b97f)
			w.AddRow(column, nil)
		}
		info := must(w.Close())
		if err := info.Check(dir); err != nil {
			t.Error(err)
		}
		sets = append(sets, info.Components)
	}
	if !reflect.DeepEqual(sets[0], sets[1]) || !reflect.DeepEqual(sets[0], sets[2]) {
		t.Errorf("the components differ: %v", sets)
	}
}

func TestChecksFindDamageInEveryComponent(t *testing.T) {
	dir := t.TempDir()
	var info Info
	if err := json.Unmarshal(must(json.Marshal(write(t, dir, 1, 1, wideShape(2500)))), &info); err != nil {
		t.Fatal(err)
	}
	for _, name := range componentNames {
		if err := errors.Join(info.Check(dir), checkByReplay(info.Base)); err != nil {
			t.Fatal(err)
		}
		path := info.Base + "-" + name
		sound := must(os.ReadFile(path))
		damages := [][]byte{nil, sound[:len(sound)-1], append(bytes.Clone(sound), 0)}
		for _, at := range []int{0, 7, len(sound) / 2, len(sound) - 1} {
			flipped := bytes.Clone(sound)
			flipped[at] ^= 1
			damages = append(damages, flipped)
		}
		for i, damage := range damages {
			os.WriteFile(path, damage, 0o600)
			for _, err := range []error{info.Check(dir), checkByReplay(info.Base)} {
				if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), name) {
					t.Errorf("%s, damage %d: got %v", name, i, err)
				}
			}
		}
		os.Remove(path)
		if info.Check(dir) == nil || checkByReplay(info.Base) == nil {
			t.Errorf("%s was not missed", name)
		}
		os.WriteFile(path, sound, 0o600)
	}

	moved := filepath.Join(t.TempDir(), "moved")
	if err := errors.Join(os.Rename(dir, moved), info.Check(moved), checkByReplay(filepath.Join(moved, "nb-1-big"))); err != nil {
		t.Error(err)
	}
}

// Whatever replay accepts must come out as data that replays to the same files.
func FuzzReplay(f *testing.F) {
	f.Add([]byte("\x00\x01k" + live + "\x24\x00\x01a\x06\x0f\x00\x08\x02xy\x24\x00\x01b\x03\x0b\x00\x0c\x01"))
	f.Add([]byte("\x00\x01k" + live + "\x24\x01\x03\x0f\x00\x0c\x01"))
	f.Add([]byte("\x00\x01k" + live + "\x24\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, plain []byte) {
		first, second := newWriter(1, 1, false), newWriter(1, 1, false)
		err := replay(bytes.NewReader(plain), first)
		first.endPartition()
		if err != nil || first.err != nil || first.plainStart > 0 {
			return
		}
		err = replay(bytes.NewReader(first.plain), second)
		second.endPartition()
		if err != nil || !bytes.Equal(first.plain, second.plain) {
			t.Errorf("%x became %x (%v)", first.plain, second.plain, err)
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var largeKey = []byte("large")
