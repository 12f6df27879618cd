package document

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/janus"
	"jgload/schema"
)

// appendValue writes a bare value in its canonical spelling, which is the one that appendCanonical gives.
func (f *field) appendValue(dst, bare []byte) (_ []byte, isCovered bool) {
	if f.key.Type == schema.String {
		start := len(dst)
		dst, isCovered = janus.AppendString(append(dst, '"'), bare)
		return quoteFrom(dst, start), isCovered
	}
	v, exact := janus.ReadValue(f.key.Type, bare)
	switch v.Type {
	case schema.Boolean:
		return strconv.AppendBool(dst, v.Int != 0), true
	case schema.Float, schema.Double:
		return appendDouble(dst, v.Float), true
	case schema.Date, schema.Instant:
		millis, fits := Millis(&v)
		return appendDate(dst, millis), fits
	case schema.UUID:
		return appendUUID(dst, v.Bytes), true
	case schema.Geoshape:
		s, err := v.Shape()
		if err != nil || !exact {
			return dst, false
		}
		return f.appendShape(dst, s)
	}
	return strconv.AppendInt(dst, v.Int, 10), true
}

// quoteFrom completes a string, of which dst has the opening quote at start and then the plain text.
func quoteFrom(dst []byte, start int) []byte {
	text := dst[start+1:]
	if !slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c == '"' || c == '\\' }) {
		return append(dst, '"')
	}
	end := len(dst)
	dst, _ = jsontext.AppendQuote(dst, text) // it mends what is not UTF-8
	return append(dst[:start], dst[end:]...)
}

// appendDouble writes a number that Java reads as a Double. Like JanusGraph, it puts the others in quotes.
func appendDouble(dst []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(x, -1):
		return append(dst, `"-Infinity"`...)
	case x != 0 && (math.Abs(x) < 1e-6 || math.Abs(x) >= 1e15):
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, x, 'f', -1, 64)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

func appendUUID(dst, id []byte) []byte {
	dst = hex.AppendEncode(append(dst, '"'), id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), group)
	}
	return append(dst, '"')
}
