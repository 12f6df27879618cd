package format

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zeebo/xxh3"

	"jgload/schema"
)

var starts = []struct {
	format Format
	text   string
}{
	{Points, ""}, {Points, "id,label,a\n"}, {Points, "id\tlabel\tlong\r"},
	{SelfDescribing, "~id,~label,a:String[]\n"}, {SelfDescribing, "~from,~id,~to\n"},
	{Adjacency, ""}, {Adjacency, strings.Repeat("1,A 2:x\n", 20)}, {Adjacency, "source targets x y\n"},
	{EdgeList, ""}, {EdgeList, "source,target\n"}, {EdgeList, "source,target,a\n"}, {VertexList, ""},
	{Neo4jNodes, "a:ID,:LABEL,:IGNORE\n"}, {Neo4jNodes, ":ID(G),b:string[],c:datetime,d:point\n"}, {Neo4jNodes, "a\n"},
	{Neo4jRelationships, ":START_ID,:TYPE,:END_ID\n"}, {Mapped, "a,b,c\n"}, {Mapped, `{"a":1}` + "\n"},
	{SelfDescribing, `{"id":1}` + "\n"}, {SelfDescribing, `<graphml><key id="a"/><graph>`},
}

// checkCuts reads a file whole and in small chunks, which must agree. A --null that matches nothing turns off the
// short cuts for plain records, so those are checked against the full parsers too.
func checkCuts(t *testing.T, path string, start int, text string, sizes ...int) {
	s := starts[start%len(starts)]
	if err := os.WriteFile(path, []byte(s.text+text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, keyType := range []schema.Type{schema.String, schema.Integer} {
		opt := Options{SchemaColumns: []string{"a"}, ChunkSize: 2*len(s.text+text) + 1, Null: []string{"\n\xff"}, BackslashEscapes: start/len(starts)%3 == 1}
		in := Input{Path: path, Format: s.format, Mapping: linkMapping}
		want := readInputs(t, path, keyType, opt, in)
		opt.Null = nil
		for _, opt.ChunkSize = range sizes {
			if diff := cmp.Diff(want, readInputs(t, path, keyType, opt, in)); diff != "" {
				t.Fatalf("%v %q, %v keys, chunks of %d:\n%s", s.format, s.text+text, keyType, opt.ChunkSize, diff)
			}
		}
	}
}

func TestCutsChangeNothing(t *testing.T) {
	pieces := []string{
		"1", "22", "123456789", "3000000000", "a", "é", "long-word", ",", ",", ",", ",", " ", " ", "\t", "\n", "\n", "\r\n", "\r", `"`, `"`, `""`, `,"`, `",`,
		":", ":x", ";", `\;`, "#", " # ", "\xff", "\ufeff", "1,A,b\n", "1 2\n", "id,label,a\n", "~id", "!", `\"`, `\`, ":ID",
		`{"id":2,"outE":{"x":[{"id":1,"inV":1}]}}`, `{"a":"x","b":[1]}`, `<node id="1"><data key="a">b</data></node>`,
	}
	random := rand.New(rand.NewPCG(3, 4))
	path := filepath.Join(t.TempDir(), "input")
	for i := range 2000 {
		var text strings.Builder
		for range random.IntN(60) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkCuts(t, path, i, text.String(), 1, 2+random.IntN(30), 4096)
	}
}

func FuzzFile(f *testing.F) {
	for i := range starts {
		f.Add(uint8(i), uint8(i), "1,A 2:x,3 # c\n\"a\n\"\"b\",c;d,\"e\r\n4\t5")
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, start, size uint8, text string) { checkCuts(t, path, int(start), text, 1+int(size)) })
}

func open(t *testing.T, content string, format Format) (*File, *Reader) {
	t.Helper()
	f, err := inspect(t, writeFile(t, content), format, Options{Columns: []string{"a"}})
	if err != nil {
		t.Fatal(err)
	}
	f.KeyType = schema.Long
	r, err := f.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return f, r
}

func TestTenMillionItemsOnOneLine(t *testing.T) {
	const items = 10_000_000
	_, r := open(t, "1,A "+strings.Repeat("2:x,", items)+"\n3,B 4:y", Adjacency)
	var c Chunk
	var counts [3]int
	for r.Next(&c) == nil {
		if cap(c.text) > 2*defaultChunkSize {
			t.Fatalf("a chunk holds %d bytes", cap(c.text))
		}
		c.Parse(func(r *Record) {
			if r.Err != nil || r.Kind != Edge || r.From.Key.Int != 2*r.Line-1 || r.To.Key.Int != 2*r.Line {
				t.Fatalf("%+v", r)
			}
			counts[r.Line]++
		})
	}
	if counts != [3]int{0, items, 1} {
		t.Errorf("edges by line: %v", counts)
	}
}

func TestRecordLimit(t *testing.T) {
	for start, want := range map[string]string{
		`3,P,"`: "3: a quote opened in this record is not closed within 16 MiB…",
		`3,P,`:  "3: the record is longer than the limit of 16 MiB",
	} {
		path := writeFile(t, "1,P,a\n2,P,b\n"+start+strings.Repeat("x", maxRecordSize)+"\"\n")
		got := read(t, path, Points, schema.Long, Options{Columns: []string{"a"}})
		expect(t, "result", append(got.Records, got.Err), []string{`1 1/P a="a"`, `2 2/P a="b"`, want})
	}
}

func manyEdges() string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(5, 6))
	for range 200_000 {
		fmt.Fprintln(&text, random.IntN(1e6), random.IntN(1e6))
	}
	return "# edges\n" + text.String()
}

func TestDigestAndSizes(t *testing.T) {
	text := manyEdges()
	for _, stored := range []string{text, gzipped(text), zstandard(text), lz4Framed(text), bzipped(text)} {
		f, r := open(t, stored, EdgeList)
		var c Chunk
		err := r.Next(&c)
		for err == nil {
			err = r.Next(&c)
		}
		if err != io.EOF || r.Digest() != xxh3.HashString128(text).Bytes() || r.Offset() != f.Size || f.Size != int64(len(stored)) {
			t.Errorf("%v, digest %x, offset %d, size %d of %d", err, r.Digest(), r.Offset(), f.Size, len(stored))
		}
		if ratio := float64(f.PlainSize) / float64(len(text)); ratio < 0.8 || ratio > 1.2 {
			t.Errorf("estimated %d bytes for %d", f.PlainSize, len(text))
		}
	}
}

func TestDamagedArchives(t *testing.T) {
	text := manyEdges()[:300_000]
	for _, whole := range []string{gzipped(text), zstandard(text), lz4Framed(text), bzipped(text), gzipped("1"), zstandard("1 2\n"), lz4Framed("1 2\n")} {
		for _, size := range []int{10, len(whole) / 2, len(whole) - 8, len(whole) - 4, len(whole) - 1} {
			if got := read(t, writeFile(t, whole[:size]), EdgeList, schema.Long, Options{}); !strings.Contains(got.Err, "truncated") {
				t.Errorf("%d of %d bytes: error %q", size, len(whole), got.Err)
			}
		}
		flipped := []byte(whole)
		flipped[len(flipped)-6] ^= 1
		if got := read(t, writeFile(t, string(flipped)), EdgeList, schema.Long, Options{}); got.Err == "" {
			t.Errorf("a flipped bit in %d bytes went unnoticed", len(whole))
		}
	}
}
