package format

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"regexp"
	"strings"
)

// words splits the lines of adjacency lists and edge lists, in which any run of white space and delimiters separates.
type words struct {
	dialect
	class [256]byteClass
}

type byteClass uint8

const (
	ordinary byteClass = iota
	colon
	unusual // a quote or a control character
	separator
)

var errUnusualWord = errors.New("expected no control characters, and quotes only around a word without white space or delimiters")

func newWords(d dialect) *words {
	w := &words{dialect: d}
	for c := range ' ' {
		w.class[c] = unusual
	}
	w.class['"'], w.class[':'] = unusual, colon
	w.class[' '], w.class['\t'], w.class[d.delimiter] = separator, separator, separator
	return w
}

// word is a stretch of a line.
type word struct {
	start, end int
	colon      int // the last one; 0 if there is none
	unusual    bool
}

// next returns the first word at or after line[at]. It is empty at the end of the line and at a comment, which a #
// starts only if it stands alone: #tag is a fine key.
func (w *words) next(line []byte, at int) word {
	for at < len(line) && w.class[line[at]] == separator {
		at++
	}
	found := word{start: at}
	for ; at < len(line); at++ {
		if at = w.skipOrdinary(line, at); at == len(line) {
			break
		}
		class := w.class[line[at]]
		if class == ordinary {
			continue
		}
		if class == separator {
			break
		}
		if class == colon {
			found.colon = at
		} else {
			found.unusual = true
		}
	}
	found.end = at
	if at == found.start+1 && line[found.start] == '#' {
		found.end = found.start
	}
	return found
}

// skipOrdinary passes over ordinary bytes, eight at a time. It may stop early.
func (w *words) skipOrdinary(line []byte, at int) int {
	delimiters := uint64(w.delimiter) * eachByte
	for at < len(line) && at+8 <= cap(line) {
		x := binary.LittleEndian.Uint64(line[at : at+8])
		// A subtraction borrows at the first byte that is a colon, the delimiter, or no higher than a quote.
		stops := ((x ^ ':'*eachByte - eachByte) | (x ^ delimiters - eachByte) | (x - ('"'+1)*eachByte)) &^ x & highBits
		if stops != 0 {
			at += bits.TrailingZeros64(stops) / 8
			break
		}
		at += 8
	}
	return min(at, len(line))
}

func (w word) empty() bool           { return w.start == w.end }
func (w word) in(line []byte) []byte { return line[w.start:w.end] }

// unquote takes the quotes off a word that has unusual bytes, and fails if one is left that may span words.
func (w *words) unquote(text []byte) ([]byte, error) {
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		text = text[1 : len(text)-1]
	}
	if bytes.Count(text, []byte{'"'})%2 == 1 || bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
		return nil, errUnusualWord
	}
	return text, nil
}

// split returns the first words of a line of the head.
func (w *words) split(line []byte, limit int) []word {
	var found []word
	for next := w.next(line, 0); !next.empty() && len(found) < limit; next = w.next(line, next.end) {
		found = append(found, next)
	}
	return found
}

func (w *words) isComment(line []byte) bool {
	line = trimSpace(line)
	return len(line) > 0 && (line[0] == '#' || w.percents && line[0] == '%')
}

// listHeader matches the first two column names that edge lists are commonly published with.
var listHeader = regexp.MustCompile(`^(?:(?:source|src|from)(?:node|vertex)?(?:n?id)? (?:target|dst|dest|destination|to)s?(?:node|vertex)?(?:n?id)?|` +
	`startid endid|startnode endnode|node1 node2|id1 id2|id label|(?:id|node|vertex|source) (?:targets?|neighbou?rs))$`)

// isListHeader says whether a line's first two words are column names, and if they are in the wrong order.
func isListHeader(line []byte, delimiter byte) (header, reversed bool) {
	start := headerNoise.Replace(strings.ToLower(string(line[:min(len(line), 100)])))
	names := strings.FieldsFunc(start, func(r rune) bool { return r == rune(delimiter) || r == ' ' || r == '\t' })
	if len(names) < 2 {
		return false, false
	}
	reversed = listHeader.MatchString(names[1] + " " + names[0])
	return reversed || listHeader.MatchString(names[0]+" "+names[1]), reversed
}

var headerNoise = strings.NewReplacer("_", "", "-", "", `"`, "", "~", "", ":", "")

// skipListHeader skips a header and a title above it, and returns the header's text if there is one.
func (f *File) skipListHeader(h *head, couldBeRecord func(line, header []byte) bool) ([]byte, error) {
	for i, line := range h.lines[:min(len(h.lines), maxTitleLines+1)] {
		header, reversed := isListHeader(line.text, f.dialect.delimiter)
		if !header {
			continue
		}
		if reversed {
			return nil, f.errorf(line.start.line, "header: found %s, expected the source's column first", show(line.text))
		}
		if record := f.skipTitle(h, i, func(above []byte) bool { return couldBeRecord(above, line.text) }); record != nil {
			return nil, f.ambiguousTitle(record)
		}
		f.noticef(line.start.line, "skipped %s as a header", show(line.text))
		return bytes.Clone(line.text), nil
	}
	return nil, nil
}
