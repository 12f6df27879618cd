package element

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"jgload/internal/format/value"
)

var xmlEntities = map[string]string{"amp": "&", "lt": "<", "gt": ">", "quot": `"`, "apos": "'"}

// Reference reads a character that XML or GML writes as &#233;, &#xe9; or &name;. The names are XML's five and those
// given. The size is 0 unless text starts with such a reference.
func Reference(text []byte, names map[string]string) (r rune, size int) {
	r, size = oneReference(text, names)
	if utf16.IsSurrogate(r) { // Java writes each half of a character beyond U+FFFF
		low, more := oneReference(text[size:], nil)
		r = utf16.DecodeRune(r, low)
		size += more
		if r == utf8.RuneError {
			return 0, 0
		}
	}
	return r, size
}

func oneReference(text []byte, names map[string]string) (r rune, size int) {
	const longest = 64 // a number may start with zeros
	size = bytes.IndexByte(text[:min(len(text), longest)], ';') + 1
	if size < len("&a;") || text[0] != '&' {
		return 0, 0
	}
	name := text[1 : size-1]
	digits, isNumber := bytes.CutPrefix(name, []byte("#"))
	if !isNumber {
		character, known := xmlEntities[string(name)]
		if !known {
			character, known = names[string(name)]
		}
		if !known {
			return 0, 0
		}
		r, _ = utf8.DecodeRuneInString(character)
		return r, size
	}
	base := 10
	if len(digits) > 0 && (digits[0] == 'x' || digits[0] == 'X') {
		base, digits = 16, digits[1:]
	}
	n, err := strconv.ParseUint(value.Borrow(digits), base, 32)
	if err != nil || n > utf8.MaxRune {
		return 0, 0
	}
	return rune(n), size
}
