package main

import (
	"fmt"
	"strings"
	"testing"
)

// manyRows is a table of several chunks, whose last row has the given value.
func manyRows(usual, last string) string {
	var table strings.Builder
	table.WriteString("id,x,filler\n")
	for i := range 3000 {
		fmt.Fprintf(&table, "%d,%s,%s\n", i, usual, strings.Repeat("f", 800))
	}
	return table.String() + "last," + last + ",f\n"
}

func TestTheLastValueHasASayInTheType(t *testing.T) {
	for _, c := range []struct{ usual, last, want string }{
		{"1", "2", "Long"}, {"1", "2.5", "Double"}, {"1", "007", "String"}, {"", "true", "Boolean"}, {"NaN", "1", "Double"},
		{"0.5", "9007199254740993", "String"}, {"9007199254740993", "0.5", "String"}, {"true", "1", "String"},
		{"2024-01-31", "2024-01-31T00:00:00.0001", "Instant"},
	} {
		_, stdout, stderr := offline(t, map[string]string{"v.csv": manyRows(c.usual, c.last)}, "schema", "infer", "v.csv")
		if want := "x: {type: " + c.want + "}"; !strings.Contains(stdout, want) || strings.Contains(stderr, "bad records") {
			t.Errorf("%q, then %q: want %s in:\n%s%s", c.usual, c.last, want, stdout, stderr)
		}
	}
}

func TestTypesAndTheirNotices(t *testing.T) {
	files := map[string]string{
		"whole": "id,x\n1,9\n2,31\n", "half": "id,x\n3,0.5\n", "edges": "source,target,x\n1,2,0.5\n",
		"na": "id,x\n1,9\n2,NA\n", "comma": "id,x\n1,\"1,5\"\n", "dates": "id,x\n1,31/01/2024\n",
		"joined": "x,id\n1,a\nx,id\n2,b\n", "shifted": "id,x\n1,9\n2,Smith, Ann\n",
		"float": "id,x:Float\n1,0.1\n", "wide": "id,x:Float\n2,1234567.89\n", "int": "id,x:Int\n4,3000000000\n", "fine": "id,x:Date\n1,2024-01-31 08:30:15.0001\n",
		"empty": "id,x,y\n1,,a\n", "neptune": "~id,x\n5,7\n", "gaps": "source,target\n1.0,2.0\n",
		"array": `{"id":1,"x":[1,""]}`, "hollow": `{"id":1,"x":""}` + "\n" + `{"id":2,"x":3}`,
	}
	for args, wants := range map[string][]string{
		"whole":                          {"x: {type: Long}", "bulkLoader.vertex.id: {type: String}", "types found from the values: x Long"},
		"whole --types text":             {"x: {type: String}"},
		"whole --types none":             {"expected auto or text"},
		"empty":                          {"bulkLoader.vertex.id: {type: String}\n  y: {type: String}"},
		"whole half":                     {"x: {type: Double}"},
		"whole edges":                    {"x: {type: Double}"},
		"na":                             {"x: {type: String}", "--null 'NA'"},
		"na --null NA":                   {"x: {type: Long}"},
		"comma":                          {"x: {type: String}", "--decimal-comma"},
		"dates":                          {"x: {type: String}", "--date-format"},
		"dates --date-format dd/MM/yyyy": {"x: {type: Date}"},
		"joined":                         {"x: {type: Long}"},
		"shifted":                        {"x: {type: Long}", "bad records: 1"},
		"float":                          {"x: {type: Float}"},
		"float wide":                     {"x: {type: Double}", "widened from Float to Double"},
		"wide --lossy":                   {"x: {type: Float}"},
		"int whole":                      {"x: {type: Long}", "widened from Integer to Long"},
		"fine":                           {"x: {type: Instant}"},
		"array":                          {"x: {type: String, cardinality: LIST}"},
		"hollow":                         {"x: {type: Long}"},
		"gaps":                           {"all written like 1.0"},
		"gaps whole":                     {"taken for the same"},
		"neptune":                        {"x: {type: String}"},
		"neptune whole":                  {"x: {type: String}", `"x" is a String in neptune`},
	} {
		_, stdout, stderr := offline(t, files, strings.Fields("schema infer "+args)...)
		for _, want := range wants {
			if !strings.Contains(stdout+stderr, want) {
				t.Errorf("%s: want %q in:\n%s%s", args, want, stdout, stderr)
			}
		}
	}
}
