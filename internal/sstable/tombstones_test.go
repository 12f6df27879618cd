package sstable

import (
	"strings"
	"testing"
	"time"
)

func TestDeletionsThatCassandraWouldMisreadAreRefused(t *testing.T) {
	a, b, c := []byte{1}, []byte{2}, []byte{3}
	for _, test := range []struct {
		want string
		add  func(*Writer)
	}{
		{"repeated or out of order", func(w *Writer) { w.DeleteRow(a, 5); w.DeleteRow(a, 6) }},
		{"repeated or out of order", func(w *Writer) { w.DeleteBetween(b, c, 5); w.DeleteRow(b, 6) }},
		{"repeated or out of order", func(w *Writer) { w.DeleteRow(a, 5); w.DeleteBetween(nil, c, 5) }},
		{"repeated or out of order", func(w *Writer) { w.DeleteBetween(b, a, 5) }},
		{"overlaps", func(w *Writer) { w.DeleteBetween(a, c, 5); w.DeleteBetween(b, nil, 5) }},
		{"before the set's", func(w *Writer) { w.DeleteRow(a, 4) }},
		{"has cells", func(w *Writer) { w.DeleteRow(a, 5); w.AddRow(b, nil) }},
	} {
		w := must(Create(t.TempDir(), 1, Options{Timestamp: 5, DeletedAt: time.Now()}))
		w.StartPartition(Token(a), a)
		test.add(w)
		if _, err := w.Close(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want an error with %q", err, test.want)
		}
	}
}
