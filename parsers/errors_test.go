package parsers

import (
	"io"
	"testing"
)

func TestAnErrorNamesOnlyThePlaceThatItKnows(t *testing.T) {
	for want, err := range map[string]*Error{
		"a.csv:7: EOF": {File: "a.csv", Line: 7, Err: io.EOF},
		"a.csv: EOF":   {File: "a.csv", Err: io.EOF},
		"EOF":          {Err: io.EOF},
	} {
		if got := err.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
