package apoc

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
)

// jsonForm is where a file has its nodes and relationships.
type jsonForm uint8

const (
	otherJSON jsonForm = iota
	bare               // one after another, or in an array: JSON_LINES and ARRAY_JSON
	wrapped            // in the members of an object: JSON and JSON_ID_AS_KEYS
)

var (
	wrapperMembers      = []string{"nodes", "rels", "relationships"}
	nodeMembers         = []string{"type", "id", "labels", "properties"}
	relationshipMembers = []string{"type", "id", "label", "properties", "start", "end"}
)

// sniffJSON goes by the first node or relationship of a file, which may reach beyond the head.
func sniffJSON(h *format.Head) jsonForm {
	text := h.Text[h.Start.Offset:]
	in := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	if in.PeekKind() == '[' {
		in.ReadToken()
	}
	if startsWithElement(in) {
		return bare
	}
	in.Reset(bytes.NewBuffer(text), lenient...)
	if wrapsElement(in) {
		return wrapped
	}
	return otherJSON
}

// startsWithElement asks for APOC's members alone, as a plain table may well have a column "type" with the value "node".
func startsWithElement(in *jsontext.Decoder) bool {
	if start, _ := in.ReadToken(); start.Kind() != '{' {
		return false
	}
	var names, allowed []string
	for in.PeekKind() == '"' {
		token, err := in.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		if !slices.Contains(nodeMembers, name) && !slices.Contains(relationshipMembers, name) {
			return false
		}
		names = append(names, name)
		if name != "type" {
			in.SkipValue()
			continue
		}
		switch typ, _ := in.ReadValue(); string(typ) {
		case `"node"`:
			allowed = nodeMembers
		case `"relationship"`:
			allowed = relationshipMembers
		}
	}
	return allowed != nil && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(allowed, name) })
}

func wrapsElement(in *jsontext.Decoder) bool {
	if start, _ := in.ReadToken(); start.Kind() != '{' {
		return false
	}
	var empty []string
	for in.PeekKind() == '"' {
		token, err := in.ReadToken()
		if err != nil || !slices.Contains(wrapperMembers, token.String()) {
			return false
		}
		empty = append(empty, token.String())
		group, _ := in.ReadToken()
		switch {
		case group.Kind() != '[' && group.Kind() != '{':
			return false
		case in.PeekKind() == ']' || in.PeekKind() == '}':
			in.ReadToken()
			continue
		case in.PeekKind() == '"':
			in.ReadToken() // the element's id
		}
		return startsWithElement(in)
	}
	return slices.Equal(empty, []string{"nodes", "rels"})
}
