package format

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"jgload/parsers"
)

// noQuote is no part of any valid text.
const noQuote = -1

// Marks are the characters that the options allow between and around fields.
type Marks struct {
	Delimiters []rune // that a file may be using, the likeliest first
	Quote      rune
	Backslash  bool // inside quotes, it escapes a quote or a backslash
}

// NewMarks returns a *parsers.UsageError for a wrong option.
func NewMarks(opt parsers.Options) (Marks, error) {
	quote, err := parseQuote(opt.Quote)
	if err != nil {
		return Marks{}, err
	}
	delimiters, err := parseDelimiters(opt.Delimiter, quote)
	return Marks{Delimiters: delimiters, Quote: quote, Backslash: opt.BackslashEscapes}, err
}

func parseQuote(option string) (rune, error) {
	switch option {
	case "":
		return '"', nil
	case "none":
		return noQuote, nil
	}
	return ParseMark("--quote", option)
}

func parseDelimiters(option string, quote rune) ([]rune, error) {
	if option == "" {
		return []rune(strings.ReplaceAll(",\t;|", string(quote), "")), nil
	}
	delimiter, err := ParseMark("--delimiter", option)
	if err == nil && delimiter == quote {
		err = Usagef("--delimiter %q: expected a character other than the quote", option)
	}
	return []rune{delimiter}, err
}

// ParseMark reads a flag's one character, also in the spellings of neo4j-admin: TAB, \t, U+007C and the decimal \124.
func ParseMark(flag, text string) (rune, error) {
	mark := readMark(text)
	isWordPart := mark < utf8.RuneSelf && (unicode.IsLetter(mark) || unicode.IsDigit(mark))
	if !utf8.ValidRune(mark) || isWordPart || strings.ContainsRune("\x00\r\n\ufffd"+ByteOrderMark, mark) {
		return 0, Usagef("%s %q: expected tab, space, or one character other than A to Z and 0 to 9, as itself or as U+001F", flag, text)
	}
	return mark, nil
}

// readMark returns utf8.RuneError for a text that spells no character.
func readMark(text string) rune {
	first, size := utf8.DecodeRuneInString(text)
	var code uint64
	err := strconv.ErrSyntax
	switch lower := strings.ToLower(text); {
	case size == len(text):
		return first
	case lower == "tab" || lower == `\t`:
		return '\t'
	case lower == "space":
		return ' '
	case strings.HasPrefix(lower, "u+"), strings.HasPrefix(lower, `\u`):
		code, err = strconv.ParseUint(text[2:], 16, 31)
	case first == '\\':
		code, err = strconv.ParseUint(text[1:], 10, 31)
	}
	if err != nil {
		return utf8.RuneError
	}
	return rune(code)
}

// IsWide reports whether a mark takes more than one byte. The short cuts that look at single bytes do not work with it.
func IsWide(mark rune) bool { return mark >= utf8.RuneSelf }

// MarkSize is the number of bytes in a mark.
func MarkSize(mark rune) int {
	if IsWide(mark) {
		return utf8.RuneLen(mark)
	}
	return 1
}

// StartsWithMark reports whether the first character of text is the mark.
func StartsWithMark(text []byte, mark rune) bool {
	if IsWide(mark) {
		return startsWithWide(text, mark)
	}
	return len(text) > 0 && rune(text[0]) == mark
}

func startsWithWide(text []byte, mark rune) bool {
	first, _ := utf8.DecodeRune(text)
	return first == mark
}

// IndexMark returns where the first mark in text starts, or else the length of text.
func IndexMark(text []byte, mark rune) int {
	var i int
	if uint32(mark) < utf8.RuneSelf {
		i = bytes.IndexByte(text, byte(mark))
	} else {
		i = bytes.IndexRune(text, mark)
	}
	if i < 0 {
		return len(text)
	}
	return i
}
