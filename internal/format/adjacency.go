package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// adjacency is the grammar of "id,label target:edgeLabel,..." and of the plain "id target target".
type adjacency struct {
	*words
	labelled bool
	header   []byte
	columns  edgeColumns // each follows an item after the mark
	mark     byte
}

func (f *File) inspectAdjacency(h *head) error {
	f.Edges = true
	f.dialect.delimiter = h.adjacencyDelimiter()
	mark := byte(':')
	if len(h.lines) > 0 && f.options.Delimiter == "" && commaPairs.Match(h.lines[0].text) {
		if len(f.options.EdgeColumns) == 0 {
			return f.errorf(f.start.line, "found %s, whose items could be target,weight pairs; if they are, say so with --edge-columns weight, "+
				"and if each number is a target, with --delimiter ,", show(h.lines[0].text))
		}
		f.dialect.delimiter, mark = ' ', ','
	}
	a := &adjacency{words: newWords(f.dialect), mark: mark}
	f.grammar = a
	var err error
	if a.columns, err = f.nameEdgeColumns(f.options.EdgeColumns, "--edge-columns"); err != nil {
		return usagef("%v", err)
	}
	// Any words could be a source and its targets, so a title needs a #.
	if a.header, err = f.skipListHeader(h, func(_, _ []byte) bool { return true }); err != nil {
		return err
	}
	if first, _, _ := bytes.Cut(a.header, []byte{a.delimiter}); a.delimiter > ' ' && a.header != nil && len(bytes.Trim(first, ` "`)) == 0 {
		return f.errorf(f.start.line-1, "header: found %s, expected the source's column first; --edge-list skips a column of row numbers", show(a.header))
	}
	votes, pairs := 0, 0
	for _, line := range h.lines {
		switch first := a.split(line.text, 3); {
		case len(first) < 2 || line.start.offset < f.start.offset:
		case first[0].colon == 0 && first[1].colon > 0: // items after a source with no label fit either form
		case len(first) == 2 && first[1].colon == 0 && a.delimited(line.text, first[0], first[1]):
			pairs++ // a source that stands alone, or one with a single target
		case len(first) == 3 && a.looksLabelled(line.text, first):
			votes++
		default:
			votes--
		}
	}
	a.labelled = votes > 0 || votes == 0 && pairs > 0 && !isSpace(a.delimiter)
	for _, line := range h.lines {
		if a.columns == nil && weightedItem.Match(line.text) {
			f.noticef(line.start.line, "the number after a colon is read as an edge label, or as part of a key; if it is a weight, say so with --edge-columns weight")
			break
		}
	}
	return nil
}

var (
	weightedItem = regexp.MustCompile(`[\s,]\d+:\d+(\.\d+)?([\s,]|$)`)
	commaPairs   = regexp.MustCompile(`^\s*\d+(\s+\d+,-?[\d.]+){2,}\s*$`)
)

// adjacencyDelimiter picks the delimiter that most often is the first in a line. A tab counts only if it is the sole kind.
func (h *head) adjacencyDelimiter() byte {
	var counts [256]int
	marks := string(bytes.ReplaceAll(h.delimiters, []byte{'\t'}, nil))
	for _, line := range h.lines {
		if i := bytes.IndexAny(line.text, marks); i >= 0 {
			counts[line.text[i]]++
		} else if bytes.IndexByte(line.text, '\t') >= 0 {
			counts['\t']++
		}
	}
	best := h.delimiters[0]
	for _, d := range h.delimiters {
		if counts[d] > counts[best] {
			best = d
		}
	}
	return best
}

// delimited says whether the delimiter, and not just white space, stands between two words.
func (a *adjacency) delimited(line []byte, before, after word) bool {
	return slices.Contains(line[before.end:after.start], a.delimiter)
}

func (a *adjacency) looksLabelled(line []byte, first []word) bool {
	if !a.delimited(line, first[0], first[1]) {
		return false
	}
	return !isSpace(a.delimiter) && !a.delimited(line, first[1], first[2]) || first[1].colon == 0 && first[2].colon > 0
}

// source returns the words that name a line's source, and the separator, if any, after which the items start. The id
// is empty if the line has nothing before its first delimiter.
func (a *adjacency) source(line []byte) (id, label word, end int) {
	id = a.next(line, 0)
	if id.empty() {
		return id, id, len(line)
	}
	if id.start > 0 && !isSpace(a.delimiter) && a.delimited(line, word{}, id) {
		id = word{}
	}
	if a.labelled {
		// In "1, 2:knows" the label is missing; it is not "2:knows".
		if label = a.next(line, id.end); !label.empty() && label.colon == 0 && a.delimited(line, id, label) {
			return id, label, label.end
		}
	}
	return id, word{start: id.end, end: id.end}, id.end
}

