package neo4j

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/format/csv"
	"jgload/internal/format/cypher"
	"jgload/internal/format/value"
	"jgload/schema"
)

// otherTypes are the names that only neo4j-admin and Neptune's openCypher CSV have.
var otherTypes = map[string]schema.Type{
	"": schema.Untyped, "localdate": schema.Date, "localdatetime": schema.Date,
	"time": schema.String, "localtime": schema.String, "duration": schema.String, "vector": schema.String,
}

func parseType(name string) (schema.Type, bool) {
	if t, ok := otherTypes[name]; ok {
		return t, true
	}
	return schema.ParseType(name)
}

var idTypes = map[string]schema.Type{
	"": schema.Untyped, "string": schema.Untyped, "integer": schema.Long, "actual": schema.Long,
	"long": schema.Long, "int": schema.Integer, "short": schema.Short, "byte": schema.Byte,
}

var roles = map[string]csv.Role{
	"id": csv.RoleKey, "start_id": csv.RoleFrom, "end_id": csv.RoleTo,
	"label": csv.RoleLabels, "type": csv.RoleLabel, "ignore": csv.RoleIgnored,
}

// headerField is a field of the header: name:kind(group){options}.
type headerField struct {
	cypher.Defaults
	name, kind, group string
	typ               schema.Type // that the kind names
	array             bool
	suffix            schema.Type // that follows its keyword, as in :START_ID:int
	stored            bool        // it is an id, or part of one, that is also a property
}

// typedKeyword has a keyword with its group, and the type after it. Below a name the keyword must be in upper case, as
// rdfs:label:string is a property.
var typedKeyword = regexp.MustCompile(
	`^((?:\s*:(?i:ID|LABEL|TYPE)|.*:(?:ID|LABEL|TYPE|(?i:START_ID|END_ID)))\s*(?:\(.*\))?)\s*:\s*(\w+)(?:\[\])?\s*(\(.*\))?$`)

// cutKeywordType removes the type from a field such as :START_ID:int, and returns Untyped for any other field.
func cutKeywordType(text string) (string, schema.Type) {
	m := typedKeyword.FindStringSubmatch(text)
	if m == nil {
		return text, schema.Untyped
	}
	typ, ok := schema.ParseType(m[2])
	if !ok {
		return text, schema.Untyped
	}
	return m[1] + m[3], typ
}

func parseHeaderField(text string) (c headerField, err error) {
	remove := func(open, close string) (inside string) {
		if from, to := strings.Index(text, open), strings.LastIndex(text, close); from >= 0 && to > from {
			inside, text = text[from+1:to], text[:from]+text[to+1:]
		}
		return strings.TrimSpace(inside)
	}
	c.Options, err = cypher.ParseMap(remove("{", "}"))
	if err != nil {
		return c, err
	}
	text, c.suffix = cutKeywordType(text)
	// Only an id has a group: "weight (kg)" is a name.
	if keyword.MatchString(text) {
		c.group = remove("(", ")")
	}
	if label, ok := strings.CutPrefix(c.group, "label:"); ok { // as some examples of the manual write it
		c.group = ""
		c.Options["label"] = label
	}
	c.name = strings.TrimSpace(text)
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		c.name = strings.TrimSpace(text[:colon])
		c.kind, c.array = strings.CutSuffix(strings.ToLower(strings.TrimSpace(text[colon+1:])), "[]")
	}
	var isType bool
	c.typ, isType = parseType(c.kind)
	switch {
	case slices.Contains([]string{"action", "+label", "-label", "-property"}, c.kind):
		return c, fmt.Errorf("expected a column of a full import: :%s belongs to neo4j-admin's incremental one", strings.ToUpper(c.kind))
	case !isType && roles[c.kind] == csv.RoleUnnamed:
		return c, errors.New("expected ID, START_ID, END_ID, LABEL, TYPE, IGNORE or a type after the last colon: " + schema.TypeNames +
			", or localdate, localdatetime, time, localtime, duration or vector, each with [] for an array")
	case isType && c.kind != "" && c.name == "":
		return c, errors.New("expected a name before the colon")
	case c.Options["timezone"] != "":
		zone, ok := value.LookupZone(c.Options["timezone"])
		if !ok {
			return c, errors.New("expected a timezone such as Europe/Berlin or +02:00")
		}
		c.Zone = zone
	}
	return c, nil
}

// holdsText reports whether the field is declared as text, or not at all. A duration is only stored as text.
func (c *headerField) holdsText() bool { return c.kind == "" || c.kind == "string" || c.kind == "text" }
