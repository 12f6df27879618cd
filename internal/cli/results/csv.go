package results

import (
	"encoding/csv"

	"jgload/internal/cli/terminal"
	"jgload/internal/client/gremlin"

	"github.com/dustin/go-humanize/english"
)

func (p *Printer) printCSV() error {
	g := newGrid(p.waiting)
	if len(g.header) == 0 {
		return nil
	}
	writer := csv.NewWriter(p.out)
	defused := 0
	write := func(fields []string) {
		for i, field := range fields {
			if !p.opt.KeepFormulas {
				fields[i] = defuseFormulas(field)
			}
			if fields[i] != field {
				defused++
			}
			if p.isTerminal {
				fields[i] = terminal.Escape(fields[i])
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
			text, err := csvField(value)
			if err != nil {
				return err
			}
			fields[column] = text
		}
		write(fields)
	}
	if defused > 0 {
		p.opt.Notice(english.Plural(defused, "field", "") +
			" got a ' so that no spreadsheet runs a formula; --keep-formulas writes text as it is")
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
