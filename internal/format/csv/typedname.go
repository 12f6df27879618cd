package csv

import (
	"errors"
	"strings"

	"jgload/internal/format"
	"jgload/schema"
)

// ErrUnknownType is for a name whose colon is followed by something that is no type.
var ErrUnknownType = errors.New("expected name:Type, where Type is " + schema.TypeNames +
	`, and may be followed by (single), (set), (list) or []; write \: for a colon in a name`)

// ParseColumn reads name[:Type[(cardinality)][[]]], as headers and flags declare a column. The role is RoleValue or
// RoleArray. An array that names no cardinality is a list.
func ParseColumn(text string) (format.Column, Role, error) { return ParseColumnAs(text, schema.List) }

// ParseColumnAs is ParseColumn for a format whose arrays have the given cardinality, unless they name one.
func ParseColumnAs(text string, arrays schema.Cardinality) (format.Column, Role, error) {
	colon := IndexUnescaped([]byte(text), ':')
	column := format.Column{Name: strings.ReplaceAll(strings.TrimSpace(text[:colon]), `\:`, ":")}
	if column.Name == "" {
		return column, 0, errors.New("expected a name before the colon")
	}
	if colon == len(text) {
		return column, RoleValue, nil
	}
	spec, array := strings.CutSuffix(strings.ToLower(strings.ReplaceAll(text[colon+1:], " ", "")), "[]")
	spec, column.Cardinality, column.Declared = cutCardinality(spec)
	column.Type, _ = schema.ParseType(spec)
	switch {
	case column.Type == schema.Untyped:
		return column, 0, ErrUnknownType
	case !array:
		return column, RoleValue, nil
	case !column.Declared:
		column.Cardinality, column.Declared = arrays, true
	case column.Cardinality == schema.Single:
		return column, 0, errors.New("expected (single) or [], not both")
	}
	return column, RoleArray, nil
}

// ParsePlainColumn is ParseColumn for a header that follows no specification. There a colon belongs to the name unless
// a type follows it, as in rdfs:label or "ratio 1:2".
func ParsePlainColumn(text string) (format.Column, Role, error) {
	if colon := strings.LastIndexByte(text, ':'); colon > 0 && text[colon-1] != '\\' {
		column, role, err := ParseColumn("name" + text[colon:])
		if err != ErrUnknownType {
			column.Name = strings.ReplaceAll(strings.TrimSpace(text[:colon]), `\:`, ":")
			return column, role, err
		}
	}
	return format.Column{Name: strings.ReplaceAll(strings.TrimSpace(text), `\:`, ":")}, RoleValue, nil
}

func cutCardinality(spec string) (before string, cardinality schema.Cardinality, found bool) {
	for _, cardinality := range []schema.Cardinality{schema.Single, schema.Set, schema.List} {
		if before, found := strings.CutSuffix(spec, "("+strings.ToLower(cardinality.String())+")"); found {
			return before, cardinality, true
		}
	}
	return spec, schema.Single, false
}
