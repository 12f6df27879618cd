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

// IsNumber reports whether a type is an integer, Float or Double.
func IsNumber(t schema.Type) bool { return t >= schema.Byte && t <= schema.Double }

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

// LeadingPlainNumber is LeadingDigits for a number that is not padded, and that both t and a Double hold. Else the size is 0.
func LeadingPlainNumber(text []byte, t schema.Type) (n int64, size int) {
	n, size = LeadingDigits(text)
	if size > doubleDigits || n > MaxInteger[t] || size > 1 && text[0] == '0' {
		return 0, 0
	}
	return n, size
}

func withArticle(t schema.Type) string {
	if t == schema.Integer || t == schema.Instant {
		return "an " + t.String()
	}
	return "a " + t.String()
}

func (p *Parser) parseInteger(text []byte, t schema.Type) (int64, error) {
	limit := MaxInteger[t]
	if n, size := LeadingDigits(text); size == len(text) && size > 0 && n <= limit {
		return n, nil
	}
	n, ok := p.readWhole(text)
	if !ok || n > limit || n < -limit-1 {
		return 0, fmt.Errorf("expected %s: a whole number from %d to %d", withArticle(t), -limit-1, limit)
	}
	return n, nil
}

// readWhole also takes 4.0, as pandas writes it, and 1e+05, as R does. It takes neither 4.000, which may be thousands,
// nor 1.23457E+11, to which a spreadsheet cuts a long number.
func (p *Parser) readWhole(text []byte) (int64, bool) {
	n, ok := readNumeral(text, p.decimalMark())
	if !ok || len(n.whole) == 0 {
		return 0, false
	}
	if n.exponent != nil {
		x, err := p.parseFloat(text, schema.Double)
		return int64(x), err == nil && x == math.Trunc(x) && math.Abs(x) < 1e11 && n.size() <= doubleDigits
	}
	if n.hasMark {
		if len(n.fraction) == 3 || !allZeros(n.fraction) {
			return 0, false
		}
		text = text[:len(text)-len(n.fraction)-1]
	}
	whole, err := strconv.ParseInt(Borrow(text), 10, 64)
	return whole, err == nil
}

func (n *Notation) decimalMark() byte {
	if n.DecimalComma {
		return ','
	}
	return '.'
}

func (p *Parser) parseFloat(text []byte, t schema.Type) (float64, error) {
	n, ok := readNumeral(text, p.decimalMark())
	if !ok {
		if x, ok := parseNonFinite(text); ok {
			return x, nil
		}
		return 0, p.notANumber(text, t)
	}
	if p.DecimalComma && n.hasMark {
		start := len(p.Scratch)
		p.Scratch = append(p.Scratch, text...)
		text = p.Scratch[start:]
		text[bytes.IndexByte(text, ',')] = '.'
	}
	bitSize := 64
	if t == schema.Float {
		bitSize = 32
	}
	x, err := strconv.ParseFloat(Borrow(text), bitSize)
	switch {
	case err != nil || x == 0 && !(allZeros(n.whole) && allZeros(n.fraction)):
		return 0, fmt.Errorf("expected a number within the range of a %s", t)
	case !p.Lossy && losesDigits(&n, text, x, t):
		return 0, lossError(t)
	}
	return x, nil
}

// losesDigits lets a Double round a fraction, since no type holds more of it.
func losesDigits(n *numeral, text []byte, x float64, t schema.Type) bool {
	if t == schema.Double {
		return n.isWhole() && !n.isKeptByDouble(x)
	}
	if n.size() <= floatDigits {
		return false
	}
	precise, _ := strconv.ParseFloat(Borrow(text), 64)
	return !isKeptByFloat(precise, x)
}

func lossError(t schema.Type) error {
	return fmt.Errorf("expected no more digits than a %s keeps, as that is the property's type; "+
		"choose another, with --rename OLD=NEW if the graph has the property, or round with --lossy", t)
}

func parseNonFinite(text []byte) (float64, bool) {
	switch {
	case IsAnyOf(text, "NaN"):
		return math.Float64frombits(0x7ff8 << 48), true // Java's NaN; math.NaN has other bits
	case !IsAnyOf(trimSign(text), "Inf", "Infinity"):
		return 0, false
	case text[0] == '-':
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

func (p *Parser) notANumber(text []byte, t schema.Type) error {
	switch {
	case p.DecimalComma && bytes.IndexByte(text, '.') >= 0:
		return fmt.Errorf("expected a %s without a point, as the comma is the decimal mark", t)
	case !p.DecimalComma && bytes.IndexByte(text, ',') >= 0:
		return fmt.Errorf("expected a %s without thousands separators; if the comma is the decimal mark, say so with --decimal-comma", t)
	}
	return fmt.Errorf("expected a %s: a decimal number, NaN or Infinity", t)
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
