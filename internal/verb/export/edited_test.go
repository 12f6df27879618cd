package export_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/archive"
	"jgload/internal/step/input"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/export"
	"jgload/internal/verb/load"
	"jgload/parsers"
)

// loadInto returns the notices, one to a line.
func loadInto(t *testing.T, g *graphtest.Graph, opt load.Options, paths ...string) (notices string, _ error) {
	opt.Graph = g
	opt.Resources = g.Resources()
	opt.Resources.Notice = func(text string) { notices += text + "\n" }
	for _, path := range paths {
		opt.Input.Inputs = append(opt.Input.Inputs, parsers.Input{Path: path})
	}
	_, err := load.Run(t.Context(), opt)
	return notices, err
}

func edit(t *testing.T, dir, name string, change func([]byte) []byte) (path string) {
	path = filepath.Join(dir, name)
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, change(text), 0o600))
	return path
}

func replace(t *testing.T, dir, name, text string) (path string) {
	return edit(t, dir, name, func([]byte) []byte { return []byte(text) })
}

func TestAnEditedTableLoadsWithItsNewColumn(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _ := exportOf(t, g, "csv")
		copied := graphtest.New(t)
		path := replace(t, dir, "vertices.csv", "id,label,email,age,tags,rank\n007,person,,30.0,,0.5\n")
		notices, err := loadInto(t, copied, load.Options{}, path)
		must(t, err)
		wantWords(t, notices, "vertices.csv has changed since it was exported", "the other columns are properties: rank")
		wantWhole(t, copied, []string{`person age=30 rank=0.5 uid="007"`})

		backup, _ := exportOf(t, g, "")
		_, err = loadInto(t, copied, load.Options{}, backup)
		wantWords(t, err, "jgload restore")
	})
}

// pandas quotes no spaces, and writes its row numbers unless it is told not to.
func TestTablesLoadAsPandasWritesThem(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _ := exportOf(t, g, "csv")
		replace(t, dir, "edges.csv", "source,target,label\n a,a ,knows\n")
		replace(t, dir, "vertices.csv", "id,label,Unnamed: 0,email\n a,person,0, x \na ,person,1,x\n")
		if all := loadPaths(t, dir).Elements(); len(all.Edges) != 1 || all.Edges[0].In == all.Edges[0].Out {
			t.Errorf("the graph has %q", all.Lines("uid"))
		}
		wantWhole(t, loadPaths(t, filepath.Join(dir, "vertices.csv")), []string{`person email=" x " uid=" a"`, `person email="x" uid="a "`})

		type row struct {
			ID    string `parquet:"id"`
			Label string `parquet:"label"`
			Age   int32  `parquet:"age"`
			Index int64  `parquet:"__index_level_0__"`
		}
		dir, _ = exportOf(t, g, "parquet")
		path := filepath.Join(dir, "vertices.parquet")
		must(t, parquet.WriteFile(path, []row{{"ann", "person", 31, 4}}))
		wantWhole(t, loadPaths(t, path), []string{`person age=31 uid="ann"`})
	})
}

func TestGraphMLKeepsItsListsThroughNetworkX(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _ := exportOf(t, g, "graphml")
		edit(t, dir, archive.GraphMLName, func(text []byte) []byte { return regexp.MustCompile(` attr.list="\w+"`).ReplaceAll(text, nil) })
		wantWhole(t, loadPaths(t, dir), g.Elements().Lines("uid"))
	})
}

func TestAListThatIsNoJSONArrayIsABadRecord(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _ := exportOf(t, g, "csv")
		for field, want := range map[string]string{
			"a": `found "a", expected a JSON array`, "[[1]]": `found "[[1]]", expected a JSON array`, "[1]2": "expected a JSON array",
			"[null]": "found null as element 1",
		} {
			_, err := loadInto(t, graphtest.New(t), load.Options{}, replace(t, dir, "vertices.csv", "id,label,tags\nann,person,"+field+"\n"))
			wantWords(t, err, `vertices.csv:2: column "tags": `, want)
		}
		path := replace(t, dir, "vertices.csv", "id,label,email,tags\n"+`a,,"","[""\u00e9 "",7,""""]"`+"\n"+`b,,,""`+"\n")
		wantWhole(t, loadPaths(t, path), []string{`vertex email="" tags="" tags="7" tags="é " uid="a"`, `vertex uid="b"`})
	})
}

func TestMadeUpIDsDoNotDoubleTheGraphThatTheyCameFrom(t *testing.T) {
	for format := range keyedFormats {
		withPeople(t, func(t *testing.T, g *graphtest.Graph) {
			(&builder{t, g, g.Catalog()}).vertex("robot") // which has no key
			dir, _ := exportOf(t, g, format)
			_, err := loadInto(t, g, load.Options{}, dir)
			wantWords(t, err, "made up", "--key")
			if count := len(g.Elements().Vertices); count != 5 {
				t.Errorf("the graph has %d vertices", count)
			}

			_, err = loadInto(t, loadPaths(t, dir), load.Options{}, dir)
			must(t, err)
			other := loadPaths(t, file(t, "nodes.csv", "id,name", "x,y"))
			_, err = loadInto(t, other, load.Options{Input: input.Options{Key: "importedId"}}, dir)
			must(t, err)
		})
	}
}

func TestADryRunTakesAKeyThatHasNoIndexYet(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		build(t, g, "propertyKeys: {name: {type: String}}").vertex("", "name", "ann")
		dir, _, _, err := exportWith(t, export.Options{Format: "csv", Key: "name"}, g)
		must(t, err)
		notices, err := loadInto(t, graphtest.New(t), load.Options{DryRun: true}, dir)
		must(t, err)
		wantWords(t, notices, "create index byName")
		if count := bytes.Count([]byte(notices), []byte("create property key name")); count != 1 {
			t.Errorf("the key is announced %d times in:\n%s", count, notices)
		}
	})
}

func TestNothingOfAnExportsFolderIsPassedOverInSilence(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		dir, _ := exportOf(t, g, "csv")
		must(t, os.WriteFile(filepath.Join(dir, "more.csv"), []byte("id\nx\n"), 0o600))
		notices, err := loadInto(t, graphtest.New(t), load.Options{}, dir)
		must(t, err)
		wantWords(t, notices, "more.csv is not read")

		build(t, g, "propertyKeys: {code: {type: String}}")
		later, _ := exportOf(t, g, "csv")
		_, err = loadInto(t, graphtest.New(t), load.Options{}, dir, later)
		wantWords(t, err, "load them one by one")

		edit(t, dir, archive.ManifestName, func(text []byte) []byte { return bytes.Replace(text, []byte(`"uid"`), []byte(`"name"`), 1) })
		_, err = loadInto(t, graphtest.New(t), load.Options{}, filepath.Join(dir, "vertices.csv"))
		wantWords(t, err, "manifest.json: the file is damaged")

		replace(t, dir, archive.ManifestName, `{"name": "of another program"}`)
		loadPaths(t, filepath.Join(dir, "vertices.csv"))
	})
}

func TestAFormulaInALabelOrAHeaderIsNamed(t *testing.T) {
	for _, v := range [][]string{{"=1+1", "name"}, {"", "@name"}} {
		graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
			yaml := `propertyKeys: {name: {type: String}, "@name": {type: String}}`
			if v[0] != "" {
				yaml += "\nvertexLabels: ['=1+1']"
			}
			build(t, g, yaml).vertex(v[0], v[1], "x")
			_, _, notices, err := exportWith(t, export.Options{Format: "csv"}, g)
			must(t, err)
			wantWords(t, notices, "formula")
		})
	}
}
