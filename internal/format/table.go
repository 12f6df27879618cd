package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/schema"
)

// table is the grammar of the CSV formats, in which each row is one record and each field has a role.
type table struct {
	dialect
	kind   Kind
	cells  []cell
	named  int      // the cells up to the last that has a name; a row may leave out the rest
	header []string // nil if there is none
	// isHeader recognises a header further down, where files were joined.
	isHeader func(fields []field) bool
	// emptyStrings makes "" a value. Otherwise it is the same as an empty field.
	emptyStrings bool
	labelsColumn int // where a vertex's labels go if it has several; -1 if nowhere

	// fill makes a record of p.fields. It is parseFields unless the format has rules of its own.
	fill func(p *parser) error
	// These are for the short cut, which a format with rules of its own may have to forgo.
	noShortCut bool
	separator  byte   // between labels
	label      []byte // of every vertex, or of the edges that have none
	keyCopy    int    // one more than the column that also gets the key, or 0
}

// cell says what to do with one field of each row.
type cell struct {
	name   string
	role   role
	column int // of a value or an array, in File.Columns
	key    KeyColumn
}

type role uint8

const (
	roleUnnamed role = iota // must be empty
	roleValue
	roleArray
	roleKey
	roleLabel
	roleLabels // one or several
	roleFrom
	roleTo
	roleEdgeID
	roleIgnored
	roleSpecial // only the format's own rules can read it
)

func newTable(d dialect, header []string) *table {
	t := &table{dialect: d, header: header, labelsColumn: -1, separator: ';'}
	t.fill = t.parseFields
	return t
}

func (t *table) cut(text []byte) (int, []byte) {
	n, _ := t.wholeRows(text)
	return n, nil
}

func (t *table) checkEnd(text []byte) error {
	if _, open := t.wholeRows(text); open {
		return errUnclosedQuote
	}
	return nil
}

func (t *table) parse(p *parser, text []byte) {
	r := &p.record
	r.Kind = t.kind
	for _, c := range t.cells {
		switch c.role {
		case roleKey:
			r.KeyColumn = c.key
		case roleFrom:
			r.From.KeyColumn = c.key
		case roleTo:
			r.To.KeyColumn = c.key
		}
	}
	plain := p.valid && len(p.null) == 0 && !t.noShortCut
	quote := indexOrLen(text, t.quote) // the next one, so that rows before it need no search of their own
	for len(text) > 0 {
		r.Line, r.Err = p.line, nil
		p.scratch = p.scratch[:0]
		before := len(text)
		if end := indexOrLen(text, t.eol); end <= quote {
			r.Text, text = trimLine(text[:end]), text[min(end+1, len(text)):]
			quote -= before - len(text)
			p.line++
			if plain && t.parsePlainRow(p, r.Text) {
				p.yield(r)
				continue
			}
		} else {
			var lines int64
			r.Text, text, lines = t.cutRow(text)
			quote = indexOrLen(text, t.quote)
			p.line += lines
		}
		if t.parseRow(p, r.Text) {
			p.yield(r)
		}
	}
}

// parseRow fills the record, good or bad, and returns false for a row that is none.
func (t *table) parseRow(p *parser, row []byte) bool {
	var err error
	if p.fields, err = t.split(p.fields[:0], &p.scratch, row); err != nil {
		last := len(p.fields) - 1
		p.record.Err = t.fieldError(last, p.fields[last].text, err)
		return true
	}
	// "" is something, where it differs from an empty field.
	if allEmpty(p.fields) && !(t.emptyStrings && slices.ContainsFunc(p.fields, func(f field) bool { return f.quoted })) {
		return false
	}
	if t.isHeader(p.fields) {
		if slices.EqualFunc(p.fields, t.header, func(f field, name string) bool { return sameHeaderWord(string(trimSpace(f.text)), name) }) {
			return false
		}
		p.record.Err = errors.New("found a header that does not match the file's columns; give each header a file of its own")
		return true
	}
	for i := 0; i < len(p.fields) && !p.valid; i++ {
		if !p.validText(p.fields[i].text) {
			p.record.Err = t.fieldError(i, p.fields[i].text, errEncoding)
			return true
		}
	}
	p.record.Err = t.fill(p)
	return true
}

