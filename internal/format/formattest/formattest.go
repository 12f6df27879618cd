// Package formattest reads files as a job does, and describes their records as text, for the tests of the formats.
package formattest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

func WriteFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// SetTypes stands in for a schema: an untyped column named after a type, such as "long2", gets that type.
func SetTypes(f *file.File, keyType schema.Type) {
	f.KeyType = keyType
	for i, column := range f.Columns {
		for t := schema.String; t <= schema.Geoshape; t++ {
			if column.Type == schema.Untyped && strings.EqualFold(strings.TrimRight(column.Name, "0123456789"), t.String()) {
				f.Columns[i].Type = t
			}
		}
	}
}

// FormatValue describes a value as the records of a Result do.
func FormatValue(v janus.Value) string {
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
		if s, err := v.Shape(); err == nil && v.IsShape() {
			return string(s.AppendWKT(nil))
		}
		return fmt.Sprintf("lat %v lon %v", v.Float, v.Lon)
	}
	return fmt.Sprint(v.Int)
}

func formatEndpoint(e format.Endpoint) string { return FormatValue(e.Key) + "/" + string(e.Label) }

func formatRecord(f *file.File, r *format.Record) string {
	formatEndpoint := func(e format.Endpoint) string {
		text := formatEndpoint(e)
		if e.KeyColumn != format.JobKey && f.Columns[e.KeyColumn-1].Name != "" {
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
	case r.Kind == parsers.Vertex:
		s = formatEndpoint(format.Endpoint{Key: r.Key, KeyColumn: r.KeyColumn, Label: r.Label})
	case r.Kind == format.LoneSource:
		s = formatEndpoint(r.From) + " alone"
	default:
		s = fmt.Sprintf("%s -%s> %s", formatEndpoint(r.From), r.Label, formatEndpoint(r.To))
	}
	if r.EdgeID != nil {
		s += fmt.Sprintf(" id %q", r.EdgeID)
	}
	for _, p := range r.Properties {
		mark := map[format.Place]string{format.OnProperty: "^"}[f.Columns[p.Column].On]
		s += fmt.Sprintf(" %s%s=%s", mark, f.Columns[p.Column].Name, FormatValue(p.Value))
	}
	return s
}

// Result is all that reading a file gives.
type Result struct {
	Records []string // each starts with its line
	Texts   []string
	Notices []string
	Err     string // starts with "usage:", or with the line
}

func Read(t testing.TB, path string, as parsers.Format, keyType schema.Type, opt parsers.Options) Result {
	t.Helper()
	return ReadInputs(t, path, keyType, opt, parsers.Input{Path: path, Format: as})
}

// ReadInputs leaves the path out of messages.
func ReadInputs(t testing.TB, path string, keyType schema.Type, opt parsers.Options, inputs ...parsers.Input) Result {
	t.Helper()
	return ReadWith(t, file.Inspector{}, path, keyType, opt, inputs...)
}

// ReadWith is ReadInputs with an inspector of the caller's.
func ReadWith(
	t testing.TB, inspector file.Inspector, path string, keyType schema.Type, opt parsers.Options, inputs ...parsers.Input,
) (got Result) {
	t.Helper()
	describe := func(err error) string {
		if e, ok := errors.AsType[*parsers.Error](err); ok {
			return strings.TrimPrefix(e.Error(), path+":")
		}
		if _, ok := errors.AsType[*parsers.UsageError](err); !ok {
			t.Fatalf("an error of no known class: %v", err)
		}
		return "usage: " + err.Error()
	}
	files, err := inspector.Inspect(t.Context(), inputs, opt)
	for i := 0; i < len(files) && err == nil; i++ {
		for _, notice := range files[i].Notices {
			got.Notices = append(got.Notices, strings.TrimPrefix(notice, path+":"))
		}
		SetTypes(files[i], keyType)
		err = got.add(t, files[i])
	}
	if err != nil {
		got.Err = describe(err)
	}
	return got
}

func (got *Result) add(t testing.TB, f *file.File) error {
	r, err := f.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	c := format.Chunk{Describe: true}
	for err = r.Next(&c); err == nil; err = r.Next(&c) {
		previous := ""
		c.Parse(func(r *format.Record) {
			from := ""
			if r.Kind == parsers.Edge && r.Err == nil {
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
	for _, notice := range r.Notices() {
		got.Notices = append(got.Notices, strings.TrimPrefix(notice, f.Path+":"))
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// Case is a file and what it must give. A wanted string that ends with "…" need only match up to there.
type Case struct {
	Name    string
	Input   string
	KeyType schema.Type
	Opt     parsers.Options
	Labels  []string
	Mapping *parsers.Mapping
	Want    []string
	Notices []string
	Err     string
}

// RunCases reads each case whole, and in the smallest chunks.
func RunCases(t *testing.T, as parsers.Format, cases []Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			path := WriteFile(t, c.Input)
			for _, c.Opt.ChunkSize = range []int{0, 1} {
				got := ReadInputs(t, path, c.KeyType, c.Opt, parsers.Input{Path: path, Format: as, Labels: c.Labels, Mapping: c.Mapping})
				Expect(t, "records", got.Records, c.Want)
				Expect(t, "notices", got.Notices, c.Notices)
				Expect(t, "error", []string{got.Err}, []string{c.Err})
			}
		})
	}
}

// Expect compares texts as a Case does.
func Expect(t *testing.T, what string, got, want []string) {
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

// Inspect returns the first file at a path.
func Inspect(t testing.TB, path string, as parsers.Format, opt parsers.Options) (*file.File, error) {
	files, err := file.Inspect(t.Context(), []parsers.Input{{Path: path, Format: as}}, opt)
	if err != nil {
		return nil, err
	}
	return files[0], nil
}

// ColumnsOf describes the columns of a file, less the implicit ones.
func ColumnsOf(t *testing.T, in parsers.Input) (columns []string) {
	t.Helper()
	files, err := file.Inspect(t.Context(), []parsers.Input{in}, parsers.Options{})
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

func Gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write([]byte(text))
	w.Close()
	return b.String()
}
