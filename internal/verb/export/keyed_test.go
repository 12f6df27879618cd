package export_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jgload/internal/change"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/internal/step/input"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/export"
	"jgload/internal/verb/load"
	"jgload/parsers"
	"jgload/schema"
)

var keyedFormats = map[string][]string{
	"graphml": {"graph.graphml"}, "csv": {"vertices.csv", "edges.csv"}, "parquet": {"vertices.parquet", "edges.parquet"},
}

// builder adds elements as an application would. Values are pairs of a key and a text.
type builder struct {
	t       *testing.T
	g       *graphtest.Graph
	catalog *janus.Catalog
}

func build(t *testing.T, g *graphtest.Graph, yaml string) *builder {
	declared, err := schema.ReadFile(file(t, "schema.yaml", yaml))
	must(t, err)
	g.Declare(declared)
	return &builder{t, g, g.Catalog()}
}

func (b *builder) properties(values []string) (properties []janus.Property) {
	var parser value.Parser
	parser.Notation, _ = value.NewNotation(parsers.Options{})
	for pair := range slices.Chunk(values, 2) {
		key := b.catalog.Key(pair[0])
		var v janus.Value
		must(b.t, parser.ParseValue(&v, key.Type, []byte(pair[1])))
		properties = append(properties, janus.Property{Key: key, Value: janus.AppendValue(nil, &v), Relation: b.g.NewID(janus.RelationIDs)})
	}
	return properties
}

func (b *builder) vertex(label string, values ...string) uint64 {
	v := &janus.Vertex{
		ID: b.g.NewID(janus.VertexIDs), Label: b.catalog.VertexLabel(label), Properties: b.properties(values),
		ExistsRelation: b.g.NewID(janus.RelationIDs), LabelRelation: b.g.NewID(janus.RelationIDs),
	}
	b.g.Commit(func(e *change.Encoder) { e.Vertex(change.Vertex{New: v}) })
	return v.ID
}

func (b *builder) edge(from uint64, label string, to uint64, values ...string) {
	edge := &janus.Edge{
		Label: b.catalog.EdgeLabel(label), Relation: b.g.NewID(janus.RelationIDs), Out: from, In: to, Properties: b.properties(values),
	}
	b.g.Commit(func(e *change.Encoder) { e.Edge(change.Edge{New: edge}) })
}

// exportWith also returns the notices, one to a line.
func exportWith(t *testing.T, opt export.Options, g *graphtest.Graph) (dir string, _ *export.Result, notices string, _ error) {
	if opt.Graph == nil {
		opt.Graph = g
	}
	progress := opt.Resources.Progress
	opt.Resources = g.Resources()
	opt.Resources.Progress = progress
	opt.Resources.Notice = func(text string) { notices += text + "\n" }
	opt.Out = t.TempDir()
	result, err := export.Run(t.Context(), opt)
	return opt.Out, result, notices, err
}

func loadPaths(t *testing.T, paths ...string) *graphtest.Graph {
	t.Helper()
	g := graphtest.New(t)
	_, err := loadInto(t, g, load.Options{}, paths...)
	must(t, err)
	return g
}

func wantWords(t *testing.T, text any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(text), word) {
			t.Errorf("%q is missing from:\n%v", word, text)
		}
	}
}

const awkwardSchema = `
vertexLabels: [person, " a, \t<b> "]
edgeLabels: {knows: {}, "a b": {}}
propertyKeys:
  uid: {type: String}
  id: {type: Long}
  id_2: {type: String}
  Source: {type: String}
  labelV: {type: String}
  source: {type: String}
  target: {type: Integer}
  " a:Int, b\n": {type: String}
  text: {type: String}
  letter: {type: Character}
  flag: {type: Boolean}
  tiny: {type: Byte}
  ratio: {type: Float}
  weight: {type: Double}
  day: {type: Date}
  moment: {type: Instant}
  era: {type: Instant}
  token: {type: UUID}
  place: {type: Geoshape}
  words: {type: String, cardinality: LIST}
  scores: {type: Double, cardinality: LIST}
  days: {type: Date, cardinality: SET}
  tokens: {type: UUID, cardinality: LIST}
indexes:
  byUID: {keys: [uid], unique: true}`

