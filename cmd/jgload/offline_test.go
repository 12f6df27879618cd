package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/neo4jadmin"
	"jgload/internal/testing/testservers"
	"jgload/loader"
)

// offline runs a verb in a folder with the files, and with a server address at which nothing listens.
func offline(t *testing.T, files map[string]string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0)) // a run raises it
	var out, errs bytes.Buffer
	address := fmt.Sprintf("ws://127.0.0.1:%d/gremlin", testservers.FreePort(t, "127.0.0.1"))
	code = run(t.Context(), append(args, "--gremlin", address, "--temp-dir", t.TempDir()), &out, &errs)
	return code, out.String(), errs.String()
}

func TestAnInferredSchemaFitsItsInput(t *testing.T) {
	files := map[string]string{
		"v.csv": "~id,~label,nick,key:Int\n1,person;spy,a,1\n1,person,b,\n", "e.csv": "~from,~to,~label,w:Float\n1,elsewhere,nick,1\n",
		"rows": `{"k":1,"tags":["a","b"],"one":["a"]}` + "\n" + `{"k":1,"one":["a"]}`, "job.yaml": "sources: {file: rows, vertices: {v: {label: Row, key: k, properties: [tags, one]}}}",
	}
	inputs := []string{"v.csv", "e.csv", "--job", "job.yaml"}
	code, inferred, stderr := offline(t, files, append([]string{"schema", "infer"}, inputs...)...)
	const want = `# The input gives no type for ["bulkLoader.vertex.id" "nick"], so they are Strings until you change them.

vertexLabels: [Row, person]

edgeLabels:
  nick_: {multiplicity: MULTI}

propertyKeys:
  bulkLoader.vertex.id: {type: String}
  nick: {type: String, cardinality: SET}
  key_: {type: Integer}
  labels: {type: String, cardinality: SET}
  w: {type: Float}
  k: {type: String}
  tags: {type: String, cardinality: LIST}
  one: {type: String, cardinality: LIST}

indexes:
  byBulkLoaderVertexId: {keys: [bulkLoader.vertex.id]}
  byK: {keys: [k]}
`
	if code != 0 || inferred != want {
		t.Fatalf("exit %d:\n%s\n%s", code, inferred, stderr)
	}
	files["schema.yaml"] = inferred
	if code, stdout, stderr := offline(t, files, append([]string{"load", "--dry-run", "--schema", "schema.yaml", "--on-missing-vertex", "create"}, inputs...)...); code != 0 {
		t.Errorf("exit %d:\n%s%s", code, stdout, stderr)
	}
}

func TestInferNeedsOneGoodRecord(t *testing.T) {
	for _, c := range []struct {
		name, text string
		code       int
	}{
		{"only bad vertices", "~id,~label,age:Int\n1,person,old\n2,person,young\n", exit.BadInput},
		{"only bad edges", "~from,~to,~label,age:Int\n1,2,knows,old\n", exit.BadInput},
		{"one good vertex", "~id,~label,age:Int\n1,person,old\n2,person,7\n", 0},
		{"one good edge, whose ends are elsewhere", "~from,~to,~label,age:Int\n1,2,knows,old\n1,2,knows,7\n", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			code, stdout, stderr := offline(t, map[string]string{"in.csv": c.text}, "schema", "infer", "in.csv")
			if code != c.code || !strings.Contains(stderr, "in.csv:2: ") || strings.Contains(stdout, "age: {type: Integer") != (c.code == 0) {
				t.Errorf("exit %d, not %d:\n%s%s", code, c.code, stdout, stderr)
			}
		})
	}
}

func TestADryRunListsEachKindOfProblem(t *testing.T) {
	files := map[string]string{
		"schema.yaml": "vertexLabels: [P]\nedgeLabels: {k: {}}\npropertyKeys: {age: {type: Integer}}",
		"v":           "1,P,1\n1,P,2\n2,Q,\n3,P,1,x\n", "e": "1 9\n1 8\n",
	}
	for i := range 2000 {
		files["v"] += fmt.Sprintf("x%d,P,old%[1]d\n", i)
	}
	args := []string{"load", "--dry-run", "--json", "--points", "v", "--adjacency", "e", "--edge-label", "k"}
	code, stdout, stderr := offline(t, files, append(args, "--schema", "schema.yaml")...)
	var result loader.Result
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || code != exit.BadInput || !strings.Contains(stderr, "\nv:2: ") {
		t.Fatalf("exit %d, %v:\n%s%s", code, err, stdout, stderr)
	}
	var got []string
	for _, p := range result.Problems {
		got = append(got, fmt.Sprintf("%d %.24s %s:%d of %d", p.Count, p.Kind, p.Examples[0].File, p.Examples[0].Line, len(p.Examples)))
	}
	if want := []string{
		"2000 column 3 (age): found …, v:5 of 3", "2 the target is in neither e:1 of 2", "1 expected 3 fields (colum v:4 of 1",
		"1 the key repeats that of  v:2 of 1", `1 unknown vertex label "Q" v:3 of 1`,
	}; !slices.Equal(got, want) || result.Vertices.Rejected != 2003 {
		t.Errorf("got %q and %+v, want %q", got, result.Vertices, want)
	}
	if code, _, stderr := offline(t, files, append(args, "--columns", "age")...); code != exit.Failed {
		t.Errorf("without a schema file: exit %d: %s", code, stderr)
	}
}

