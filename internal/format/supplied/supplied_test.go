package supplied_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/internal/format/supplied"
	"jgload/parsers"
	"jgload/schema"
)

func recordsOf(records ...parsers.TextRecord) parsers.Records {
	return func(yield func(parsers.TextRecord, error) bool) {
		for i := 0; i < len(records) && yield(records[i], nil); i++ {
		}
	}
}

func copyOf(t *testing.T, records ...parsers.TextRecord) string {
	var text strings.Builder
	if count, err := supplied.Copy(t.Context(), &text, recordsOf(records...)); err != nil || count != int64(len(records)) {
		t.Fatalf("copied %d of %d records: %v", count, len(records), err)
	}
	return text.String()
}

func TestSuppliedRecords(t *testing.T) {
	type values = map[string][]string
	formattest.RunCases(t, parsers.Supplied, []formattest.Case{{
		Name: "values take the schema's types, and no option for files changes them", KeyType: schema.Long,
		Opt: parsers.Options{Encoding: "utf-16le", Null: []string{"NA"}, DecimalComma: true, EdgeLabel: "link"},
		Input: copyOf(t,
			parsers.TextRecord{Key: "1", Label: "person", Values: values{"tags": {"b", "NA", ""}, "double": {"1.5"}, "none": nil}},
			parsers.TextRecord{Kind: parsers.Edge, Line: 40, From: "1", To: "2", Values: values{"date": {"2024-01-31"}}},
			parsers.TextRecord{Key: "2"}),
		Want: []string{`1 1/person double=1.5 tags="b" tags="NA" tags=""`, `40 1/ -link> 2/ date=2024-01-31T00:00:00Z`, `3 2/`},
	}, {
		Name: "a bad record has its line and text, and the next is read",
		Input: copyOf(t,
			parsers.TextRecord{Kind: parsers.Edge, Line: 7, Text: "a -\xff", Err: errors.New("no target")},
			parsers.TextRecord{Key: "a", Text: "a x", Values: values{"long": {"x"}}},
			parsers.TextRecord{},
			parsers.TextRecord{From: "a", To: "b"},
			parsers.TextRecord{Kind: format.LoneSource, From: "a"},
			parsers.TextRecord{Key: "a\xff"},
			parsers.TextRecord{Key: "a", Values: values{"": {"x"}}},
			parsers.TextRecord{Kind: parsers.Edge, From: "a", To: "b", Values: values{"tags": {"x", "y"}}},
			parsers.TextRecord{Key: strings.Repeat("a", format.MaxRecordSize+1)},
			parsers.TextRecord{Key: "a", Err: errors.New("")},
			parsers.TextRecord{Key: "a"}),
		Want: []string{
			"7 bad edge <a -\ufffd> no target", `2 bad vertex <a x> property "long": found "x", expected a Long…`,
			`3 bad vertex <> id: found "", expected a key…`, "4 bad vertex <> expected a Key for the Kind Vertex…",
			"5 bad vertex <> expected the Kind…", `6 bad vertex <> found "a\xff", expected UTF-8`, "7 bad vertex <> a property has an empty name",
			`8 bad edge <> property "tags": found 2 values…`, "9 bad vertex <> the record is longer…", "10 bad vertex <> bad record", `11 "a"/`,
		},
	}})
}

func TestSuppliedColumnsAndTheirCopy(t *testing.T) {
	record := parsers.TextRecord{Key: "a", Values: map[string][]string{"tags": {"x", "y"}, "a": {"1"}, "b": {"2"}, "c": {"3"}}}
	whole := copyOf(t, record)
	path := formattest.WriteFile(t, whole)
	formattest.Expect(t, "columns", formattest.ColumnsOf(t, parsers.Input{Path: path, Format: parsers.Supplied}), []string{"a untyped", "b untyped", "c untyped", "tags untyped LIST"})
	for size := len(whole) - 1; size >= 0; size-- {
		if copyOf(t, record) != whole {
			t.Fatal("the same record gave other bytes, so its job could not resume")
		}
		if err := os.Truncate(path, int64(size)); err != nil {
			t.Fatal(err)
		}
		if _, err := formattest.Inspect(t, path, parsers.Supplied, parsers.Options{}); err == nil {
			t.Errorf("the first %d bytes of a copy were taken for all of it", size)
		}
	}
}

func TestCopyRecordsFailsIfTheSourceIsCutShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := supplied.Copy(ctx, io.Discard, func(yield func(parsers.TextRecord, error) bool) { yield(parsers.TextRecord{}, io.ErrClosedPipe) }); err != io.ErrClosedPipe {
		t.Errorf("a source's error gave %v", err)
	}
	if _, err := supplied.Copy(ctx, io.Discard, func(func(parsers.TextRecord, error) bool) { cancel() }); err != context.Canceled {
		t.Errorf("a source that ended with its context gave %v", err)
	}
}

// An unfinished job keeps its copy, so a later jgload has to read it, and to write the same bytes for the same records.
func TestVersion1OfTheCopy(t *testing.T) {
	const stored = "jgload records 1\n\x1a\x00\x01\x03one\x00\x011\x00\x00\x01\x06person\x02\x00\x01a\x00\x01b\x18\x01\xac\x02\x00\x00\x00\x011\x012\x01\x05knows\x01\x02\x042020\x0f\x00\x03\x00\x06no key\x00\x00\x00\x00\x00\x00{\"Vertices\":true,\"Edges\":true,\"Columns\":[{\"Name\":\"tags\",\"On\":0,\"Several\":true},{\"Name\":\"since\",\"On\":1,\"Several\":false}]}"
	written := copyOf(t,
		parsers.TextRecord{Key: "1", Label: "person", Text: "one", Values: map[string][]string{"tags": {"a", "b"}}},
		parsers.TextRecord{Kind: parsers.Edge, Line: 300, Label: "knows", From: "1", To: "2", Values: map[string][]string{"since": {"2020"}}},
		parsers.TextRecord{Err: errors.New("no key")})
	if written != stored {
		t.Errorf("wrote %q", written)
	}
	formattest.RunCases(t, parsers.Supplied, []formattest.Case{{Input: stored, Want: []string{
		`1 "1"/person tags="a" tags="b"`, `300 "1"/ -knows> "2"/ since="2020"`, "3 bad vertex <> no key",
	}}})
}
