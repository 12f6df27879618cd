package format

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
)

const (
	headSize = 64 << 10
	// headLines is how many lines are looked at to find the delimiter and the like.
	headLines = 200
	// maxTitleLines is how far down a header is looked for.
	maxTitleLines = 20
)

// head is the start of a file, from which its layout is learnt.
type head struct {
	text       []byte
	whole      bool       // text is all of the file
	lines      []headLine // without blank lines and comments
	delimiters []byte     // that the file may be using
	percents   bool       // the file may start with comments as KONECT and Matrix Market write them
	comments   []headLine // the first and the last of those above the lines
}

type headLine struct {
	text       []byte // without its line end
	start, end position
}

// readHead also sets the file's line end, and its start to the first line that is neither blank nor a comment.
func (f *File) readHead(ctx context.Context, delimiters []byte) (*head, error) {
	src, err := f.openSource(ctx)
	if err != nil {
		return nil, err
	}
	defer src.close()
	h := &head{delimiters: delimiters, percents: f.Format == EdgeList || f.Format == Adjacency || f.Format == VertexList}
	size := headSize
	if !src.compressed && !src.transcoded {
		size = int(min(headSize, f.Size+1024)) // a full buffer for each of many small files would keep the garbage collector busy
	}
	for ; ; size *= 2 {
		h.text, err = src.fill(h.text, size)
		f.dialect.eol, f.dialect.delimiter, f.dialect.transcoded = findLineEnd(h.text, f.dialect.quote), delimiters[0], src.transcoded
		if err != nil && err != io.EOF {
			return nil, readError(f.Path, 1+f.dialect.countLines(h.text), err)
		}
		h.whole = err == io.EOF
		f.start = h.findLines(f.dialect.eol)
		// An adjacency line may be endless, and its start says enough.
		if h.whole || size >= maxRecordSize || len(h.lines) > 1 || len(h.lines) == 1 && f.Format == Adjacency {
			break
		}
	}
	if len(h.lines) == 0 && !h.whole {
		return nil, f.errorf(1, "the first %d MiB hold only comments and blank lines", maxRecordSize>>20)
	}
	if startsParquet(h.text) {
		return nil, f.errorf(1, "found Parquet, which is read uncompressed and through a mapping: list the file under sources in a --job file")
	}
	if len(h.text) > 262 && string(h.text[257:262]) == "ustar" && h.text[256] == 0 {
		return nil, f.errorf(1, "found a tar archive; unpack it, and name the files in it")
	}
	if first, _, _ := bytes.Cut(h.text, []byte{f.dialect.eol}); bytes.IndexByte(first, 0) >= 0 {
		return nil, f.errorf(1, "found a NUL byte: the file is not text, or it is UTF-16 without a byte-order mark and needs --encoding utf-16le or utf-16be")
	}
	f.dialect.percents = h.hasPercentComments()
	f.PlainSize = src.estimatePlainSize(f.Size)
	return h, nil
}

// findLineEnd returns CR for a file whose first line ends with CR alone, else LF.
func findLineEnd(text []byte, quote byte) byte {
	quoted := false
	for i, c := range text {
		switch {
		case c == quote:
			quoted = !quoted
		case c == '\n' && !quoted:
			return '\n'
		case c == '\r' && !quoted:
			if bytes.HasPrefix(bytes.TrimLeft(text[i:], "\r"), []byte{'\n'}) {
				return '\n'
			}
			return '\r'
		}
	}
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0 {
		return '\r'
	}
	return '\n'
}

func (h *head) hasPercentComments() bool {
	return h.percents && (bytes.HasPrefix(h.text, []byte("% ")) || bytes.HasPrefix(h.text, []byte("%%")))
}

