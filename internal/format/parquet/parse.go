package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/mapper"
	"jgload/schema"
)

func (g *grammar) Parse(p *format.Parser, text []byte) {
	r := &p.Record
	row := format.Buffers[mapper.Row](p)
	for in := format.Items(text); len(in) > 0; {
		r.Line = int64(in.Number())
		p.Scratch = p.Scratch[:0]
		row.Reset()
		var bad error
		for field := range g.columns {
			for column := &g.columns[field]; in.Flag(); {
				var bits uint64
				var long []byte
				if column.long {
					long = in.Text()
				} else {
					bits = binary.LittleEndian.Uint64(in)
					in = in[8:]
				}
				if v := row.Add(); !column.read(p, v, bits, long) && bad == nil {
					bad = format.NamedError(fmt.Sprintf("column %q", g.mapper.Names[field]), long, errors.New("expected text in UTF-8"))
				} else if v.Type == schema.String && p.IsNull(v.Bytes) {
					row.DropLast()
				}
			}
			if g.columns[field].repeated {
				row.MarkArray()
			}
			row.EndField()
		}
		if p.Describe {
			r.Text = g.describe(p, row)
		}
		if bad != nil {
			g.mapper.YieldBad(p, bad)
		} else {
			g.mapper.YieldRow(p, row)
		}
	}
}

// describe writes the row as JSON, with each value as a string.
func (g *grammar) describe(p *format.Parser, row *mapper.Row) []byte {
	p.Text = append(p.Text[:0], '{')
	for field, name := range g.mapper.Names {
		var texts []string
		for _, v := range row.Field(field) {
			quoted, _ := jsontext.AppendQuote(nil, p.TextOf(&v)) // it marks what is not UTF-8
			texts = append(texts, string(quoted))
		}
		value := cmp.Or(strings.Join(texts, ","), "null")
		if g.columns[field].repeated && len(texts) > 0 {
			value = "[" + value + "]"
		}
		p.Text, _ = jsontext.AppendQuote(p.Text, name)
		p.Text = append(append(append(p.Text, ':'), value...), ',')
	}
	return append(slices.Clip(p.Text[:max(len(p.Text)-1, 1)]), '}')
}
