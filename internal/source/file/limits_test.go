package file_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

// Each input would be 256 MiB, as one archive of many members. A reader that did not stop would allocate all that.
func TestRefusalsTakeBoundedMemory(t *testing.T) {
	var names strings.Builder
	for i := range format.MaxColumns + 1 {
		fmt.Fprintf(&names, `{"id":1,"properties":{"p%d":[{"value":1}]}}`+"\n", i)
	}
	for _, c := range []struct {
		name          string
		format        parsers.Format
		start, filler string
		want          string
	}{
		{"an unclosed quote", parsers.Neo4jNodes, ":ID,a\n1,x\n2,\"", "3,y\n", "3: a quote opened in this record is not closed within 16 MiB…"},
		{"an unclosed quote under a mapping", parsers.Mapped, "k\n1\n\"", "3\n", "3: a quote opened…"},
		{"a long line of JSON", parsers.Mapped, "{\"k\":1}\n{\"k\":\"", "x", "2: the record is longer than the limit of 16 MiB"},
		{"a long string of GraphSON", parsers.SelfDescribing, "{\"id\":1}\n{\"id\":\"", "x", "2: the element is longer than the limit of 16 MiB"},
		{"many values of GraphSON", parsers.SelfDescribing, "{\"id\":1}\n{\"id\":[", "1,", "2: the record is beyond the limits…"},
		{"edges before their vertex's id", parsers.SelfDescribing, "{\"id\":1}\n{\"outE\":{\"x\":[", "{},", "2: more than 100000 edges…"},
		{"deep values of GraphSON", parsers.SelfDescribing, "{\"id\":1}\n{\"id\":", "[", "2: the JSON is nested deeper than the limit of 100 levels"},
		{"deep arrays of GraphSON", parsers.SelfDescribing, "{\"id\":1}\n", "[", "2: the JSON is nested deeper…"},
		{"names that are data", parsers.SelfDescribing, names.String(), " ", "10001: the file has more than 10000 property names…"},
		{"a long text of GraphML", parsers.SelfDescribing, formattest.GraphMLKeys + `<node id="a"><data key="d0">`, "x", "2: the element is longer…"},
		{"an open comment of GraphML", parsers.SelfDescribing, formattest.GraphMLKeys + `<!--`, "x\n", "2: the element is longer…"},
		{"long defaults of GraphML", parsers.SelfDescribing, "<graphml>", `<key id="a"><default>` + strings.Repeat("x", 1<<19) + "</default></key>", "1: the keys' defaults are longer…"},
		{"deep GraphML", parsers.SelfDescribing, formattest.GraphMLKeys + `<node id="a"><data key="d0">`, "<a>", "2: the XML is nested deeper than the limit of 100 levels"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := formattest.WriteFile(t, formattest.Gzipped(c.start)+strings.Repeat(formattest.Gzipped(strings.Repeat(c.filler, 1<<20/len(c.filler))), 256))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := formattest.ReadInputs(t, path, schema.String, parsers.Options{}, parsers.Input{Path: path, Format: c.format, Mapping: formattest.ColumnsMapping()})
			runtime.ReadMemStats(&after)
			formattest.Expect(t, "error", []string{got.Err}, []string{c.want})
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
	many := strings.Repeat("2001;", format.MaxValues) + "2001\n2,\n"
	for name, input := range map[string]string{
		"many meta-properties": fmt.Sprintf(list, strings.Join(meta, ",")), "a long one": fmt.Sprintf(list, `"m":"`+strings.Repeat("x", 1<<16)+`"`),
		"neo4j-admin": ":ID,a:date[]\n1," + many, "Neptune": "~id,a:Int[]\n1," + many, "a mapping": "k,a\n1," + many,
	} {
		in := parsers.Input{Path: formattest.WriteFile(t, input)}
		if name == "a mapping" {
			in.Format, in.Mapping = parsers.Mapped, &parsers.Mapping{Vertices: []parsers.MappedVertex{{Key: "k", Properties: []parsers.MappedProperty{{Name: "a", Cell: parsers.Cell{Column: "a", Split: ";"}}}}}}
		}
		got := formattest.ReadInputs(t, in.Path, schema.String, parsers.Options{}, in)
		if len(got.Records) != 2 || !strings.Contains(got.Records[0], " 100000 values") || strings.Contains(got.Records[1], "bad") {
			t.Errorf("%s: got %.200q and the error %q", name, got.Records, got.Err)
		}
	}
}

func TestBzip2CutInItsFirstBytes(t *testing.T) {
	for size := 4; size < 12; size++ {
		got := formattest.Read(t, formattest.WriteFile(t, bzipped("1 2\n")[:size]), parsers.EdgeList, schema.String, parsers.Options{})
		formattest.Expect(t, fmt.Sprint(size, " bytes"), []string{got.Err}, []string{"1: the compressed file is truncated…"})
	}
}
