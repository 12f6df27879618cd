package results

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/client/gremlin"
)

// printed returns what a terminal of the given width gets.
func printed(t *testing.T, format Format, width int, results ...any) string {
	t.Helper()
	var out strings.Builder
	var err error
	p := NewPrinter(&out, Options{Format: format, Notice: func(string) {}})
	p.isTerminal, p.width = true, width
	for _, result := range results {
		err = p.Add(result)
	}
	if err := p.Finish(err); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func mapOf(pairs ...any) (m gremlin.Map) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		m = append(m, gremlin.Entry{Key: pairs[0], Value: pairs[1]})
	}
	return m
}

func TestResultsTakeTheirShape(t *testing.T) {
	table, csv, id := Table, CSV, gremlin.Token("id")
	vertex := gremlin.Vertex{ID: int64(8), Label: "city", Properties: map[string][]gremlin.VertexProperty{
		"name": {{Value: "東京"}}, "tags": {{Value: "a"}, {Value: "b"}},
	}}
	for name, c := range map[string]struct {
		format  Format
		width   int
		results []any
		want    string
	}{
		"nothing":         {table, 80, nil, "(0 rows)\n"},
		"nothing as CSV":  {csv, 80, nil, ""},
		"wide characters": {table, 80, []any{vertex}, "id  label  name  tags\n--  -----  ----  ------\n 8  city   東京  [a, b]\n(1 row)\n"},
		"too wide":        {table, 22, []any{vertex}, "-- 1 --\nid     8\nlabel  city\nname   東京\ntags   [a, b]\n(1 row)\n"},
		"one map":         {table, 80, []any{mapOf("a", int64(1), "b", int64(22))}, "key  value\n---  -----\na        1\nb       22\n(2 rows)\n"},
		"unfolded map":    {csv, 80, []any{mapOf("a", int64(1)), mapOf("b", int64(2))}, "key,value\na,1\nb,2\n"},
		"lines of text":   {table, 80, []any{"a\nb\n"}, "a\nb\n"},
		"path":            {csv, 80, []any{gremlin.Path{Objects: []any{vertex, "x"}}}, "1,2\nv[8],x\n"},
		"empty values":    {csv, 80, []any{"", nil, []any{"a", int32(1)}}, "value\n\"\"\n\"\"\n\"[\"\"a\"\",1]\"\n"},
		"T.id beside id":  {csv, 80, []any{mapOf(id, int64(1), "n", true), mapOf(id, int64(2), "id", "x")}, "~id,n,id\n1,true,\n2,,x\n"},
		"the same, JSON":  {JSON, 80, []any{mapOf(id, int64(2), "id", "x")}, `{"~id":2,"id":"x"}` + "\n"},
	} {
		if diff := cmp.Diff(c.want, printed(t, c.format, c.width, c.results...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestNoControlCharacterReachesATerminal(t *testing.T) {
	const controls = "\x1b\a\r\x7f\u009b\u202e"
	text := "a" + controls + "\nb"
	for _, result := range []any{
		text, gremlin.Char("\x1b"), []any{text}, mapOf(text, text), gremlin.Path{Objects: []any{text}},
		gremlin.Vertex{ID: text, Label: text}, gremlin.Edge{ID: text, Label: text, Properties: map[string]any{text: text}},
		gremlin.VertexProperty{Key: text, Value: text}, gremlin.Unknown{Value: text},
	} {
		for _, format := range []Format{Lines, Table, JSON, CSV} {
			for _, results := range [][]any{{result}, {result, result}} {
				if got := printed(t, format, 10, results...); strings.ContainsAny(got, controls) || !strings.Contains(got, "1b") {
					t.Errorf("%#v in format %d printed %q", result, format, got)
				}
			}
		}
	}
}
