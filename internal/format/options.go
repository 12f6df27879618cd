package format

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	defaultChunkSize = 1 << 20
	// maxRecordSize bounds the memory that a runaway quote or a file without line ends can take.
	maxRecordSize = 16 << 20
	// maxValues bounds the memory of one record, whose values take far more room once parsed than as text.
	maxValues = 100_000
	// maxDepth bounds the nesting of JSON and XML.
	maxDepth = 100
	// maxColumns stops a file whose property names are data.
	maxColumns = 10_000
	// noQuote is no part of any valid text.
	noQuote = 0xff
)

func chunkSize(o Options) int {
	if o.ChunkSize <= 0 {
		return defaultChunkSize
	}
	return min(o.ChunkSize, maxRecordSize)
}

// delimiters returns the delimiters that a file may be using, the likeliest first.
func delimitersOf(o Options, quote byte) ([]byte, error) {
	if o.Delimiter == "" {
		return []byte(strings.ReplaceAll(",\t;|", string(rune(quote)), "")), nil
	}
	d, err := parseMark("--delimiter", o.Delimiter)
	if err == nil && d == quote {
		err = usagef("--delimiter %q: expected a character other than the quote", o.Delimiter)
	}
	return []byte{d}, err
}

func quoteOf(o Options) (byte, error) {
	switch o.Quote {
	case "":
		return '"', nil
	case "none":
		return noQuote, nil
	}
	return parseMark("--quote", o.Quote)
}

// parseMark also reads the spellings of neo4j-admin: TAB, \t, U+007C and the decimal \124.
func parseMark(flag, text string) (byte, error) {
	mark, err := uint64(text[0]), error(nil)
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
	if c := rune(mark); err != nil || c >= utf8.RuneSelf || unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("\x00\r\n", c) {
		return 0, usagef("%s %q: expected tab, space, or one ASCII character that is no letter or digit, as itself or as U+001F", flag, text)
	}
	return byte(mark), nil
}
