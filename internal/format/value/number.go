package value

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"jgload/schema"
)

// MaxInteger is by type, for those that IsInteger accepts.
var MaxInteger = [...]int64{
	schema.Byte: math.MaxInt8, schema.Short: math.MaxInt16, schema.Integer: math.MaxInt32, schema.Long: math.MaxInt64,
}

// IsInteger reports whether a type is Byte, Short, Integer or Long.
func IsInteger(t schema.Type) bool { return t >= schema.Byte && t <= schema.Long }

func IsDigit(c byte) bool { return c-'0' <= 9 }

// EachByte and HighBits are for looking at eight bytes at once.
const (
	EachByte = 0x0101010101010101
	HighBits = 0x80 * EachByte
)

// LeadingDigits reads the digits at the start of text, but no more than the 18 that always fit. It takes the first
// eight in one step, as a loop would mispredict the end of nearly every number.
func LeadingDigits(text []byte) (n int64, size int) {
	if cap(text) >= 8 {
		w := binary.LittleEndian.Uint64(text[:8]) ^ '0'*EachByte
		notDigits := (w + (0x80-10)*EachByte | w) & HighBits
		size = min(bits.TrailingZeros64(notDigits)/8, len(text))
		w <<= uint(64 - 8*size)
		w = (w * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		n = int64(w * (10000<<32 + 1) >> 32)
		if size < 8 {
			return n, size
		}
	}
	for limit := min(len(text), 18); size < limit && IsDigit(text[size]); size++ {
		n = n*10 + int64(text[size]-'0')
	}
	return n, size
}

func withArticle(t schema.Type) string {
	if t == schema.Integer || t == schema.Instant {
		return "an " + t.String()
	}
	return "a " + t.String()
}

func parseInteger(text []byte, t schema.Type) (int64, error) {
	limit := MaxInteger[t]
	if n, size := LeadingDigits(text); size == len(text) && size > 0 && n <= limit {
		return n, nil
	}
	n, err := strconv.ParseInt(Borrow(text), 10, 64)
	if err != nil || n > limit || n < -limit-1 {
		return 0, fmt.Errorf("expected %s: a whole number from %d to %d, in plain digits", withArticle(t), -limit-1, limit)
	}
	return n, nil
}

func (p *Parser) parseFloat(text []byte, t schema.Type) (float64, error) {
	bitSize := 64
	if t == schema.Float {
		bitSize = 32
	}
	number := text
	if p.DecimalComma {
		if bytes.IndexByte(text, '.') >= 0 {
			return 0, fmt.Errorf("expected a %s without a point, as --decimal-comma is set", t)
		}
		if comma := bytes.IndexByte(text, ','); comma >= 0 {
			start := len(p.Scratch)
			p.Scratch = append(p.Scratch, text...)
			number = p.Scratch[start:]
			number[comma] = '.'
		}
	}
	x, err := parseDecimal(number, bitSize)
	switch {
	case err == nil:
		return x, nil
	case err == strconv.ErrRange:
		return 0, fmt.Errorf("expected a number within the range of a %s", t)
	case IsAnyOf(text, "NaN"):
		return math.Float64frombits(0x7ff8 << 48), nil // Java's NaN; math.NaN has other bits
	case IsAnyOf(text, "Infinity", "+Infinity"):
		return math.Inf(1), nil
	case IsAnyOf(text, "-Infinity"):
		return math.Inf(-1), nil
	case !p.DecimalComma && bytes.IndexByte(text, ',') >= 0:
		return 0, fmt.Errorf("expected a %s without thousands separators; if the comma is the decimal mark, say so with --decimal-comma", t)
	}
	return 0, fmt.Errorf("expected a %s: a decimal number, NaN or Infinity", t)
}

// parseDecimal is strconv.ParseFloat without hexadecimal, underscores, words, or a silent underflow to zero.
func parseDecimal(text []byte, bitSize int) (float64, error) {
	nonzero, exponent := false, false
	for _, c := range text {
		switch {
		case IsDigit(c):
			nonzero = nonzero || c != '0' && !exponent
		case c == 'e' || c == 'E':
			exponent = true
		case c != '.' && c != '-' && c != '+':
			return 0, strconv.ErrSyntax
		}
	}
	x, err := strconv.ParseFloat(Borrow(text), bitSize)
	switch {
	case math.IsInf(x, 0), err == nil && x == 0 && nonzero:
		return 0, strconv.ErrRange
	case err != nil:
		return 0, strconv.ErrSyntax
	}
	return x, nil
}
