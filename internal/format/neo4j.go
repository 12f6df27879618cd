package format

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"jgload/internal/source/file/location"
	"jgload/schema"
)

// neo4jTable is the grammar of neo4j-admin's CSV.
type neo4jTable struct {
	*table
	options Neo4jOptions
	columns []neo4jColumn // by field
	labels  [][]byte      // from the command line
	ids     [3]neo4jID    // of a node, and of a relationship's start and end
	// flattened names the arrays of a relationship.
	flattened []string
	// For nodes that have no id: the file's place in the job, and a hash of its header and labels.
	ordinal int
	seed    uint64
}

// neo4jID is the fields that make up one id.
type neo4jID struct {
	fields []int
	group  string
	key    KeyColumn
	joined bool // its parts are kept apart by a bar, rather than concatenated
}

// expandNeo4j reads a list of files. A name that is no file, folder or glob is a regular expression, as in neo4j-admin.
func expandNeo4j(ctx context.Context, list string) (objects []location.Object, err error) {
	paths := strings.Split(list, ",")
	if _, err := os.Stat(list); err == nil {
		paths = []string{list}
	}
	for _, path := range paths {
		path = strings.TrimSpace(path)
		found := matchNeo4j(ctx, path)
		if len(found) == 0 {
			if found, err = location.Expand(ctx, path); err != nil {
				return nil, err
			}
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// matchNeo4j goes before a glob, which would find only some of what part-.*\.csv or part[0-9]* mean.
func matchNeo4j(ctx context.Context, path string) []location.Object {
	folder, name := filepath.Split(path)
	pattern, err := regexp.Compile("^(?:" + name + ")$")
	if _, statErr := os.Stat(path); err != nil || statErr == nil || !strings.ContainsAny(name, `*+[(\{?|`) {
		return nil
	}
	all, _ := location.Expand(ctx, folder+"*") // the path's own expansion reports a failure
	return slices.DeleteFunc(all, func(o location.Object) bool {
		return filepath.Dir(o.Path) != filepath.Dir(path) || !pattern.MatchString(filepath.Base(o.Path))
	})
}

var neo4jKeyword = regexp.MustCompile(`(?i):\s*(ID|START_ID|END_ID|LABEL)\s*(\(.*\))?\s*(\{.*\})?\s*(\(.*\))?$`)

// plainKeyword is a keyword in a form that data is unlikely to have, unlike schema:id or rdfs:label.
var plainKeyword = regexp.MustCompile(`^\s*:|:\s*(ID|LABEL|(?i:START_ID|END_ID))\s*([({].*)?$|[)}]$`)

func isPlainKeyword(name string) bool {
	return neo4jKeyword.MatchString(name) && plainKeyword.MatchString(name)
}

func isNeo4jHeader(names []string) bool { return slices.ContainsFunc(names, neo4jKeyword.MatchString) }

func (f *File) inspectNeo4j(h *head) error {
	inherited := f.inheritedHeader()
	if inherited == nil {
		h.restoreHeader(f.dialect, func(names []string) bool {
			return isNeo4jHeader(names) || len(names) > 1 && names[0] == "#" && !slices.Contains(names, "")
		})
	}
	if len(h.lines) == 0 && inherited == nil {
		f.Format, f.grammar = cmp.Or(f.Format, Neo4jNodes), emptyTable(f.dialect)
		return nil
	}
	base, line, err := f.findNeo4jHeader(h, inherited)
	if err != nil {
		return err
	}
	t := &neo4jTable{table: base, options: f.options.Neo4j, ordinal: f.ordinal}
	t.seed = xxh3.HashString(strings.Join(t.header, "\x00") + "\n" + strings.Join(f.input.Labels, "\x00"))
	t.fill, t.isHeader = t.parseFields, t.repeatsHeader
	if err := t.readOptions(f); err != nil {
		return err
	}
	notices := len(f.Notices)
	if err := f.readNeo4jHeader(t, line); err != nil {
		return &Error{File: f.Path, Line: line, Err: err}
	}
	if inherited != nil && slices.Equal(t.header, inherited.header) {
		f.Notices = f.Notices[:notices]
	}
	f.finishTable(base, h)
	f.grammar = t
	f.sampleNeo4j(t, h)
	if inherited == nil || !slices.Equal(t.header, inherited.header) {
		f.noticeLostOptions(t)
	}
	return nil
}

// inheritedHeader returns the table of the source's previous file, if it has one.
func (f *File) inheritedHeader() *neo4jTable {
	if f.previous == nil || f.Format == SelfDescribing {
		return nil
	}
	t, _ := f.previous.grammar.(*neo4jTable)
	return t
}

// findNeo4jHeader gives a file the header of the one before it, unless it starts with one of its own.
func (f *File) findNeo4jHeader(h *head, inherited *neo4jTable) (*table, int64, error) {
	header, d := h.findHeader(f.dialect, isNeo4jHeader)
	if inherited != nil && (header != 0 || !f.hasOwnHeader(h.lines[0], d, inherited)) {
		f.dialect.delimiter, f.dialect.keepSpaces = inherited.delimiter, inherited.keepSpaces
		if len(h.comments) > 0 {
			f.start = h.comments[0].start // below a header, # starts no comment
		}
		return newTable(f.dialect, inherited.header), 1, nil
	}
	if header > 0 && f.Format == Neo4jNodes && !slices.ContainsFunc(d.names(h.lines[header].text), isPlainKeyword) &&
		newTable(d, nil).filledFields(h.lines[0].text) > 1 {
		header = -1 // a row with a value such as rdfs:label, below a header with no keyword
	}
	if header < 0 { // nodes need no keyword
		header = 0
		d.delimiter = h.firstDelimiter()
	}
	d.keepSpaces = !f.options.Neo4j.TrimStrings
	f.dialect = d
	t, err := f.startBelowHeader(h, header)
	if err != nil {
		return nil, 0, err
	}
	line := h.lines[header]
	if d.keepSpaces && d.delimiter != ' ' && (bytes.Contains(line.text, []byte{d.delimiter, ' '}) || bytes.Contains(line.text, []byte{' ', d.delimiter})) {
		f.noticef(line.start.line, "as in neo4j-admin, spaces around a field belong to its id or string; --trim-strings drops them")
	}
	return t, line.start.line, nil
}

// hasOwnHeader tells a later file's header from a row that happens to hold a keyword.
func (f *File) hasOwnHeader(line headLine, d dialect, inherited *neo4jTable) bool {
	names := d.names(line.text)
	for _, name := range names {
		if _, err := parseNeo4jColumn(name); err != nil {
			return false
		}
	}
	switch row := inherited.names(line.text); {
	case slices.EqualFunc(names, inherited.header, sameHeaderWord), len(row) > len(inherited.header):
		return true
	case !slices.ContainsFunc(names, isPlainKeyword):
		f.noticef(line.start.line, "%s is read as a row; if it is a header, write its keywords in upper case", show(line.text))
		return false
	case len(row) == len(inherited.header):
		f.noticef(line.start.line, "%s is read as this file's own header; if it is a row, put the source's header above it", show(line.text))
	}
	return true
}

// repeatsHeader recognises a header further down, where files were joined.
func (t *neo4jTable) repeatsHeader(fields []field) bool {
	for _, id := range t.ids {
		if len(id.fields) > 0 && id.fields[0] < len(fields) {
			text := trimSpace(fields[id.fields[0]].text)
			return len(text) > 0 && mayBeHeaderWord(text) && neo4jKeyword.Match(text) &&
				(plainKeyword.Match(text) || bytes.EqualFold(text, []byte(t.header[id.fields[0]])))
		}
	}
	return slices.EqualFunc(fields, t.header, func(f field, name string) bool { return string(trimSpace(f.text)) == name })
}

func (t *neo4jTable) readOptions(f *File) (err error) {
	if t.separator, err = parseMark("--array-delimiter", cmp.Or(t.options.ArrayDelimiter, ";")); err != nil {
		return err
	}
	if _, ok := neo4jIDTypes[strings.ToLower(t.options.IDType)]; !ok {
		return usagef("--id-type %q: expected string, integer or actual", t.options.IDType)
	}
	if !slices.Contains([]string{"", "concatenated", "columns"}, t.options.CompositeIDs) {
		return usagef("--composite-ids %q: expected concatenated or columns", t.options.CompositeIDs)
	}
	for _, label := range f.input.Labels {
		t.labels = append(t.labels, []byte(label))
	}
	if len(t.labels) > 0 {
		t.label, t.noShortCut = t.labels[0], len(t.labels) > 1
	}
	return nil
}

// sampleNeo4j notes which columns of points hold others than those of the earth, as a header need not say.
func (f *File) sampleNeo4j(t *neo4jTable, h *head) {
	for _, line := range h.lines {
		fields := t.names(line.text)
		for i, c := range t.columns[:min(len(t.columns), len(fields))] {
			first, _, _ := strings.Cut(fields[i], string(t.separator))
			if c.kind == "point" && line.start.offset >= f.start.offset && strings.HasPrefix(first, "{") {
				if _, _, err := parseNeo4jPoint(first, c.options); err == errNotOnEarth {
					f.Columns[t.cells[i].column].Type = schema.String
				}
			}
		}
	}
}

// noticeLostOptions tells of a header's defaults that values stored as text go without.
func (f *File) noticeLostOptions(t *neo4jTable) {
	for i, c := range t.columns {
		hasDefaults := c.options["timezone"]+c.options["crs"]+c.options["srid"] != ""
		if r := t.cells[i].role; hasDefaults && (r == roleValue || r == roleSpecial) && f.Columns[t.cells[i].column].Type == schema.String {
			f.noticef(max(f.start.line-1, 1), "the values of %s are stored as they are written, without the header's options", show([]byte(t.header[i])))
		}
	}
}

// settlePoints keeps a column of points as text in all files if it is so in one.
func settlePoints(files []*File) {
	var points []*Column
	asText := map[string]bool{}
	for _, f := range files {
		if t, ok := f.grammar.(*neo4jTable); ok {
			for i, c := range t.columns {
				if c.kind == "point" {
					column := &f.Columns[t.cells[i].column]
					points, asText[column.Name] = append(points, column), asText[column.Name] || column.Type == schema.String
				}
			}
		}
	}
	for _, column := range points {
		if asText[column.Name] {
			column.Type = schema.String
		}
	}
}

// settleCompositeIDs makes the ids of a group's nodes as the relationships refer to them.
func settleCompositeIDs(files []*File) error {
	byColumns := map[string]bool{}
	var composite []*neo4jID
	for _, f := range files {
		t, ok := f.grammar.(*neo4jTable)
		for i := 0; ok && i < len(t.ids); i++ {
			id := &t.ids[i]
			several := len(id.fields) > 1
			if several {
				composite, id.joined = append(composite, id), t.options.CompositeIDs == "columns"
			}
			if i == 0 || len(id.fields) == 0 || t.options.CompositeIDs != "" {
				continue
			}
			if earlier, seen := byColumns[id.group]; seen && earlier != several {
				return f.errorf(1, "some relationships refer to the id group %q by one column and some by several; expected one way for all", id.group)
			}
			byColumns[id.group] = several
		}
	}
	for _, id := range composite {
		id.joined = id.joined || byColumns[id.group]
	}
	return nil
}
