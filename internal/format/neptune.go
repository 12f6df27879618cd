package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/schema"
)

var neptuneRoles = map[string]role{"~id": roleKey, "~label": roleLabels, "~from": roleFrom, "~to": roleTo}

var neptuneTypes = map[string]schema.Type{
	"bool": schema.Boolean, "boolean": schema.Boolean, "byte": schema.Byte, "short": schema.Short,
	"int": schema.Integer, "integer": schema.Integer, "long": schema.Long, "float": schema.Float, "double": schema.Double,
	"string": schema.String, "char": schema.Character, "date": schema.Date, "datetime": schema.Date,
}

func (f *File) inspectNeptune(h *head) error {
	f.Format = Neptune
	h.restoreHeader(f.dialect, isNeptuneHeader)
	if len(h.lines) == 0 {
		f.grammar = emptyTable(f.dialect)
		return nil
	}
	header, d := h.findHeader(f.dialect, isNeptuneHeader)
	if header < 0 {
		return f.errorf(f.start.line, "found %s, expected a Neptune CSV header with ~id, or with ~from and ~to", show(h.lines[0].text))
	}
	f.dialect = d
	t, err := f.startBelowHeader(h, header)
	if err != nil {
		return err
	}
	line := h.lines[header]
	if err := f.readNeptuneHeader(t); err != nil {
		return &Error{File: f.Path, Line: line.start.line, Err: err}
	}
	// A writer that quotes everything, the header included, writes "" for a missing value too.
	fields, _ := t.split(nil, new([]byte), line.text)
	t.emptyStrings = slices.ContainsFunc(fields, func(f field) bool { return !f.quoted && len(f.text) > 0 })
	t.isHeader = t.repeatsNeptuneHeader
	f.finishTable(t, h)
	return nil
}

func isNeptuneHeader(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return neptuneRoles[strings.ToLower(name)] != roleUnnamed })
}

// repeatsNeptuneHeader asks for a header word where a key belongs, as a property may well have the value ~id.
func (t *table) repeatsNeptuneHeader(fields []field) bool {
	for i, f := range fields[:min(len(fields), len(t.cells))] {
		if r := t.cells[i].role; (r == roleKey || r == roleFrom) && isAnyOf(f.text, "~id", "~label", "~from", "~to") {
			return true
		}
	}
	return false
}

func (f *File) readNeptuneHeader(t *table) error {
	has := func(word string) bool { return containsFold(t.header, word) }
	f.Edges = has("~from") || has("~to")
	switch {
	case has("~from") != has("~to"):
		return errors.New("the header of an edge file needs both ~from and ~to")
	case f.Edges:
		t.kind = Edge
	case !has("~id"):
		return errors.New("the header needs ~id for vertices, or ~from and ~to for edges")
	}
	for i, name := range t.header {
		if err := f.addNeptuneCell(t, name); err != nil {
			return fmt.Errorf("header column %d: found %s, %w", i+1, show([]byte(name)), err)
		}
	}
	if !f.Edges && has("~label") {
		t.labelsColumn = f.addLabelsColumn()
	}
	return nil
}

func (f *File) addNeptuneCell(t *table, name string) error {
	errRepeated := errors.New("expected each name once")
	if name == "" {
		t.cells = append(t.cells, cell{})
		return nil
	}
	if r, ok := neptuneRoles[strings.ToLower(name)]; ok {
		if f.Edges && r == roleKey {
			r = roleEdgeID
		}
		if slices.ContainsFunc(t.cells, func(c cell) bool { return c.role == r }) {
			return errRepeated
		}
		t.cells = append(t.cells, cell{name: strings.ToLower(name), role: r})
		return nil
	}
	column, r, err := parseNeptuneColumn(name)
	switch {
	case err != nil:
		return err
	case name[0] == '~' && (column.Type == schema.Untyped || neptuneRoles[strings.ToLower(column.Name)] != roleUnnamed):
		return errors.New("expected ~id, ~label, ~from or ~to, with no type")
	case f.Edges && column.Cardinality != schema.Single:
		return errors.New("expected a single value: an edge property cannot be an array or a set")
	case !f.addColumn(t, column, r):
		return errRepeated
	}
	return nil
}

// parseNeptuneColumn reads name[:Type[(cardinality)][[]]].
func parseNeptuneColumn(text string) (Column, role, error) {
	colon := indexUnescaped([]byte(text), ':')
	column := Column{Name: strings.ReplaceAll(strings.TrimSpace(text[:colon]), `\:`, ":")}
	if column.Name == "" {
		return column, 0, errors.New("expected a name before the colon")
	}
	if colon == len(text) {
		return column, roleValue, nil
	}
	spec, array := strings.CutSuffix(strings.ToLower(strings.ReplaceAll(text[colon+1:], " ", "")), "[]")
	spec, single := strings.CutSuffix(spec, "(single)")
	set, list := false, false
	if !single {
		if spec, set = strings.CutSuffix(spec, "(set)"); !set {
			spec, list = strings.CutSuffix(spec, "(list)")
		}
	}
	if column.Type = neptuneTypes[spec]; column.Type == schema.Untyped {
		return column, 0, errors.New(`expected name:Type, where Type is Bool, Byte, Short, Int, Long, Float, Double, String, Date or Datetime, ` +
			`and may be followed by (single), (set), (list) or []; write \: for a colon in a name`)
	}
	if single && array {
		return column, 0, errors.New("expected (single) or [], not both")
	}
	if column.Declared = single || set || list || array; list {
		column.Cardinality = schema.List
	} else if set || array {
		column.Cardinality = schema.Set
	}
	if array {
		return column, roleArray, nil
	}
	return column, roleValue, nil
}

// indexUnescaped returns the index of the first c that has no backslash before it, or else the length.
func indexUnescaped(text []byte, c byte) int {
	for at := 0; ; at++ {
		if at += indexOrLen(text[at:], c); at == 0 || at == len(text) || text[at-1] != '\\' {
			return at
		}
	}
}

// cutElement splits an array after its first element.
func (p *parser) cutElement(array []byte) (element, rest []byte) {
	end := indexUnescaped(array, ';')
	return unescape(&p.scratch, trimSpace(array[:end]), `\;`), array[min(end+1, len(array)):]
}

func (p *parser) addArray(column int, array []byte) error {
	for len(array) > 0 {
		var element []byte
		if element, array = p.cutElement(array); len(element) == 0 {
			continue
		}
		if err := p.addProperty(column, element); err != nil {
			return fmt.Errorf("and for its element %s %w", show(element), err)
		}
	}
	return nil
}

func (t *table) parseLabels(p *parser, labels []byte) error {
	var found labelSet
	for len(labels) > 0 {
		var label []byte
		label, labels = p.cutElement(labels)
		if err := found.add(p, t.labelsColumn, label); err != nil {
			return err
		}
	}
	return nil
}

// unescape replaces each two-byte escape by its second byte, using the end of scratch if there is any.
func unescape(scratch *[]byte, text []byte, escape string) []byte {
	start := len(*scratch)
	for {
		before, after, found := bytes.Cut(text, []byte(escape))
		if !found && len(*scratch) == start {
			return text
		}
		*scratch = append(*scratch, before...)
		if !found {
			return (*scratch)[start:]
		}
		*scratch = append(*scratch, escape[1])
		text = after
	}
}
