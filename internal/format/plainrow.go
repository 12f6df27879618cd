package format

import (
	"bytes"
	"slices"

	"jgload/schema"
)

// parsePlainRow is a short cut for rows without quotes. It gives up on anything unusual, and parseRow starts again.
func (t *table) parsePlainRow(p *parser, row []byte) bool {
	r := &p.record
	if r.Label = t.label; t.kind == Edge && t.label == nil {
		r.Label = p.edgeLabel
	}
	properties := slices.Grow(r.Properties[:0], len(t.cells)+1)[:len(t.cells)+1]
	count, at, delimiter := 0, 0, t.delimiter
	for i := range t.cells {
		if at > len(row) {
			return false
		}
		c, rest := &t.cells[i], row[at:]
		var v *schema.Value
		typ := p.keyTypes[c.key]
		switch c.role {
		case roleValue:
			properties[count].Column = c.column
			v, typ = &properties[count].Value, p.types[c.column]
		case roleKey:
			v = &r.Key
		case roleFrom:
			v = &r.From.Key
		case roleTo:
			v = &r.To.Key
		}
		if v != nil && isInteger(typ) {
			if n, size := leadingDigits(rest); size > 0 && n <= maxInteger[typ] && (size == len(rest) || rest[size] == delimiter) {
				reset(v, typ).Int = n
				if at += size + 1; c.role == roleValue {
					count++
				}
				continue
			}
		}
		text := rest[:indexOrLen(rest, delimiter)]
		at += len(text) + 1
		if len(text) == 0 {
			if c.role == roleValue || c.role == roleArray || c.role == roleUnnamed || c.role == roleIgnored {
				continue
			}
			return false
		}
		if text[0] <= ' ' || text[len(text)-1] <= ' ' || c.role != roleValue && mayBeHeaderWord(text) {
			return false
		}
		switch {
		case v != nil:
			if typ == schema.String {
				reset(v, typ).Bytes = text
			} else if p.parseValue(v, typ, text) != nil {
				return false
			}
			if c.role == roleValue {
				count++
			}
		case c.role == roleLabel, c.role == roleLabels && t.label == nil && bytes.IndexByte(text, t.separator) < 0:
			r.Label = text
		case c.role == roleEdgeID:
			r.EdgeID = text
		case c.role != roleIgnored:
			return false
		}
	}
	if t.keyCopy > 0 {
		if p.keyTypes[t.keyCopy] != r.Key.Type {
			return false
		}
		i := count
		for ; i > 0 && properties[i-1].Column >= t.keyCopy; i-- {
			properties[i] = properties[i-1]
		}
		properties[i], count = Property{t.keyCopy - 1, r.Key}, count+1
	}
	r.Properties = properties[:count]
	return at == len(row)+1
}

func mayBeHeaderWord(text []byte) bool {
	last := text[len(text)-1]
	return text[0] == '~' || last == ')' || last == '}' || len(text) > 2 && last|0x20 == 'd' && text[len(text)-2]|0x20 == 'i' || len(text) == 2 && text[0]|0x20 == 'i' && text[1]|0x20 == 'd'
}
