package value

import (
	"fmt"
	"strconv"
	"time"

	"jgload/internal/janus"
	"jgload/schema"
)

// Convert changes a value to another type by way of its text, so that what does not fit is refused as in a CSV file.
func (p *Parser) Convert(v *janus.Value, t schema.Type) error {
	switch {
	case v.Type == schema.Float && t == schema.Double:
		v.Type = t
		return nil
	case (v.Type == schema.Date || v.Type == schema.Instant) && (t == schema.Date || t == schema.Instant):
		return p.setExactTime(v, t, timeOf(v))
	}
	text := p.TextOf(v)
	if t != schema.String && t != schema.Character {
		text = TrimSpace(text)
	}
	return p.ParseValue(v, t, text)
}

func timeOf(v *janus.Value) time.Time {
	if v.Type == schema.Date {
		return time.UnixMilli(v.Int).UTC()
	}
	return time.Unix(v.Int, int64(v.Nanos)).UTC()
}

// TextOf writes a value at the end of scratch, unless it is text already.
func (p *Parser) TextOf(v *janus.Value) []byte {
	start := len(p.Scratch)
	switch v.Type {
	case schema.Untyped, schema.String:
		return v.Bytes
	case schema.Boolean:
		p.Scratch = strconv.AppendBool(p.Scratch, v.Int != 0)
	case schema.Float:
		p.Scratch = strconv.AppendFloat(p.Scratch, v.Float, 'f', -1, 32)
	case schema.Double:
		p.Scratch = strconv.AppendFloat(p.Scratch, v.Float, 'f', -1, 64)
	case schema.Date, schema.Instant:
		p.Scratch = timeOf(v).AppendFormat(p.Scratch, time.RFC3339Nano)
	case schema.UUID:
		p.Scratch = fmt.Appendf(p.Scratch, "%x-%x-%x-%x-%x", v.Bytes[:4], v.Bytes[4:6], v.Bytes[6:8], v.Bytes[8:10], v.Bytes[10:])
	default:
		p.Scratch = strconv.AppendInt(p.Scratch, v.Int, 10)
	}
	return p.Scratch[start:]
}
