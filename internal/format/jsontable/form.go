package jsontable

import (
	"bytes"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/parsers"
)

// form is how a file holds its rows.
type form uint8

const (
	lineForm     form = iota // {"id":1} on each line
	sequenceForm             // [{"id":1},{"id":2}], or objects that take several lines each
	documentForm             // {"nodes":[{"id":1}],"links":[]}
	columnForm               // {"id":{"0":1,"1":2}} as pandas writes by default, or {"id":[1,2]}
)

// list is one of the tables that a document may have. The other forms have only anyList.
type list uint8

const (
	anyList list = iota
	vertexList
	edgeList
	listCount
)

// listNames are the members of a document that hold rows.
var listNames = map[string]list{
	"nodes": vertexList, "vertices": vertexList, "links": edgeList, "edges": edgeList, "relationships": edgeList,
	"data": anyList, "records": anyList, "rows": anyList,
}

// Recognise takes a head that starts with an object, or with an array of them. A CSV header such as [id],[name] does not.
func Recognise(h *format.Head) bool {
	if !h.StartsWith("{", "[") {
		return false
	}
	s := splitBytes(h.Text[h.Lines[0].Start.Offset:], h.LineEnd, 1)
	if s.take('[') {
		next, ok := s.peek()
		return !ok || strings.IndexByte(`{[]"`, next) >= 0
	}
	s.take('{')
	next, ok := s.peek()
	return !ok || next == '"' || next == '}'
}

// topMember is a member of the first object of a file.
type topMember struct {
	name  string
	opens byte // the first byte of its value
	first byte // of an array, the first byte inside it
}

// findForm takes the file's mapping, which may be nil.
func findForm(h *format.Head, mapping *parsers.Mapping) (form, error) {
	s := splitBytes(h.Text[h.Start.Offset:], h.LineEnd, 1)
	if s.take('[') {
		return sequenceForm, nil
	}
	members, err := readTopMembers(s)
	spansLines := err == nil && s.line > 1
	_, isFollowed := s.peek()
	isAlone := err == nil && !isFollowed || err == errCutOff || err == format.ErrLongRecord
	mayBeAll := isAlone && len(members) > 0
	switch {
	case mayBeAll && mapping == nil && slices.Contains(members, topMember{name: "elements", opens: '{'}):
		return 0, h.Errorf(h.Start.Line, "found the JSON of Cytoscape, which is not read; export GraphML, or make two tables with "+
			"`jq '[.elements.nodes[].data]'` and `jq '[.elements.edges[].data]'`")
	case mayBeAll && isDocument(members, mapping):
		return documentForm, nil
	case mayBeAll && hasColumns(members, mapping):
		return columnForm, nil
	case spansLines, len(h.Lines) > 0 && string(value.TrimSpace(h.Lines[0].Text)) == "{":
		return sequenceForm, nil
	}
	return lineForm, nil
}

// readTopMembers returns as many as there are before any error.
func readTopMembers(s *splitter) (members []topMember, err error) {
	if !s.take('{') {
		return nil, s.unexpected("an object")
	}
	err = s.each('}', func() error {
		name, err := s.name()
		if err != nil {
			return err
		}
		text, _, err := s.value()
		if len(text) > 0 {
			m := topMember{name: name, opens: text[0]}
			if inside := bytes.TrimSpace(text[1:]); m.opens == '[' && len(inside) > 0 {
				m.first = inside[0]
			}
			members = append(members, m)
		}
		return err
	})
	return members, err
}

// isDocument tells an object with lists of rows from the only row of a file.
func isDocument(members []topMember, mapping *parsers.Mapping) bool {
	var hasVertices, hasList, hasFields bool
	for _, m := range members {
		which, isList := listNames[strings.ToLower(m.name)]
		switch {
		case mapping != nil && slices.ContainsFunc(mapping.UsedColumns(), m.isStartOf):
			return false
		case isList && (m.first == '{' || m.first == '[' || m.first == ']'):
			hasList = true
			hasVertices = hasVertices || which == vertexList && m.first == '{'
		case m.opens != '{' && m.opens != '[' && m.name != "directed" && m.name != "multigraph":
			hasFields = true
		}
	}
	return hasVertices || hasList && !hasFields
}

func (m topMember) isStartOf(path string) bool {
	return path == m.name || strings.HasPrefix(path, m.name+".")
}

// hasColumns reports whether each member holds a value for each row. A mapping that reaches into a member means one row.
func hasColumns(members []topMember, mapping *parsers.Mapping) bool {
	opens := members[0].opens
	return (opens == '{' || opens == '[') && !slices.ContainsFunc(members, func(m topMember) bool {
		reachesInto := func(path string) bool { return strings.HasPrefix(path, m.name+".") }
		return m.opens != opens || mapping != nil && slices.ContainsFunc(mapping.UsedColumns(), reachesInto)
	})
}
