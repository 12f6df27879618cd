package render

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jgload/internal/archive"
	"jgload/internal/spill"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
	"jgload/schema"
)

// arrayMark parts the elements of neo4j-admin's arrays, which have no escape for the usual semicolon.
const arrayMark = 0x1f

// dialect is a database's CSV.
type dialect struct {
	name                 string
	vertexHead, edgeHead string
	types                map[schema.Type]string // others are strings
	column               func(key *archive.Key, typeName string, ofEdge bool) string
	labels               *strings.Replacer
	edgeIDs              bool
	// arrays puts a key's values in one field. Otherwise each takes a further row, which needs no escapes.
	arrays bool
}

func writeNeo4j(ctx context.Context, space *work.Space, g Graph, to Output) error {
	to.Notice("give neo4j-admin --array-delimiter=U+001F and --multiline-fields=true")
	return writeCSV(ctx, space, g, to, &dialect{
		name: "neo4j-admin's CSV", vertexHead: ":ID,:LABEL", edgeHead: ":START_ID,:END_ID,:TYPE", arrays: true,
		types: map[schema.Type]string{
			schema.String: "string", schema.Character: "char", schema.Boolean: "boolean", schema.Byte: "byte", schema.Short: "short",
			schema.Integer: "int", schema.Long: "long", schema.Float: "float", schema.Double: "double",
			schema.Date: "datetime", schema.Instant: "datetime",
		},
		column: func(key *archive.Key, typeName string, ofEdge bool) string {
			if key.Cardinality != schema.Single && !ofEdge {
				typeName += "[]"
			}
			return key.Name + ":" + typeName
		},
		labels: strings.NewReplacer(),
	})
}

func writeNeptune(ctx context.Context, space *work.Space, g Graph, to Output) error {
	for _, key := range g.Vertices.Keys {
		if key.Used && key.Cardinality == schema.List {
			to.Notice(fmt.Sprintf("Neptune has no lists, so it will drop the order and the repeats of %q", key.Name))
		}
	}
	return writeCSV(ctx, space, g, to, &dialect{
		name: "Neptune CSV", vertexHead: "~id,~label", edgeHead: "~id,~from,~to,~label", edgeIDs: true,
		types: map[schema.Type]string{
			schema.String: "String", schema.Boolean: "Bool", schema.Byte: "Byte", schema.Short: "Short", schema.Integer: "Int",
			schema.Long: "Long", schema.Float: "Float", schema.Double: "Double", schema.Date: "Date",
		},
		column: func(key *archive.Key, typeName string, ofEdge bool) string {
			if key.Cardinality == schema.Single && !ofEdge {
				typeName += "(single)"
			}
			return strings.ReplaceAll(key.Name, ":", `\:`) + ":" + typeName
		},
		labels: strings.NewReplacer(";", `\;`),
	})
}

func writeCSV(ctx context.Context, space *work.Space, g Graph, to Output, d *dialect) error {
	text := &speller{to: to}
	text.noticeStrings(g.keysInUse(), d.name, func(t schema.Type) bool { return d.types[t] == "" })
	text.noticeMeta(g.Vertices.Keys, d.name)
	write := func(ctx context.Context, out *bufio.Writer, of *extract.Elements, in *spill.Reader) error {
		t := newTable(d, &of.Header, text)
		out.Write(t.header())
		return of.Each(ctx, space, in, func(r *archive.Record, _ []byte) error {
			if err := t.fillRows(r); err != nil {
				return err
			}
			_, err := out.Write(t.rows)
			return err
		})
	}
	return writeParts(ctx, space, g, to.Folder, ".csv", write)
}

// table makes the rows of one file.
type table struct {
	dialect     *dialect
	of          *archive.Header
	speller     *speller
	columns     []int    // keys
	labels      [][]byte // as fields
	record      *byKey
	rows, field []byte
}

func newTable(d *dialect, of *archive.Header, text *speller) *table {
	t := &table{dialect: d, of: of, speller: text, record: newByKey(of)}
	for _, label := range of.Labels {
		t.labels = append(t.labels, appendField(nil, []byte(d.labels.Replace(label))))
	}
	for i, key := range of.Keys {
		if key.Used {
			t.columns = append(t.columns, i)
		}
	}
	return t
}

func (t *table) header() []byte {
	d := t.dialect
	row := []byte(d.vertexHead)
	if t.of.Edges {
		row = []byte(d.edgeHead)
	}
	for _, i := range t.columns {
		key := &t.of.Keys[i]
		typeName := cmp.Or(d.types[key.Type], d.types[schema.String])
		row = appendField(append(row, ','), []byte(d.column(key, typeName, t.of.Edges)))
	}
	return append(row, '\n')
}

// fillRows makes the rows of one element.
func (t *table) fillRows(r *archive.Record) error {
	t.record.fill(r)
	rows := 1
	for _, key := range t.record.filled {
		if !t.dialect.arrays {
			rows = max(rows, len(t.record.values[key]))
		}
	}
	t.rows = t.rows[:0]
	for row := range rows {
		if err := t.addRow(r, row); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) addRow(r *archive.Record, row int) error {
	if !t.of.Edges || t.dialect.edgeIDs {
		t.addID(r.ID)
	}
	if t.of.Edges {
		t.addID(r.From)
		t.addID(r.To)
	}
	t.rows = append(t.rows, t.labels[r.Label]...)
	for _, key := range t.columns {
		t.rows = append(t.rows, ',')
		values := t.record.values[key]
		if row >= len(values) {
			continue
		}
		if !t.dialect.arrays {
			values = values[row : row+1]
		}
		if err := t.fillField(r, &t.of.Keys[key], values); err != nil {
			return err
		}
		t.rows = appendField(t.rows, t.field)
	}
	t.rows = append(t.rows, '\n')
	return nil
}

func (t *table) addID(id uint64) { t.rows = append(strconv.AppendUint(t.rows, id, 10), ',') }

func (t *table) fillField(r *archive.Record, key *archive.Key, values [][]byte) (err error) {
	isArray := t.dialect.arrays && !t.of.Edges && key.Cardinality != schema.Single
	t.field = t.field[:0]
	for i, bare := range values {
		if i > 0 {
			t.field = append(t.field, arrayMark)
		}
		start := len(t.field)
		t.field, err = t.speller.appendText(t.field, key, bare)
		switch {
		case err != nil:
			return err
		case !isArray:
		case slices.Contains(t.field[start:], arrayMark):
			return work.Refuse("the vertex %d has U+001F in a value of %q, which %s would cut in two; nothing was exported",
				r.ID, key.Name, t.dialect.name)
		case len(t.field) == start:
			t.speller.noticeOnce("%q has an empty string among its values, which a reader of %s may drop", key.Name, t.dialect.name)
		}
	}
	return nil
}

// appendField quotes an empty text too, which encoding/csv would make look like no value.
func appendField(row, text []byte) []byte {
	needsQuotes := func(c byte) bool { return c <= ' ' || c == '"' || c == ',' || c > '~' }
	if len(text) > 0 && !slices.ContainsFunc(text, needsQuotes) {
		return append(row, text...)
	}
	row = append(row, '"')
	for {
		before, after, hasQuote := bytes.Cut(text, []byte{'"'})
		row = append(append(row, before...), '"')
		if !hasQuote {
			return row
		}
		row = append(row, '"')
		text = after
	}
}
