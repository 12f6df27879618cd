package apoc

import (
	"errors"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/schema"
)

// header says where APOC's own columns are. One that the file lacks is at -1.
type header struct {
	id, labels        int
	start, end, label int
	typed             bool // it was written with useTypes
}

// findColumns takes the first column of each name, as a property may be called _id or _type too.
func findColumns(names []string) header {
	h := header{typed: csv.ContainsFold(names, "_start:id") && csv.ContainsFold(names, "_end:id")}
	is := func(i int, name, suffix string) bool {
		if h.typed {
			name += suffix
		}
		return i < len(names) && strings.EqualFold(names[i], name)
	}
	index := func(name, suffix string) int {
		for i := range names {
			if is(i, name, suffix) {
				return i
			}
		}
		return -1
	}
	h.id = index("_id", ":id")
	h.labels = index("_labels", ":label")
	h.start = index("_start", ":id")
	h.end = index("_end", ":id")
	h.label = index("_type", ":label")
	for i := range names {
		if is(i, "_start", ":id") && is(i+1, "_end", ":id") && is(i+2, "_type", ":label") {
			// Any of these names before it is a property of nodes.
			return header{id: h.id, labels: h.labels, start: i, end: i + 1, label: i + 2, typed: h.typed}
		}
	}
	if min(h.start, h.end) < 0 {
		return header{id: h.id, labels: h.labels, start: -1, end: -1, label: -1, typed: h.typed}
	}
	return h
}

// IsHeader reports whether a line has APOC's columns for nodes, or those for relationships.
func IsHeader(names []string) bool {
	h := findColumns(names)
	return min(h.id, h.labels) >= 0 || h.label >= 0
}

// readHeader gives the table its cells and its fields.
func (t *table) readHeader(notes *format.Notes, line int64) error {
	t.at = findColumns(t.Header)
	t.declared = make([]format.Column, len(t.Header))
	// A row needs only some of these, so none has the role of a key.
	own := []int{t.at.id, t.at.labels, t.at.start, t.at.end, t.at.label}
	if len(t.Header) > format.MaxColumns {
		return t.HeaderError(format.MaxColumns, errors.New("expected no more columns, as that is the limit"))
	}
	for i, name := range t.Header {
		cell := csv.Cell{Name: name, Column: i}
		switch {
		case slices.Contains(own, i):
			cell.Role = csv.RoleSpecial
		case name == "" && i == 0:
			notes.Noticef(line, "the first column has no name, so it is taken for row numbers and is not loaded")
			cell = csv.Cell{Name: "unnamed", Role: csv.RoleIgnored}
		case name != "":
			cell.Role = csv.RoleValue
			cell.Name, t.declared[i].Type = t.at.cutType(name)
		}
		t.Cells = append(t.Cells, cell)
		if cell.Role != csv.RoleUnnamed {
			t.Named = i + 1
		}
	}
	if t.at.typed {
		t.noticeOrder(notes, line)
	}
	return nil
}

// cutType reads name:type. APOC calls each whole number an int and each other a float, though they have 64 bits.
func (h header) cutType(text string) (name string, typ schema.Type) {
	colon := strings.LastIndexByte(text, ':')
	typ, ok := schema.ParseType(text[colon+1:])
	switch {
	case !h.typed || colon <= 0 || !ok:
		return text, schema.Untyped
	case typ == schema.Integer:
		typ = schema.Long
	case typ == schema.Float:
		typ = schema.Double
	}
	return text[:colon], typ
}

// noticeOrder warns of a fault of APOC: it sorts the header by name:type, but the values by name, and the two can differ.
func (t *table) noticeOrder(notes *format.Notes, line int64) {
	for _, side := range [][2]int{{t.at.labels + 1, t.at.start}, {t.at.label + 1, len(t.Header)}} {
		from, to := side[0], max(side[0], side[1])
		if !slices.IsSorted(t.Header[from:to]) {
			continue // APOC did not write this order
		}
		for i := from + 1; i < to; i++ {
			if t.Cells[i].Name < t.Cells[i-1].Name {
				notes.Noticef(line, "with useTypes, some versions of APOC write the values of %q before those of %q, unlike the header; "+
					"check them, or export without useTypes", t.Cells[i].Name, t.Cells[i-1].Name)
			}
		}
	}
}