func addAwkward(b *builder) {
	var vertices []uint64
	for _, key := range []string{"007", "7", "7.0", "id", "Total", "#1", `a "b", <c> & d`, "two\r\nlines", "é😀", "~12", "NaN", "=1+1"} {
		vertices = append(vertices, b.vertex("person", "uid", key, "text", key, "words", key, "words", "", "words", " a;b\\", "words", key))
	}
	all := []string{
		"id", "-9223372036854775808", "id_2", "x", "Source", "y", "labelV", "z", "source", "s", "target", "4", " a:Int, b\n", "w", "text", "",
		"letter", " ", "flag", "false", "tiny", "-128", "ratio", "0.1", "weight", "NaN", "day", "1969-12-31T23:59:58.766Z",
		"moment", "2024-02-29T01:02:03.000000004Z", "era", "0001-01-01T00:00:00.000050Z", "token", "00112233-4455-6677-8899-aabbccddeeff",
		"place", "LINESTRING (0 0, 1 1.25)", "scores", "-0.0",
	}
	full := b.vertex(" a, \t<b> ", slices.Concat(all, []string{
		"uid", "full", "scores", "NaN", "scores", "-Infinity", "scores", "1e300", "scores", "2", "days", "2020-01-01", "days", "1999-01-01",
		"tokens", "00112233-4455-6677-8899-aabbccddeeff", "words", "",
	})...)
	b.vertex("", "uid", "last", "day", "+292278994-08-17T07:12:55.807Z", "era", "+1000000000-12-31T23:59:59.999999999Z")
	b.vertex("", "uid", "first", "day", "-292275055-05-16T16:47:04.192Z", "era", "-0004-02-29T00:00:00Z")
	bare := b.vertex("", "uid", "bare", "text", " ")
	for _, v := range vertices {
		b.edge(v, "knows", bare, "text", " padded ")
		b.edge(v, "knows", bare, "text", " padded ")
		b.edge(full, "a b", v)
	}
	b.edge(full, "knows", full, append(all, "uid", "on an edge", "words", `["no list"]`)...)
}

// listsOf gives the values of each LIST in their order, which Lines does not show.
func listsOf(g *graphtest.Graph) (lists []string) {
	for _, v := range g.Elements().Vertices {
		var values []string
		for _, p := range v.Properties {
			if p.Key.Name == "words" || p.Key.Name == "scores" {
				values = append(values, janus.Text(p.Key.Type, p.Value))
			}
		}
		lists = append(lists, fmt.Sprint(values))
	}
	return slices.Sorted(slices.Values(lists))
}

func TestALoadOfAKeyedFormatGivesTheSameGraph(t *testing.T) {
	for format, names := range keyedFormats {
		t.Run(format, func(t *testing.T) {
			graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
				addAwkward(build(t, g, awkwardSchema))
				dir, _, notices, err := exportWith(t, export.Options{Format: format}, g)
				must(t, err)
				wantWords(t, notices, `the ids are the keys in "uid"`, `" a:Int, b\n" is written as "a:Int, b"`)
				wantWords(t, notices, map[string][]string{
					"csv":     {`"id" is written as "id_3"`, `"source" is written as "source_2"`, `no lists, so the values of "days"`, "empty string", "formula"},
					"parquet": {`"Source" is written as "Source_2"`, `no Geoshape, so "place"`, `2262, so "era"`, `no Character, so "letter"`},
					"graphml": {`"labelV" is written as "labelV_2"`, `no Date, so "day"`, `no Byte, so "tiny"`, `no lists, so the values of "words"`},
				}[format]...)
				var paths []string
				for _, name := range names {
					paths = append(paths, filepath.Join(dir, name))
				}
				everything, _ := filepath.Glob(filepath.Join(dir, "*"))
				if len(everything) != len(names)+2 {
					t.Errorf("the folder has %q", everything)
				}
				for _, paths := range [][]string{{dir}, paths, everything} {
					copied := loadPaths(t, paths...)
					wantWhole(t, copied, g.Elements().Lines("uid"))
					if got, want := listsOf(copied), listsOf(g); !slices.Equal(got, want) {
						t.Errorf("the lists are %q, want %q", got, want)
					}
				}
			})
		})
	}
}

func TestAnEmptyGraphGivesFilesThatLoad(t *testing.T) {
	for format := range keyedFormats {
		graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
			dir, _ := exportOf(t, g, format)
			wantWhole(t, loadPaths(t, dir), nil)
		})
	}
}

func TestControlCharactersAreKeptOrNamed(t *testing.T) {
	for format := range keyedFormats {
		graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
			b := build(t, g, awkwardSchema)
			b.edge(b.vertex("", "id_2", "a\x00", "text", "\x1b[0m"), "knows", b.vertex("", "id_2", "a\x01", "words", "\x02"))
			b.vertex("", "id_2", " a ")
			dir, _, notices, err := exportWith(t, export.Options{Format: format, Key: "id_2"}, g)
			must(t, err)
			copied := loadPaths(t, dir)
			if format != "graphml" {
				wantWholeWithout(t, copied, "", "id_2", g.Elements().Lines("id_2"))
				return
			}
			wantWords(t, notices, `"text" has characters that XML forbids`, `"id_2" has characters that XML forbids`, "key that can be an id")
			if all := copied.Elements(); len(all.Vertices) != 3 || all.Edges[0].In == all.Edges[0].Out {
				t.Errorf("the graph has %q", all.Lines("id_2"))
			}
		})
	}
}

