package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jgload/schema"
)

// RowKeyProperty holds the keys that are made up for nodes without an id.
const RowKeyProperty = "bulkLoader.row"

var neo4jTypes = map[string]schema.Type{
	"": schema.Untyped, "string": schema.String, "char": schema.Character, "boolean": schema.Boolean, "byte": schema.Byte,
	"short": schema.Short, "int": schema.Integer, "long": schema.Long, "float": schema.Float, "double": schema.Double,
	"date": schema.Date, "datetime": schema.Date, "localdatetime": schema.Date, "point": schema.Geoshape,
	"time": schema.String, "localtime": schema.String, "duration": schema.String, "vector": schema.String,
}

var neo4jIDTypes = map[string]schema.Type{
	"": schema.Untyped, "string": schema.Untyped, "integer": schema.Long, "actual": schema.Long,
	"long": schema.Long, "int": schema.Integer, "short": schema.Short, "byte": schema.Byte,
}

var neo4jRoles = map[string]role{
	"id": roleKey, "start_id": roleFrom, "end_id": roleTo, "label": roleLabels, "type": roleLabel, "ignore": roleIgnored,
}

// neo4jColumn is a field of the header: name:kind(group){options}.
type neo4jColumn struct {
	name, kind, group string
	array             bool
	options           map[string]string
	zone              *time.Location // nil unless the options name one
	stored            bool           // it is an id, or part of one, that is also a property
}

func parseNeo4jColumn(text string) (c neo4jColumn, err error) {
	remove := func(open, close string) (inside string) {
		if from, to := strings.Index(text, open), strings.LastIndex(text, close); from >= 0 && to > from {
			inside, text = text[from+1:to], text[:from]+text[to+1:]
		}
		return strings.TrimSpace(inside)
	}
	if c.options, err = parseCypherMap(remove("{", "}")); err != nil {
		return c, err
	}
	// Only an id has a group: "weight (kg)" is a name.
	if neo4jKeyword.MatchString(text) {
		c.group = remove("(", ")")
	}
	if label, ok := strings.CutPrefix(c.group, "label:"); ok { // as some examples of the manual write it
		c.group, c.options["label"] = "", label
	}
	c.name = strings.TrimSpace(text)
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		c.name = strings.TrimSpace(text[:colon])
		c.kind, c.array = strings.CutSuffix(strings.ToLower(strings.TrimSpace(text[colon+1:])), "[]")
	}
	_, isType := neo4jTypes[c.kind]
	switch {
	case slices.Contains([]string{"action", "+label", "-label", "-property"}, c.kind):
		return c, fmt.Errorf("expected a column of a full import: :%s belongs to neo4j-admin's incremental one", strings.ToUpper(c.kind))
	case !isType && neo4jRoles[c.kind] == roleUnnamed:
		return c, errors.New("expected ID, START_ID, END_ID, LABEL, TYPE, IGNORE or a type after the last colon: string, char, boolean, byte, short, " +
			"int, long, float, double, date, datetime, localdatetime, time, localtime, duration, point or vector, each with [] for an array")
	case isType && c.kind != "" && c.name == "":
		return c, errors.New("expected a name before the colon")
	case c.options["timezone"] != "":
		if c.zone, err = lookupZone(c.options["timezone"]); err != nil {
			return c, errors.New("expected a timezone such as Europe/Berlin or +02:00")
		}
	}
	return c, nil
}

func (f *File) readNeo4jHeader(t *neo4jTable, line int64) error {
	fail := func(i int, err error) error {
		return fmt.Errorf("header column %d: found %s, %w", i+1, show([]byte(t.header[i])), err)
	}
	for i, text := range t.header {
		column, err := parseNeo4jColumn(text)
		if err != nil {
			return fail(i, err)
		}
		t.columns = append(t.columns, column)
	}
	hasEnd := slices.ContainsFunc(t.columns, func(c neo4jColumn) bool { return c.kind == "start_id" || c.kind == "end_id" })
	if f.Format == Neo4jRelationships || f.Format == SelfDescribing && hasEnd {
		f.Format, t.kind = Neo4jRelationships, Edge
	} else {
		f.Format = Neo4jNodes
	}
	for i := range t.columns {
		if err := f.addNeo4jCell(t, i); err != nil {
			return fail(i, err)
		}
	}
	if len(t.flattened) > 0 {
		f.noticef(line, "an edge of JanusGraph has one value for each key, so each of the arrays %q is stored as one String, as it is written", t.flattened)
	}
	switch {
	case t.kind == Edge && (len(t.ids[1].fields) == 0 || len(t.ids[2].fields) == 0):
		return fmt.Errorf("header: found %s, expected :START_ID and :END_ID; a header in a file of its own goes first, as in header.csv,data.csv",
			show([]byte(strings.Join(t.header, string(t.delimiter)))))
	case t.kind == Edge && len(t.labels) > 1:
		return fmt.Errorf("the command line gives the relationships %d types; expected one", len(t.labels))
	case t.kind == Vertex && len(t.ids[0].fields) == 0:
		f.noticef(line, "the header %s has no :ID, so no relationship can refer to these nodes", show([]byte(strings.Join(t.header, string(t.delimiter)))))
		t.ids[0].key, t.noShortCut = f.addKeyColumn(Column{Name: RowKeyProperty, Type: schema.String, Key: &KeyUse{Records: true}}), true
	}
	if t.kind == Vertex && (len(t.labels) > 1 || slices.ContainsFunc(t.cells, func(c cell) bool { return c.role == roleLabels })) {
		t.labelsColumn = f.addLabelsColumn()
	}
	return nil
}

