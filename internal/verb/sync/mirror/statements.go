package mirror

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/store"
	"jgload/parsers"
	"jgload/schema"
)

// checkStatements makes the job's script, and refuses a statement that the server cannot compile.
func (m *Mirror) checkStatements(ctx context.Context) (err error) {
	var lists []store.Statements
	for _, s := range m.Sources {
		for _, kind := range slices.Sorted(maps.Keys(s.Statements)) {
			lists = append(lists, store.Statements{Name: s.List + " " + string(kind), Texts: s.Statements[kind]})
		}
	}
	m.script, err = m.Transactions.SyncScript(ctx, m.info, lists)
	return err
}

// eventID names a change, in the same way whenever it is read.
func eventID(c *binlog.Change, snapshot bool) string {
	if !snapshot {
		return fmt.Sprintf("%s#%d", c.At.Transaction, c.At.Rows+1)
	}
	var cells []byte
	for _, cell := range c.After {
		cells = append(janus.AppendField(cells, cell), strconv.FormatBool(cell == nil)[0])
	}
	return fmt.Sprintf("snapshot:%s#%x", c.Table, xxh3.Hash128(cells).Bytes())
}

// binding is an entry of a map that statements get. An Untyped one is null.
type binding struct {
	name string
	typ  schema.Type
	bare []byte
}

func bind(name string, v schema.Value) binding {
	return binding{name, v.Type, janus.AppendValue(nil, &v)}
}

func bindText(name, text string) binding {
	return bind(name, schema.Value{Type: schema.String, Bytes: []byte(text)})
}

func appendBare(dst []byte, t schema.Type, bare []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(dst, byte(t)), uint32(len(bare))), bare...)
}

func appendText(dst []byte, text string) []byte {
	return appendBare(dst, schema.String, bindText("", text).bare)
}

// appendMap writes a count, which is 0 for null, and then each name and its value.
func appendMap(dst []byte, entries []binding) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(entries)))
	for _, b := range entries {
		dst = appendBare(appendText(dst, b.name), b.typ, b.bare)
	}
	return dst
}

// bindStatements gives those steps that have statements their bindings. They have one source and one layout.
func (m *Mirror) bindStatements(ctx context.Context, steps []*step, snapshot bool) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return len(s.source.Statements[s.change.Kind]) == 0 })
	if len(steps) == 0 {
		return nil
	}
	var rows []mysql.Row
	for _, s := range steps {
		if rows = append(rows, s.change.Row()); s.change.Kind == binlog.Update {
			rows = append(rows, s.change.Before)
		}
	}
	bound, err := m.bindRows(ctx, steps[0].source, steps[0].change.Layout.Columns, rows)
	if err != nil {
		return err
	}
	for _, s := range steps {
		c, row := s.change, bound[0]
		var before []binding
		if bound = bound[1:]; c.Kind == binlog.Update {
			before, bound = bound[0], bound[1:]
		} else if c.Kind == binlog.Delete {
			before = row
		}
		isSnapshot := schema.Value{Type: schema.Boolean}
		if snapshot {
			isSnapshot.Int = 1
		}
		s.bindings = appendMap(appendMap(appendMap(nil, row), before), []binding{
			bindText("id", eventID(c, snapshot)), bindText("kind", string(c.Kind)), bindText("database", c.Table.Database), bindText("table", c.Table.Name),
			bind("time", schema.Value{Type: schema.Date, Int: c.Time.UnixMilli()}), bind("snapshot", isSnapshot),
		})
	}
	return nil
}

// bindRows gives each column the type and the value that a mapping would. What a Long cannot hold is a String.
func (m *Mirror) bindRows(ctx context.Context, s *Source, columns []mysql.Column, rows []mysql.Row) ([][]binding, error) {
	const noColumn = " "
	whole := parsers.MappedVertex{Key: noColumn, Properties: []parsers.MappedProperty{{Name: noColumn, Cell: parsers.Cell{Value: "-"}}}}
	nulls := make([]binding, len(columns))
	for i, c := range columns {
		p := parsers.MappedProperty{Name: c.Name, Cell: parsers.Cell{Column: c.Name}}
		if c.Type == "UNSIGNED BIGINT" || c.Type == "BIT" {
			p.Type = schema.String
		}
		nulls[i].name, whole.Properties = c.Name, append(whole.Properties, p)
	}
	file, err := m.scratch.inspect(ctx, s, &parsers.Mapping{Vertices: []parsers.MappedVertex{whole}}, columns, rows)
	if err != nil {
		return nil, err
	}
	bound := make([][]binding, len(rows))
	var bad error
	err = eachRecord(ctx, file, func(record *format.Record) {
		if record.Err != nil {
			bad = fmt.Errorf("%s: a row cannot be given to statements: %w", s.Name, record.Err)
			return
		}
		row := slices.Clone(nulls)
		for _, p := range record.Properties {
			i, value := p.Column-1, p.Value
			if n, err := strconv.ParseInt(string(value.Bytes), 10, 64); err == nil && whole.Properties[p.Column].Type == schema.String {
				value = schema.Value{Type: schema.Long, Int: n}
			}
			row[i] = bind(columns[i].Name, value)
		}
		bound[record.Line-1] = row
	})
	return bound, errors.Join(err, bad)
}
