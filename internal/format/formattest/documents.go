package formattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"jgload/parsers"
	"jgload/schema"
)

// RefusesCuts checks that a file is refused wherever it is cut off, once it has the start that shows its format.
func RefusesCuts(t *testing.T, text, start string) {
	t.Helper()
	read := rewriter(t)
	if got := read(t, text); got.Err != "" || len(got.Records) == 0 {
		t.Fatalf("the whole file gave %+v", got)
	}
	for size := strings.Index(text, start) + len(start); size < len(strings.TrimSpace(text)); size++ {
		if got := read(t, text[:size]); got.Err == "" || len(got.Records) > 0 {
			t.Fatalf("%q gave %+v", text[:size], got)
		}
	}
}

// FuzzDocument reads changed samples of a format that is surveyed first. The second pass must then find no fault.
func FuzzDocument(f *testing.F, samples ...string) {
	for _, sample := range samples {
		f.Add(sample)
	}
	read := rewriter(f)
	f.Fuzz(func(t *testing.T, text string) {
		got := read(t, text)
		if strings.Contains(got.Err, "the file changed") {
			t.Errorf("the two passes differ: %s", got.Err)
		}
		for i, record := range got.Records {
			if !strings.Contains(record, " bad ") && !utf8.ValidString(record+got.Texts[i]) {
				t.Errorf("a good record has invalid text: %q", record)
			}
		}
	})
}

// rewriter returns a function that reads a text, by way of one file.
func rewriter(t testing.TB) func(*testing.T, string) Result {
	path := filepath.Join(t.TempDir(), "input")
	return func(t *testing.T, text string) Result {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Read(t, path, parsers.SelfDescribing, schema.String, parsers.Options{})
	}
}
