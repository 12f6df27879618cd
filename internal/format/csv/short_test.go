package csv_test

import (
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func TestRowsThatEndEarly(t *testing.T) {
	const header, first = "~id,a,b\n", `2 "1"/ a="x" b="y"`
	formattest.RunCases(t, parsers.Neptune, []formattest.Case{
		{Name: "the rest is empty", Input: header + "1,x,y\n2,x\n3\n", Want: []string{first, `3 "2"/ a="x"`, `4 "3"/`}},
		{Name: "all rows", Input: header + "1,x\n2,x", Want: []string{`2 "1"/ a="x"`, `3 "2"/ a="x"`}},
		{Name: "cut off", Input: header + "1,x,y\n2,x", Want: []string{first}, Err: `3: the file seems to be cut off: its last row, "2,x", has 2 of 3…`},
		{Name: "cut off in its only row", Input: header + "1,", Err: "2: the file seems to be cut off…"},
		{Name: "a key is never left out", Input: "~from,~to\n1\n", Want: []string{"2 bad edge <1> expected 2 fields…"}},
		{Name: "another delimiter", Input: header + "a,x,y\nb;x;y\nc;x;1,5\n", Want: []string{`2 "a"…`,
			`3 bad vertex <b;x;y> expected 3 fields (columns ~id to b), found 1 in "b;x;y"; if the delimiter…`, "4 bad…"}},
		{Name: "a line break in the last value", Input: header + "1,x,y\nmore\n", Want: []string{first, "3 bad vertex <more> expected 3 fields…"}},
		{Name: "a line break in another value", Input: header + "a,x,y\nb,one\nor two,y\n", Want: []string{`2 "a"…`, `3 "b"…`, "4 bad…"},
			Notices: []string{"3: this row and the next end early…"}},
		{Name: "a footer", Input: header + "a,x,y\n(1 row)\n", Want: []string{`2 "a"…`, "3 bad…"}},
		{Name: "a rule", Input: header + "a,x,y\n---\n", Want: []string{`2 "a"…`, "3 bad…"}},
		{Name: "keys of several words", Input: header + "a b,x,y\nc d\n", Want: []string{`2 "a b"…`, `3 "c d"/`}},
	})
	formattest.RunCases(t, parsers.Points, []formattest.Case{
		{Name: "no row fits the names", Input: "1^P^x\n", Opt: parsers.Options{Columns: []string{"a"}}, Want: []string{"1 bad…"}},
	})
	rare := formattest.WriteFile(t, header+strings.Repeat("1,x,y\n", 50)+"2,x\n3,x")
	if got := formattest.Read(t, rare, parsers.Neptune, 0, parsers.Options{}); !strings.Contains(got.Err, "cut off") {
		t.Errorf("one short row made them usual: %q", got.Err)
	}
}
