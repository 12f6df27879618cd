package fetched

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/sstable"
	"jgload/internal/sstable/sstabletest"
)

// recording is one of testdata, which TestRecordStreams of package filescan has made.
type recording struct {
	name string
	sstabletest.Recording
}

func recordings(t testing.TB) (all []recording) {
	paths, _ := filepath.Glob("testdata/*.json")
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, path := range paths {
		r := recording{name: filepath.Base(path)}
		text, err := os.ReadFile(path)
		if err := errors.Join(err, json.Unmarshal(text, &r.Recording)); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func newSpool(t testing.TB) *Spool {
	spool, err := NewSpool(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(spool.Close)
	return spool
}

func (r recording) merge(t *testing.T, replicas ...Replica) (cells []string, _ error) {
	query := Query{First: r.First, Last: r.Last, Grace: 86400, Memory: 1 << 30, Now: func() time.Time { return r.Now }}
	err := Merge(t.Context(), replicas, query, func(c *Cell) bool {
		cells = append(cells, sstabletest.Describe((*sstabletest.Cell)(c)))
		return true
	})
	return cells, err
}

func receiveAll(spool *Spool, streams [][]byte) (files Replica, _ error) {
	spool.Reset()
	for _, stream := range streams {
		file, err := Receive(bytes.NewReader(stream), spool)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// read takes other bytes in place of the recording's first file.
func (r recording) read(t *testing.T, spool *Spool, first []byte) ([]string, error) {
	files, err := receiveAll(spool, [][]byte{first, r.Files[1]})
	if err != nil {
		return nil, err
	}
	return r.merge(t, files)
}

func TestRealStreamsGiveWhatCQLGave(t *testing.T) {
	for _, r := range recordings(t) {
		files, err := receiveAll(newSpool(t), r.Files)
		if err != nil {
			t.Fatalf("%s: %v", r.name, err)
		}
		for _, replicas := range [][]Replica{{files}, {files[1:], files[:1]}, {files, files}} {
			got, err := r.merge(t, replicas...)
			if diff := cmp.Diff(r.Cells, got); diff != "" || err != nil {
				t.Errorf("%s, as %d replicas: %v (-CQL +files):\n%s", r.name, len(replicas), err, diff)
			}
		}
	}
}

func TestReceiveTakesOneFileAndNoMore(t *testing.T) {
	spool := newSpool(t)
	for _, r := range recordings(t) {
		stream := bytes.NewReader(slices.Concat(r.Files[0], []byte("next")))
		if _, err := Receive(stream, spool); err != nil || stream.Len() != len("next") {
			t.Errorf("%s: %v, with %d bytes left", r.name, err, stream.Len())
		}
		for size := 0; size < len(r.Files[0]); size += 97 {
			if _, err := Receive(bytes.NewReader(r.Files[0][:size]), spool); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s, cut after %d bytes: %v", r.name, size, err)
			}
		}
	}
}

func TestWhatIsUnknownIsLeftToCassandra(t *testing.T) {
	all := recordings(t)
	r := all[slices.IndexFunc(all, func(r recording) bool { return r.name == "nb-LZ4Compressor-sections.json" })]
	for known, unknown := range map[string]string{"nb": "pa", "LZ4Compressor": "LZ5Compressor", "BytesType": "AsciiType", "value": "other"} {
		_, err := Receive(bytes.NewReader(bytes.Replace(r.Files[0], []byte(known), []byte(unknown), 1)), newSpool(t))
		if !errors.Is(err, ErrNotUnderstood) {
			t.Errorf("%s: got %v", unknown, err)
		}
	}
}

// storedPart returns where the bytes begin that a node reads from its disk without looking at them. It does look at those of
// uncompressed sections, and sends them with no checksum.
func (r recording) storedPart() (from int, exists bool) {
	stream := bytes.NewReader(r.Files[0])
	in := &fields{in: stream}
	h := readHead(in)
	if h.isWhole {
		in.times(int(in.vint()), func() {
			in.text()
			in.vint()
		})
		in.blob()
	}
	return len(r.Files[0]) - stream.Len(), h.isWhole || h.compression != nil
}

func (r recording) checkDamage(t *testing.T, spool *Spool, at int, flips []byte) (wasNoticed bool) {
	stream := slices.Clone(r.Files[0])
	for i := range min(len(flips), len(stream)-at) {
		stream[at+i] ^= flips[i]
	}
	got, err := r.read(t, spool, stream)
	switch {
	case err == nil && !slices.Equal(got, r.Cells), len(got) > len(r.Cells), !slices.Equal(got, r.Cells[:len(got)]):
		t.Fatalf("%s with %x flipped at %d: %v (-sound +damaged):\n%s", r.name, flips, at, err, cmp.Diff(r.Cells, got))
	case err != nil && !errors.Is(err, sstable.ErrDamaged) && !errors.Is(err, ErrNotUnderstood):
		t.Fatalf("%s with %x flipped at %d: %v", r.name, flips, at, err)
	}
	return err != nil
}

func TestADamagedFileNeverGivesAWrongCell(t *testing.T) {
	spool := newSpool(t)
	for number, r := range recordings(t) {
		from, exists := r.storedPart()
		noticed := 0
		for at := from + number%23; exists && at < len(r.Files[0]); at += 23 {
			if r.checkDamage(t, spool, at, []byte{1 << (at % 8)}) {
				noticed++
			}
		}
		if exists && noticed == 0 {
			t.Errorf("%s: no damage was noticed", r.name)
		}
	}
}

// The list of chunks is the one component in use that has no checksum.
func TestADamagedListOfChunksNeverGivesAWrongCell(t *testing.T) {
	spool := newSpool(t)
	for _, r := range recordings(t) {
		from := bytes.LastIndex(r.Files[0], []byte("Compressor"))
		if !strings.Contains(r.name, "whole") || from < 0 {
			continue
		}
		for at := from; at < min(from+50, len(r.Files[0])); at++ {
			for _, flip := range []byte{0x01, 0x04, 0x80} {
				r.checkDamage(t, spool, at, []byte{flip})
			}
		}
	}
}

func FuzzDamagedFile(f *testing.F) {
	all := recordings(f)
	for number := range all {
		f.Add(uint(number), uint(100*number), []byte{0x10, 0, 0xff})
	}
	spool := newSpool(f)
	f.Fuzz(func(t *testing.T, number, at uint, flips []byte) {
		r := all[number%uint(len(all))]
		if from, exists := r.storedPart(); exists {
			r.checkDamage(t, spool, from+int(at%uint(len(r.Files[0])-from)), flips)
		}
	})
}

// FuzzStream shows that no bytes crash the reader, or make it hang.
func FuzzStream(f *testing.F) {
	all := recordings(f)
	for _, r := range all {
		f.Add(r.Files[0])
	}
	spool := newSpool(f)
	f.Fuzz(func(t *testing.T, stream []byte) { all[0].read(t, spool, stream) })
}

// FuzzPlainData reaches the rows, which checksums keep the other targets from. The quick way for short rows must agree with the
// general one, which a second copy of the file forces.
func FuzzPlainData(f *testing.F) {
	spool := newSpool(f)
	for _, r := range recordings(f) {
		files, _ := receiveAll(spool, r.Files)
		data := newPlainData(files[0], 0)
		data.fill(math.MaxInt)
		f.Add(data.ready, files[0].isUnsigned, uint8(len(r.name)))
	}
	whole := recording{Recording: sstabletest.Recording{First: math.MinInt64, Last: math.MaxInt64, Now: time.Unix(deletionEpoch+1, 0)}}
	f.Fuzz(func(t *testing.T, plain []byte, isUnsigned bool, chunkSize uint8) {
		spool.Reset()
		spool.add(bytes.NewReader(plain), int64(len(plain)), nil)
		file := &File{
			encoding:    encoding{isUnsigned: isUnsigned, hasValues: true, baseTimestamp: timestampEpoch, baseDeletion: deletionEpoch, baseTTL: 1},
			compression: compression{inflate: copyPlain, chunkSize: 1 + 8*int(chunkSize)}, spool: spool,
		}
		for at := 0; at < len(plain); at += file.chunkSize {
			size := min(file.chunkSize, len(plain)-at)
			file.pieces = append(file.pieces, piece{at: int64(at), size: size, to: size})
		}
		alone, err := whole.merge(t, Replica{file})
		twice, errOfTwo := whole.merge(t, Replica{file, file})
		if (err == nil) != (errOfTwo == nil) || err == nil && !slices.Equal(alone, twice) {
			t.Fatalf("%v and %v (-alone +twice):\n%s", err, errOfTwo, cmp.Diff(alone, twice))
		}
		if err != nil && !errors.Is(err, sstable.ErrDamaged) {
			t.Fatal(err)
		}
	})
}
