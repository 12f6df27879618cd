package format

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"jgload/parsers"
)

// noQuote is no part of any valid text.
const noQuote = 0xff

// Marks are the characters that the options allow between and around fields.
type Marks struct {
	Delimiters []byte // that a file may be using, the likeliest first
	Quote      byte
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

func parseQuote(option string) (byte, error) {
	switch option {
	case "":
		return '"', nil
	case "none":
		return noQuote, nil
	}
	return ParseMark("--quote", option)
}

func parseDelimiters(option string, quote byte) ([]byte, error) {
	if option == "" {
		return []byte(strings.ReplaceAll(",\t;|", string(rune(quote)), "")), nil
	}
	delimiter, err := ParseMark("--delimiter", option)
	if err == nil && delimiter == quote {
		err = Usagef("--delimiter %q: expected a character other than the quote", option)
	}
	return []byte{delimiter}, err
}

// ParseMark reads a flag's one character, also in the spellings of neo4j-admin: TAB, \t, U+007C and the decimal \124.
func ParseMark(flag, text string) (byte, error) {
	var err error
	mark := uint64(text[0])
	switch lower := strings.ToLower(text); {
	case len(text) == 1:
	case lower == "tab" || lower == `\t`:
		mark = '\t'
	case lower == "space":
		mark = ' '
	case strings.HasPrefix(lower, "u+"), strings.HasPrefix(lower, `\u`):
		mark, err = strconv.ParseUint(text[2:], 16, 8)
	case text[0] == '\\':
		mark, err = strconv.ParseUint(text[1:], 10, 8)
	default:
		err = strconv.ErrSyntax
	}
	c := rune(mark)
	if err != nil || c >= utf8.RuneSelf || unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("\x00\r\n", c) {
		return 0, Usagef("%s %q: expected tab, space, or one ASCII character that is no letter or digit, as itself or as U+001F", flag, text)
	}
	return byte(mark), nil
}
