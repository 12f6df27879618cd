package plain

import (
	"slices"
	"strconv"
	"strings"

	"jgload/internal/format"
)

// SampleRows is how many rows a Sample should have, if the table has them.
const SampleRows = 5000

// Sample is the start of a table.
type Sample struct {
	Names []string
	Line  int64 // of the names, for messages
	// Rows have each value as text, in the order of the names. No value is "", and a row may end early.
	Rows [][]string
	// NamesVary says that other parts of the table may have other columns, as in JSON, whose writers leave out nulls.
	NamesVary bool
}

// columns is a sample whose columns can be found by their folded names.
type columns struct {
	Sample
	byName map[string][]int
}

func newColumns(s Sample) *columns {
	c := &columns{Sample: s, byName: map[string][]int{}}
	for i, text := range s.Names {
		folded := fold(bareName(text))
		c.byName[folded] = append(c.byName[folded], i)
	}
	return c
}

// named returns the columns that have one of the folded names.
func (c *columns) named(names ...string) (found []int) {
	for _, name := range names {
		found = append(found, c.byName[name]...)
	}
	slices.Sort(found)
	return found
}

// bestNamed returns the columns of the first list of names that any column has.
func (c *columns) bestNamed(ranks [][]string) []int {
	for _, names := range ranks {
		if found := c.named(names...); len(found) > 0 {
			return found
		}
	}
	return nil
}

func cell(row []string, column int) string {
	if column < 0 || column >= len(row) {
		return ""
	}
	return row[column]
}

// values returns those that the column has.
func (c *columns) values(column int) (values []string) {
	for _, row := range c.Rows {
		if text := cell(row, column); text != "" {
			values = append(values, text)
		}
	}
	return values
}

// all reports whether the column has values, and each passes the test.
func (c *columns) all(column int, test func(string) bool) bool {
	values := c.values(column)
	return len(values) > 0 && !slices.ContainsFunc(values, func(text string) bool { return !test(text) })
}

// same reports whether there are rows, and two columns agree in each.
func (c *columns) same(a, b int) bool {
	return len(c.Rows) > 0 && !slices.ContainsFunc(c.Rows, func(row []string) bool { return cell(row, a) != cell(row, b) })
}

// identifies reports whether each row has a value of its own in the column.
func (c *columns) identifies(column int) bool {
	values := c.values(column)
	slices.Sort(values)
	return len(slices.Compact(values)) == len(c.Rows)
}

// quoted lists the names of some columns for a message.
func (c *columns) quoted(columns ...int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = format.Show([]byte(c.Names[column]))
	}
	return strings.Join(names, " and ")
}

func isWholeNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 64)
	return err == nil
}
