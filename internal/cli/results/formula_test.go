package results

import (
	"encoding/csv"
	"math"
	"strings"
	"testing"

	"jgload/internal/cli/terminal"
	"jgload/internal/client/gremlin"
)

func TestCSVHoldsNoFormula(t *testing.T) {
	asCSV := func(keepFormulas bool, result any) (rows [][]string, notices string) {
		var out, stderr strings.Builder
		p := NewPrinter(&out, Options{Format: CSV, KeepFormulas: keepFormulas, Notice: terminal.Notices(&stderr)})
		err := p.Finish(p.Add(result))
		if err == nil {
			rows, err = csv.NewReader(strings.NewReader(out.String())).ReadAll()
		}
		if err != nil {
			t.Fatal(err)
		}
		return rows, stderr.String()
	}
	for value, want := range map[any]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-1+A1": "'-1+A1", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "\t=1": "\t'=1", "＝1": "'＝1",
		"\ufeff=1": "'\ufeff=1", gremlin.Char("="): "'=", "a;=1": "a;'=1", "a\n-SUM(A1)": "a\n'-SUM(A1)", `a;"=1`: `a;"'=1`,
		int32(-1): "-1", -1.5e-30: "-1.5e-30", "-1": "-1", "+4912345": "+4912345", "a=b": "a=b", "list:\n- one (1)": "list:\n- one (1)",
	} {
		rows, notices := asCSV(false, value)
		if got := rows[1][0]; got != want || strings.Contains(notices, "--keep-formulas") != strings.Contains(want, "'") {
			t.Errorf("%#v is written as %q with the notice %q, want %q", value, got, notices, want)
		}
	}
	if rows, _ := asCSV(false, mapOf("=A2", math.Inf(-1))); rows[0][0] != "'=A2" || rows[1][0][0] != '-' {
		t.Errorf("a header and an infinity are written as %q", rows)
	}
	if rows, _ := asCSV(true, "=1+1"); rows[1][0] != "=1+1" {
		t.Errorf("--keep-formulas gave %q", rows)
	}
}