// cut cuts between items if the first line does not end. The rest is resumed after the line's start, up to and with
// its first item, so that the source is read just as it was the first time.
func (a *adjacency) cut(text []byte) (int, []byte) {
	if bytes.IndexByte(text, a.eol) >= 0 {
		return bytes.LastIndexByte(text, a.eol) + 1, nil
	}
	n := len(text)
	for n > 0 && a.class[text[n-1]] != separator {
		n--
	}
	line := trimLine(text[:n])
	_, _, end := a.source(line)
	first := a.next(line, end)
	if first.empty() || a.next(line, first.end).empty() || a.isComment(line) || bytes.HasPrefix(a.header, line) {
		return 0, nil
	}
	if bytes.IndexByte(line, '#') >= 0 {
		last := first
		for !last.empty() {
			last = a.next(line, last.end)
		}
		if last.start < len(line) {
			return 0, nil // the rest is a comment
		}
	}
	return n, text[:n-len(line)+first.end+1]
}

func (a *adjacency) checkEnd([]byte) error { return nil }

func (a *adjacency) parse(p *parser, text []byte) {
	for resumed := p.resumed; len(text) > 0; resumed = false {
		var line []byte
		line, text = a.cutLine(text)
		if !a.isComment(line) && (resumed || !bytes.Equal(line, a.header)) {
			a.parseLine(p, line, resumed)
		}
		p.line++
	}
}

func (a *adjacency) parseLine(p *parser, line []byte, resumed bool) {
	r := &p.record
	id, label, at := a.source(line)
	p.scratch = p.scratch[:0]
	r.Line, r.SameFrom = p.line, false
	// A digit spares the search for an item.
	if (at+1 >= len(line) || !isDigit(line[at+1])) && a.next(line, at).empty() {
		if !id.empty() || !label.empty() {
			r.Kind, r.Text, r.Label, r.Err = LoneSource, line, nil, a.parseSource(p, line, id, label)
			p.yield(r)
		}
		return
	}
	if resumed {
		at = a.next(line, at).end
	}
	r.Kind = Edge
	sourceErr := a.parseSource(p, line, id, label)
	plain := sourceErr == nil && p.valid && isInteger(p.keyType) && len(p.null) == 0 && a.columns == nil
	p.text = append(append(p.text[:0], line[id.start:label.end]...), ' ')
	prefix, scratch := len(p.text), len(p.scratch)
	for good := false; at < len(line); {
		start := at + 1 // line[at] is a separator
		r.Err = sourceErr
		if at = start; plain {
			at += a.parsePlainItem(p, line[start:])
		}
		if at == start {
			item := a.next(line, start)
			if item.empty() {
				return
			}
			start, at, p.scratch = item.start, item.end, p.scratch[:scratch]
			if sourceErr == nil {
				if err := a.parseItem(p, line, item); err != nil {
					r.Err = fmt.Errorf("target: found %s, %w", show(item.in(line)), err)
				}
			}
		}
		p.text = append(p.text[:prefix], line[start:at]...)
		r.Text, r.SameFrom, good = p.text, good && r.Err == nil, r.Err == nil
		p.yield(r)
	}
}

// parsePlainItem is a short cut for digits with an optional label. It returns their length, or 0 if it gives up.
func (a *adjacency) parsePlainItem(p *parser, text []byte) int {
	n, end := leadingDigits(text)
	if end == 0 || n > maxInteger[p.keyType] {
		return 0
	}
	label := p.edgeLabel
	if start := end + 1; start < len(text) && text[end] == ':' && a.delimiter != ':' {
		end = a.skipOrdinary(text, start)
		if label = text[start:end]; len(label) == 0 {
			return 0
		}
	}
	if end < len(text) && a.class[text[end]] != separator {
		return 0
	}
	reset(&p.record.To.Key, p.keyType).Int = n
	p.record.Label = label
	return end
}

func (a *adjacency) parseSource(p *parser, line []byte, id, label word) error {
	from := &p.record.From
	key, err := a.wordText(p, id.in(line), id.unusual)
	if err == nil {
		err = p.parseKey(&from.Key, key)
	}
	if err != nil {
		return columnError(0, "source", id.in(line), err)
	}
	if from.Label, err = a.wordText(p, label.in(line), label.unusual); err != nil {
		return columnError(1, "source label", label.in(line), err)
	}
	return nil
}

func (a *adjacency) parseItem(p *parser, line []byte, item word) error {
	r := &p.record
	key := item.in(line)
	r.Label = p.edgeLabel
	key, err := a.wordText(p, key, item.unusual)
	if err != nil {
		return err
	}
	r.Properties = r.Properties[:0]
	for i, column := range slices.Backward(a.columns) {
		split := bytes.LastIndexByte(key, a.mark)
		if split < 0 {
			return fmt.Errorf("expected %d values after the target, each after %q", len(a.columns), a.mark)
		}
		if err := a.columns.parse(p, i, key[split+1:]); err != nil {
			return fmt.Errorf("and for its %s %w", column.name, err)
		}
		key = key[:split]
	}
	// A string key in a plain list may hold colons.
	if split := bytes.LastIndexByte(key, ':'); split >= 0 && (a.labelled || isInteger(p.keyType)) {
		if key, r.Label = key[:split], key[split+1:]; len(r.Label) == 0 {
			return errors.New("expected an edge label after the colon")
		}
	}
	return p.parseKey(&r.To.Key, key)
}

// wordText checks a word and takes off its quotes.
func (w *words) wordText(p *parser, text []byte, unusual bool) ([]byte, error) {
	if !p.valid && !p.validText(text) {
		return nil, errEncoding
	}
	if unusual {
		return w.unquote(text)
	}
	return text, nil
}
