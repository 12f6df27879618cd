package format

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"
)

func usagef(format string, args ...any) error {
	return &UsageError{Message: fmt.Sprintf(format, args...)}
}

var (
	errEncoding   = errors.New("expected valid text; unless the file is UTF-8, name its encoding with --encoding, such as windows-1252")
	errEmptyKey   = errors.New("expected a key, which cannot be empty")
	errManyValues = fmt.Errorf("expected at most %d values in one record, the limit", maxValues)
	errNullKey    = errors.New("expected a key, but --null says that this is no value")
)

// show quotes the user's text for a message, shortened if it is long.
func show(text []byte) string {
	const limit = 80
	if len(text) <= limit {
		return strconv.Quote(string(text))
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("%q... (%d bytes)", text[:end], len(text))
}

// columnError describes a bad value in the column with the given index, from 0.
func columnError(index int, name string, value []byte, cause error) error {
	return fmt.Errorf("column %d (%s): found %s, %w", index+1, name, show(value), cause)
}
