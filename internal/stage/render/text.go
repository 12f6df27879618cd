package render

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/archive"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// speller turns values into text, and tells the user what that loses. It is safe for concurrent use.
type speller struct {
	to   Output
	said sync.Map
}

func (s *speller) noticeOnce(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, said := s.said.LoadOrStore(text, true); !said {
		s.to.Notice(text)
	}
}

// noticeStrings names the keys whose type a format lacks.
func (s *speller) noticeStrings(keys []archive.Key, format string, lacks func(schema.Type) bool) {
	for _, key := range keys {
		if lacks(key.Type) {
			s.noticeOnce("%s has no %s, so %q is written as a string", format, key.Type, key.Name)
		}
	}
}

// noticeMeta names the keys that are meta-properties, for a format that has none.
func (s *speller) noticeMeta(keys []archive.Key, format string) {
	for _, key := range keys {
		if key.Meta {
			s.noticeOnce("%s has no meta-properties, so %q is left out where it is one", format, key.Name)
		}
	}
}

// appendText is appendValueText that tells of what is not exact.
func (s *speller) appendText(dst []byte, key *archive.Key, bare []byte) ([]byte, error) {
	dst, isExact := appendValueText(dst, key.Type, bare)
	switch {
	case isExact:
	case key.Type == schema.Geoshape:
		return nil, fmt.Errorf("reading a shape of %q: %w", key.Name, janus.ErrMalformed)
	default:
		s.noticeOnce("%q has text that is not Unicode, such as half of a surrogate pair, for which U+FFFD is written", key.Name)
	}
	return dst, nil
}

// appendScalar is appendText for readers that guess types, to whom a Float or a Double must not look like an integer.
func (s *speller) appendScalar(dst []byte, key *archive.Key, bare []byte) ([]byte, error) {
	start := len(dst)
	dst, err := s.appendText(dst, key, bare)
	if (key.Type == schema.Float || key.Type == schema.Double) && !bytes.ContainsAny(dst[start:], ".eNI") {
		dst = append(dst, ".0"...)
	}
	return dst, err
}

// appendJSONArray has numbers and Booleans bare, and all else as strings. That includes NaN and the infinities.
func (s *speller) appendJSONArray(dst []byte, key *archive.Key, values [][]byte) (_ []byte, err error) {
	dst = append(dst, '[')
	for _, bare := range values {
		start := len(dst)
		dst, err = s.appendScalar(dst, key, bare)
		if err != nil {
			return nil, err
		}
		if end := len(dst); key.Type != schema.Boolean && !value.IsNumber(key.Type) || bytes.ContainsAny(dst[start:], "NI") {
			dst, _ = jsontext.AppendQuote(dst, dst[start:end:end])
			dst = slices.Delete(dst, start, end)
		}
		dst = append(dst, ',')
	}
	dst[len(dst)-1] = ']'
	return dst, nil
}

// appendValueText appends a value as Java reads it: a time in ISO 8601, and a Geoshape as well-known text.
func appendValueText(dst []byte, t schema.Type, bare []byte) (_ []byte, isExact bool) {
	switch t {
	case schema.String:
		return janus.AppendString(dst, bare)
	case schema.UUID:
		return append(dst, janus.Text(t, bare)...), true
	case schema.Geoshape:
		dst, err := janus.AppendShapeText(dst, bare)
		return dst, err == nil
	}
	v, _ := janus.ReadValue(t, bare)
	switch t {
	case schema.Character:
		return utf8.AppendRune(dst, rune(v.Int)), !utf16.IsSurrogate(rune(v.Int))
	case schema.Boolean:
		return strconv.AppendBool(dst, v.Int != 0), true
	case schema.Float:
		return appendFloat(dst, v.Float, 32), true
	case schema.Double:
		return appendFloat(dst, v.Float, 64), true
	case schema.Date:
		return appendTime(dst, time.UnixMilli(v.Int)), true
	case schema.Instant:
		return appendTime(dst, time.Unix(v.Int, int64(v.Nanos))), true
	}
	return strconv.AppendInt(dst, v.Int, 10), true
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f == 0 && math.Signbit(f): // JSON readers take -0 for a whole number, and drop its sign
		return append(dst, "-0.0"...)
	}
	return strconv.AppendFloat(dst, f, 'g', -1, bits)
}

// appendTime writes a fraction in groups of three digits, as Java does.
func appendTime(dst []byte, t time.Time) []byte {
	t = t.UTC()
	if t.Year() > 9999 {
		dst = append(dst, '+')
	}
	dst = t.AppendFormat(dst, time.RFC3339) // which has a quick path of its own
	nanos := t.Nanosecond()
	if nanos == 0 {
		return dst
	}
	unit := 1_000_000_000
	for nanos%1000 == 0 {
		nanos /= 1000
		unit /= 1000
	}
	point := len(dst) - 1
	dst = strconv.AppendInt(dst[:point], int64(unit+nanos), 10) // the leading 1 keeps the zeros after it
	dst[point] = '.'
	return append(dst, 'Z')
}
