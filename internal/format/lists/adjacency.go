package lists

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/parsers"
)

// adjacency is the grammar of "id,label target:edgeLabel,..." and of the plain "id target target".
type adjacency struct {
	*words
	labelled    bool
	hasHashKeys bool // so a line may start with #go and be no comment
	header      []byte
	columns     edgeColumns // each follows an item after the mark
	mark        byte
}

func (a *adjacency) isComment(line []byte) bool {
	return a.words.isComment(line) && !(a.hasHashKeys && isHashKey(value.TrimSpace(line)))
}

// delimited says whether the delimiter, and not just white space, stands between two words.
func (a *adjacency) delimited(line []byte, before, after word) bool {
	return bytes.ContainsRune(line[before.end:after.start], a.Delimiter)
}

// source returns the words that name a line's source, and the separator, if any, after which the items start. The id
// is empty if the line has nothing before its first delimiter.
func (a *adjacency) source(line []byte) (id, label word, end int) {
	id = a.next(line, 0)
	if id.empty() {
		return id, id, len(line)
	}
	if id.start > 0 && !a.isSpaced() && a.delimited(line, word{}, id) {
		id = word{}
	}
	if a.labelled {
		// In "1, 2:knows" the label is missing; it is not "2:knows".
		label = a.next(line, id.end)
		if !label.empty() && label.colon == 0 && a.delimited(line, id, label) {
			return id, label, label.end
		}
	}
	return id, word{start: id.end, end: id.end}, id.end
}

// Cut cuts between items if the first line does not end. The rest is resumed after the line's start, up to and with
// its first item, so that the source is read just as it was the first time.
func (a *adjacency) Cut(text []byte) (int, []byte) {
	if bytes.IndexByte(text, a.LineEnd) >= 0 {
		return format.WholeLines(text, a.LineEnd), nil
	}
	n := a.afterLastSeparator(text)
	line := format.TrimLine(text[:n])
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
	return n, text[:n-len(line)+first.end+a.separatorSize(line[first.end:])]
}

func (a *adjacency) Parse(p *format.Parser, text []byte) {
	for resumed := p.Resumed; len(text) > 0; resumed = false {
		var line []byte
		line, text = format.CutLine(text, a.LineEnd)
		if !a.isComment(line) && (resumed || !bytes.Equal(line, a.header)) {
			a.parseLine(p, line, resumed)
		}
		p.Line++
	}
}

func (a *adjacency) parseLine(p *format.Parser, line []byte, resumed bool) {
	r := &p.Record
	id, label, at := a.source(line)
	p.Scratch = p.Scratch[:0]
	r.Line = p.Line
	r.SameFrom = false
	// A digit spares the search for an item.
	if (at+1 >= len(line) || !value.IsDigit(line[at+1])) && a.next(line, at).empty() {
		if !id.empty() || !label.empty() {
			r.Kind = format.LoneSource
			r.Text = line
			r.Label = nil
			r.Err = a.parseSource(p, line, id, label)
			p.Yield(r)
		}
		return
	}
	if resumed {
		at = a.next(line, at).end
	}
	r.Kind = parsers.Edge
	sourceErr := a.parseSource(p, line, id, label)
	plain := sourceErr == nil && !a.isWide && p.Valid && value.IsInteger(p.KeyType) && len(p.Null) == 0 && a.columns == nil
	p.Text = append(append(p.Text[:0], line[id.start:label.end]...), ' ')
	prefix, scratch := len(p.Text), len(p.Scratch)
	for good := false; at < len(line); {
		start := at + 1 // line[at] starts a separator
		r.Err = sourceErr
		at = start
		if plain {
			at += a.parsePlainItem(p, line[start:])
		}
		if at == start {
			item := a.next(line, start-1)
			if item.empty() {
				return
			}
			start = item.start
			at = item.end
			p.Scratch = p.Scratch[:scratch]
			if sourceErr == nil {
				if err := a.parseItem(p, line, item); err != nil {
					r.Err = fmt.Errorf("target: found %s, %w", format.Show(item.in(line)), err)
				}
			}
		}
		p.Text = append(p.Text[:prefix], line[start:at]...)
		r.Text = p.Text
		r.SameFrom = good && r.Err == nil
		good = r.Err == nil
		p.Yield(r)
	}
}

// parsePlainItem is a short cut for digits with an optional label. It returns their length, or 0 if it gives up.
func (a *adjacency) parsePlainItem(p *format.Parser, text []byte) int {
	n, end := value.LeadingDigits(text)
	if end == 0 || n > value.MaxInteger[p.KeyType] {
		return 0
	}
	label := p.EdgeLabel
	if start := end + 1; start < len(text) && text[end] == ':' && a.Delimiter != ':' {
		end = a.skipOrdinary(text, start)
		label = text[start:end]
		if len(label) == 0 {
			return 0
		}
	}
	if end < len(text) && a.class[text[end]] != separator {
		return 0
	}
	value.Reset(&p.Record.To.Key, p.KeyType).Int = n
	p.Record.Label = label
	return end
}

func (a *adjacency) parseSource(p *format.Parser, line []byte, id, label word) error {
	from := &p.Record.From
	key, err := a.wordText(p, id.in(line), id.unusual)
	if err == nil {
		err = p.ParseKey(&from.Key, key)
	}
	if err != nil {
		return format.ColumnError(0, "source", id.in(line), err)
	}
	from.Label, err = a.wordText(p, label.in(line), label.unusual)
	if err != nil {
		return format.ColumnError(1, "source label", label.in(line), err)
	}
	return nil
}

func (a *adjacency) parseItem(p *format.Parser, line []byte, item word) error {
	r := &p.Record
	key := item.in(line)
	r.Label = p.EdgeLabel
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
			return fmt.Errorf("and for its %s %w", column.Name, err)
		}
		key = key[:split]
	}
	// A string key in a plain list may hold colons.
	if split := bytes.LastIndexByte(key, ':'); split >= 0 && (a.labelled || value.IsInteger(p.KeyType)) {
		key, r.Label = key[:split], key[split+1:]
		if len(r.Label) == 0 {
			return errors.New("expected an edge label after the colon")
		}
	}
	return p.ParseKey(&r.To.Key, key)
}
