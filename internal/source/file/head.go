package file

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"

	"jgload/internal/format"
	"jgload/internal/format/parquet"
	"jgload/internal/source/file/location"
)

const headSize = 64 << 10

// percentComment tells a comment at the start of a file from a key such as %20.
var percentComment = regexp.MustCompile(`(?i)^\s*%(?:[%\s]|matrixmarket|(?:a?sym|bip)\s)`)

// content is the format.Content of one file, while it is inspected.
type content struct {
	object      location.Object
	empty       format.Head // what the options say of any head
	head        *format.Head
	headOptions format.HeadOptions
}

func (c *content) OpenText(ctx context.Context, body format.Body) (format.TextFile, error) {
	return openText(ctx, c.object, body, false)
}

func (c *content) OpenStored(ctx context.Context) (format.StoredFile, error) {
	return openObject(ctx, c.object)
}

func (c *content) ReadHead(ctx context.Context, opt format.HeadOptions) (*format.Head, error) {
	if c.head != nil && opt == c.headOptions {
		return c.head, nil
	}
	h := c.empty
	s, err := openText(ctx, c.object, h.Body, false)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err := fillHead(&h, s, opt); err != nil {
		return nil, err
	}
	if err := checkIsText(&h); err != nil {
		return nil, err
	}
	h.PlainSize = s.EstimateSize()
	c.head, c.headOptions = &h, opt
	return c.head, nil
}

// fillHead reads on until it has a whole line that is neither blank nor a comment.
func fillHead(h *format.Head, s *stream, opt format.HeadOptions) error {
	h.Transcoded = s.transcoded
	size := headSize
	if !s.compressed && !s.transcoded {
		size = int(min(headSize, s.size+1024)) // a full buffer for each of many small files would keep the garbage collector busy
	}
	for ; ; size *= 2 {
		var err error
		h.Text, err = s.fill(h.Text, size)
		h.LineEnd = findLineEnd(h.Text, h.Quote)
		if err != nil && err != io.EOF {
			return format.ReadError(h.Path, 1+format.CountLines(h.Text, h.LineEnd), err)
		}
		h.Whole = err == io.EOF
		h.Percents = opt.Percents && percentComment.Match(h.Text)
		h.Start = findLines(h)
		if h.Whole || size >= format.MaxRecordSize || len(h.Lines) > 1 || len(h.Lines) == 1 && opt.LongLines {
			break
		}
	}
	if len(h.Lines) == 0 && !h.Whole {
		return h.Errorf(1, "the first %d MiB hold only comments and blank lines", format.MaxRecordSize>>20)
	}
	return nil
}

var errParquet = errors.New("found Parquet, which is read as a table: give its path alone or in a mapping, and not inside gzip or the like")

func checkIsText(h *format.Head) error {
	firstLine, _, _ := bytes.Cut(h.Text, []byte{h.LineEnd})
	switch {
	case parquet.HasMagic(h.Text):
		return h.Errorf(1, "%w", errParquet)
	case len(h.Text) > 262 && string(h.Text[257:262]) == "ustar" && h.Text[256] == 0:
		return h.Errorf(1, "found a tar archive; unpack it, and name the files in it")
	case bytes.IndexByte(firstLine, 0) >= 0:
		return h.Errorf(1, "found a NUL byte: the file is not text, "+
			"or it is UTF-16 without a byte-order mark and needs --encoding utf-16le or utf-16be")
	}
	return nil
}

// findLineEnd returns CR for a file whose first line ends with CR alone, else LF.
func findLineEnd(text []byte, quote rune) byte {
	quoted := false
	for i, c := range text {
		switch {
		case format.StartsWithMark(text[i:], quote):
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

// findLines sets the head's lines and comments. It returns the position of the first line, or else of the end.
func findLines(h *format.Head) format.Position {
	h.Lines, h.Comments = h.Lines[:0], h.Comments[:0]
	padding := " \t\r\n" + string(h.Delimiters)
	at := format.Position{Line: 1}
	for line := range h.AllLines {
		if len(h.Lines) == format.HeadLines {
			break
		}
		at = line.End
		text := bytes.TrimLeft(line.Text, " \t")
		isExcelHint := len(text) == len("sep=;") && bytes.HasPrefix(text, []byte("sep="))
		if len(bytes.Trim(text, padding)) == 0 || isExcelHint {
			continue
		}
		switch isComment := text[0] == '#' || h.Percents && text[0] == '%'; {
		case !isComment:
			h.Lines = append(h.Lines, line)
		case len(h.Lines) == 0:
			h.Comments = append(h.Comments[:min(len(h.Comments), 1)], line)
		}
	}
	if len(h.Lines) == 0 {
		return at
	}
	return h.Lines[0].Start
}
