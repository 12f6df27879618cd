// Package results prints the results of a Gremlin query as lines of text, lines of JSON, CSV or a table.
package results

import (
	"bufio"
	"cmp"
	"io"

	"jgload/internal/cli/terminal"
)

type Format int

const (
	Lines Format = iota
	JSON
	CSV
	Table
)

type Options struct {
	Format Format
	// KeepFormulas leaves fields of CSV as they are. Otherwise Notice is told if any were kept from running in a spreadsheet.
	KeepFormulas bool
	Notice       func(string)
}

// Printer prints lines as the results come. A table or CSV waits for all, since any result may add a column.
type Printer struct {
	opt        Options
	out        *bufio.Writer // keeps the first error for Flush
	isTerminal bool
	width      int // of the terminal, or 0
	waiting    []any
}

func NewPrinter(out io.Writer, opt Options) *Printer {
	return &Printer{opt: opt, out: bufio.NewWriter(out), isTerminal: terminal.Is(out), width: terminal.Width(out)}
}

// Add takes the next result.
func (p *Printer) Add(result any) error {
	switch p.opt.Format {
	case Lines:
		return p.printLine(resultText(result))
	case JSON:
		line, err := jsonText(result)
		if err != nil {
			return err
		}
		return p.printLine(line)
	}
	p.waiting = append(p.waiting, result)
	return nil
}

func (p *Printer) printLine(line string) error {
	_, err := p.out.WriteString(line + "\n")
	return err
}

// Finish takes the query's error, and returns that or its own. After an error it prints no table and no CSV.
func (p *Printer) Finish(err error) error {
	if err == nil && p.opt.Format == CSV {
		err = p.printCSV()
	}
	if err == nil && p.opt.Format == Table {
		printTable(p.out, p.waiting, p.width)
	}
	flushErr := p.out.Flush()
	return cmp.Or(err, flushErr)
}
