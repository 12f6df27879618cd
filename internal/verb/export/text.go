package export

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/schema"
)

// appendText appends a value as Java reads it: a time in ISO 8601, and a Geoshape as well-known text.
func (w *writer) appendText(ctx context.Context, dst []byte, key *archive.Key, bare []byte) ([]byte, error) {
	v, exact := janus.ReadValue(key.Type, bare)
	switch key.Type {
	case schema.String, schema.Character:
		if !exact || utf16.IsSurrogate(rune(v.Int)) {
			w.noticeOnce("%q has text that is not Unicode, such as half of a surrogate pair, for which U+FFFD is written", key.Name)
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
		if !exact {
			return w.appendShape(ctx, dst, key, bare)
		}
		return fmt.Appendf(dst, "POINT (%s %s)", strconv.FormatFloat(v.Lon, 'f', -1, 64), strconv.FormatFloat(v.Float, 'f', -1, 64)), nil
	}
	return strconv.AppendInt(dst, v.Int, 10), nil
}

// appendShape asks the server, whose geometry library made the bytes.
func (w *writer) appendShape(ctx context.Context, dst []byte, key *archive.Key, bare []byte) ([]byte, error) {
	text, err := w.Server.ShapeText(ctx, bare)
	if err != nil {
		return nil, fmt.Errorf("having JanusGraph Server spell a shape of %q: %w", key.Name, err)
	}
	return append(dst, text...), nil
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
	if t = t.UTC(); t.Year() > 9999 {
		dst = append(dst, '+')
	}
	fraction := ".000000000"
	for n := t.Nanosecond(); n%1000 == 0 && fraction != "."; n /= 1000 {
		fraction = fraction[:len(fraction)-3]
	}
	return t.AppendFormat(dst, "2006-01-02T15:04:05"+strings.TrimSuffix(fraction, ".")+"Z")
}

// noticeStrings names the keys in use whose type a format lacks.
func (w *writer) noticeStrings(format string, lacks func(schema.Type) bool) {
	for i, key := range w.vertices.Keys {
		if (key.Used || key.Meta || w.edges.Keys[i].Used) && lacks(key.Type) {
			w.noticeOnce("%s has no %s, so %q is written as a string", format, key.Type, key.Name)
		}
	}
}
