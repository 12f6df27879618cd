package plain

import (
	"fmt"
	"slices"
	"strings"

	"jgload/parsers"
)

// NoLabelColumn is the value of --label-column that makes every column a property.
const NoLabelColumn = "none"

// findLabel returns the column that has the label by the user's choice or by its name, or -1.
func (c *columns) findLabel(option string, k keys) (column int, chosen bool, err error) {
	if option == NoLabelColumn {
		return -1, false, nil
	}
	if column := c.chosenLabel(option); column >= 0 {
		if column == k.id || column == k.source || column == k.target {
			return -1, false, fmt.Errorf("--label-column names %s, which holds keys; choose another column, or none", c.quoted(column))
		}
		return column, true, nil
	}
	found := slices.DeleteFunc(c.bestNamed(labelNames), func(column int) bool { return column == k.id })
	if len(found) == 0 {
		// An edge list may have the header of neo4j-admin.
		return slices.IndexFunc(c.Names, func(name string) bool { return strings.EqualFold(name, ":type") }), false, nil
	}
	if len(found) > 1 {
		return -1, false, fmt.Errorf("%s could each be the label; choose one with --label-column NAME, or none", c.quoted(found[:2]...))
	}
	return found[0], false, nil
}

// chosenLabel returns the column that --label-column names, at best in the same case, or -1.
func (c *columns) chosenLabel(option string) int {
	if option == "" {
		return -1
	}
	column := -1
	for i, text := range c.Names {
		name := bareName(text)
		if text == option || name == option {
			return i
		}
		if column < 0 && strings.EqualFold(name, option) {
			column = i
		}
	}
	return column
}

// tally counts the values of a label column.
type tally struct {
	counts map[string]int
	total  int
	echoes int // values that are also their row's id or name
	spaced int // values of several words
}

func (t *tally) add(c *columns, label int, k keys) {
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	others := append(c.named(captionNames...), k.id)
	for _, row := range c.Rows {
		text := cell(row, label)
		if text == "" {
			continue
		}
		t.counts[text]++
		t.total++
		if slices.ContainsFunc(others, func(other int) bool { return cell(row, other) == text }) {
			t.echoes++
		}
		if strings.Contains(text, " ") {
			t.spaced++
		}
	}
}

func (t *tally) isMost(count int) bool { return 2*count > t.total }

func (t *tally) singles() (count int) {
	for _, n := range t.counts {
		if n == 1 {
			count++
		}
	}
	return count
}

// fewLabels is as many labels as a small table may well have, with a row or two for each.
const fewLabels = 12

// areCaptions reports whether most labels differ. In a few rows they may do so by chance, and other signs decide.
func (c *columns) areCaptions(t *tally, kind parsers.Kind) bool {
	switch {
	case !t.isMost(len(t.counts)):
		return false
	case len(t.counts) > fewLabels, t.isMost(t.echoes):
		return true
	case !t.isMost(t.singles()):
		return false
	case len(c.named("timeset")) > 0: // Gephi wrote it
		return true
	case kind == parsers.Edge, len(c.named(captionNames...)) > 0:
		return false
	}
	return t.total > 2 || t.spaced > 0
}
