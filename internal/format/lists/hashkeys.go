package lists

import (
	"bytes"
	"regexp"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

// A line that starts with # is mostly a comment, but in a graph of hash tags it is a record. This file tells them apart.

var (
	hashTarget    = regexp.MustCompile(`^[^,;|\t]+[,;|\t] *"?#[^#\s]|^\s*\S+ +"?#[^#\s]`)
	hashNeighbour = regexp.MustCompile(`[\s,;|]"?#[^#\s]`)
	twoNumbers    = regexp.MustCompile(`^[\s"]*-?\d+(?:[\s,;|"]+-?\d+(?:[\s,;|:"]|$)|[\s"]*$)`)
)

// isHashKey reports whether text starts as #go does, and not as "# note" or "###".
func isHashKey(text []byte) bool {
	return len(text) > 1 && text[0] == '#' && text[1] != '#' && !value.IsSpace(text[1])
}

// hasNumberKeys reports whether the keys of the head are numbers, apart from any header. Then none starts with #.
func hasNumberKeys(h *format.Head) bool {
	isText := func(line format.Line) bool { return !twoNumbers.Match(line.Text) }
	lines := h.Lines
	if i := slices.IndexFunc(h.TopLines(), func(line format.Line) bool { return isAnyHeader(line.Text) }); i >= 0 {
		lines = lines[i+1:]
	}
	if !h.Whole && len(lines) > 1 {
		lines = lines[:len(lines)-1] // it may be cut short
	}
	return len(lines) > 0 && !slices.ContainsFunc(lines, isText)
}

// restoreHashKeys takes back from the comments the lines that start with a key such as #go, if the head has such a key
// where no comment can start. It reports whether that is so.
func restoreHashKeys(h *format.Head, evidence *regexp.Regexp) bool {
	if !bytes.Contains(h.Text, []byte{'#'}) || hasNumberKeys(h) {
		return false
	}
	lines := slices.Clone(h.Lines)
	for line := range h.AllLines {
		if text := value.TrimSpace(line.Text); isHashKey(text) && !isAnyHeader(text[1:]) && len(lines) < 2*format.HeadLines {
			lines = append(lines, line)
		}
	}
	if !slices.ContainsFunc(lines, func(line format.Line) bool { return evidence.Match(line.Text) }) {
		return false
	}
	slices.SortFunc(lines, func(a, b format.Line) int { return a.Start.Offset - b.Start.Offset })
	h.Lines = lines
	h.Start = lines[0].Start
	h.Comments = slices.DeleteFunc(h.Comments, func(line format.Line) bool { return line.Start.Offset >= h.Start.Offset })
	return true
}

// isComment takes a line that starts with # for an edge if the file has such keys, if the line's target is one too, or if
// its first word ends at a delimiter or a tab, as those of comments seldom do.
func (e *edgeList) isComment(line []byte) bool {
	if !e.words.isComment(line) {
		return false
	}
	source, rest := e.cutHashSource(line)
	if source == nil || e.numberKeys {
		return true
	}
	return !e.hasHashTargets && !e.delimited && rest[0] != '\t' && !isHashKey(value.TrimSpace(rest))
}

// cutHashSource splits a line after a source such as #go. It returns nil if there is none, or nothing follows it.
func (e *edgeList) cutHashSource(line []byte) (source, rest []byte) {
	line = value.TrimSpace(line)
	if !isHashKey(line) {
		return nil, nil
	}
	end := e.next(line, 0).end
	source, rest = line[:end], line[end:]
	if len(rest) == 0 || e.delimited && !bytes.HasPrefix(bytes.TrimLeft(rest, " "), []byte(string(e.Delimiter))) {
		return nil, nil
	}
	return source, rest
}

// hashLines has the first line that starts with # and is read as an edge, and the first that could be one but is skipped.
type hashLines struct{ read, skipped hashLine }

type hashLine struct {
	number int64 // 0 if there is none
	shown  string
}

// add looks at a part of the body.
func (h *hashLines) add(e *edgeList, text []byte, line int64) {
	if bytes.IndexByte(text, '#') < 0 {
		return
	}
	for ; len(text) > 0 && (h.read.number == 0 || h.skipped.number == 0 && !e.hasHashTargets); line++ {
		var row []byte
		row, text, _ = e.cutRow(text)
		if e.words.isComment(row) {
			h.addLine(e, row, line, e.isComment(row))
		}
		line += format.CountLines(row, e.LineEnd)
	}
}

func (h *hashLines) addLine(e *edgeList, row []byte, line int64, isSkipped bool) {
	switch {
	case !isSkipped && h.read.number == 0:
		h.read = hashLine{line, format.Show(row)}
	case isSkipped && h.skipped.number == 0 && e.couldBeEdge(row):
		h.skipped = hashLine{line, format.Show(row)}
	}
}

func (e *edgeList) couldBeEdge(comment []byte) bool {
	source, _ := e.cutHashSource(comment)
	if source == nil || isAnyHeader(value.TrimSpace(comment)[1:]) {
		return false
	}
	values := e.values(comment)
	return len(values) == e.unnamed+2+len(e.columns) && (!e.numberKeys || isHashKey([]byte(values[1])))
}

func (h *hashLines) tell(notes *format.Notes) {
	if h.skipped.number > 0 {
		notes.Noticef(h.skipped.number, "skipped %s and any lines like it as comments; if it is an edge, put its source in quotes",
			h.skipped.shown)
	}
	if h.read.number > 0 {
		notes.Noticef(h.read.number, "%s and any lines like it are read as edges; if it is a comment, put a space after the #", h.read.shown)
	}
}
