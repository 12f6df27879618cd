package mapping_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/file"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

func catalog(t *testing.T) *janus.Catalog {
	c := &janus.Catalog{}
	c.Assume(&schema.Schema{
		VertexLabels: []string{"Person"},
		EdgeLabels:   []schema.EdgeLabel{{Name: "knows"}},
		PropertyKeys: []schema.PropertyKey{
			{Name: "uid", Type: schema.String}, {Name: "plain", Type: schema.String}, {Name: "tags", Type: schema.String, Cardinality: schema.Set},
			{Name: "first", Type: schema.String}, {Name: "last", Type: schema.String}, {Name: "sorted", Type: schema.String},
			{Name: "height", Type: schema.Long},
		},
		Indexes:     []schema.Index{{Name: "byUid", Keys: []string{"uid"}}, {Name: "byName", Keys: []string{"first", "last"}}},
		EdgeIndexes: []schema.EdgeIndex{{Name: "bySorted", Label: "knows", Keys: []string{"sorted"}}},
	})
	if err := c.Link(); err != nil {
		t.Fatal(err)
	}
	return c
}

// mapColumns maps one Neptune file of vertices.
func mapColumns(t *testing.T, opt mapping.Options, columns ...format.Column) (*mapping.Mapping, *[]string, error) {
	notices := new([]string)
	opt.VertexLabel, opt.Notice = janus.DefaultLabel, func(text string) { *notices = append(*notices, text) }
	if opt.Key == "" {
		opt.Key = "uid"
	}
	m, err := mapping.New([]*file.File{{Path: "in.csv", Format: parsers.Neptune, Vertices: true, Columns: columns}}, catalog(t), opt)
	return m, notices, err
}

func mustMap(t *testing.T, opt mapping.Options, columns ...format.Column) (*mapping.Mapping, *[]string) {
	t.Helper()
	m, notices, err := mapColumns(t, opt, columns...)
	if err != nil {
		t.Fatal(err)
	}
	return m, notices
}

// pack packs a vertex with values in the first column.
func pack(m *mapping.Mapping, values ...string) error {
	record := format.Record{Key: janus.Value{Type: schema.String, Bytes: []byte("k")}}
	for _, value := range values {
		record.Properties = append(record.Properties, format.Property{Value: janus.Value{Type: schema.String, Bytes: []byte(value)}})
	}
	_, err := m.NewPacker().Pack(nil, m.Files[0], &record)
	return err
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: the error is %v, want %q", what, err, want)
	}
}

