package facts

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/parsers"
	"jgload/schema"
)

// binding is an entry of a map that statements get. An Untyped one is null.
type binding struct {
	name string
	typ  schema.Type
	bare []byte
}

func bind(name string, v janus.Value) binding {
	return binding{name, v.Type, janus.AppendValue(nil, &v)}
}

func bindText(name, text string) binding {
	return bind(name, janus.Value{Type: schema.String, Bytes: []byte(text)})
}

// AppendValue writes a value for the server: its type in 1 byte, its length in 4, and its bare form.
func AppendValue(dst []byte, t schema.Type, bare []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(dst, byte(t)), uint32(len(bare))), bare...)
}

// AppendText writes a string as AppendValue does.
func AppendText(dst []byte, text string) []byte {
	return AppendValue(dst, schema.String, bindText("", text).bare)
}

// appendMap writes a count, which is 0 for null, and then each name and its value.
func appendMap(dst []byte, entries []binding) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(entries)))
	for _, b := range entries {
		dst = AppendValue(AppendText(dst, b.name), b.typ, b.bare)
	}
	return dst
}

// bindStatements gives those steps that have statements their bindings. They have one source and one layout.
func (m *Mapper) bindStatements(ctx context.Context, steps []*Step, snapshot bool) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return len(s.Source.Statements[s.Change.Kind]) == 0 })
	if len(steps) == 0 {
		return nil
	}
	var rows []mysql.Row
	for _, s := range steps {
		rows = append(rows, s.Change.Row())
		if s.Change.Kind == binlog.Update {
			rows = append(rows, s.Change.Before)
		}
	}
	bound, err := m.bindRows(ctx, steps[0].Source, steps[0].Change.Layout.Columns, rows)
	if err != nil {
		return err
	}
	next := func() []binding {
		first := bound[0]
		bound = bound[1:]
		return first
	}
	for _, s := range steps {
		row := next()
		var before []binding
		switch s.Change.Kind {
		case binlog.Update:
			before = next()
		case binlog.Delete:
			before = row
		}
		for _, entries := range [][]binding{row, before, bindEvent(s.Change, snapshot)} {
			s.Bindings = appendMap(s.Bindings, entries)
		}
	}
	return nil
}

func bindEvent(c *binlog.Change, snapshot bool) []binding {
	isSnapshot := janus.Value{Type: schema.Boolean}
	if snapshot {
		isSnapshot.Int = 1
	}
	return []binding{
		bindText("id", eventID(c, snapshot)), bindText("kind", string(c.Kind)),
		bindText("database", c.Table.Database), bindText("table", c.Table.Name),
		bind("time", janus.Value{Type: schema.Date, Int: c.Time.UnixMilli()}), bind("snapshot", isSnapshot),
	}
}

// bindRows gives each column the type and the value that a mapping would. What a Long cannot hold is a String.
func (m *Mapper) bindRows(ctx context.Context, s *Source, columns []mysql.Column, rows []mysql.Row) ([][]binding, error) {
	const noColumn = " "
	whole := parsers.MappedVertex{Key: noColumn, Properties: []parsers.MappedProperty{{Name: noColumn, Cell: parsers.Cell{Value: "-"}}}}
	nulls := make([]binding, len(columns))
	for i, c := range columns {
		p := parsers.MappedProperty{Name: c.Name, Cell: parsers.Cell{Column: c.Name}}
		if c.Type == "UNSIGNED BIGINT" || c.Type == "BIT" {
			p.Type = schema.String
		}
		nulls[i].name = c.Name
		whole.Properties = append(whole.Properties, p)
	}
	copied, err := m.scratch.inspect(ctx, s, &parsers.Mapping{Vertices: []parsers.MappedVertex{whole}}, columns, rows)
	if err != nil {
		return nil, err
	}
	bound := make([][]binding, len(rows))
	var bad error
	err = copied.EachRecord(ctx, func(record *format.Record) {
		if record.Err != nil {
			bad = fmt.Errorf("%s: a row cannot be given to statements: %w", s.Name, record.Err)
			return
		}
		row := slices.Clone(nulls)
		for _, p := range record.Properties {
			i := p.Column - 1
			value := p.Value
			if n, err := strconv.ParseInt(string(value.Bytes), 10, 64); err == nil && whole.Properties[p.Column].Type == schema.String {
				value = janus.Value{Type: schema.Long, Int: n}
			}
			row[i] = bind(columns[i].Name, value)
		}
		bound[record.Line-1] = row
	})
	return bound, errors.Join(err, bad)
}
