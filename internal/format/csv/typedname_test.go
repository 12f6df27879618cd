package csv_test

import (
	"fmt"
	"testing"

	"jgload/internal/format/csv"
)

func TestPlainColumnsHaveATypeOnlyWhereOneIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"age":            "age untyped SINGLE",
		" age : int ":    "age Integer SINGLE",
		"at:POINT":       "at Geoshape SINGLE",
		"tags:String[]":  "tags String LIST",
		"n:Long(set)[]":  "n Long SET",
		"rdfs:label":     "rdfs:label untyped SINGLE",
		"dc:when:Date":   "dc:when Date SINGLE",
		`dc\:date`:       "dc:date untyped SINGLE",
		"ratio 1:2":      "ratio 1:2 untyped SINGLE",
		":long":          ":long untyped SINGLE",
		"id:uuid":        "id UUID SINGLE",
		"seen:Timestamp": "seen Instant SINGLE",
	} {
		c, _, err := csv.ParsePlainColumn(text)
		if got := fmt.Sprint(c.Name, " ", c.Type, " ", c.Cardinality); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}
