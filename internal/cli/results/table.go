package results

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"jgload/internal/cli/terminal"
	"jgload/internal/client/gremlin"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"
)

// printTable prints rows, or a block for each if they are wider than a width that is not 0.
func printTable(out io.Writer, results []any, width int) {
	if len(results) == 1 {
		switch only := results[0].(type) {
		case string:
			if strings.Contains(only, "\n") { // such as that of printSchema()
				fmt.Fprintln(out, terminal.Escape(strings.TrimSuffix(only, "\n")))
				return
			}
		case gremlin.Map: // such as that of groupCount(), which reads better downwards
			results = nil
			for _, record := range entryRecords(recordOf(only)) {
				results = append(results, record)
			}
		}
	}
	g := newGrid(results)
	if len(g.header) > 0 {
		t := newTextTable(g)
		if width > 0 && t.width() > width && len(g.header) > 2 {
			t.printBlocks(out)
		} else {
			t.printRows(out)
		}
	}
	fmt.Fprintf(out, "(%s)\n", english.Plural(len(g.rows), "row", ""))
}

// Figure is a text that is aligned as a number is.
type Figure string

// PrintFigures prints rows under a header. A cell is a string, a Figure, or an int64, which gets commas.
func PrintFigures(out io.Writer, header []string, rows [][]any) {
	g := grid{header: header}
	for _, row := range rows {
		cells := map[int]any{}
		for column, value := range row {
			if n, ok := value.(int64); ok {
				value = Figure(humanize.Comma(n))
			}
			cells[column] = value
		}
		g.rows = append(g.rows, cells)
	}
	newTextTable(g).printRows(out)
}

const columnGap = "  "

// textTable is a grid as text that is safe for a terminal. Widths count its cells, of which a CJK character takes two.
type textTable struct {
	header  []string
	rows    [][]string
	widths  []int
	hasText []bool // a column of numbers alone is aligned to the right
}

func newTextTable(g grid) textTable {
	t := textTable{hasText: make([]bool, len(g.header))}
	for _, name := range g.header {
		name = terminal.Quote(name)
		t.header = append(t.header, name)
		t.widths = append(t.widths, runewidth.StringWidth(name))
	}
	for _, row := range g.rows {
		cells := make([]string, len(t.header))
		for column, value := range row {
			cells[column] = resultText(value)
			t.widths[column] = max(t.widths[column], runewidth.StringWidth(cells[column]))
			switch value.(type) {
			case nil, int8, int16, int32, int64, float32, float64, json.Number, Figure:
			default:
				t.hasText[column] = true
			}
		}
		t.rows = append(t.rows, cells)
	}
	return t
}

func (t textTable) width() int {
	total := len(columnGap) * (len(t.widths) - 1)
	for _, width := range t.widths {
		total += width
	}
	return total
}

func (t textTable) printRows(out io.Writer) {
	rules := make([]string, len(t.header))
	for i, width := range t.widths {
		if i == len(rules)-1 && t.hasText[i] {
			width = min(width, 40) // One long value must not wrap the rule too.
		}
		rules[i] = strings.Repeat("-", width)
	}
	for _, row := range append([][]string{t.header, rules}, t.rows...) {
		padded := make([]string, len(row))
		for i, text := range row {
			if t.hasText[i] {
				padded[i] = runewidth.FillRight(text, t.widths[i])
			} else {
				padded[i] = runewidth.FillLeft(text, t.widths[i])
			}
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(padded, columnGap), " "))
	}
}

// printBlocks prints a line for each value, so that nothing is cut to fit.
func (t textTable) printBlocks(out io.Writer) {
	width := 0
	for _, name := range t.header {
		width = max(width, runewidth.StringWidth(name))
	}
	for n, row := range t.rows {
		fmt.Fprintf(out, "-- %d --\n", n+1)
		for i, text := range row {
			if text != "" {
				fmt.Fprintln(out, runewidth.FillRight(t.header[i], width)+columnGap+text)
			}
		}
	}
}