// sameHeaderWord ignores case in the format's own words only.
func sameHeaderWord(a, b string) bool {
	return a == b || strings.EqualFold(a, b) && (a[0] == '~' || strings.Contains(a, ":") || strings.EqualFold(a, "id") || strings.EqualFold(a, "label"))
}

func (t *table) parseFields(p *parser) error {
	r := &p.record
	if len(p.fields) < t.named || len(p.fields) > len(t.cells) {
		return t.countError(len(p.fields), r.Text)
	}
	r.Label, r.Properties = nil, r.Properties[:0]
	if t.kind == Edge {
		r.Label = p.edgeLabel
	}
	for i, f := range p.fields {
		if err := t.parseField(p, &t.cells[i], f); err != nil {
			return t.fieldError(i, f.text, err)
		}
	}
	if t.labelsColumn >= 0 { // the labels were added where their field stands
		p.sortProperties()
	}
	return nil
}

func (p *parser) sortProperties() {
	slices.SortStableFunc(p.record.Properties, func(a, b Property) int { return a.Column - b.Column })
}

func (t *table) parseField(p *parser, c *cell, f field) error {
	r := &p.record
	literal := f.quoted && t.emptyStrings // the writer quoted it to keep it as it is
	switch c.role {
	case roleKey:
		return t.parseKeyField(p, &r.Key, f.text, literal)
	case roleFrom:
		return t.parseKeyField(p, &r.From.Key, f.text, literal)
	case roleTo:
		return t.parseKeyField(p, &r.To.Key, f.text, literal)
	case roleEdgeID:
		if !literal && (len(f.text) == 0 || p.isNull(f.text)) {
			return errors.New("expected the edge's id; leave out the column if edges have none")
		}
		r.EdgeID = f.text
	case roleLabel, roleLabels:
		switch {
		case len(f.text) == 0 && literal:
			return errors.New("expected a label, or nothing for the default")
		case len(f.text) == 0 || !literal && p.isNull(f.text):
		case c.role == roleLabels:
			return t.parseLabels(p, f.text)
		default:
			r.Label = f.text
		}
	case roleValue:
		if p.types[c.column] == schema.String && (literal || f.quoted && len(f.text) > 0 && !p.isNull(f.text)) {
			return p.addProperty(c.column, f.text)
		}
		if text := p.trimUnlessText(c.column, f.text); len(text) > 0 && !p.isNull(text) {
			return p.addProperty(c.column, text)
		}
	case roleArray:
		if literal || !p.isNull(f.text) {
			return p.addArray(c.column, f.text)
		}
	default:
		if len(f.text) > 0 {
			return errors.New("expected nothing, as the column has no name")
		}
	}
	return nil
}

func (t *table) parseKeyField(p *parser, v *schema.Value, text []byte, literal bool) error {
	if literal && p.keyType == schema.String {
		return p.parseValue(v, schema.String, text)
	}
	return p.parseKey(v, text)
}

// trimUnlessText drops spaces inside quotes where they cannot be meant.
func (p *parser) trimUnlessText(column int, text []byte) []byte {
	if t := p.types[column]; t == schema.String || t == schema.Character {
		return text
	}
	return trimSpace(text)
}

func (p *parser) addProperty(column int, text []byte) error {
	r := &p.record
	n := len(r.Properties)
	if n >= maxValues {
		return errManyValues
	}
	r.Properties = slices.Grow(r.Properties, 1)[:n+1]
	r.Properties[n].Column = column
	return p.parseValue(&r.Properties[n].Value, p.types[column], text)
}

func (t *table) fieldError(index int, value []byte, cause error) error {
	name := "unnamed"
	if index < len(t.cells) && t.cells[index].role != roleUnnamed {
		name = t.cells[index].name
	}
	return columnError(index, name, value, cause)
}

func (t *table) countError(found int, row []byte) error {
	hint := ""
	if found == 1 && bytes.ContainsAny(row, ",;|\t :") {
		hint = fmt.Sprintf("; if the delimiter is not %q, name it with --delimiter", t.delimiter)
	} else if found > t.named {
		hint = fmt.Sprintf("; a value that holds %q needs quotes", t.delimiter)
	}
	return fmt.Errorf("expected %d fields (columns %s to %s), found %d in %s%s",
		t.named, t.cells[0].name, t.cells[t.named-1].name, found, show(row), hint)
}