func (f *File) addKeyColumn(column Column) KeyColumn {
	f.Columns = append(f.Columns, column)
	return KeyColumn(len(f.Columns))
}

func (f *File) addNeo4jCell(t *neo4jTable, i int) error {
	c := &t.columns[i]
	r := neo4jRoles[c.kind]
	switch {
	case r == roleIgnored || c.name == "" && c.kind == "":
		t.cells = append(t.cells, cell{name: cmp.Or(t.header[i], "unnamed"), role: roleIgnored})
		return nil
	case t.kind == Edge && (r == roleKey || r == roleLabels):
		return errors.New("expected no :ID or :LABEL in a file of relationships; mark a column that is not to be loaded :IGNORE")
	case t.kind == Vertex && (r == roleFrom || r == roleTo || r == roleLabel):
		return errors.New("expected no :START_ID, :END_ID or :TYPE in a file of nodes")
	case r == roleLabel && slices.ContainsFunc(t.cells, func(c cell) bool { return c.role == r }):
		return errors.New("expected one :TYPE")
	case r == roleLabel || r == roleLabels:
		t.noShortCut = t.noShortCut || slices.ContainsFunc(t.cells, func(c cell) bool { return c.role == r })
		t.cells = append(t.cells, cell{name: t.header[i], role: r})
		return nil
	case r != roleUnnamed:
		return f.addNeo4jID(t, i, r)
	}

	column := Column{Name: c.name, Type: neo4jTypes[c.kind]}
	switch crs := cmp.Or(c.options["crs"], c.options["srid"]); {
	case c.array && t.kind == Edge:
		t.flattened = append(t.flattened, c.name)
		column.Type, c.kind, c.array = schema.String, "string", false
	case c.kind == "point" && crs != "" && !isEarth(crs):
		column.Type = schema.String
	}
	if r = roleValue; c.array || column.Type == schema.Date || c.kind == "point" {
		r = roleSpecial
	}
	if c.array {
		column.Cardinality, column.Declared = schema.List, true
	}
	if !f.addColumn(t.table, column, r) {
		return errors.New("expected each name once")
	}
	return nil
}

func (f *File) addNeo4jID(t *neo4jTable, i int, r role) error {
	c, id := &t.columns[i], &t.ids[slices.Index([]role{roleKey, roleFrom, roleTo}, r)]
	own, hasOwn := c.options["id-type"]
	typ, ok := neo4jIDTypes[strings.ToLower(cmp.Or(own, t.options.IDType))]
	if !ok {
		return errors.New("expected an id-type of string, long, int, short or byte")
	} else if hasOwn {
		typ = orString(typ)
	}
	switch id.fields = append(id.fields, i); {
	case len(id.fields) == 1:
		column := Column{Type: typ, Weak: r != roleKey && !hasOwn, Key: &KeyUse{Records: r == roleKey}}
		if c.group != "" {
			column.Name = "bulkLoader." + c.group + ".id"
		}
		id.group, id.key = c.group, f.addKeyColumn(column)
	case c.group != id.group:
		return fmt.Errorf("expected the group %q, as all parts of a composite id are in one", id.group)
	default:
		f.Columns[id.key-1].Type, f.Columns[id.key-1].Weak, t.noShortCut = schema.String, false, true
	}
	added := cell{name: t.header[i], role: r, key: id.key}
	if c.stored = r == roleKey && c.name != ""; c.stored {
		if f.columnIndex(c.name) >= 0 {
			return errors.New("expected each name once")
		}
		added.column, t.keyCopy = len(f.Columns), len(f.Columns)+1
		f.Columns = append(f.Columns, Column{Name: c.name, Type: typ})
	}
	t.cells = append(t.cells, added)
	return nil
}
