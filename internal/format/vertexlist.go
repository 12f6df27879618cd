package format

import (
	"bytes"
	"errors"
)

// vertexList is the grammar of one key a line, as in the .v files of Graphalytics.
type vertexList struct {
	*words
	label, header []byte
}

func (f *File) inspectVertexList(h *head) error {
	l := &vertexList{words: newWords(f.dialect), label: []byte(f.options.VertexLabel)}
	f.Vertices, f.grammar = true, l
	for i, line := range h.lines[:min(len(h.lines), maxTitleLines+1)] {
		if first := l.split(line.text, 2); len(first) != 1 || !isAnyOf(bytes.Trim(first[0].in(line.text), `"`), "id", "~id", "vertex", "node") {
			continue
		}
		if record := f.skipTitle(h, i, func(line []byte) bool { return len(l.split(line, 2)) == 1 }); record != nil {
			break // it is a key like the others
		}
		l.header = bytes.Clone(line.text)
		f.noticef(line.start.line, "skipped %s as a header", show(line.text))
		break
	}
	if l.header == nil {
		f.noticeComment(h, func(line []byte) bool { return len(l.split(line, 2)) == 1 })
	}
	return nil
}

func (l *vertexList) cut(text []byte) (int, []byte) { return bytes.LastIndexByte(text, l.eol) + 1, nil }
func (l *vertexList) checkEnd([]byte) error         { return nil }

var errNotOneKey = errors.New("expected one key a line; vertices with properties are --points, or a mapping in a --job file")

func (l *vertexList) parse(p *parser, text []byte) {
	r := &p.record
	r.Kind, r.Label = Vertex, l.label
	for ; len(text) > 0; p.line++ {
		r.Text, text = l.cutLine(text)
		id := l.next(r.Text, 0)
		if id.empty() || l.percents && r.Text[id.start] == '%' || bytes.Equal(r.Text, l.header) {
			continue
		}
		p.scratch = p.scratch[:0]
		key, err := l.wordText(p, id.in(r.Text), id.unusual)
		if !l.next(r.Text, id.end).empty() {
			err = errNotOneKey
		} else if err == nil {
			err = p.parseKey(&r.Key, key)
		}
		if r.Line, r.Err = p.line, nil; err != nil {
			r.Err = columnError(0, "id", r.Text, err)
		}
		p.yield(r)
	}
}
