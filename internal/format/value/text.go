package value

import (
	"bytes"
	"unsafe"
)

// IsSpace reports whether c is a space or a tab.
func IsSpace(c byte) bool { return c == ' ' || c == '\t' }

// TrimSpace drops the spaces and tabs around text.
func TrimSpace(text []byte) []byte {
	for len(text) > 0 && IsSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && IsSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// IsAnyOf reports whether text is one of the words, in any case.
func IsAnyOf(text []byte, words ...string) bool {
	for _, w := range words {
		if len(text) == len(w) && bytes.EqualFold(text, []byte(w)) {
			return true
		}
	}
	return false
}

// Borrow spares a copy when text goes to a function that does not keep it.
func Borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
