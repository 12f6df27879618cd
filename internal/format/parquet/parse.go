package parquet

import (
	"cmp"
	"encoding/binary"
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
		bad := g.readRow(p, &in, row)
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

// readRow takes the next item, and sets the record's Line. It returns why the row is bad, if it is.
func (g *grammar) readRow(p *format.Parser, in *format.Items, row *mapper.Row) (bad error) {
	p.Record.Line = int64(in.Number())
	p.Scratch = p.Scratch[:0]
	row.Reset()
	for i := range g.fields {
		f := &g.fields[i]
		isList := f.list() != nil
		isArray := isList && (!f.node.isSimple() || f.hasEmptyList.Load()) // if it has no mark
		for mark := takeMark(in); mark != markEnd; mark = takeMark(in) {
			isArray = isList && mark != markNullList
			switch mark {
			case markNullList:
			case markNullElement:
				row.AddNull()
			default:
				if err := readValue(p, in, f, row); bad == nil {
					bad = err
				}
			}
		}
		if isArray {
			row.MarkArray()
		}
		row.EndField()
	}
	return bad
}

func takeMark(in *format.Items) byte {
	mark := (*in)[0]
	*in = (*in)[1:]
	return mark
}

func readValue(p *format.Parser, in *format.Items, f *field, row *mapper.Row) error {
	var bits uint64
	var long []byte
	if f.values.long {
		long = in.Text()
	} else {
		bits = binary.LittleEndian.Uint64(*in)
		*in = (*in)[8:]
	}
	v := row.Add()
	if !f.values.read(p, v, bits, long) {
		return format.NamedError(fmt.Sprintf("column %q", f.name), long, errNotText)
	}
	if v.Type == schema.String && p.IsNull(v.Bytes) {
		row.DropLast()
		if f.list() != nil {
			row.AddNull()
		}
	}
	return nil
}

// describe writes the row as JSON, with each value as a string.
func (g *grammar) describe(p *format.Parser, row *mapper.Row) []byte {
	p.Text = append(p.Text[:0], '{')
	for i, f := range g.fields {
		var texts []string
		for _, v := range row.Field(i) {
			if mapper.IsNull(&v) {
				texts = append(texts, "null")
				continue
			}
			quoted, _ := jsontext.AppendQuote(nil, p.TextOf(&v)) // it marks what is not UTF-8
			texts = append(texts, string(quoted))
		}
		value := cmp.Or(strings.Join(texts, ","), "null")
		if f.list() != nil && len(texts) > 0 {
			value = "[" + value + "]"
		}
		p.Text, _ = jsontext.AppendQuote(p.Text, f.name)
		p.Text = append(append(append(p.Text, ':'), value...), ',')
	}
	return append(slices.Clip(p.Text[:max(len(p.Text)-1, 1)]), '}')
}
