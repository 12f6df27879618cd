// Package value parses text as the types of the schema, in the Notation that the options give.
package value

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

// Notation is how a file writes its values.
type Notation struct {
	DecimalComma bool
	OwnNumbers   bool // the format marks what is a number, as JSON does
	Lossy        bool // a value is rounded to its type, which is otherwise an error
	Null         []string
	dates        dateFormat
	Zone         *time.Location // of the times that name none
}

// NewNotation returns a *parsers.UsageError for a wrong option.
func NewNotation(opt parsers.Options) (Notation, error) {
	dates, ok := newDateFormat(opt.DateFormat)
	if !ok {
		return Notation{}, &parsers.UsageError{Message: fmt.Sprintf("--date-format %q: expected epoch-seconds, epoch-millis, "+
			"or a pattern with yyyy, MM and dd such as 'dd/MM/yyyy HH:mm:ss'; the letters' case matters", opt.DateFormat)}
	}
	zone, ok := LookupZone(opt.TimeZone)
	if !ok {
		return Notation{}, &parsers.UsageError{Message: fmt.Sprintf(
			"--time-zone %q: expected a name such as Europe/Berlin, or an offset such as +02:00", opt.TimeZone)}
	}
	return Notation{DecimalComma: opt.DecimalComma, Lossy: opt.Lossy, Null: opt.Null, dates: dates, Zone: zone}, nil
}

// HasDateFormat reports whether the options name a form for times.
func (n *Notation) HasDateFormat() bool { return n.dates.name != "" }

// IsNull reports whether text stands for no value.
func (n *Notation) IsNull(text []byte) bool {
	for _, null := range n.Null {
		if string(text) == null {
			return true
		}
	}
	return false
}

// Parser parses values in a notation.
type Parser struct {
	Notation
	// Scratch holds the bytes of the values that are no slices of their text. The caller empties it once it is done with them.
	Scratch []byte
}

// Reset clears v in place. A composite literal would be built on the stack and copied, which stalls the hot loops.
func Reset(v *janus.Value, t schema.Type) *janus.Value {
	*v = janus.Value{}
	v.Type = t
	return v
}

// ParseValue parses valid text. Its error says what was expected.
func (p *Parser) ParseValue(v *janus.Value, t schema.Type, text []byte) (err error) {
	Reset(v, t)
	switch t {
	case schema.String:
		v.Bytes = text
	case schema.Character:
		r, size := utf8.DecodeRune(text)
		v.Int = int64(r)
		if size == 0 || size != len(text) || r > math.MaxUint16 {
			err = errors.New("expected a Character: one character, up to U+FFFF")
		}
	case schema.Boolean:
		v.Int, err = parseBoolean(text)
	case schema.Byte, schema.Short, schema.Integer, schema.Long:
		v.Int, err = p.parseInteger(text, t)
	case schema.Float, schema.Double:
		v.Float, err = p.parseFloat(text, t)
	case schema.Date, schema.Instant:
		var at time.Time
		at, err = p.ParseTime(text, t)
		if err == nil {
			err = p.setExactTime(v, t, at)
		}
	case schema.UUID:
		v.Bytes, err = p.parseUUID(text)
	case schema.Geoshape:
		err = p.parseShape(v, text)
	default:
		err = fmt.Errorf("expected a value of type %d, which cannot be read from text", uint8(t))
	}
	if err != nil && isNullWord(text) {
		return fmt.Errorf("%w; if it means no value, say so with --null '%s'", err, text)
	}
	return err
}

// SetTime makes v a Date or an Instant.
func SetTime(v *janus.Value, t schema.Type, at time.Time) {
	Reset(v, t)
	if t == schema.Date {
		v.Int = at.UnixMilli()
	} else {
		v.Int, v.Nanos = at.Unix(), int32(at.Nanosecond())
	}
}

// setExactTime is SetTime, unless that would drop digits.
func (n *Notation) setExactTime(v *janus.Value, t schema.Type, at time.Time) error {
	if t == schema.Date && hasFineDigits(at) && !n.Lossy {
		return lossError(t)
	}
	SetTime(v, t, at)
	return nil
}

// hasFineDigits reports whether a time has digits below a millisecond, which a Date drops.
func hasFineDigits(at time.Time) bool { return at.Nanosecond()%int(time.Millisecond) != 0 }

func parseBoolean(text []byte) (int64, error) {
	switch {
	case IsAnyOf(text, "true", "1", "t", "yes", "y", "on"):
		return 1, nil
	case IsAnyOf(text, "false", "0", "f", "no", "n", "off"):
		return 0, nil
	}
	return 0, errors.New("expected a Boolean: true or false, t or f, yes or no, y or n, on or off, 1 or 0")
}

var errUUID = errors.New("expected a UUID such as 123e4567-e89b-12d3-a456-426614174000")

func (p *Parser) parseUUID(text []byte) ([]byte, error) {
	groups := [][]byte{text}
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		groups = [][]byte{text[:8], text[9:13], text[14:18], text[19:23], text[24:]}
	} else if len(text) != 32 {
		return nil, errUUID
	}
	start := len(p.Scratch)
	for _, group := range groups {
		var err error
		p.Scratch, err = hex.AppendDecode(p.Scratch, group)
		if err != nil {
			return nil, errUUID
		}
	}
	return p.Scratch[start:], nil
}

// ParseCoordinates reads a longitude and a latitude, and reports whether they are those of a place on the earth.
func ParseCoordinates(x, y []byte) (lon, lat float64, ok bool) {
	lon, errLon := parseDecimal(x, 64)
	lat, errLat := parseDecimal(y, 64)
	return lon, lat, errLon == nil && errLat == nil && math.Abs(lon) <= 180 && math.Abs(lat) <= 90
}
