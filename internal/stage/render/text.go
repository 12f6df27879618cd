package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"jgload/internal/archive"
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

// appendText appends a value as Java reads it: a time in ISO 8601, and a Geoshape as well-known text.
func (s *speller) appendText(dst []byte, key *archive.Key, bare []byte) ([]byte, error) {
	v, exact := janus.ReadValue(key.Type, bare)
	switch key.Type {
	case schema.String, schema.Character:
		if !exact || utf16.IsSurrogate(rune(v.Int)) {
			s.noticeOnce("%q has text that is not Unicode, such as half of a surrogate pair, for which U+FFFD is written", key.Name)
		}
		if key.Type == schema.Character {
			return utf8.AppendRune(dst, rune(v.Int)), nil
		}
		return append(dst, v.Bytes...), nil
	case schema.Boolean:
		return strconv.AppendBool(dst, v.Int != 0), nil
	case schema.Float:
		return appendFloat(dst, v.Float, 32), nil
	case schema.Double:
		return appendFloat(dst, v.Float, 64), nil
	case schema.Date:
		return appendTime(dst, time.UnixMilli(v.Int)), nil
	case schema.Instant:
		return appendTime(dst, time.Unix(v.Int, int64(v.Nanos))), nil
	case schema.UUID:
		return append(dst, janus.Text(key.Type, bare)...), nil
	case schema.Geoshape:
		text, err := janus.AppendShapeText(dst, bare)
		if err != nil {
			return nil, fmt.Errorf("reading a shape of %q: %w", key.Name, err)
		}
		return text, nil
	}
	return strconv.AppendInt(dst, v.Int, 10), nil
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
	fraction := ".000000000"
	for n := t.Nanosecond(); n%1000 == 0 && fraction != "."; n /= 1000 {
		fraction = fraction[:len(fraction)-3]
	}
	return t.AppendFormat(dst, "2006-01-02T15:04:05"+strings.TrimSuffix(fraction, ".")+"Z")
}
