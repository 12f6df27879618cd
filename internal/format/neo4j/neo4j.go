// Package neo4j reads the CSV of neo4j-admin import, as docs/formats/neo4j.md describes it. Neptune's openCypher CSV
// and APOC's bulk export are dialects of it.
package neo4j

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/cypher"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

// table reads neo4j-admin's CSV.
type table struct {
	*csv.Table
	path    string
	options parsers.Neo4jOptions
	columns []headerField // by field
	labels  [][]byte      // from the command line
	ids     [3]idFields
	// separator is the Separator as text.
	separator []byte
	// quotesAll marks a writer that quotes every field, so that "" is how it writes no value.
	quotesAll bool
	// For nodes that have no id: the file's place in the job, and a hash of its header and labels.
	ordinal int
	seed    uint64
}

// The places in a table's ids.
const (
	nodeID = iota
	startID
	endID
)

// idFields is the fields that make up one id.
type idFields struct {
	fields []int
	group  string
	key    format.KeyColumn
	joined bool // its parts are kept apart by a bar, rather than concatenated
}

var keyword = regexp.MustCompile(`(?i):\s*(ID|START_ID|END_ID|LABEL)\s*(\(.*\))?\s*(\{.*\})?\s*(\(.*\))?$`)

// plainKeyword is a keyword in a form that data is unlikely to have, unlike schema:id or rdfs:label.
var plainKeyword = regexp.MustCompile(`^\s*:|:\s*(ID|LABEL|(?i:START_ID|END_ID))\s*([({].*)?$|[)}]$`)

func isPlainKeyword(name string) bool {
	name, _ = cutKeywordType(name)
	return keyword.MatchString(name) && plainKeyword.MatchString(name)
}

func isKeyword(name string) bool {
	name, _ = cutKeywordType(name)
	return keyword.MatchString(name)
}

// IsHeader reports whether a line has one of the format's keywords.
func IsHeader(names []string) bool { return slices.ContainsFunc(names, isKeyword) }

// Recognise looks for a header with a keyword.
func Recognise(h *format.Head) bool { return csv.NewHead(h).HasHeader(IsHeader) }

// Inspect is the format.InspectFunc of nodes and of relationships. Unless the input says which, the header does.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := csv.ReadHead(ctx, src, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	inherited := previousTable(src)
	if inherited == nil {
		h.RestoreHeader(func(names []string) bool {
			return IsHeader(names) || len(names) > 1 && names[0] == "#" && !slices.Contains(names, "")
		})
	}
	if len(h.Lines) == 0 && inherited == nil {
		return h.EmptyLayout(cmp.Or(src.Input.Format, parsers.Neo4jNodes)), nil
	}
	base, line, err := findHeader(h, src, inherited)
	if err != nil {
		return format.Layout{}, err
	}
	t, err := newTable(base, src)
	if err != nil {
		return format.Layout{}, err
	}
	headerNotes := src.Notes
	if inherited != nil && slices.Equal(t.Header, inherited.Header) {
		headerNotes = &format.Notes{} // an earlier file has had these notices
	}
	columns, err := readHeader(t, src.Input.Format, headerNotes, line)
	if err != nil {
		return format.Layout{}, src.Errorf(line, "%w", err)
	}
	layout := h.Finish(base, parsers.Neo4jNodes, columns)
	if t.Kind == parsers.Edge {
		layout.Format = parsers.Neo4jRelationships
	}
	layout.Grammar = t
	t.quotesAll = quotesAll(h, line, inherited)
	t.samplePoints(h.Head, columns)
	t.noticeLostOptions(headerNotes, h.HeaderLine(), columns)
	return layout, nil
}

// previousTable returns the table of the input's previous file, if it has one.
func previousTable(src *format.Source) *table {
	if src.Input.Format == parsers.SelfDescribing {
		return nil
	}
	t, _ := src.Previous.(*table)
	return t
}

// findHeader gives a file the header of the one before it, unless it starts with one of its own.
// It also returns the header's line.
func findHeader(h *csv.Head, src *format.Source, inherited *table) (*csv.Table, int64, error) {
	header, d := h.FindHeader(IsHeader)
	if inherited != nil && (header != 0 || !hasOwnHeader(h.Notes, h.Lines[0], d, inherited)) {
		h.Dialect.Delimiter = inherited.Delimiter
		h.Dialect.KeepSpaces = inherited.KeepSpaces
		if len(h.Comments) > 0 {
			h.Start = h.Comments[0].Start // below a header, # starts no comment
		}
		t := csv.NewTable(h.Dialect, inherited.Header)
		t.HeaderWasRead = true
		return t, 1, nil
	}
	if header > 0 && src.Input.Format == parsers.Neo4jNodes && !slices.ContainsFunc(d.Names(h.Lines[header].Text), isPlainKeyword) &&
		d.FilledFields(h.Lines[0].Text) > 1 {
		header = -1 // a row with a value such as rdfs:label, below a header with no keyword
	}
	if header < 0 { // nodes need no keyword
		header = 0
		d.Delimiter = h.FirstDelimiter()
	}
	d.KeepSpaces = !src.Options.Neo4j.TrimStrings
	h.Dialect = d
	t, err := h.StartBelowHeader(header)
	if err != nil {
		return nil, 0, err
	}
	line := h.Lines[header]
	isSpaced := strings.Contains(string(line.Text), string(d.Delimiter)+" ") || strings.Contains(string(line.Text), " "+string(d.Delimiter))
	if d.KeepSpaces && d.Delimiter != ' ' && isSpaced {
		h.Noticef(line.Start.Line, "as in neo4j-admin, spaces around a field belong to its id or string; --trim-strings drops them")
	}
	return t, line.Start.Line, nil
}

