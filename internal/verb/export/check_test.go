package export_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/archive"
	"jgload/internal/step/input"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/export"
	"jgload/internal/verb/load"
	"jgload/parsers"
)

// dryRun has no graph to open.
func dryRun(t *testing.T, dir string) (*load.Result, error) {
	return load.Restore(t.Context(), dir, load.Options{Resources: graphtest.New(t).Resources(), DryRun: true})
}

func TestAnExportADryRunAndARestoreAgree(t *testing.T) {
	const yaml = `
vertexLabels: [person, robot]
edgeLabels: {owns: {multiplicity: ONE2MANY}, weds: {multiplicity: ONE2ONE}, likes: {multiplicity: SIMPLE}, made: {multiplicity: MANY2ONE}}
propertyKeys: {email: {type: String}, first: {type: String}, last: {type: String}, codes: {type: Long, cardinality: LIST}, text: {type: String}}
indexes:
  byEmail: {keys: [email], unique: true, label: person}
  byName: {keys: [first, last], unique: true}
  byCode: {keys: [codes], unique: true}`
	pair := func(label string) func(*builder) {
		return func(b *builder) {
			target := b.vertex("")
			b.edge(b.vertex(""), label, target)
			b.edge(b.vertex(""), label, target)
		}
	}
	twice := func(label string, values ...string) func(*builder) {
		return func(b *builder) {
			b.vertex(label, values...)
			b.vertex("person", values...)
		}
	}
	cases := []struct {
		name  string
		add   func(*builder)
		fault string
	}{
		{"a value twice", twice("person", "email", "a"), `unique index "byEmail"`},
		{"a value in another label", twice("robot", "email", "a"), ""},
		{"two values twice", twice("robot", "first", "a", "last", "b"), `unique index "byName"`},
		{"one of two values twice", twice("robot", "first", "a"), ""},
		{"a value in two lists", twice("robot", "codes", "1"), `unique index "byCode"`},
		{"a value twice in one list", func(b *builder) { b.vertex("", "codes", "1", "codes", "1") }, ""},
		{"a long text", twice("robot", "text", strings.Repeat("x", 20000)), ""},
		{"ONE2MANY", pair("owns"), `"owns" is ONE2MANY`},
		{"ONE2ONE", pair("weds"), `"weds" is ONE2ONE`},
		{"SIMPLE", pair("likes"), ""},
		{"MANY2ONE", pair("made"), ""},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
				c.add(build(t, g, yaml))
				dir, result, notices, err := exportWith(t, export.Options{}, g)
				must(t, err)
				checked, dryErr := dryRun(t, dir)
				_, realErr := restore(t, dir, input.Options{})
				if fmt.Sprint(dryErr) != fmt.Sprint(realErr) || (realErr == nil) != (c.fault == "") || (result.Objection == nil) != (c.fault == "") {
					t.Fatalf("the export objects with %v, the dry run with %v, and the restore with %v", result.Objection, dryErr, realErr)
				}
				if c.fault == "" {
					if got := checked.Totals; got.Vertices.Created != result.Vertices || got.Edges.Created != result.Edges {
						t.Errorf("the dry run counts %+v of %+v", got, result)
					}
					return
				}
				wantWords(t, notices, "this export would not restore", c.fault, "bad records: 1")
				wantWords(t, realErr, result.Objection.Reason)
				wantWords(t, checked.Problems, c.fault)
			})
		})
	}
}

// rewritten is a copy of an export with a sound manifest, in which a function has changed the files. Nil drops one.
func rewritten(t *testing.T, from string, change func(name string, content []byte) []byte) string {
	manifest, err := archive.ReadManifest(from)
	must(t, err)
	dir := t.TempDir()
	folder, err := archive.Create(dir)
	must(t, err)
	for _, file := range manifest.Files {
		content, err := os.ReadFile(filepath.Join(from, file.Name))
		must(t, err)
		if content = change(file.Name, content); content != nil {
			must(t, folder.Add(file.Name, func(out *bufio.Writer) error {
				_, err := out.Write(content)
				return err
			}))
		}
	}
	must(t, folder.Finish(manifest))
	return dir
}

func TestADryRunRefusesWhatARestoreDoes(t *testing.T) {
	withPeople(t, func(t *testing.T, g *graphtest.Graph) {
		whole, _ := exportOf(t, g, "")
		in := func(prefix string, change func([]byte) []byte) string {
			return rewritten(t, whole, func(name string, content []byte) []byte {
				if strings.HasPrefix(name, prefix) {
					return change(content)
				}
				return content
			})
		}
		replace := func(from, to string) func([]byte) []byte {
			return func(content []byte) []byte { return []byte(strings.Replace(string(content), from, to, 1)) }
		}
		damaged := in("none", nil)
		must(t, os.WriteFile(filepath.Join(damaged, "data/edges-000.zst"), []byte("x"), 0o600))
		for dir, want := range map[string]string{
			damaged: "edges-000.zst: the file is damaged",
			in("data/vertices", func([]byte) []byte { return nil }):         "is in neither",
			in("data/edges", func(b []byte) []byte { return b[:len(b)-3] }): "truncated",
			in("schema", replace("Double", "Duble")):                        "Duble",
			in("schema", replace("robot", "droid")):                         `"robot"`,
			in("schema", replace("Integer", "UUID")):                        `"age"`,
		} {
			_, dryErr := dryRun(t, dir)
			_, realErr := restore(t, dir, input.Options{})
			wantWords(t, dryErr, want)
			wantWords(t, realErr, want)
			if errors.As(dryErr, new(*parsers.Error)) != errors.As(realErr, new(*parsers.Error)) {
				t.Errorf("the dry run ended with %T, and the restore with %T", dryErr, realErr)
			}
		}
	})
}
