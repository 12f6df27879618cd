// Package lists reads edge, adjacency and vertex lists, as docs/formats/lists.md describes them.
package lists

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/value"
)

// words splits the lines of a list, in which any run of white space and delimiters separates. It is a format.Cutter.
type words struct {
	csv.Dialect
	percents bool // % starts a comment, as # does
	isWide   bool // the delimiter takes several bytes, so it has no class
	class    [256]byteClass
}

type byteClass uint8

const (
	ordinary byteClass = iota
	colon
	unusual // a quote or a control character
	separator
)

var errUnusualWord = errors.New("expected no control characters, and quotes only around a word without white space or delimiters")

func newWords(d csv.Dialect, percents bool) *words {
	w := &words{Dialect: d, percents: percents, isWide: format.IsWide(d.Delimiter)}
	for c := range ' ' {
		w.class[c] = unusual
	}
	w.class['"'] = unusual
	w.class[':'] = colon
	w.class[' '] = separator
	w.class['\t'] = separator
	if !w.isWide {
		w.class[d.Delimiter] = separator
	}
	return w
}

// isSpaced reports whether the delimiter is white space itself.
func (w *words) isSpaced() bool { return !w.isWide && value.IsSpace(byte(w.Delimiter)) }

// separatorSize returns the length of the white space or the delimiter that text starts with, or 0.
func (w *words) separatorSize(text []byte) int {
	switch {
	case len(text) > 0 && w.class[text[0]] == separator:
		return 1
	case w.isWide && format.StartsWithMark(text, w.Delimiter):
		return format.MarkSize(w.Delimiter)
	}
	return 0
}

// afterLastSeparator returns where the last word of text starts, which may be cut short.
func (w *words) afterLastSeparator(text []byte) int {
	for at := len(text) - 1; at >= 0; at-- {
		if size := w.separatorSize(text[at:]); size > 0 {
			return at + size
		}
	}
	return 0
}

// narrow skips the separators at line[at], and ends the line at the next one, so that the word between has no wide delimiter.
func (w *words) narrow(line []byte, at int) ([]byte, int) {
	for size := w.separatorSize(line[at:]); size > 0; size = w.separatorSize(line[at:]) {
		at += size
	}
	end := at
	for end < len(line) && w.separatorSize(line[end:]) == 0 {
		end++
	}
	return line[:end], at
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
	if w.isWide {
		line, at = w.narrow(line, at)
	}
	at = w.skipSeparators(line, at)
	found := word{start: at}
	for ; at < len(line); at++ {
		at = w.skipOrdinary(line, at)
		if at == len(line) {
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

func (w *words) skipSeparators(line []byte, at int) int {
	for at < len(line) && w.class[line[at]] == separator {
		at++
	}
	return at
}

// skipOrdinary passes over ordinary bytes, eight at a time. It may stop early.
func (w *words) skipOrdinary(line []byte, at int) int {
	const ones = value.EachByte
	delimiters := uint64(w.Delimiter&0x7f) * ones // a wide one only makes it stop early
	for at < len(line) && at+8 <= cap(line) {
		x := binary.LittleEndian.Uint64(line[at : at+8])
		// A subtraction borrows at the first byte that is a colon, the delimiter, or no higher than a quote.
		stops := ((x ^ ':'*ones - ones) | (x ^ delimiters - ones) | (x - ('"'+1)*ones)) &^ x & value.HighBits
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

// firstWords returns the first words of a line of the head.
func (w *words) firstWords(line []byte, limit int) []word {
	var found []word
	for next := w.next(line, 0); !next.empty() && len(found) < limit; next = w.next(line, next.end) {
		found = append(found, next)
	}
	return found
}

func (w *words) Cut(text []byte) (int, []byte) { return format.WholeLines(text, w.LineEnd), nil }
func (w *words) CheckEnd([]byte) error         { return nil }

func (w *words) isComment(line []byte) bool {
	line = value.TrimSpace(line)
	return len(line) > 0 && (line[0] == '#' || w.percents && line[0] == '%')
}

// wordText checks a word and takes off its quotes.
func (w *words) wordText(p *format.Parser, text []byte, unusual bool) ([]byte, error) {
	if !p.IsText(text) {
		return nil, format.ErrEncoding
	}
	if unusual {
		return w.unquote(text)
	}
	return text, nil
}
