package graphml

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/jsontree"
)

// readData reports whether the data gives the element something.
func (r *reader) readData(e *element.Element, key *dataKey, labels []byte) bool {
	text, nested := r.x.Text()
	switch {
	case nested:
		e.Failf("the data for the key %q holds elements; expected text", key.id)
	case key.role == keyOfLabels && bytes.Equal(text, labels): // APOC writes them twice
	case len(text) == 0 && r.keys.isYEdNote(key):
	default:
		return r.addData(e, key, text)
	}
	return false
}

func (r *reader) addDefaults(e *element.Element, given []*dataKey) {
	for _, key := range given {
		key.given = true
	}
	for _, key := range r.keys.defaults[e.Kind] {
		isLabel := key.role == keyOfLabel || key.role == keyOfLabels
		if !key.given && (!isLabel || len(e.Labels) == 0) {
			r.addData(e, key, key.fallback)
		}
		key.given = false
	}
}

// addData returns false for empty data that is no value.
func (r *reader) addData(e *element.Element, key *dataKey, text []byte) bool {
	if key.role == keyOfValue {
		return r.out.Add(e, key.column, key.typ, text)
	}
	text = bytes.TrimSpace(text)
	switch key.role {
	case keyOfLabel:
		addLabel(e, text)
	case keyOfLabels:
		addLabels(e, text)
	case keyOfList:
		r.addList(e, key, text)
	}
	return len(text) > 0
}

func addLabel(e *element.Element, text []byte) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return
	}
	if len(e.Labels) == format.MaxValues {
		e.Failf("labels: %v", format.ErrManyValues)
		return
	}
	e.Labels = append(e.Labels, e.Keep(text))
}

// addLabels takes labels as Neo4j writes them: :A:B.
func addLabels(e *element.Element, text []byte) {
	for label := range bytes.SplitSeq(text, []byte(":")) {
		addLabel(e, label)
	}
}

// addList takes a JSON array. APOC writes a lone value if other nodes have a list of that name.
func (r *reader) addList(e *element.Element, key *dataKey, text []byte) {
	if !bytes.HasPrefix(text, []byte("[")) {
		if len(text) > 0 {
			r.out.Add(e, key.column, key.typ, text)
		}
		return
	}
	list, ok := r.lists.read(text)
	for item := range list.Each {
		ok = ok && !item.IsNothing() && !item.IsContainer()
	}
	if !ok {
		e.Failf(`property %q: found %s, expected a list of values such as [4,7] or ["a","b"]`, key.name, format.Show(text))
		return
	}
	isEmpty := true
	for item := range list.Each {
		isEmpty = false
		r.out.Add(e, key.column, key.typ, item.Text())
	}
	if isEmpty {
		r.out.AddEmptyList(e, key.column, text)
	}
}

// listReader parses JSON in memory that it reuses.
type listReader struct {
	text    bytes.Reader
	decoder jsontext.Decoder
	tree    jsontree.Tree
}

// read returns a value that is valid until the next call.
func (l *listReader) read(text []byte) (list jsontree.Value, ok bool) {
	l.text.Reset(text)
	l.decoder.Reset(&l.text)
	l.tree.CutBack(jsontree.Mark{})
	list, err := l.tree.Read(&l.decoder)
	if err != nil {
		return jsontree.Value{}, false
	}
	_, err = l.decoder.ReadToken()
	return list, err == io.EOF
}
