package neo4j

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/cypher"
	"jgload/internal/format/value"
	"jgload/parsers"
	"jgload/schema"
)

// headerReader makes a table's cells, and the file's columns, of the fields of its header.
type headerReader struct {
	t         *table
	columns   format.Columns
	flattened []string // the arrays of a relationship
}

// readHeader gives the table its kind, its cells and its ids. The header is at the line.
func readHeader(t *table, asked parsers.Format, notes *format.Notes, line int64) ([]format.Column, error) {
	for i, text := range t.Header {
		column, err := parseHeaderField(text)
		if err != nil {
			return nil, t.HeaderError(i, err)
		}
		t.columns = append(t.columns, column)
	}
	hasEnd := slices.ContainsFunc(t.columns, func(c headerField) bool { return c.kind == "start_id" || c.kind == "end_id" })
	if asked == parsers.Neo4jRelationships || asked == parsers.SelfDescribing && hasEnd {
		t.Kind = parsers.Edge
	}
	h := headerReader{t: t}
	for i := range t.columns {
		if err := h.addCell(i); err != nil {
			return nil, t.HeaderError(i, err)
		}
	}
	if len(h.flattened) > 0 {
		notes.Noticef(line, "an edge of JanusGraph has one value for each key, so each of the arrays %q is stored as one String, "+
			"as it is written", h.flattened)
	}
	switch shown := format.Show([]byte(strings.Join(t.Header, string(t.Delimiter)))); {
	case t.Kind == parsers.Edge && (len(t.ids[startID].fields) == 0 || len(t.ids[endID].fields) == 0):
		return nil, fmt.Errorf("header: found %s, expected :START_ID and :END_ID; "+
			"a header in a file of its own goes first, as in header.csv,data.csv", shown)
	case t.Kind == parsers.Edge && len(t.labels) > 1:
		return nil, fmt.Errorf("the command line gives the relationships %d types; expected one", len(t.labels))
	case t.Kind == parsers.Vertex && len(t.ids[nodeID].fields) == 0:
		notes.Noticef(line, "the header %s has no :ID, so no relationship can refer to these nodes", shown)
		t.ids[nodeID].key = h.columns.AddKey(format.Column{Name: format.RowKeyProperty, Type: schema.String, Key: &format.KeyUse{Records: true}})
		t.NoShortCut = true
	}
	if t.Kind == parsers.Vertex && (len(t.labels) > 1 || t.HasRole(csv.RoleLabels)) {
		t.LabelsColumn = h.columns.AddLabels()
	}
	return h.columns.List, nil
}

func (h *headerReader) addCell(i int) error {
	t := h.t
	c := &t.columns[i]
	switch r := roles[c.kind]; {
	case r == csv.RoleIgnored || c.name == "" && c.kind == "":
		t.Cells = append(t.Cells, csv.Cell{Name: cmp.Or(t.Header[i], "unnamed"), Role: csv.RoleIgnored})
		return nil
	case t.Kind == parsers.Edge && r == csv.RoleKey:
		return h.addEdgeID(i)
	case t.Kind == parsers.Edge && r == csv.RoleLabels:
		return errors.New("expected :TYPE in place of :LABEL in a file of relationships; mark a column that is not to be loaded :IGNORE")
	case t.Kind == parsers.Vertex && (r == csv.RoleFrom || r == csv.RoleTo || r == csv.RoleLabel):
		return errors.New("expected no :START_ID, :END_ID or :TYPE in a file of nodes")
	case r == csv.RoleLabel && t.HasRole(r):
		return errors.New("expected one :TYPE")
	case r == csv.RoleLabel || r == csv.RoleLabels:
		t.NoShortCut = t.NoShortCut || t.HasRole(r)
		t.Cells = append(t.Cells, csv.Cell{Name: t.Header[i], Role: r})
		return nil
	case r != csv.RoleUnnamed:
		return h.addID(i, r)
	}
	return h.addProperty(c)
}

