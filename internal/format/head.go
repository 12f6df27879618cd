package format

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"jgload/internal/format/value"
)

const (
	// HeadLines is how many lines are looked at to find the delimiter and the like.
	HeadLines = 200
	// MaxTitleLines is how far down a header is looked for.
	MaxTitleLines = 20
)

// HeadOptions are what a format knows before it has seen a file's head.
type HeadOptions struct {
	Percents  bool // the file may start with comments as KONECT and Matrix Market write them
	LongLines bool // a line may be endless, and its start says enough
}

// Head is the start of a text file, from which its layout is learnt. Its Body starts at the first line that is neither
// blank nor a comment, until the format moves it.
type Head struct {
	Body
	Marks
	*Notes
	Text     []byte
	Whole    bool   // Text is all of the file
	Lines    []Line // without blank lines and comments
	Comments []Line // the first and the last of those above the lines
	Percents bool   // % starts a comment, as # does
}

// Line is a line of a Head.
type Line struct {
	Text       []byte // without its line end
	Start, End Position
}

// StartsWith reports whether the first line has one of the prefixes, after any spaces.
func (h *Head) StartsWith(prefixes ...string) bool {
	return len(h.Lines) > 0 && slices.ContainsFunc(prefixes, func(prefix string) bool {
		return bytes.HasPrefix(value.TrimSpace(h.Lines[0].Text), []byte(prefix))
	})
}

// TopLines returns the lines among which a header is looked for.
func (h *Head) TopLines() []Line { return h.Lines[:min(len(h.Lines), MaxTitleLines+1)] }

// HeaderLine returns the number of the line above the body, or 1 if there is none.
func (h *Head) HeaderLine() int64 { return max(h.Start.Line-1, 1) }

// NoticeComment tells of a comment above the records of a file with no header that could as well be one of them.
func (h *Head) NoticeComment(couldBeRecord func(line []byte) bool) {
	for _, line := range h.Comments {
		if text := value.TrimSpace(line.Text); text[0] == '#' && len(text) > 1 && text[1] != '#' && text[1] != ' ' && couldBeRecord(text) {
			h.Noticef(line.Start.Line, "skipped %s as a comment, like each line that starts with # above the first record; "+
				"if it is a record, put a header above it", Show(line.Text))
			return
		}
	}
}

// SkipTitle moves the body's start below the header, which is h.Lines[header]. A line above it that could be a
// record is never dropped: the start stays there, and that line is returned.
func (h *Head) SkipTitle(header int, couldBeRecord func(line []byte) bool) *Line {
	for i, line := range h.Lines[:header] {
		if couldBeRecord(line.Text) {
			h.Start = line.Start
			return &h.Lines[i]
		}
		h.Noticef(line.Start.Line, "skipped %s as a title above the header", Show(line.Text))
	}
	h.Start = h.Lines[header].End
	return nil
}

// AmbiguousTitle is the error for a line that SkipTitle returned, in a format that has no records above its header.
func (h *Head) AmbiguousTitle(line *Line) error {
	return h.Errorf(line.Start.Line, "%s is above the header but could be a record; move it down, or start it with # if it is a title",
		Show(line.Text))
}

// AllLines yields the lines of the text, with the comments and the blank ones. Unless the head is whole, the last may be cut short.
func (h *Head) AllLines(yield func(Line) bool) {
	for at := (Position{Line: 1}); at.Offset < len(h.Text); {
		text, rest := CutLine(h.Text[at.Offset:], h.LineEnd)
		line := Line{Text: text, Start: at, End: Position{Offset: len(h.Text) - len(rest), Line: at.Line + 1}}
		if !yield(line) {
			return
		}
		at = line.End
	}
}

// HasEnd reports whether a line of the head is followed by a line end.
func (h *Head) HasEnd(line Line) bool { return h.Text[line.End.Offset-1] == h.LineEnd }

// IsNamed reports whether the file's name has one of the extensions, also before that of its compression.
func (h *Head) IsNamed(extensions ...string) bool {
	name := strings.ToLower(h.Path)
	if last := path.Ext(name); slices.Contains([]string{".gz", ".zst", ".bz2", ".lz4"}, last) {
		name = strings.TrimSuffix(name, last)
	}
	return slices.Contains(extensions, path.Ext(name))
}
