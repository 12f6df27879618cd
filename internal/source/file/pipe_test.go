package file_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

func TestAPipeThatEndsWithinALineIsNotWhole(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	copied, err := os.Create(filepath.Join(t.TempDir(), "copy"))
	if err != nil {
		t.Fatal(err)
	}
	defer copied.Close()
	readPiped := func(in parsers.Input, text string, opt parsers.Options) formattest.Result {
		inspector := file.Inspector{}
		inspector.CopyPipe = func(string) (*os.File, error) { return copied, os.WriteFile(copied.Name(), []byte(text), 0o600) }
		in.Path = pipe
		return formattest.ReadWith(t, inspector, pipe, schema.String, opt, in)
	}

	mapped := parsers.Input{Format: parsers.Mapped, Mapping: &parsers.Mapping{Vertices: []parsers.MappedVertex{{Name: "p", Key: "id"}}}}
	for _, c := range []struct {
		in   parsers.Input
		text string
	}{
		{parsers.Input{Format: parsers.EdgeList}, "a b\nb c42\n"},
		{parsers.Input{Format: parsers.EdgeList}, "a b\r\nb c42\r\n"},
		{parsers.Input{Format: parsers.Adjacency}, "1,P 2:knows,3:knows\n2,P 31:knows,4:knows\n"},
		{parsers.Input{Format: parsers.VertexList}, "10\n20\n"},
		{parsers.Input{Format: parsers.Points}, "id,label,age\n1,P,30\n"},
		{parsers.Input{}, "~id,name\n1,Ann\n2,\"B\no\"\n"},
		{parsers.Input{Format: parsers.Neo4jNodes}, ":ID,name\n1,Ann\n"},
		{parsers.Input{}, `{"id":1,"label":"a"}` + "\n" + `{"id":22,"label":"b"}` + "\n"},
		{parsers.Input{}, `<graphml><graph><node id="1"/><node id="2"/></graph></graphml>` + "\n"},
		{mapped, "id,name\n1,Ann\n"},
		{mapped, `{"id":1}` + "\n" + `{"id":22}` + "\n"},
	} {
		whole := readPiped(c.in, c.text, parsers.Options{})
		if whole.Err != "" || len(whole.Records) == 0 {
			t.Fatalf("%q gave %+v", c.text, whole)
		}
		for end := 1; end < len(c.text); end++ {
			cut := c.text[:end]
			if strings.HasSuffix(cut, "\n") || strings.HasSuffix(cut, "\r") && !strings.Contains(cut, "\n") {
				continue
			}
			got := readPiped(c.in, cut, parsers.Options{ChunkSize: 8})
			isClosed := strings.HasSuffix(cut, "}") || strings.HasSuffix(cut, "</graphml>")
			if isClosed != (got.Err == "") {
				t.Errorf("%q gave %+v", cut, got)
			}
		}
	}

	const cut = "a b\nb c4"
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	packer.Write([]byte(cut))
	packer.Close()
	for _, text := range []string{cut, packed.String()} {
		if got := readPiped(parsers.Input{Format: parsers.EdgeList}, text, parsers.Options{}); !strings.HasPrefix(got.Err, "2: the pipe ends within") {
			t.Errorf("%q gave %+v", text, got)
		}
	}
	trusted := readPiped(parsers.Input{Format: parsers.EdgeList}, cut, parsers.Options{TrustPipes: true})
	plain := formattest.Read(t, formattest.WriteFile(t, cut), parsers.EdgeList, schema.String, parsers.Options{})
	if len(plain.Records) != 2 || !slices.Equal(trusted.Records, plain.Records) {
		t.Errorf("a trusted pipe gave %+v, and a file %+v", trusted, plain)
	}
}
