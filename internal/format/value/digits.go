package value

import (
	"bytes"
	"strconv"
)

// A Float and a Double keep any number that has no more significant digits than these.
const (
	floatDigits  = 6
	doubleDigits = 15
)

// numeral is the parts of a decimal number, as it is written.
type numeral struct {
	whole, fraction []byte // the digits before and after the mark
	hasMark         bool
	exponent        []byte // what follows the E, if there is one
}

// cutDigits splits text after the digits at its start.
func cutDigits(text []byte) (digits, rest []byte) {
	end := 0
	for end < len(text) && IsDigit(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

func trimSign(text []byte) []byte {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

// readNumeral also reports whether text is a decimal number with the given mark.
func readNumeral(text []byte, mark byte) (n numeral, ok bool) {
	var rest []byte
	n.whole, rest = cutDigits(trimSign(text))
	n.hasMark = len(rest) > 0 && rest[0] == mark
	if n.hasMark {
		n.fraction, rest = cutDigits(rest[1:])
	}
	if len(n.whole)+len(n.fraction) == 0 {
		return n, false
	}
	if len(rest) == 0 {
		return n, true
	}
	n.exponent = rest[1:]
	digits, after := cutDigits(trimSign(n.exponent))
	return n, rest[0]|0x20 == 'e' && len(digits) > 0 && len(after) == 0
}

func (n *numeral) isWhole() bool { return !n.hasMark && n.exponent == nil }

func allZeros(digits []byte) bool { return len(bytes.TrimLeft(digits, "0")) == 0 }

// size counts the digits before the exponent.
func (n *numeral) size() int { return len(n.whole) + len(n.fraction) }

// significant returns the digits less the zeros at either end, in the buffer.
func (n *numeral) significant(buffer []byte) []byte {
	return bytes.Trim(append(append(buffer[:0], n.whole...), n.fraction...), "0")
}

// isKeptByDouble reports whether x, the nearest Double, can be written with the number's very digits.
func (n *numeral) isKeptByDouble(x float64) bool {
	if n.size() <= doubleDigits {
		return true
	}
	var own, written, other [40]byte
	digits := n.significant(own[:])
	const shortest = -1
	for _, precision := range [...]int{shortest, len(digits) - 1} {
		again, _ := readNumeral(strconv.AppendFloat(written[:0], x, 'e', precision, 64), '.')
		if bytes.Equal(digits, again.significant(other[:])) {
			return true
		}
	}
	return false
}

// isKeptByFloat reports whether the Float that is nearest to x has that value, or is printed so.
func isKeptByFloat(x, nearest float64) bool {
	if nearest == x {
		return true
	}
	var buffer [32]byte
	printed, _ := strconv.ParseFloat(Borrow(strconv.AppendFloat(buffer[:0], nearest, 'e', -1, 32)), 64)
	return printed == x
}

// IsPadded reports whether a number starts with a plus or a needless zero, as a phone number or a postcode does.
func IsPadded(text []byte) bool {
	digits := trimSign(text)
	return len(text) > 0 && text[0] == '+' || len(digits) > 1 && digits[0] == '0' && IsDigit(digits[1])
}

// CutWhole returns what follows the whole number at the start of text, and whether there is one that is not padded.
func CutWhole(text []byte) (rest []byte, ok bool) {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	digits, rest := cutDigits(text)
	return rest, len(digits) == 1 || len(digits) > 1 && digits[0] != '0'
}
