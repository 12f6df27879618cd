package format

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// ByteOrderMark is U+FEFF in UTF-8.
const ByteOrderMark = "\ufeff"

// LookupEncoding returns nil for UTF-8, which is validated rather than decoded.
func LookupEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	enc, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if err != nil || enc == encoding.Replacement {
		return nil, Usagef("--encoding %q: expected a name such as utf-8, utf-16le, windows-1252, shift_jis or gbk", name)
	}
	if enc == unicode.UTF8 {
		return nil, nil
	}
	return enc, nil
}

// ValidText reports whether text is UTF-8, and was valid in the encoding that it was converted from.
func ValidText(text []byte, transcoded bool) bool {
	return utf8.Valid(text) && !(transcoded && bytes.Contains(text, []byte("\ufffd")))
}

func CountLines(text []byte, lineEnd byte) int64 { return int64(bytes.Count(text, []byte{lineEnd})) }

// WholeLines returns the length of the lines at the start of text that have their line end.
func WholeLines(text []byte, lineEnd byte) int { return bytes.LastIndexByte(text, lineEnd) + 1 }

// CutLine splits text after its first line.
func CutLine(text []byte, lineEnd byte) (line, rest []byte) {
	if end := bytes.IndexByte(text, lineEnd); end >= 0 {
		return TrimLine(text[:end]), text[end+1:]
	}
	return TrimLine(text), nil
}

// TrimLine removes what is left of a line end, and the byte-order mark that joining files leaves at a line's start.
func TrimLine(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\r' || line[len(line)-1] == '\n') {
		line = line[:len(line)-1]
	}
	for len(line) > 0 && (line[0] == '\r' || line[0] == '\n') {
		line = line[1:]
	}
	if len(line) >= len(ByteOrderMark) && string(line[:len(ByteOrderMark)]) == ByteOrderMark {
		return line[len(ByteOrderMark):]
	}
	return line
}
