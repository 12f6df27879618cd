package format_test

import (
	"strings"
	"testing"

	"jgload/internal/format"
)

func TestHugeValuesAreShortened(t *testing.T) {
	if got, want := format.Show([]byte("a"+strings.Repeat("é", 5000))), `"a`+strings.Repeat("é", 39)+`"... (10001 bytes)`; got != want {
		t.Errorf("got %s", got)
	}
}
