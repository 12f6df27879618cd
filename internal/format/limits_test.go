package format

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"jgload/schema"
)

// Each input would be 256 MiB, as one archive of many members. A reader that did not stop would allocate all that.
func TestRefusalsTakeBoundedMemory(t *testing.T) {
	var names strings.Builder
	for i := range maxColumns + 1 {
		fmt.Fprintf(&names, `{"id":1,"properties":{"p%d":[{"value":1}]}}`+"\n", i)
	}
	for _, c := range []struct {
		name          string
		format        Format
		start, filler string
		want          string
	}{
		{"an unclosed quote", Neo4jNodes, ":ID,a\n1,x\n2,\"", "3,y\n", "3: a quote opened in this record is not closed within 16 MiB…"},
		{"an unclosed quote under a mapping", Mapped, "k\n1\n\"", "3\n", "3: a quote opened…"},
		{"a long line of JSON", Mapped, "{\"k\":1}\n{\"k\":\"", "x", "2: the record is longer than the limit of 16 MiB"},
		{"a long string of GraphSON", SelfDescribing, "{\"id\":1}\n{\"id\":\"", "x", "2: the element is longer than the limit of 16 MiB"},
		{"many values of GraphSON", SelfDescribing, "{\"id\":1}\n{\"id\":[", "1,", "2: the record is beyond the limits…"},
		{"edges before their vertex's id", SelfDescribing, "{\"id\":1}\n{\"outE\":{\"x\":[", "{},", "2: more than 100000 edges…"},
		{"deep values of GraphSON", SelfDescribing, "{\"id\":1}\n{\"id\":", "[", "2: the JSON is nested deeper than the limit of 100 levels"},
		{"deep arrays of GraphSON", SelfDescribing, "{\"id\":1}\n", "[", "2: the JSON is nested deeper…"},
		{"names that are data", SelfDescribing, names.String(), " ", "10001: the file has more than 10000 property names…"},
		{"a long text of GraphML", SelfDescribing, graphMLKeys + `<node id="a"><data key="d0">`, "x", "2: the element is longer…"},
		{"an open comment of GraphML", SelfDescribing, graphMLKeys + `<!--`, "x\n", "2: the element is longer…"},
		{"long defaults of GraphML", SelfDescribing, "<graphml>", `<key id="a"><default>` + strings.Repeat("x", 1<<19) + "</default></key>", "1: the keys' defaults are longer…"},
		{"deep GraphML", SelfDescribing, graphMLKeys + `<node id="a"><data key="d0">`, "<a>", "2: the XML is nested deeper than the limit of 100 levels"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := writeFile(t, gzipped(c.start)+strings.Repeat(gzipped(strings.Repeat(c.filler, 1<<20/len(c.filler))), 256))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := readInputs(t, path, schema.String, Options{}, Input{Path: path, Format: c.format, Mapping: columnsMapping()})
			runtime.ReadMemStats(&after)
			expect(t, "error", []string{got.Err}, []string{c.want})
			if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated >= 256 {
				t.Errorf("allocated %d MiB", allocated)
			}
		})
	}
}

func TestTooManyValuesAreOneBadRecord(t *testing.T) {
	var meta []string
	for i := range 500 {
		meta = append(meta, fmt.Sprintf(`"m%d":1`, i))
	}
	list := `{"id":1,"properties":{"a":[{"value":[` + strings.Repeat("1,", 10_000) + `1],"properties":{%s}}]}}` + "\n" + `{"id":2}`
	many := strings.Repeat("2001;", maxValues) + "2001\n2,\n"
	for name, input := range map[string]string{
		"many meta-properties": fmt.Sprintf(list, strings.Join(meta, ",")), "a long one": fmt.Sprintf(list, `"m":"`+strings.Repeat("x", 1<<16)+`"`),
		"neo4j-admin": ":ID,a:date[]\n1," + many, "Neptune": "~id,a:Int[]\n1," + many, "a mapping": "k,a\n1," + many,
	} {
		in := Input{Path: writeFile(t, input)}
		if name == "a mapping" {
			in.Format, in.Mapping = Mapped, &Mapping{Vertices: []MappedVertex{{Key: "k", Properties: []MappedProperty{{"a", Cell{Column: "a", Split: ";"}}}}}}
		}
		got := readInputs(t, in.Path, schema.String, Options{}, in)
		if len(got.Records) != 2 || !strings.Contains(got.Records[0], " 100000 values") || strings.Contains(got.Records[1], "bad") {
			t.Errorf("%s: got %.200q and the error %q", name, got.Records, got.Err)
		}
	}
}

func TestBzip2CutInItsFirstBytes(t *testing.T) {
	for size := 4; size < 12; size++ {
		got := read(t, writeFile(t, bzipped("1 2\n")[:size]), EdgeList, schema.String, Options{})
		expect(t, fmt.Sprint(size, " bytes"), []string{got.Err}, []string{"1: the compressed file is truncated…"})
	}
}

func TestDeepJSONIsOneBadLine(t *testing.T) {
	runCases(t, Mapped, []formatCase{{name: "nesting", mapping: columnsMapping(), input: `{"k":1}` + "\n" + strings.Repeat("[", maxDepth+2) + "\n" + `{"k":2}`,
		want: []string{`1 k:"1"/`, "2 bad vertex <" + strings.Repeat("[", maxDepth+2) + "> the JSON is nested deeper…", `3 k:"2"/`}}})
}
