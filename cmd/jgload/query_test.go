package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/client/gremlin"
)

// printed returns what a terminal of the given width gets.
func printed(t *testing.T, opt queryOptions, width int, results ...any) string {
	t.Helper()
	var out strings.Builder
	p, err := opt.newPrinter(&out, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	p.terminal, p.width = true, width
	for _, result := range results {
		err = p.add(result)
	}
	if err := p.finish(err); err != nil {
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
	table, csv, id := queryOptions{table: true}, queryOptions{csv: true}, gremlin.Token("id")
	vertex := gremlin.Vertex{ID: int64(8), Label: "city", Properties: map[string][]gremlin.VertexProperty{
		"name": {{Value: "東京"}}, "tags": {{Value: "a"}, {Value: "b"}},
	}}
	for name, c := range map[string]struct {
		opt     queryOptions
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
		"the same, JSON":  {queryOptions{json: true}, 80, []any{mapOf(id, int64(2), "id", "x")}, `{"~id":2,"id":"x"}` + "\n"},
	} {
		if diff := cmp.Diff(c.want, printed(t, c.opt, c.width, c.results...)); diff != "" {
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
		for _, opt := range []queryOptions{{}, {table: true}, {json: true}, {csv: true}} {
			for _, results := range [][]any{{result}, {result, result}} {
				if got := printed(t, opt, 10, results...); strings.ContainsAny(got, controls) || !strings.Contains(got, "1b") {
					t.Errorf("%#v with %+v printed %q", result, opt, got)
				}
			}
		}
	}
}

func TestParseBind(t *testing.T) {
	for bind, want := range map[string]any{
		"v=": "", "v=a=b": "a=b", "v=true": true, "v=-12": int32(-12), "v=13000015838": int64(13000015838), "v=1.5": 1.5, "v=2.0": 2.0,
		"v=007": "007", "v=+1": "+1", "v=1.10": "1.10", "v=1e3": "1e3", "v=NaN": "NaN", "v=99999999999999999999": "99999999999999999999",
		"v:String=12": "12", "v:short=12": int16(12), "v:Float=1.10": float32(1.1), "v:Character=é": gremlin.Char("é"),
		"v:Instant=2020-01-02T03:04:05.5Z": gremlin.Instant{Time: time.Date(2020, 1, 2, 3, 4, 5, 5e8, time.UTC)},
	} {
		if name, got, err := parseBind(bind); name != "v" || err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %s=%#v, %v; want %#v", bind, name, got, err, want)
		}
	}
	for binds, want := range map[string]string{
		"v": "NAME=VALUE", "=1": "NAME=VALUE", "g=1": "another name", "class=1": "another name", "v=\xff": "UTF-8", "v=1 v=2": "twice",
		"v:Byte=128": "no Byte: value out of range", "v:Date=May": "2024-05-17", "v:UUID=1": "no UUID", "v:Character=ab": "one character", "v:int=1": "Integer",
	} {
		if _, _, err := parseBinds(strings.Fields(binds)); !is[usageError](err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", binds, err, want)
		}
	}
}
