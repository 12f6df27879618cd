package render

import (
	"bufio"
	"bytes"
	"context"

	"jgload/internal/archive"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
	"jgload/schema"
)

func anyText([]byte) bool { return true }

// writePlainCSV writes a table of vertices and one of edges, as RFC 4180 has them.
func writePlainCSV(ctx context.Context, space *work.Space, g Graph, to Output) error {
	return writeKeyed(ctx, space, g, to, "CSV", anyText, func(k *keyed) error {
		to.Notice("CSV has no types, so only " + archive.SchemaName + " has them")
		if err := k.writeCSVTable(ctx, g.Vertices); err != nil {
			return err
		}
		return k.writeCSVTable(ctx, g.Edges)
	})
}

func (k *keyed) writeCSVTable(ctx context.Context, of *extract.Elements) error {
	name, own, columns := k.tableOf(of)
	names := &csvRows{speller: k.speller}
	var header []byte
	for _, title := range own {
		header = append(append(header, title...), ',')
	}
	for _, c := range columns {
		header = append(names.appendString(header, []byte(c.title)), ',')
		if c.isList {
			k.noticeOnce("CSV has no lists, so the values of %q are written as a JSON array", c.Name)
		}
	}
	header[len(header)-1] = '\n'
	var labels [][]byte
	for _, label := range of.Labels {
		labels = append(labels, names.appendString(nil, []byte(label)))
	}
	return k.to.Folder.Add(name+".csv", func(out *bufio.Writer) error {
		out.Write(header)
		return k.writeLines(ctx, out, of, func() lineMaker {
			rows := &csvRows{speller: k.speller, columns: columns, labels: labels, record: newByKey(&of.Header)}
			return rows.appendRow
		})
	})
}

// csvRows makes those of one lane.
type csvRows struct {
	*speller
	columns []column
	labels  [][]byte // as fields
	record  *byKey
	field   []byte

	hasFormula, hasEmpty bool // the user has been told
}

func (t *csvRows) appendRow(row []byte, r *archive.Record, id, target []byte) (_ []byte, err error) {
	row = append(t.appendString(row, id), ',')
	if target != nil {
		row = append(appendField(row, target), ',')
	}
	row = append(row, t.labels[r.Label]...)
	t.record.fill(r)
	for i := range t.columns {
		c := &t.columns[i]
		row = append(row, ',')
		switch values := t.record.values[c.place]; {
		case len(values) == 0:
		case c.isList:
			t.field, err = t.appendJSONArray(t.field[:0], c.Key, values)
			row = appendField(row, t.field)
		case c.Type == schema.String || c.Type == schema.Character || c.Type == schema.Geoshape:
			t.field, err = t.appendText(t.field[:0], c.Key, values[0])
			row = t.appendString(row, t.field)
		default:
			row, err = t.appendScalar(row, c.Key, values[0])
		}
		if err != nil {
			return nil, err
		}
	}
	return append(row, '\n'), nil
}

// appendString leaves each text as it is, and says so where other programs will not.
func (t *csvRows) appendString(row, text []byte) []byte {
	switch {
	case len(text) == 0 && !t.hasEmpty:
		t.hasEmpty = true
		t.noticeOnce(`an empty string is written as "", which many readers of CSV, pandas among them, take for no value`)
	case !t.hasFormula && mayBeFormula(text):
		t.hasFormula = true
		t.noticeOnce("some text starts with =, +, - or @, and is written as it is; a spreadsheet may run it as a formula, " +
			"unless you import the columns as text")
	}
	return appendField(row, text)
}

func mayBeFormula(text []byte) bool {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	if len(text) == 0 || text[0] != '=' && text[0] != '+' && text[0] != '-' && text[0] != '@' {
		return false
	}
	isNumber := text[0] == '-' && len(bytes.Trim(text[1:], "0123456789.")) == 0
	return !isNumber
}
