package harness

import (
	"fmt"
	"math"
)

// A Target is a ratio of two measured figures that the project holds itself to.
type Target struct {
	Title      string
	Value      float64 // NaN if a case that it needs has no figures
	Floor, Aim float64 // 0 is none
	AtMost     bool
}

func (t Target) isMeasured() bool { return !math.IsNaN(t.Value) }

func (t Target) isMissed() bool { return t.isMeasured() && !t.reaches(t.Floor) }

func (t Target) reaches(bound float64) bool {
	if t.AtMost {
		return t.Value <= bound
	}
	return t.Value >= bound
}

func (t Target) verdict() string {
	switch {
	case !t.isMeasured():
		return "not measured"
	case t.isMissed():
		return "**FAIL**"
	case t.Floor == 0:
		return ""
	case t.Aim == 0:
		return "pass"
	case t.reaches(t.Aim):
		return "pass, aim met"
	}
	return "pass, short of the aim"
}

// Ratios adds a table of the targets. Their floors and aims are the contributors' business, so the manual gets only the values.
func (r *Report) Ratios(targets []Target) {
	if r.ForManual {
		r.Table("Ratio", "Measured")
		for _, t := range targets {
			if t.isMeasured() {
				r.Row(t.Title, fmt.Sprintf("%.2f", t.Value))
			}
		}
		return
	}
	r.Table("Ratio", "Measured", "Floor", "Aim", "Verdict")
	for _, t := range targets {
		var value, floor, aim string
		if t.isMeasured() {
			value = fmt.Sprintf("%.2f", t.Value)
		}
		if t.Floor != 0 {
			floor = fmt.Sprint(t.Floor)
		}
		if t.AtMost {
			floor = "at most " + floor
		}
		if t.Aim != 0 {
			aim = fmt.Sprint(t.Aim)
		}
		r.Row(t.Title, value, floor, aim, t.verdict())
	}
}