func readCSV(t *testing.T, dir, name string) [][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	must(t, err)
	return rows
}

func TestIDsNeverMergeVertices(t *testing.T) {
	const yaml = `
vertexLabels: [person, film]
edgeLabels: {saw: {}}
propertyKeys: {name: {type: String}, uid: {type: String}, code: {type: Long}}
indexes:
  ofPeople: {keys: [uid], unique: true, label: person}
  byCode: {keys: [code], unique: true}`
	cases := []struct {
		name, key string
		vertices  [][]string // a label and values
		header    string
		ids       []string // patterns, in the order of the vertices
		notice    string
	}{
		{"one key", "", [][]string{{"person", "code", "1"}, {"film", "code", "-2"}}, "id,label,name", []string{"1", "-2"}, `keys in "code"`},
		{"a chosen key", "name", [][]string{{"person", "code", "1"}, {"film", "code", "2"}}, "id,label,code", []string{"v0", "v1"}, `"name"`},
		{"two properties", "", [][]string{{"person", "uid", "a"}, {"film", "code", "2"}}, "id,label,name,uid,code", []string{"a", "2"},
			`"code", or else in "uid"`},
		{"one text in two properties", "", [][]string{{"person", "uid", "1"}, {"film", "code", "1"}, {"film", "code", "2"}},
			"id,label,name,uid,code", []string{`1~\d+`, `1~\d+`, "2"}, "share their key with another: 2"},
		{"one key in two labels", "", [][]string{{"person", "uid", "a"}, {"film", "uid", "a"}, {"film", "uid", "a"}, {"film", "uid", "a~~8"}},
			"id,label,name,uid", []string{`a~~~\d+`, `a~~~\d+`, `a~~~\d+`, "a~~8"}, "share their key with another: 3"},
		{"some have none", "", [][]string{{"person", "uid", "a"}, {"film"}, {"film", "uid", ""}}, "id,label,name,uid",
			[]string{"a", `~\d+`, `~\d+`}, "no key that can be an id: 2"},
		{"none has one", "", [][]string{{"person"}, {"film"}}, "id,label,name", []string{`\d+`, `\d+`}, "the ids are JanusGraph's own"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
				b := build(t, g, yaml)
				var ids []uint64
				for i, v := range c.vertices {
					ids = append(ids, b.vertex(v[0], append(v[1:], "name", fmt.Sprint("v", i))...))
					b.edge(ids[i], "saw", ids[0])
				}
				dir, _, notices, err := exportWith(t, export.Options{Format: "csv", Key: c.key}, g)
				must(t, err)
				wantWords(t, notices, c.notice)
				rows := readCSV(t, dir, "vertices.csv")
				if header := strings.Join(rows[0], ","); header != c.header {
					t.Errorf("the header is %s, want %s", header, c.header)
				}
				for i, pattern := range c.ids {
					row := slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, fmt.Sprint("v", i)) })
					if !regexp.MustCompile("^" + pattern + "$").MatchString(rows[row][0]) {
						t.Errorf("the row is %q, want the id %s", rows[row], pattern)
					}
				}
				for format := range keyedFormats {
					dir, _, _, err := exportWith(t, export.Options{Format: format, Key: c.key}, g)
					must(t, err)
					wantWholeWithout(t, loadPaths(t, dir), input.DefaultKey, "name", g.Elements().Lines("name"))
				}
			})
		})
	}
}

func TestTheKeyOfALoadIsFound(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _ := exportOf(t, g, "csv")
		var lines []string
		for _, row := range slices.Concat(readCSV(t, dir, "vertices.csv"), readCSV(t, dir, "edges.csv")) {
			lines = append(lines, strings.Join(row, "|"))
		}
		slices.Sort(lines)
		want := []string{
			"ann|bob|knows|0.5", "ann|bob|knows|0.5", "ann|cyd|owns|", `ann|person|a@x|30|["é","a, \"b\""]`, "bob|bob|knows|", "bob|person|b@x|-4|",
			"cyd|ann|knows|1e+300", `cyd|robot|||["c"]`, "dee|vertex|||", "id|label|email|age|tags", "source|target|label|weight",
		}
		if !slices.Equal(lines, want) {
			t.Errorf("the rows are\n%s", strings.Join(lines, "\n"))
		}
		for key, want := range map[string]string{"nope": `no property "nope"`, "tags": "is a SET"} {
			_, _, _, err := exportWith(t, export.Options{Format: "csv", Key: key}, g)
			wantWords(t, err, "--key", want)
		}
	})
}
