package format

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jgload/schema"
)

func writeFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// setTypes stands in for a schema: an untyped column named after a type, such as "long2", gets that type.
func setTypes(f *File, keyType schema.Type) {
	f.KeyType = keyType
	for i, column := range f.Columns {
		for t := schema.String; t <= schema.Geoshape; t++ {
			if column.Type == schema.Untyped && strings.EqualFold(strings.TrimRight(column.Name, "0123456789"), t.String()) {
				f.Columns[i].Type = t
			}
		}
	}
}

func formatValue(v schema.Value) string {
	switch v.Type {
	case schema.String:
		return fmt.Sprintf("%q", v.Bytes)
	case schema.Float, schema.Double:
		return fmt.Sprint(v.Float)
	case schema.Date:
		return time.UnixMilli(v.Int).UTC().Format(time.RFC3339Nano)
	case schema.Instant:
		return time.Unix(v.Int, int64(v.Nanos)).UTC().Format(time.RFC3339Nano)
	case schema.UUID:
		return fmt.Sprintf("%x", v.Bytes)
	case schema.Geoshape:
		return fmt.Sprintf("lat %v lon %v", v.Float, v.Lon)
	}
	return fmt.Sprint(v.Int)
}

func formatEndpoint(e Endpoint) string { return formatValue(e.Key) + "/" + string(e.Label) }

func formatRecord(f *File, r *Record) string {
	formatEndpoint := func(e Endpoint) string {
		text := formatEndpoint(e)
		if e.KeyColumn != JobKey && f.Columns[e.KeyColumn-1].Name != "" {
			text = f.Columns[e.KeyColumn-1].Name + ":" + text
		}
		if e.Creates {
			text += "+"
		}
		return text
	}
	var s string
	switch {
	case r.Err != nil:
		return fmt.Sprintf("bad %s <%s> %v", []string{"vertex", "edge", "source"}[r.Kind], r.Text, r.Err)
	case r.Kind == Vertex:
		s = formatEndpoint(Endpoint{Key: r.Key, KeyColumn: r.KeyColumn, Label: r.Label})
	case r.Kind == LoneSource:
		s = formatEndpoint(r.From) + " alone"
	default:
		s = fmt.Sprintf("%s -%s> %s", formatEndpoint(r.From), r.Label, formatEndpoint(r.To))
	}
	if r.EdgeID != nil {
		s += fmt.Sprintf(" id %q", r.EdgeID)
	}
	for _, p := range r.Properties {
		mark := map[Place]string{OnProperty: "^"}[f.Columns[p.Column].On]
		s += fmt.Sprintf(" %s%s=%s", mark, f.Columns[p.Column].Name, formatValue(p.Value))
	}
	return s
}

// result is all that reading a file gives.
type result struct {
	Records []string // each starts with its line
	Texts   []string
	Notices []string
	Err     string // starts with "usage:", or with the line
}

func read(t testing.TB, path string, format Format, keyType schema.Type, opt Options) result {
	t.Helper()
	return readInputs(t, path, keyType, opt, Input{Path: path, Format: format})
}

// readInputs leaves the path out of messages.
func readInputs(t testing.TB, path string, keyType schema.Type, opt Options, inputs ...Input) result {
	t.Helper()
	return readWith(t, Inspector{}, path, keyType, opt, inputs...)
}

func readWith(t testing.TB, inspector Inspector, path string, keyType schema.Type, opt Options, inputs ...Input) (got result) {
	t.Helper()
	describe := func(err error) string {
		if e, ok := errors.AsType[*Error](err); ok {
			return strings.TrimPrefix(e.Error(), path+":")
		}
		if _, ok := errors.AsType[*UsageError](err); !ok {
			t.Fatalf("an error of no known class: %v", err)
		}
		return "usage: " + err.Error()
	}
	files, err := inspector.Inspect(t.Context(), inputs, opt)
	for i := 0; i < len(files) && err == nil; i++ {
		for _, notice := range files[i].Notices {
			got.Notices = append(got.Notices, strings.TrimPrefix(notice, path+":"))
		}
		setTypes(files[i], keyType)
		err = got.add(t, files[i])
	}
	if err != nil {
		got.Err = describe(err)
	}
	return got
}

func (got *result) add(t testing.TB, f *File) error {
	r, err := f.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	c := Chunk{Describe: true}
	for err = r.Next(&c); err == nil; err = r.Next(&c) {
		previous := ""
		c.Parse(func(r *Record) {
			from := ""
			if r.Kind == Edge && r.Err == nil {
				from = formatEndpoint(r.From)
			}
			if r.SameFrom && (from == "" || from != previous) {
				t.Errorf("line %d: SameFrom is set, but the source is %q after %q", r.Line, from, previous)
			}
			previous = from
			got.Records = append(got.Records, fmt.Sprintf("%d %s", r.Line, formatRecord(f, r)))
			got.Texts = append(got.Texts, string(r.Text))
		})
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// formatCase is a file and what it must give. A wanted string that ends with "…" need only match up to there.
type formatCase struct {
	name    string
	input   string
	keyType schema.Type
	opt     Options
	labels  []string
	mapping *Mapping
	want    []string
	notices []string
	err     string
}

func runCases(t *testing.T, format Format, cases []formatCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			path := writeFile(t, c.input)
			for _, c.opt.ChunkSize = range []int{0, 1} {
				got := readInputs(t, path, c.keyType, c.opt, Input{Path: path, Format: format, Labels: c.labels, Mapping: c.mapping})
				expect(t, "records", got.Records, c.want)
				expect(t, "notices", got.Notices, c.notices)
				expect(t, "error", []string{got.Err}, []string{c.err})
			}
		})
	}
}

func expect(t *testing.T, what string, got, want []string) {
	t.Helper()
	same := len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		prefix, open := strings.CutSuffix(want[i], "…")
		same = got[i] == want[i] || open && strings.HasPrefix(got[i], prefix)
	}
	if !same {
		t.Fatalf("%s:\n%s\nwant:\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func inspect(t testing.TB, path string, format Format, opt Options) (*File, error) {
	files, err := Inspect(t.Context(), []Input{{Path: path, Format: format}}, opt)
	if err != nil {
		return nil, err
	}
	return files[0], nil
}

// columnsOf describes the columns of a file, less the implicit ones.
func columnsOf(t *testing.T, in Input) (columns []string) {
	t.Helper()
	files, err := Inspect(t.Context(), []Input{in}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range files[0].Columns {
		if text := fmt.Sprint(c.Name, " ", c.Type); c.Cardinality != schema.Single && !c.Implicit {
			columns = append(columns, text+" "+c.Cardinality.String())
		} else if !c.Implicit {
			columns = append(columns, text)
		}
	}
	return columns
}
