package encode

import (
	"slices"
	"testing"
)

func TestNumbersOfEverySize(t *testing.T) {
	want := []uint64{1<<61 - 1}
	for bit := range 61 {
		want = append(want, 1<<bit, 1<<bit-1)
	}
	var record []byte
	for _, n := range want {
		record = appendNumber(record, n)
	}
	record = slices.Clip(record) // the last number has no spare capacity to read
	var got []uint64
	for at := 0; at < len(record); {
		var n uint64
		n, at = nextNumber(record, at)
		got = append(got, n)
	}
	if !slices.Equal(got, want) {
		t.Errorf("read %v, want %v", got, want)
	}
}
