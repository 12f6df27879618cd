package format

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"jgload/schema"
)

func recordsOf(records ...TextRecord) Records {
	return func(yield func(TextRecord, error) bool) {
		for i := 0; i < len(records) && yield(records[i], nil); i++ {
		}
	}
}

func copyOf(t *testing.T, records ...TextRecord) string {
	var text strings.Builder
	if count, err := CopyRecords(t.Context(), &text, recordsOf(records...)); err != nil || count != int64(len(records)) {
		t.Fatalf("copied %d of %d records: %v", count, len(records), err)
	}
	return text.String()
}

func TestSuppliedRecords(t *testing.T) {
	type values = map[string][]string
	runCases(t, Supplied, []formatCase{{
		name: "values take the schema's types, and no option for files changes them", keyType: schema.Long,
		opt: Options{Encoding: "utf-16le", Null: []string{"NA"}, DecimalComma: true, EdgeLabel: "link"},
		input: copyOf(t,
			TextRecord{Key: "1", Label: "person", Values: values{"tags": {"b", "NA", ""}, "double": {"1.5"}, "none": nil}},
			TextRecord{Kind: Edge, Line: 40, From: "1", To: "2", Values: values{"date": {"2024-01-31"}}},
			TextRecord{Key: "2"}),
		want: []string{`1 1/person double=1.5 tags="b" tags="NA" tags=""`, `40 1/ -link> 2/ date=2024-01-31T00:00:00Z`, `3 2/`},
	}, {
		name: "a bad record has its line and text, and the next is read",
		input: copyOf(t,
			TextRecord{Kind: Edge, Line: 7, Text: "a -\xff", Err: errors.New("no target")},
			TextRecord{Key: "a", Text: "a x", Values: values{"long": {"x"}}},
			TextRecord{},
			TextRecord{From: "a", To: "b"},
			TextRecord{Kind: LoneSource, From: "a"},
			TextRecord{Key: "a\xff"},
			TextRecord{Key: "a", Values: values{"": {"x"}}},
			TextRecord{Kind: Edge, From: "a", To: "b", Values: values{"tags": {"x", "y"}}},
			TextRecord{Key: strings.Repeat("a", maxRecordSize+1)},
			TextRecord{Key: "a", Err: errors.New("")},
			TextRecord{Key: "a"}),
		want: []string{
			"7 bad edge <a -\ufffd> no target", `2 bad vertex <a x> property "long": found "x", expected a Long…`,
			`3 bad vertex <> id: found "", expected a key…`, "4 bad vertex <> expected a Key for the Kind Vertex…",
			"5 bad vertex <> expected the Kind…", `6 bad vertex <> found "a\xff", expected UTF-8`, "7 bad vertex <> a property has an empty name",
			`8 bad edge <> property "tags": found 2 values…`, "9 bad vertex <> the record is longer…", "10 bad vertex <> bad record", `11 "a"/`,
		},
	}})
}

func TestSuppliedColumnsAndTheirCopy(t *testing.T) {
	record := TextRecord{Key: "a", Values: map[string][]string{"tags": {"x", "y"}, "a": {"1"}, "b": {"2"}, "c": {"3"}}}
	whole := copyOf(t, record)
	path := writeFile(t, whole)
	expect(t, "columns", columnsOf(t, Input{Path: path, Format: Supplied}), []string{"a untyped", "b untyped", "c untyped", "tags untyped LIST"})
	for size := len(whole) - 1; size >= 0; size-- {
		if copyOf(t, record) != whole {
			t.Fatal("the same record gave other bytes, so its job could not resume")
		}
		if err := os.Truncate(path, int64(size)); err != nil {
			t.Fatal(err)
		}
		if _, err := inspect(t, path, Supplied, Options{}); err == nil {
			t.Errorf("the first %d bytes of a copy were taken for all of it", size)
		}
	}
}

func TestCopyRecordsFailsIfTheSourceIsCutShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := CopyRecords(ctx, io.Discard, func(yield func(TextRecord, error) bool) { yield(TextRecord{}, io.ErrClosedPipe) }); err != io.ErrClosedPipe {
		t.Errorf("a source's error gave %v", err)
	}
	if _, err := CopyRecords(ctx, io.Discard, func(func(TextRecord, error) bool) { cancel() }); err != context.Canceled {
		t.Errorf("a source that ended with its context gave %v", err)
	}
}