func (h *headerReader) addProperty(c *headerField) error {
	column := format.Column{Name: c.name, Type: c.typ}
	switch crs := cmp.Or(c.Options["crs"], c.Options["srid"]); {
	case c.array && h.t.Kind == parsers.Edge:
		h.flattened = append(h.flattened, c.name)
		column.Type = schema.String
		c.kind, c.typ = "string", schema.String
		c.array = false
	case c.typ == schema.Geoshape && crs != "" && !cypher.IsEarth(crs):
		column.Type = schema.String
	}
	r := csv.RoleValue
	if c.array || c.typ == schema.Date || c.typ == schema.Instant || c.typ == schema.Geoshape {
		r = csv.RoleSpecial
	}
	if c.array {
		column.Cardinality, column.Declared = schema.List, true
	}
	if !h.t.AddColumn(&h.columns, column, r) {
		return csv.ErrRepeatedName
	}
	return nil
}

// addEdgeID adds the id that Neptune's openCypher CSV gives a relationship.
func (h *headerReader) addEdgeID(i int) error {
	t := h.t
	c := &t.columns[i]
	if t.HasRole(csv.RoleEdgeID) || c.group != "" {
		return errors.New("expected at most one :ID, with no group, in a file of relationships; " +
			"mark a column that is not to be loaded :IGNORE")
	}
	if c.name == "" {
		t.Cells = append(t.Cells, csv.Cell{Name: t.Header[i], Role: csv.RoleEdgeID})
		return nil
	}
	c.stored = true
	t.NoShortCut = true
	if !t.AddColumn(&h.columns, format.Column{Name: c.name, Type: c.suffix}, csv.RoleEdgeID) {
		return csv.ErrRepeatedName
	}
	return nil
}

// idType returns the type of an id, and whether the header is firm about it. At the end of a relationship, a type
// after the keyword gives way to that of the nodes.
func (t *table) idType(c *headerField, r csv.Role) (typ schema.Type, firm bool, err error) {
	own, hasOwn := c.Options["id-type"]
	typ, ok := idTypes[strings.ToLower(cmp.Or(own, t.options.IDType))]
	switch {
	case !ok:
		return typ, false, errors.New("expected an id-type of string, long, int, short or byte")
	case hasOwn:
		return format.OrString(typ), true, nil
	case value.IsInteger(c.suffix):
		typ = schema.Long // as neo4j-admin's numbers are
	case c.suffix != schema.Untyped:
		typ = c.suffix
	}
	return typ, r == csv.RoleKey, nil
}

// addID adds a field to one of the ids, which is composite if it gets several.
func (h *headerReader) addID(i int, r csv.Role) error {
	t := h.t
	c := &t.columns[i]
	typ, firm, err := t.idType(c, r)
	if err != nil {
		return err
	}
	if c.suffix != schema.Untyped {
		t.WatchFor(t.Header[i]) // where files were joined
	}
	id := &t.ids[slices.Index([]csv.Role{nodeID: csv.RoleKey, startID: csv.RoleFrom, endID: csv.RoleTo}, r)]
	id.fields = append(id.fields, i)
	switch {
	case len(id.fields) == 1:
		column := format.Column{Type: typ, Weak: !firm, Key: &format.KeyUse{Records: r == csv.RoleKey}}
		if c.group != "" {
			column.Name = "bulkLoader." + c.group + ".id"
		}
		id.group = c.group
		id.key = h.columns.AddKey(column)
	case c.group != id.group:
		return fmt.Errorf("expected the group %q, as all parts of a composite id are in one", id.group)
	default:
		composite := &h.columns.List[id.key-1]
		composite.Type, composite.Weak = schema.String, false
		t.NoShortCut = true
	}
	added := csv.Cell{Name: t.Header[i], Role: r, Key: id.key}
	c.stored = r == csv.RoleKey && c.name != ""
	if c.stored {
		if h.columns.Index(c.name) >= 0 {
			return csv.ErrRepeatedName
		}
		added.Column = h.columns.Add(format.Column{Name: c.name, Type: typ})
		t.KeyCopy = added.Column + 1
	}
	t.Cells = append(t.Cells, added)
	return nil
}
