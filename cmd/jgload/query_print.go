package main

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"jgload/internal/client/gremlin"
)

// resultPrinter prints lines as the results come. A table or CSV waits for all, since any result may add a column.
type resultPrinter struct {
	out      *bufio.Writer // keeps the first error for Flush
	terminal bool
	width    int // of the terminal, or 0

	line    func(any) (string, error)
	whole   func() error
	results []any
}

func (opt *queryOptions) newPrinter(stdout, stderr io.Writer) (*resultPrinter, error) {
	p := &resultPrinter{out: bufio.NewWriter(stdout), terminal: isTerminal(stdout)}
	if p.terminal {
		p.width, _, _ = term.GetSize(int(stdout.(*os.File).Fd()))
	}
	switch {
	case opt.json && opt.csv, opt.table && (opt.json || opt.csv):
		return nil, usagef("give only one of --table, --json and --csv; --json=false overrules a variable or the job file")
	case opt.json:
		p.line = jsonText
	case opt.csv:
		p.whole = func() error { return p.printCSV(opt.keepFormulas, noticeTo(stderr)) }
	case opt.table || p.terminal:
		p.whole = p.printTable
	default:
		p.line = func(result any) (string, error) { return resultText(result), nil }
	}
	return p, nil
}

func (p *resultPrinter) add(result any) error {
	if p.line == nil {
		p.results = append(p.results, result)
		return nil
	}
	line, err := p.line(result)
	if err == nil {
		_, err = p.out.WriteString(line + "\n")
	}
	return err
}

// finish takes the outcome of the query, and returns that of the command.
func (p *resultPrinter) finish(err error) error {
	if err == nil && p.whole != nil {
		err = p.whole()
	}
	return cmp.Or(err, p.out.Flush())
}

func (p *resultPrinter) printCSV(keepFormulas bool, notice func(string)) error {
	g := newGrid(p.results)
	if len(g.header) == 0 {
		return nil
	}
	writer := csv.NewWriter(p.out)
	defused := 0
	write := func(fields []string) {
		for i, field := range fields {
			if !keepFormulas {
				fields[i] = defuseFormulas(field)
			}
			if fields[i] != field {
				defused++
			}
			if p.terminal {
				fields[i] = escapeControls(fields[i])
			}
		}
		if len(fields) == 1 && fields[0] == "" {
			p.out.WriteString("\"\"\n") // Readers skip an empty line.
		} else {
			writer.Write(fields) // It writes straight into p.out.
		}
	}
	write(g.header)
	for _, row := range g.rows {
		fields := make([]string, len(g.header))
		for column, value := range row {
			var err error
			if fields[column], err = csvField(value); err != nil {
				return err
			}
		}
		write(fields)
	}
	if defused > 0 {
		notice(english.Plural(defused, "field", "") + " got a ' so that no spreadsheet runs a formula; --keep-formulas writes text as it is")
	}
	return nil
}

// csvField keeps text exact, and writes what has parts as JSON.
func csvField(value any) (string, error) {
	switch v := value.(type) {
	case nil:
		return "", nil
	case string:
		return v, nil
	case gremlin.Char:
		return string(v), nil
	case []any, gremlin.Map, map[string]any, gremlin.Path:
		return jsonText(v)
	case gremlin.Unknown:
		return csvField(v.Value)
	}
	return resultText(value), nil
}

func (p *resultPrinter) printTable() error {
	results := p.results
	if len(results) == 1 {
		switch only := results[0].(type) {
		case string:
			if strings.Contains(only, "\n") { // such as that of printSchema()
				fmt.Fprintln(p.out, escapeControls(strings.TrimSuffix(only, "\n")))
				return nil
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
		if p.width > 0 && t.width() > p.width && len(g.header) > 2 {
			t.printBlocks(p.out)
		} else {
			t.printRows(p.out)
		}
	}
	fmt.Fprintf(p.out, "(%s)\n", english.Plural(len(g.rows), "row", ""))
	return nil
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
		name = quoteControls(name)
		t.header, t.widths = append(t.header, name), append(t.widths, runewidth.StringWidth(name))
	}
	for _, row := range g.rows {
		cells := make([]string, len(t.header))
		for column, value := range row {
			cells[column] = resultText(value)
			t.widths[column] = max(t.widths[column], runewidth.StringWidth(cells[column]))
			switch value.(type) {
			case nil, int8, int16, int32, int64, float32, float64, json.Number:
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
