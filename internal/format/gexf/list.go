package gexf

import (
	"bytes"

	"jgload/internal/format"
	"jgload/internal/format/element"
)

// addList takes a list as GEXF 1.3 writes it, [a, "b, c"], or as the earlier versions do, a|b.
func (r *reader) addList(e *element.Element, a *attribute, text []byte) {
	text = bytes.TrimSpace(text)
	inner, opens := bytes.CutPrefix(text, []byte("["))
	inner, closes := bytes.CutSuffix(inner, []byte("]"))
	switch {
	case len(bytes.TrimSpace(inner)) == 0 && opens == closes || string(text) == "<empty>": // the latter is Gephi's
		r.out.AddEmptyList(e, a.column, text)
	case !opens || !closes:
		for item := range bytes.SplitSeq(text, separatorOf(text)) {
			r.out.Add(e, a.column, a.typ, bytes.TrimSpace(item))
		}
	case !r.addItems(e, a, inner):
		e.Failf(`property %q: found %s, expected a list such as [a, "b, c"]`, a.name, format.Show(text))
	}
}

// separatorOf chooses among the three that GEXF allows. A list is likelier to have commas in its values than pipes.
func separatorOf(list []byte) []byte {
	for _, separator := range []byte("|;") {
		if i := bytes.IndexByte(list, separator); i >= 0 {
			return list[i : i+1]
		}
	}
	return []byte(",")
}

// addItems takes what is between a list's brackets, and reports whether that is well-formed.
func (r *reader) addItems(e *element.Element, a *attribute, text []byte) bool {
	for more := true; more; {
		var item []byte
		text = bytes.TrimSpace(text)
		quoted := len(text) > 0 && (text[0] == '"' || text[0] == '\'')
		if quoted {
			var closed bool
			r.buffer, text, closed = appendUnquoted(r.buffer[:0], text)
			if !closed {
				return false
			}
		}
		item, text, more = bytes.Cut(text, []byte(","))
		item = bytes.TrimSpace(item)
		switch {
		case quoted && len(item) > 0:
			return false
		case quoted:
			r.out.Add(e, a.column, a.typ, r.buffer)
		case string(item) == "null":
			r.out.Noticef(e.Line, "a LIST cannot hold null, so the nulls in %q are left out", a.name)
		default:
			r.out.Add(e, a.column, a.typ, item)
		}
	}
	return true
}

// appendUnquoted takes text that starts with a quote, after which a backslash escapes that quote or a backslash.
func appendUnquoted(dst, text []byte) (item, rest []byte, closed bool) {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		if text[i] == quote {
			return dst, text[i+1:], true
		}
		if text[i] == '\\' && i+1 < len(text) && (text[i+1] == quote || text[i+1] == '\\') {
			i++
		}
		dst = append(dst, text[i])
	}
	return dst, nil, false
}
