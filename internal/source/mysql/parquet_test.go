package mysql

import (
	"bytes"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestTableKeepsCellsThatTheDriverReuses(t *testing.T) {
	type record struct {
		ID   *int64  `parquet:"id,optional"`
		Text *string `parquet:"text,optional"`
	}
	var file bytes.Buffer
	var want []record
	table := NewParquetWriter(&file, []string{"text", "id"}, []Column{{Type: "TEXT"}, {Type: "BIGINT"}})
	buffer := make([]byte, 0, 2*batchBytes)
	for i := range int64(5*batchRows + 1) {
		id := strconv.FormatInt(i, 10)
		text := strings.Repeat(id, int(i%7))
		if i%150 == 149 {
			text = strings.Repeat(id, batchBytes/2)
		}
		row, next := Row{append(buffer, text...), []byte(id)}, record{&i, &text}
		if i%5 == 4 && len(text) < batchBytes {
			row[0], next.Text = nil, nil
		}
		if err := table.Add(row); err != nil {
			t.Fatal(err)
		}
		want = append(want, next)
	}
	if err := table.Close(); err != nil {
		t.Fatal(err)
	}
	got, err := parquet.Read[record](bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the file's %d rows differ from the %d that were added: %v", len(got), len(want), err)
	}
}
