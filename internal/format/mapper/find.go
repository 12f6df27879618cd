package mapper

import (
	"fmt"
	"strings"

	"jgload/internal/format"
)

// FindField returns the index of the one column of a table that has the name, or else has it in another case.
func FindField(columns []string, name string) (int, error) {
	found := indexesOf(columns, func(column string) bool { return column == name })
	if found == nil {
		found = indexesOf(columns, func(column string) bool { return strings.EqualFold(column, name) })
	}
	switch len(found) {
	case 0:
		const shown = 30
		list := strings.Join(columns[:min(len(columns), shown)], `", "`)
		list = strings.ToValidUTF8(list[:min(len(list), 500)], "")
		return 0, fmt.Errorf(`the mapping names the column %s, but the file has "%s"`, format.Show([]byte(name)), list)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("the mapping's column %s is there more than once", format.Show([]byte(name)))
}

func indexesOf(columns []string, matches func(string) bool) (found []int) {
	for i, column := range columns {
		if matches(column) {
			found = append(found, i)
		}
	}
	return found
}