// hasOwnHeader tells a later file's header from a row that happens to hold a keyword.
func hasOwnHeader(notes *format.Notes, line format.Line, d csv.Dialect, inherited *table) bool {
	names := d.Names(line.Text)
	for _, name := range names {
		if _, err := parseHeaderField(name); err != nil {
			return false
		}
	}
	switch row := inherited.Names(line.Text); {
	case slices.EqualFunc(names, inherited.Header, csv.SameHeaderWord), len(row) > len(inherited.Header):
		return true
	case !slices.ContainsFunc(names, isPlainKeyword):
		notes.Noticef(line.Start.Line, "%s is read as a row; if it is a header, write its keywords in upper case", format.Show(line.Text))
		return false
	case len(row) == len(inherited.Header):
		notes.Noticef(line.Start.Line, "%s is read as this file's own header; if it is a row, put the source's header above it",
			format.Show(line.Text))
	}
	return true
}

// repeatsHeader recognises a header further down, where files were joined.
func (t *table) repeatsHeader(fields []csv.Field) bool {
	for i := range t.ids {
		if id := &t.ids[i]; len(id.fields) > 0 && id.fields[0] < len(fields) {
			text := value.TrimSpace(fields[id.fields[0]].Text)
			if t.columns[id.fields[0]].suffix != schema.Untyped {
				return bytes.IndexByte(text, ':') >= 0 && isPlainKeyword(string(text))
			}
			return len(text) > 0 && csv.MayBeHeaderWord(text) && keyword.Match(text) &&
				(plainKeyword.Match(text) || bytes.EqualFold(text, []byte(t.Header[id.fields[0]])))
		}
	}
	return slices.EqualFunc(fields, t.Header, func(f csv.Field, name string) bool { return string(value.TrimSpace(f.Text)) == name })
}

// newTable checks the options, and returns a table that has no cells yet.
func newTable(base *csv.Table, src *format.Source) (*table, error) {
	opt := src.Options.Neo4j
	separator, err := format.ParseMark("--array-delimiter", cmp.Or(opt.ArrayDelimiter, ";"))
	if err != nil {
		return nil, err
	}
	if _, ok := idTypes[strings.ToLower(opt.IDType)]; !ok {
		return nil, format.Usagef("--id-type %q: expected string, integer or actual", opt.IDType)
	}
	if !slices.Contains([]string{"", "concatenated", "columns"}, opt.CompositeIDs) {
		return nil, format.Usagef("--composite-ids %q: expected concatenated or columns", opt.CompositeIDs)
	}
	t := &table{Table: base, path: src.Path, options: opt, ordinal: src.Ordinal}
	t.seed = xxh3.HashString(strings.Join(t.Header, "\x00") + "\n" + strings.Join(src.Input.Labels, "\x00"))
	t.Separator = separator
	t.separator = []byte(string(separator))
	t.Fill = t.parseFields
	t.IsHeader = t.repeatsHeader
	for _, label := range src.Input.Labels {
		t.labels = append(t.labels, []byte(label))
	}
	if len(t.labels) > 0 {
		t.Label = t.labels[0]
		t.NoShortCut = len(t.labels) > 1
	}
	return t, nil
}

// quotesAll reports whether each field of the header and of the first rows is in quotes, as APOC writes them.
func quotesAll(h *csv.Head, headerLine int64, inherited *table) bool {
	allQuoted := func(fields []csv.Field) bool {
		return !slices.ContainsFunc(fields, func(f csv.Field) bool { return !f.Quoted })
	}
	header := slices.IndexFunc(h.Lines, func(line format.Line) bool {
		return line.Start.Line == headerLine && line.Start.Offset < h.Start.Offset
	})
	if header < 0 && !inherited.quotesAll {
		return false
	}
	if header >= 0 {
		fields, _ := h.Dialect.Split(nil, new([]byte), h.Lines[header].Text)
		if !allQuoted(fields) {
			return false
		}
	}
	for row := range h.Rows(h.Dialect, format.HeadLines) {
		if !allQuoted(row.Fields) {
			return false
		}
	}
	return true
}

// samplePoints makes text of the columns of points that hold others than those of the earth, as a header need not say.
func (t *table) samplePoints(h *format.Head, columns []format.Column) {
	for _, line := range h.Lines {
		fields := t.Names(line.Text)
		for i, c := range t.columns[:min(len(t.columns), len(fields))] {
			first, _, _ := strings.Cut(fields[i], string(t.Separator))
			if c.typ == schema.Geoshape && line.Start.Offset >= h.Start.Offset && cypher.IsOffEarth(first, c.Defaults) {
				columns[t.Cells[i].Column].Type = schema.String
			}
		}
	}
}

// noticeLostOptions tells of a header's defaults that values stored as text go without.
func (t *table) noticeLostOptions(notes *format.Notes, line int64, columns []format.Column) {
	for i, c := range t.columns {
		hasDefaults := c.Options["timezone"]+c.Options["crs"]+c.Options["srid"] != ""
		if r := t.Cells[i].Role; hasDefaults && (r == csv.RoleValue || r == csv.RoleSpecial) && columns[t.Cells[i].Column].Type == schema.String {
			notes.Noticef(line, "the values of %s are stored as they are written, without the header's options", format.Show([]byte(t.Header[i])))
		}
	}
}
