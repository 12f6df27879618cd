package element

import (
	"bytes"
	"errors"
	"strconv"

	"jgload/internal/format/value"
	"jgload/schema"
)

// NumberType returns Long or Double for a number, by how it is written. For other text, and for a whole number that no
// Long holds, it returns String.
func NumberType(text []byte) schema.Type {
	unsigned := text
	if len(text) > 0 && (text[0] == '+' || text[0] == '-') {
		unsigned = text[1:]
	}
	switch {
	case value.IsAnyOf(unsigned, "inf", "infinity") || value.IsAnyOf(text, "nan"):
		return schema.Double
	case len(unsigned) == 0 || len(bytes.TrimLeft(unsigned, "0123456789.eE+-")) > 0:
		return schema.String
	case len(bytes.TrimLeft(unsigned, "0123456789")) == 0:
		if _, err := strconv.ParseInt(value.Borrow(text), 10, 64); err != nil {
			return schema.String
		}
		return schema.Long
	}
	if _, err := strconv.ParseFloat(value.Borrow(text), 64); errors.Is(err, strconv.ErrSyntax) {
		return schema.String
	}
	return schema.Double
}

// isBeyondLong reports whether text is a whole number that no Long holds.
func isBeyondLong(text []byte) bool {
	digits := bytes.TrimPrefix(text, []byte("-"))
	return len(digits) >= len("9223372036854775808") && len(bytes.TrimLeft(digits, "0123456789")) == 0 && NumberType(text) != schema.Long
}
