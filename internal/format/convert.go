package format

import (
	"fmt"
	"strconv"
	"time"

	"jgload/schema"
)

// convert changes a value to another type by way of its text, so that what does not fit is refused as in a CSV file.
func (p *parser) convert(v *schema.Value, t schema.Type) error {
	switch {
	case v.Type == schema.Float && t == schema.Double:
		v.Type = t
		return nil
	case (v.Type == schema.Date || v.Type == schema.Instant) && (t == schema.Date || t == schema.Instant):
		setTime(v, t, timeOf(v))
		return nil
	}
	text := p.textOf(v)
	if t != schema.String && t != schema.Character {
		text = trimSpace(text)
	}
	whole := isInteger(v.Type)
	err := p.parseValue(v, t, text)
	if err == nil && whole {
		return checkExact(v, text)
	}
	return err
}

// checkExact refuses a value that its file has as an integer, and that was rounded when it was parsed as v.
func checkExact(v *schema.Value, text []byte) error {
	if v.Type != schema.Float && v.Type != schema.Double {
		return nil
	}
	if n, err := strconv.ParseInt(borrow(text), 10, 64); err == nil && (v.Float >= 1<<63 || int64(v.Float) != n) {
		return fmt.Errorf("expected a whole number that a %s holds exactly, as that is the property's type; "+
			"a --schema file can make it a Long or a String", v.Type)
	}
	return nil
}

func timeOf(v *schema.Value) time.Time {
	if v.Type == schema.Date {
		return time.UnixMilli(v.Int).UTC()
	}
	return time.Unix(v.Int, int64(v.Nanos)).UTC()
}

// textOf writes a value at the end of scratch, unless it is text already.
func (p *parser) textOf(v *schema.Value) []byte {
	start := len(p.scratch)
	switch v.Type {
	case schema.Untyped, schema.String:
		return v.Bytes
	case schema.Boolean:
		p.scratch = strconv.AppendBool(p.scratch, v.Int != 0)
	case schema.Float:
		p.scratch = strconv.AppendFloat(p.scratch, v.Float, 'f', -1, 32)
	case schema.Double:
		p.scratch = strconv.AppendFloat(p.scratch, v.Float, 'f', -1, 64)
	case schema.Date, schema.Instant:
		p.scratch = timeOf(v).AppendFormat(p.scratch, time.RFC3339Nano)
	case schema.UUID:
		p.scratch = fmt.Appendf(p.scratch, "%x-%x-%x-%x-%x", v.Bytes[:4], v.Bytes[4:6], v.Bytes[6:8], v.Bytes[8:10], v.Bytes[10:])
	default:
		p.scratch = strconv.AppendInt(p.scratch, v.Int, 10)
	}
	return p.scratch[start:]
}
