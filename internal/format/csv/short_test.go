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
		{Name: "a rule for each column", Input: header + "a,x,y\n---,---\n", Want: []string{`2 "a"…`, "3 bad…"}},
		{Name: "footers below names", Input: header + "Ann Lee,x,y\n(1 row)\nEnd of report\nSource: Eurostat, May\n```\nBo Ek\nCy O'Neil,x\n",
			Want: []string{`2 "Ann Lee"…`, "3 bad…", "4 bad…", "5 bad…", "6 bad…", `7 "Bo Ek"/`, `8 "Cy O'Neil"…`}},
		{Name: "footers below short rows", Input: header + "a,x\nb,x\nMade by Ann, in May\n", Want: []string{`2 "a"…`, `3 "b"…`, "4 bad…"}},
		{Name: "a footer where the key is not first", Input: "a,~id,b\nx,p1,y\nMade by Ann, all rights reserved\n\nsome text,p2\n",
			Want: []string{`2 "p1"…`, "3 bad…", `5 "p2"…`}},
		{Name: "one word after a line break", Input: header + "ann,x,y\nOslo\nthanks.\nafterwards\nbo\n\"Cy\"\n",
			Want: []string{`2 "ann"…`, "3 bad…", "4 bad…", "5 bad…", `6 "bo"/`, `7 "Cy"/`}},
		{Name: "the rest of a row has no digit", Input: header + "p1,x,y\np2,one\ntwo,y\np3,x\n",
			Want: []string{`2 "p1"…`, `3 "p2"…`, "4 bad…", `5 "p3"…`}},
		{Name: "the rest of a row fits the last columns", Input: header + "Ann,x,31\nBo,High St\nOslo,45\nCy,x\n",
			Want: []string{`2 "Ann"…`, `3 "Bo"…`, "4 bad…", `5 "Cy"…`}},
		{Name: "other keys in short rows", Input: header + "b1,x,y\nann,x\nbo,x\np_3,x\n", Want: []string{`2 "b1"…`, `3 "ann"…`, `4 "bo"…`, `5 "p_3"…`}},
		{Name: "words after numbers", Input: header + "1,x,y\np2,x\n\nTotal,5\n", Want: []string{first, `3 "p2"…`, "5 bad…"}},
		{Name: "padded notes", Input: header + "Oslo,x,y\nSource: Eurostat,,\n-----,,\n\"Re: this\",,\n",
			Want: []string{`2 "Oslo"…`, "3 bad…", "4 bad…", `5 "Re: this"/`}},
		{Name: "a padded name", Input: header + "Oslo,x,y\nRio de Janeiro,,\n", Want: []string{`2 "Oslo"…`, `3 "Rio de Janeiro"/`}},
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