func TestManyUnknownLabelsHideNoOtherProblem(t *testing.T) {
	files := map[string]string{"schema.yaml": "vertexLabels: [P]\npropertyKeys: {age: {type: Integer}}"}
	for i := range 300 {
		files["v"] += fmt.Sprintf("%d,Label%[1]d,1\n", i)
	}
	files["v"] += "x,P,old\n"
	_, stdout, _ := offline(t, files, "load", "--dry-run", "--json", "--points", "v", "--schema", "schema.yaml")
	var result loader.Result
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || len(result.Problems) != 22 || result.Problems[0].Count != 280 || !strings.Contains(stdout, "column 3 (age)") {
		t.Errorf("%v: %s", err, stdout)
	}
}

func TestFilesThatDisagree(t *testing.T) {
	const job = "sources: [{file: rows, vertices: {v: {key: k, properties: [zip]}}}, {file: rows, vertices: {v: {key: k, properties: {zip: {type: Long}}}}}]"
	files := map[string]string{
		"text": ":ID,zip\n1,007\n", "int": ":ID,zip:int\n2,7\n", "neptune": "~id,zip\n3,007\n", "longID": ":ID{id-type:long}\n7\n", "ends": ":START_ID,:END_ID\n7,7\n",
		"nodes": ":ID,xs:int[]\n1,1;2\n", "edges": ":START_ID,:END_ID,xs:int[]\n1,1,1;2\n", "rows": "k,zip\n1,007\n", "chosen.yaml": job,
		"rows.yaml": "sources: {file: rows, vertices: {v: {key: k, properties: [zip]}}}",
		"long.json": `{"id":8,"properties":{"zip":[{"value":9007199254740993}]}}`, "double.json": `{"id":9,"properties":{"zip":[{"value":0.5}]}}`,
		"loaded.json": `{"id":4096,"properties":{"bulkLoader.vertex.id":[{"value":"1"}]}}`, "same.json": `{"id":"a","properties":{"name":[{"value":"a"}]}}`,
		"loaded.xml": `<graphml><key id="bulkLoader.vertex.id"/><graph><node id="4096"><data key="bulkLoader.vertex.id">1</data></node></graph></graphml>`,
	}
	for args, want := range map[string]string{
		"text int":                `int gives "zip" the type Integer, but in text it is a String, or has no type`,
		"int neptune":             "but in neptune it is a String",
		"int --job rows.yaml":     `rows:2: column "zip": found "007", which as a number`,
		"longID text":             `longID gives "bulkLoader.vertex.id" the type Long, but in text`,
		"longID neptune":          "but in neptune it is a String",
		"longID ends":             "bulkLoader.vertex.id: {type: Long}",
		"--job chosen.yaml":       "zip: {type: Long}",
		"long.json text":          `text gives "zip" no type, and another file Long, so it is a String`,
		"nodes edges":             "an array on an edge is stored as one String",
		"loaded.json":             "--key OTHER",
		"loaded.json --key other": "other: {type: String}",
		"same.json --key name":    "name: {type: String}",
		"--nodes=P=text neptune":  "neptune is an input of its own",
		"--nodes=text nodes":      "xs: {type: Integer, cardinality: LIST}",
		"loaded.xml":              "--key OTHER",
		"long.json double.json":   "no more digits than a Double keeps",
	} {
		if _, stdout, stderr := offline(t, files, strings.Fields("schema infer "+args)...); !strings.Contains(stdout+stderr, want) {
			t.Errorf("%s: want %q in:\n%s%s", args, want, stdout, stderr)
		}
	}
}

func TestWrongSourcesNameTheirLine(t *testing.T) {
	for source, want := range map[string]string{
		"vertices: {v: {key: k}}\n    edge: []":                    `job.yaml:4: a source has no field "edge"`,
		"vertices:\n      v: {label: V}":                           `job.yaml:2: the vertex "v" needs a key`,
		"vertices: {v: {key: k}}\n    edges: [{from: v, to: w}]":   `job.yaml:2: an edge names "w"`,
		"vertices:\n      v: {key: k, properties: {a: {type: Z}}}": `job.yaml:4: found the type "Z"`,
		"vertices:\n      v: {key: k}\n      v: {key: j}":          "job.yaml:5: v is set twice",
		"vertices: [v]": "job.yaml:3: vertices must be a map with a name for each vertex",
		"vertices: {a: {label: A, key: k}, b: {key: k}}": "give all of them a label",
	} {
		code, _, stderr := offline(t, map[string]string{"t": "k\n1\n", "job.yaml": "sources:\n  - file: t\n    " + source}, "schema", "infer", "--job", "job.yaml")
		if code != exit.WrongUsage || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d: %s", source, code, stderr)
		}
	}
}

func TestNeo4jSpellings(t *testing.T) {
	t.Chdir(t.TempDir())
	os.WriteFile("args", []byte("# the nodes\n--nodes \"a b.csv\"\n\u00a0\n--trim-strings\n"), 0o600)
	for line, want := range map[string]string{
		"--nodes:A:B h,f --relationships:T=r":               "--nodes=A:B=h,f|--relationships=T=r",
		"--nodes A=a B=b,c d --null x=y":                    "--nodes=A=a|--nodes=B=b,c|d|--null=x=y",
		"--ignore-missing-nodes false --input-encoding gbk": "--skip-bad-relationships=false|--encoding=gbk",
		"--null --nodes:A --dry-run f -- --nodes:A":         "--null=--nodes:A|--dry-run|f|--|--nodes:A",
		"@args f": "--nodes=a b.csv|--trim-strings|f",
	} {
		if got := strings.Join(neo4jadmin.Translate(newRootCommand(), strings.Fields("load "+line))[1:], "|"); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
