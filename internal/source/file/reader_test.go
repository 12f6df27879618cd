package file_test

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

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

var starts = []struct {
	format parsers.Format
	text   string
}{
	{parsers.Points, ""}, {parsers.Points, "id,label,a\n"}, {parsers.Points, "id\tlabel\tlong\r"},
	{parsers.SelfDescribing, "~id,~label,a:String[]\n"}, {parsers.SelfDescribing, "~from,~id,~to\n"},
	{parsers.Adjacency, ""}, {parsers.Adjacency, strings.Repeat("1,A 2:x\n", 20)}, {parsers.Adjacency, "source targets x y\n"},
	{parsers.EdgeList, ""}, {parsers.EdgeList, "source,target\n"}, {parsers.EdgeList, "source,target,a\n"}, {parsers.VertexList, ""},
	{parsers.Neo4jNodes, "a:ID,:LABEL,:IGNORE\n"}, {parsers.Neo4jNodes, ":ID(G),b:string[],c:datetime,d:point\n"}, {parsers.Neo4jNodes, "a\n"},
	{parsers.Neo4jRelationships, ":START_ID,:TYPE,:END_ID\n"}, {parsers.Mapped, "a,b,c\n"}, {parsers.Mapped, `{"a":1}` + "\n"},
	{parsers.SelfDescribing, `{"id":1}` + "\n"}, {parsers.SelfDescribing, `<graphml><key id="a"/><graph>`},
}

// checkCuts reads a file whole and in small chunks, which must agree. A --null that matches nothing turns off the
// short cuts for plain records, so those are checked against the full parsers too.
func checkCuts(t *testing.T, path string, start int, text string, sizes ...int) {
	s := starts[start%len(starts)]
	if err := os.WriteFile(path, []byte(s.text+text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, keyType := range []schema.Type{schema.String, schema.Integer} {
		opt := parsers.Options{SchemaColumns: []string{"a"}, ChunkSize: 2*len(s.text+text) + 1, Null: []string{"\n\xff"}, BackslashEscapes: start/len(starts)%3 == 1}
		in := parsers.Input{Path: path, Format: s.format, Mapping: formattest.LinkMapping}
		want := formattest.ReadInputs(t, path, keyType, opt, in)
		opt.Null = nil
		for _, opt.ChunkSize = range sizes {
			if diff := cmp.Diff(want, formattest.ReadInputs(t, path, keyType, opt, in)); diff != "" {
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

func open(t *testing.T, content string, format parsers.Format) (*file.File, *file.Reader) {
	t.Helper()
	f, err := formattest.Inspect(t, formattest.WriteFile(t, content), format, parsers.Options{Columns: []string{"a"}})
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
	_, r := open(t, "1,A "+strings.Repeat("2:x,", items)+"\n3,B 4:y", parsers.Adjacency)
	var c format.Chunk
	var counts [3]int
	for r.Next(&c) == nil {
		if cap(c.Text) > 2<<20 {
			t.Fatalf("a chunk holds %d bytes", cap(c.Text))
		}
		c.Parse(func(r *format.Record) {
			if r.Err != nil || r.Kind != parsers.Edge || r.From.Key.Int != 2*r.Line-1 || r.To.Key.Int != 2*r.Line {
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
		path := formattest.WriteFile(t, "1,P,a\n2,P,b\n"+start+strings.Repeat("x", format.MaxRecordSize)+"\"\n")
		got := formattest.Read(t, path, parsers.Points, schema.Long, parsers.Options{Columns: []string{"a"}})
		formattest.Expect(t, "result", append(got.Records, got.Err), []string{`1 1/P a="a"`, `2 2/P a="b"`, want})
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
	for _, stored := range []string{text, formattest.Gzipped(text), zstandard(text), lz4Framed(text), bzipped(text)} {
		f, r := open(t, stored, parsers.EdgeList)
		var c format.Chunk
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
	for _, whole := range []string{formattest.Gzipped(text), zstandard(text), lz4Framed(text), bzipped(text), formattest.Gzipped("1"), zstandard("1 2\n"), lz4Framed("1 2\n")} {
		for _, size := range []int{10, len(whole) / 2, len(whole) - 8, len(whole) - 4, len(whole) - 1} {
			if got := formattest.Read(t, formattest.WriteFile(t, whole[:size]), parsers.EdgeList, schema.Long, parsers.Options{}); !strings.Contains(got.Err, "truncated") {
				t.Errorf("%d of %d bytes: error %q", size, len(whole), got.Err)
			}
		}
		flipped := []byte(whole)
		flipped[len(flipped)-6] ^= 1
		if got := formattest.Read(t, formattest.WriteFile(t, string(flipped)), parsers.EdgeList, schema.Long, parsers.Options{}); got.Err == "" {
			t.Errorf("a flipped bit in %d bytes went unnoticed", len(whole))
		}
	}
}
