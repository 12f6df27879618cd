package networkx_test

import (
	"fmt"
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func TestValues(t *testing.T) {
	var cases []formattest.Case
	for python, want := range map[string]string{
		`'dark red, {or}: so'`:                ` v="dark red, {or}: so"`,
		`"it's"`:                              ` v="it's"`,
		`'a\'"\\\n\xe9\u200b\U0001f600'`:      fmt.Sprintf(" v=%q", "a'\"\\\né\u200b😀"),
		`''`:                                  ` v=""`,
		`None`:                                ``,
		`np.datetime64('NaT')`:                ``,
		`np.str_('x')`:                        ` v="x"`,
		`np.True_`:                            ` v="True"`,
		`np.float64(nan)`:                     ` v="nan"`,
		`np.int64(-3)`:                        ` v="-3"`,
		`1e-05`:                               ` v="1e-05"`,
		`Decimal('1.50')`:                     ` v="1.50"`,
		`datetime.date(2020, 1, 2)`:           ` v="2020-01-02"`,
		`datetime.datetime(2020, 1, 2, 3, 4)`: ` v="2020-01-02T03:04:00"`,
		`Timestamp('2020-01-02 03:04:05+0000', tz='UTC')`:                         ` v="2020-01-02 03:04:05+0000"`,
		`datetime.datetime(2020, 1, 2, 3, 4, 5, 6, tzinfo=datetime.timezone.utc)`: ` v="2020-01-02T03:04:05.000006Z"`,
	} {
		cases = append(cases, formattest.Case{Name: python, Input: "a b {'v': " + python + "}\n", Want: []string{`1 "a"/ -> "b"/` + want}})
	}
	for _, python := range []string{`[1, 'a]']`, `(1, 2)`, `{'a': {1}}`, `array([1, 2])`, `(1+2j)`} {
		cases = append(cases, formattest.Case{Name: python, Input: "a b {'v': " + python + "}\n",
			Want: []string{fmt.Sprintf(`1 "a"/ -> "b"/ v=%q`, python)}, Notices: []string{`1: "v" has values such as…`}})
	}
	formattest.RunCases(t, parsers.EdgeList, cases)
}

func TestLines(t *testing.T) {
	cases := []formattest.Case{
		{Name: "a name that comes late", Input: "1 2 {}\n" + strings.Repeat("\n", 70_000) + "2 3 {'long': 4, 'double': 2.5, 7: 'x'}",
			Want: []string{`1 "1"/ -> "2"/`, `70002 "2"/ -> "3"/ long=4 double=2.5 7="x"`}},
		{Name: "tabs", Input: "New York\ta,b\t{}\r\n", Want: []string{`1 "New York"/ -> "a,b"/`}},
		{Name: "commas and tuples", Input: "(0, 0),(0, 1),{'a': 1, 'b': 2}\n", Want: []string{`1 "(0, 0)"/ -> "(0, 1)"/ a="1" b="2"`}},
		{Name: "hash tags and comments", Input: "#go a {}\n# a b {}\na #go {}\n", Want: []string{`1 "#go"/ -> "a"/`, `3 "a"/ -> "#go"/`}},
		{Name: "bad lines", Input: "Bonn New York {}\na {}\na b {'x': [1}\na b {'x'}\na b {'x': '\\N'}\na b {1: 1, '1': 2}\n", Want: []string{
			`1 bad edge <Bonn New York {}> edge: found "Bonn New York {}", expected a source and a target…`,
			"2 bad…", "3 bad…", "4 bad…", "5 bad…", "6 bad…"}},
		{Name: "cut off", Input: "1 2 {}\n2 3", Want: []string{"1…"}, Err: "2: the file ends before the dict…"},
	}
	for _, as := range []parsers.Format{parsers.SelfDescribing, parsers.EdgeList, parsers.Adjacency} {
		t.Run(as.String(), func(t *testing.T) { formattest.RunCases(t, as, cases) })
	}
}

func TestTooManyNames(t *testing.T) {
	var lines strings.Builder
	for i := range format.MaxColumns + 1 {
		fmt.Fprintf(&lines, "a b {'n%d': 1}\n", i)
	}
	formattest.RunCases(t, parsers.EdgeList, []formattest.Case{{Input: lines.String(), Err: "10001: the file has more than 10000 property names…"}})
}