// findLines returns the position of the first line that it kept, or else of the end.
func (h *head) findLines(eol byte) position {
	h.lines, h.comments = h.lines[:0], h.comments[:0]
	percents := h.hasPercentComments()
	padding := " \t\r\n" + string(h.delimiters)
	at := position{0, 1}
	for at.offset < len(h.text) && len(h.lines) < headLines {
		text, rest, _ := bytes.Cut(h.text[at.offset:], []byte{eol})
		line := headLine{trimLine(text), at, position{len(h.text) - len(rest), at.line + 1}}
		at = line.end
		content := bytes.TrimLeft(line.text, " \t")
		excelHint := len(content) == len("sep=;") && bytes.HasPrefix(content, []byte("sep="))
		switch {
		case len(bytes.Trim(content, padding)) == 0 || excelHint:
		case len(h.lines) == 0 && (content[0] == '#' || percents && content[0] == '%'):
			h.comments = append(h.comments[:min(len(h.comments), 1)], line)
		case content[0] != '#' && !(percents && content[0] == '%'):
			h.lines = append(h.lines, line)
		}
	}
	if len(h.lines) == 0 {
		return at
	}
	return h.lines[0].start
}

// findHeader returns the index in h.lines of the first line that isHeader accepts, or -1, and the dialect in which
// it did.
func (h *head) findHeader(d dialect, isHeader func(names []string) bool) (int, dialect) {
	for i, line := range h.lines[:min(len(h.lines), maxTitleLines+1)] {
		var accepted []dialect
		for _, d.delimiter = range h.delimiters {
			if isHeader(d.names(line.text)) {
				accepted = append(accepted, d)
			}
		}
		// A line that ends with a keyword also passes for a header when it is not split at all.
		if len(accepted) > 0 {
			return i, slices.MaxFunc(accepted, func(a, b dialect) int { return slices.Compare(h.fit(a, i), h.fit(b, i)) })
		}
	}
	return -1, d
}

// fit ranks a dialect by the lines that it splits as it does the header, and then by the header's fields.
func (h *head) fit(d dialect, header int) []int {
	width, alike := len(d.names(h.lines[header].text)), 0
	for _, line := range h.lines[header:] {
		if width > 1 && len(d.names(line.text)) == width {
			alike++
		}
	}
	return []int{alike, width}
}

// restoreHeader takes back from the comments a header whose first column is called #, as a spreadsheet's often is.
func (h *head) restoreHeader(d dialect, isHeader func(names []string) bool) {
	if i, _ := h.findHeader(d, isHeader); i >= 0 {
		return
	}
	for _, line := range h.comments {
		for _, d.delimiter = range h.delimiters {
			if names := d.names(line.text); len(names) > 1 && !strings.ContainsAny(names[0], " \t") && isHeader(names) {
				h.lines, h.comments = slices.Insert(h.lines, 0, line), nil
				return
			}
		}
	}
}

// noticeComment tells of a comment above the records of a file with no header that could as well be one of them.
func (f *File) noticeComment(h *head, couldBeRecord func(line []byte) bool) {
	for _, line := range h.comments {
		if text := trimSpace(line.text); text[0] == '#' && len(text) > 1 && text[1] != '#' && text[1] != ' ' && couldBeRecord(text) {
			f.noticef(line.start.line, "skipped %s as a comment, like each line that starts with # above the first record; "+
				"if it is a record, put a header above it", show(line.text))
			return
		}
	}
}

// skipTitle moves the file's start below the header, which is h.lines[header]. A line above it that could be a
// record is never dropped: the start stays there, and that line is returned.
func (f *File) skipTitle(h *head, header int, couldBeRecord func(line []byte) bool) *headLine {
	for i, line := range h.lines[:header] {
		if couldBeRecord(line.text) {
			f.start = line.start
			return &h.lines[i]
		}
		f.noticef(line.start.line, "skipped %s as a title above the header", show(line.text))
	}
	f.start = h.lines[header].end
	return nil
}

func (f *File) ambiguousTitle(line *headLine) error {
	return f.errorf(line.start.line, "%s is above the header but could be a record; move it down, or start it with # if it is a title", show(line.text))
}
