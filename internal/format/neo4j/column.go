package neo4j

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jgload/internal/format/csv"
	"jgload/internal/format/value"
	"jgload/schema"
)

var types = map[string]schema.Type{
	"": schema.Untyped, "string": schema.String, "char": schema.Character, "boolean": schema.Boolean, "byte": schema.Byte,
	"short": schema.Short, "int": schema.Integer, "long": schema.Long, "float": schema.Float, "double": schema.Double,
	"date": schema.Date, "datetime": schema.Date, "localdatetime": schema.Date, "point": schema.Geoshape,
	"time": schema.String, "localtime": schema.String, "duration": schema.String, "vector": schema.String,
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
	name, kind, group string
	array             bool
	options           map[string]string
	zone              *time.Location // nil unless the options name one
	stored            bool           // it is an id, or part of one, that is also a property
}

func parseHeaderField(text string) (c headerField, err error) {
	remove := func(open, close string) (inside string) {
		if from, to := strings.Index(text, open), strings.LastIndex(text, close); from >= 0 && to > from {
			inside, text = text[from+1:to], text[:from]+text[to+1:]
		}
		return strings.TrimSpace(inside)
	}
	c.options, err = parseCypherMap(remove("{", "}"))
	if err != nil {
		return c, err
	}
	// Only an id has a group: "weight (kg)" is a name.
	if keyword.MatchString(text) {
		c.group = remove("(", ")")
	}
	if label, ok := strings.CutPrefix(c.group, "label:"); ok { // as some examples of the manual write it
		c.group = ""
		c.options["label"] = label
	}
	c.name = strings.TrimSpace(text)
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		c.name = strings.TrimSpace(text[:colon])
		c.kind, c.array = strings.CutSuffix(strings.ToLower(strings.TrimSpace(text[colon+1:])), "[]")
	}
	_, isType := types[c.kind]
	switch {
	case slices.Contains([]string{"action", "+label", "-label", "-property"}, c.kind):
		return c, fmt.Errorf("expected a column of a full import: :%s belongs to neo4j-admin's incremental one", strings.ToUpper(c.kind))
	case !isType && roles[c.kind] == csv.RoleUnnamed:
		return c, errors.New("expected ID, START_ID, END_ID, LABEL, TYPE, IGNORE or a type after the last colon: " +
			"string, char, boolean, byte, short, int, long, float, double, date, datetime, localdatetime, time, localtime, duration, " +
			"point or vector, each with [] for an array")
	case isType && c.kind != "" && c.name == "":
		return c, errors.New("expected a name before the colon")
	case c.options["timezone"] != "":
		zone, ok := value.LookupZone(c.options["timezone"])
		if !ok {
			return c, errors.New("expected a timezone such as Europe/Berlin or +02:00")
		}
		c.zone = zone
	}
	return c, nil
}