func TestColumnsAreRenamed(t *testing.T) {
	for _, test := range []struct {
		column, want string
		noticed      bool
	}{
		{"plain", "plain", false}, {"old", "plain", false}, {"label", "label_", true}, {"knows", "knows_", true},
		{`a{b}"`, "a_b__", true}, {"~x", "_x", true}, {"heigth", "heigth", true},
	} {
		m, notices := mustMap(t, mapping.Options{Infer: true, Renames: map[string]string{"old": "plain"}}, format.Column{Name: test.column})
		if got := m.Slots[m.Files[0].Slots[0]].Name; got != test.want || (len(*notices) > 0) != test.noticed {
			t.Errorf("%q is stored as %q, want %q; the notices are %q", test.column, got, test.want, *notices)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, test := range map[string]struct {
		opt     mapping.Options
		columns []format.Column
	}{
		"two columns would be stored":   {mapping.Options{Renames: map[string]string{"old": "plain"}}, []format.Column{{Name: "old"}, {Name: "plain"}}},
		"but in the graph it is Long":   {mapping.Options{}, []format.Column{{Name: "height", Type: schema.Double}}},
		"choose a SINGLE property":      {mapping.Options{Key: "tags", InferKey: true}, nil},
		"does not allow a property":     {mapping.Options{Key: "knows", InferKey: true}, nil},
		"no composite index on the key": {mapping.Options{Key: "first"}, nil},
	} {
		_, _, err := mapColumns(t, test.opt, test.columns...)
		if _, ok := errors.AsType[*work.Refusal](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want a refusal with %q", err, want)
		}
	}
}

func TestUnknownNamesSuggestKnownOnes(t *testing.T) {
	m, _ := mustMap(t, mapping.Options{}, format.Column{Name: "Plain"})
	wantError(t, "a column with no value", pack(m), "")
	wantError(t, "a column", pack(m, "x"), `did you mean "plain"?`)
	for label, want := range map[string]string{"Person": "", "Persn": `did you mean "Person"?`, "Robot": "expected one that the schema declares"} {
		_, err := m.VertexLabels.NewCache().Find([]byte(label))
		wantError(t, label, err, want)
	}
}

func TestInferredIsWhatWasUsedAndIsLacking(t *testing.T) {
	m, _ := mustMap(t, mapping.Options{Key: "source.id", Infer: true, InferKey: true},
		format.Column{Name: "alias"}, format.Column{Name: "runways", Type: schema.Integer},
		format.Column{Name: "height", Type: schema.Integer}, format.Column{Name: "labels", Implicit: true})
	wantError(t, "two values", pack(m, "a", "b"), "")
	for _, name := range []string{"Zoo", "Person", "Unused", "Airport"} {
		if label, err := m.VertexLabels.NewCache().Find([]byte(name)); err != nil {
			t.Fatal(err)
		} else if name != "Unused" {
			label.Use()
		}
	}
	got, err := m.Inferred()
	want := &schema.Schema{
		VertexLabels: []string{"Airport", "Zoo"},
		PropertyKeys: []schema.PropertyKey{
			{Name: "source.id", Type: schema.String}, {Name: "alias", Type: schema.String, Cardinality: schema.Set}, {Name: "runways", Type: schema.Integer},
		},
		Indexes: []schema.Index{{Name: "bySourceId", Keys: []string{"source.id"}}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(schema.Schema{})); err != nil || diff != "" {
		t.Errorf("error %v; (-want +got):\n%s", err, diff)
	}
	wantError(t, "binding to a graph that still lacks it", m.Bind(catalog(t)), "changed")
}

func TestASetWithALongValueIsNotInferred(t *testing.T) {
	m, _ := mustMap(t, mapping.Options{Infer: true}, format.Column{Name: "alias"})
	wantError(t, "a long value", pack(m, strings.Repeat("a", 16001)), "")
	wantError(t, "two values", pack(m, "a", "b"), "")
	_, err := m.Inferred()
	wantError(t, "a long value in what became a SET", err, "declare it a LIST")
}

func TestAColumnOfDataIsNotTakenForLabels(t *testing.T) {
	m, _ := mustMap(t, mapping.Options{Infer: true})
	cache := m.VertexLabels.NewCache()
	for i := range 1001 {
		if _, err := cache.Find(fmt.Append(nil, i)); errors.Is(err, mapping.ErrTooManyLabels) != (i == 1000) {
			t.Fatalf("new label %d gives %v", i+1, err)
		}
	}
}

func TestLimitsOnValues(t *testing.T) {
	most := strings.Repeat("a", janus.MaxPlainUnits)
	for i, test := range []struct {
		column, want string
		values       []string
	}{
		{"plain", "", []string{most + most}},
		{"plain", "", []string{"a", "a"}},
		{"plain", "single-valued", []string{"a", "b"}},
		{"tags", "", []string{most, "b"}},
		{"tags", "at most 16000 characters", []string{most + "a"}},
		{"first", "", []string{most}},
		{"first", "at most 16000 characters", []string{most + "a"}},
		{"first", "bytes in a field of its index", []string{strings.Repeat("€", 11000)}},
		{"sorted", "bytes in a field of its vertex-centric index", []string{strings.Repeat("€", 11000)}},
		{"sorted", "NUL", []string{"a\x00"}},
	} {
		m, _ := mustMap(t, mapping.Options{}, format.Column{Name: test.column})
		wantError(t, fmt.Sprint("case ", i), pack(m, test.values...), test.want)
	}
}

func TestRejectedLabelsGiveNoNotice(t *testing.T) {
	m, notices := mustMap(t, mapping.Options{})
	cache := m.EdgeLabels.NewCache()
	for range 3 {
		_, err := cache.Find([]byte("plain"))
		wantError(t, "a label with the name of a key", err, "unknown edge label")
	}
	if len(*notices) > 0 {
		t.Errorf("the notices are: %q", *notices)
	}
}
