package csv

import (
	"bytes"
	"regexp"
	"slices"

	"jgload/internal/format"
	"jgload/schema"
)

var (
	commaNumber = regexp.MustCompile(`^[-+]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?$`)
	pointNumber = regexp.MustCompile(`^[-+]?\d*\.\d+(?:[eE][-+]?\d+)?$`)
	// grouped is 1.500 or 1.500,25, whose points may mark thousands.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$`)
	// sureFraction leaves out 1,500, whose comma may mark thousands.
	sureFraction = regexp.MustCompile(`,(?:\d\d?|\d{4,})(?:$|[eE])|^[-+]?(?:0|\d{4,}),`)
)

// hasDecimalCommas knows a table as a spreadsheet saves it where numbers are written 1,5: with semicolons between its fields.
func (h *Head) hasDecimalCommas(t *Table, columns []format.Column) bool {
	if t.Delimiter != ';' {
		return false
	}
	hasFraction := make([]bool, len(t.Cells))
	hasText := make([]bool, len(t.Cells))
	var firstGrouped []byte
	for row := range h.Rows(t.Dialect, format.HeadLines) {
		for i, f := range row.Fields[:min(len(row.Fields), len(t.Cells))] {
			switch {
			case len(f.Text) == 0 || !t.Cells[i].mayHoldFractions(columns):
			case grouped.Match(f.Text) && t.Cells[i].Role == RoleValue && columns[t.Cells[i].Column].Detect:
				hasFraction[i] = hasFraction[i] || bytes.ContainsRune(f.Text, ',')
				if firstGrouped == nil {
					firstGrouped = f.Text
				}
			case pointNumber.Match(f.Text):
				return false
			case commaNumber.Match(f.Text):
				hasFraction[i] = hasFraction[i] || sureFraction.Match(f.Text)
			case string(f.Text) != "NA": // as R's write.csv2 has it
				hasText[i] = true
			}
		}
	}
	for i := range t.Cells {
		if !hasFraction[i] || hasText[i] {
			continue
		}
		if firstGrouped != nil {
			h.Noticef(h.Start.Line, "a column with numbers such as %s stays text, as the point may mark thousands; "+
				"save the file without such marks to load them as numbers", firstGrouped)
		}
		return true
	}
	return false
}

func (c Cell) mayHoldFractions(columns []format.Column) bool {
	if c.Role == RoleIgnored {
		return true // a mapping reads such fields by itself
	}
	return c.Role == RoleValue && slices.Contains([]schema.Type{schema.Untyped, schema.Float, schema.Double}, columns[c.Column].Type)
}
