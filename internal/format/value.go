package format

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"jgload/schema"
)

// notation is how a file writes its values.
type notation struct {
	decimalComma bool
	null         []string
	dates        dateFormat
	zone         *time.Location
}

func newNotation(opt Options) (n notation, err error) {
	n.decimalComma, n.null = opt.DecimalComma, opt.Null
	if n.dates, err = newDateFormat(opt.DateFormat); err != nil {
		return n, err
	}
	n.zone, err = lookupZone(opt.TimeZone)
	return n, err
}

func (n *notation) isNull(text []byte) bool {
	for _, null := range n.null {
		if string(text) == null {
			return true
		}
	}
	return false
}

// reset clears v in place. A composite literal would be built on the stack and copied, which stalls the hot loops.
func reset(v *schema.Value, t schema.Type) *schema.Value {
	*v = schema.Value{}
	v.Type = t
	return v
}

func sameValue(a, b *schema.Value) bool {
	return a.Int == b.Int && a.Nanos == b.Nanos && a.Float == b.Float && a.Lon == b.Lon && bytes.Equal(a.Bytes, b.Bytes)
}

// parseValue parses valid text. Its error says what was expected.
func (p *parser) parseValue(v *schema.Value, t schema.Type, text []byte) (err error) {
	reset(v, t)
	switch t {
	case schema.String:
		v.Bytes = text
	case schema.Character:
		r, size := utf8.DecodeRune(text)
		if v.Int = int64(r); size == 0 || size != len(text) || r > math.MaxUint16 {
			err = errors.New("expected a Character: one character, up to U+FFFF")
		}
	case schema.Boolean:
		v.Int, err = parseBoolean(text)
	case schema.Byte, schema.Short, schema.Integer, schema.Long:
		v.Int, err = parseInteger(text, t)
	case schema.Float, schema.Double:
		v.Float, err = p.parseFloat(text, t)
	case schema.Date, schema.Instant:
		var at time.Time
		at, err = p.parseTime(text, t)
		setTime(v, t, at)
	case schema.UUID:
		v.Bytes, err = p.parseUUID(text)
	case schema.Geoshape:
		v.Lon, v.Float, err = parsePoint(text)
	default:
		err = fmt.Errorf("expected a value of type %d, which cannot be read from text", uint8(t))
	}
	if err != nil && isAnyOf(text, "null", `\N`, "NA", "N/A", "#N/A", "none", "nil", "NaN", "-") {
		return fmt.Errorf("%w; if it means no value, say so with --null '%s'", err, text)
	}
	return err
}

func setTime(v *schema.Value, t schema.Type, at time.Time) {
	if reset(v, t); t == schema.Date {
		v.Int = at.UnixMilli()
	} else {
		v.Int, v.Nanos = at.Unix(), int32(at.Nanosecond())
	}
}

func isAnyOf(text []byte, words ...string) bool {
	for _, w := range words {
		if len(text) == len(w) && bytes.EqualFold(text, []byte(w)) {
			return true
		}
	}
	return false
}

func parseBoolean(text []byte) (int64, error) {
	switch {
	case isAnyOf(text, "true", "1", "t", "yes", "y", "on"):
		return 1, nil
	case isAnyOf(text, "false", "0", "f", "no", "n", "off"):
		return 0, nil
	}
	return 0, errors.New("expected a Boolean: true or false, t or f, yes or no, y or n, on or off, 1 or 0")
}

var errUUID = errors.New("expected a UUID such as 123e4567-e89b-12d3-a456-426614174000")

func (p *parser) parseUUID(text []byte) ([]byte, error) {
	groups := [][]byte{text}
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		groups = [][]byte{text[:8], text[9:13], text[14:18], text[19:23], text[24:]}
	} else if len(text) != 32 {
		return nil, errUUID
	}
	start := len(p.scratch)
	for _, group := range groups {
		var err error
		if p.scratch, err = hex.AppendDecode(p.scratch, group); err != nil {
			return nil, errUUID
		}
	}
	return p.scratch[start:], nil
}

var errPoint = errors.New("expected a Geoshape: POINT(longitude latitude), within -180 to 180 and -90 to 90")

// parsePoint reads well-known text, which always has a decimal point.
func parsePoint(text []byte) (lon, lat float64, err error) {
	name, rest, _ := bytes.Cut(text, []byte("("))
	rest, closed := bytes.CutSuffix(rest, []byte(")"))
	x, y, _ := bytes.Cut(trimSpace(rest), []byte(" "))
	lon, errLon := parseDecimal(x, 64)
	lat, errLat := parseDecimal(trimSpace(y), 64)
	if !isAnyOf(trimSpace(name), "point") || !closed || errLon != nil || errLat != nil || math.Abs(lon) > 180 || math.Abs(lat) > 90 {
		return 0, 0, errPoint
	}
	return lon, lat, nil
}
