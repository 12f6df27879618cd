package csv

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// keyLooks is what the keys in the first rows of a table have in common. It tells a key from a stray piece of text.
type keyLooks struct {
	count      int
	traits     traits // that any key has
	words      int    // the most
	size       int    // the greatest
	lacksDigit bool   // some key has none
}

// traits has a bit for each ASCII sign, at its code, and the bits below in the place of control characters.
type traits [2]uint64

const (
	startsUpper = iota
	startsLower
	hasLowerWord // after the first word, as a sentence has and a name has not
	hasLetter
	hasWideSign
)

// nameSigns may be in any name of several words.
var nameSigns = traitsOf([]byte("A a.'’-&"))

func (t *traits) set(bit rune)     { t[bit/64] |= 1 << (bit % 64) }
func (t traits) has(bit rune) bool { return t[bit/64]&(1<<(bit%64)) != 0 }

func (t traits) with(other traits) traits { return traits{t[0] | other[0], t[1] | other[1]} }

func traitsOf(text []byte) (t traits) {
	previous := ' '
	for i, r := range string(text) {
		switch {
		case unicode.IsLetter(r):
			t.set(hasLetter)
		case r >= utf8.RuneSelf:
			t.set(hasWideSign)
		case r > ' ' && !unicode.IsDigit(r):
			t.set(r)
		}
		switch {
		case i == 0 && unicode.IsUpper(r):
			t.set(startsUpper)
		case i == 0 && unicode.IsLower(r):
			t.set(startsLower)
		case previous == ' ' && unicode.IsLower(r):
			t.set(hasLowerWord)
		}
		previous = r
	}
	return t
}

func (k *keyLooks) add(key []byte) {
	if len(key) == 0 {
		return
	}
	k.count++
	k.traits = k.traits.with(traitsOf(key))
	k.words = max(k.words, countWords(key))
	k.size = max(k.size, len(key))
	k.lacksDigit = k.lacksDigit || !hasDigit(key)
}

func (k *keyLooks) areNumbers() bool { return k.count > 0 && !k.traits.has(hasLetter) }

// allows is the test for a key that has other fields beside it, and may be of a kind that the first rows lack.
func (k *keyLooks) allows(key []byte) bool {
	words := countWords(key)
	switch {
	case !hasLetterOrDigit(key):
		return false
	case k.count == 0:
		return true
	case !k.lacksDigit && !hasDigit(key):
		return false
	case words == 1:
		return true
	}
	known := k.traits.with(nameSigns)
	known.set(startsLower)
	return k.words > 1 && words <= 2*k.words && known.with(traitsOf(key)) == known
}

// matches is the stricter test for a key that is all of its row.
func (k *keyLooks) matches(key []byte) bool {
	if k.count == 0 {
		return hasLetterOrDigit(key) && countWords(key) == 1
	}
	isLong := len(key) > 2*k.size+1 && !hasDigit(key)
	return k.allows(key) && !isLong && k.traits.with(traitsOf(key)) == k.traits
}

// rulesOut is the test for a key in a row that has all its fields. Only a rule or a sentence among one-word keys fails it.
func (k *keyLooks) rulesOut(key []byte) bool {
	words := countWords(key)
	isRule := len(key) > 2 && len(bytes.Trim(key, "-=_*`")) == 0
	isSentence := words > 3 || bytes.Contains(key, []byte(": ")) || words > 1 && (key[0] == '(' || !k.lacksDigit && !hasDigit(key))
	return k.words == 1 && (isRule || isSentence)
}

func countWords(text []byte) int { return bytes.Count(bytes.TrimSpace(text), []byte{' '}) + 1 }

func hasDigit(text []byte) bool { return bytes.ContainsFunc(text, unicode.IsDigit) }

func hasLetterOrDigit(text []byte) bool {
	return hasDigit(text) || bytes.ContainsFunc(text, unicode.IsLetter)
}

// valueKinds says whether a column has numbers, text or both.
type valueKinds uint8

const (
	kindNumber valueKinds = 1 << iota
	kindText
)

func kindOf(text []byte) valueKinds {
	switch {
	case len(text) == 0:
		return 0
	case hasDigit(text) && len(bytes.Trim(text, "0123456789+-.,")) == 0:
		return kindNumber
	}
	return kindText
}

// fitColumns reports whether each field is of a kind that its column has, if that has any.
func fitColumns(fields []Field, columns []valueKinds) bool {
	for i, f := range fields {
		if columns[i] != 0 && kindOf(f.Text)&^columns[i] != 0 {
			return false
		}
	}
	return true
}
