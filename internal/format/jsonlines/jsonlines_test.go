package jsonlines_test

import (
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func TestJSONLines(t *testing.T) {
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{
		{Name: "paths and arrays", Mapping: formattest.ColumnsMapping("a.b", "c"), Input: `{"k":12345678901234567890,"a":{"b":1.50},"c":[true,null,""]}` + "\n" +
			`{"k":"x","a":[{"b":1},{"b":2}],"c":{"d": [1]}}` + "\n" + `{"k":"y","a.b":"own","c":null}` + "\n" + `{"k":null,"c":1}`, Want: []string{
			`1 k:"12345678901234567890"/ a.b="1.50" c="true" c=""`, `2 k:"x"/ a.b="1" a.b="2" c="{\"d\":[1]}"`, `3 k:"y"/ a.b="own"`}},
		{Name: "bad lines", Mapping: formattest.ColumnsMapping(), Input: `{"k":1}` + "\n" + `{"k":` + "\n" + `{"k":1}{"k":2}` + "\n[]\n" + `{"k":[1,2]}` + "\n" + `{"k":"\ud800"}` + "\n" + `{"k":3}`, Want: []string{
			`1 k:"1"/`, `2 bad vertex <{"k":> the JSON ends…`, "3 bad…", "4 bad…", `5 bad vertex <{"k":[1,2]}> column "k": found "1", and further values…`, "6 bad…", `7 k:"3"/`}},
		{Name: "a column that is not seen", Mapping: formattest.ColumnsMapping("nmae"), Input: `{"k":1,"name":"x"}`, Want: []string{`1 k:"1"/`}, Notices: []string{`1: none of the first 1 objects has the mapping's column "nmae"`}},
		{Name: "no column is seen", Mapping: formattest.ColumnsMapping(), Input: `{"K":1}`, Err: "1: found…"},
		{Name: "an array", Mapping: formattest.ColumnsMapping(), Input: "[\n{\"k\":1}\n]", Err: `1: found "[", expected one JSON object a line…`},
	})
}

func TestDeepJSONIsOneBadLine(t *testing.T) {
	formattest.RunCases(t, parsers.Mapped, []formattest.Case{{Name: "nesting", Mapping: formattest.ColumnsMapping(), Input: `{"k":1}` + "\n" + strings.Repeat("[", format.MaxDepth+2) + "\n" + `{"k":2}`,
		Want: []string{`1 k:"1"/`, "2 bad vertex <" + strings.Repeat("[", format.MaxDepth+2) + "> the JSON is nested deeper…", `3 k:"2"/`}}})
}
