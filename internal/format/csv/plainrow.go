package csv

import (
	"bytes"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

// parsePlainRow is a short cut for rows without quotes. It gives up on anything unusual, and the full rules start again.
func (t *Table) parsePlainRow(p *format.Parser, row []byte) bool {
	r := &p.Record
	r.Label = t.Label
	if t.Kind == parsers.Edge && t.Label == nil {
		r.Label = p.EdgeLabel
	}
	properties := slices.Grow(r.Properties[:0], len(t.Cells)+1)[:len(t.Cells)+1]
	count := 0
	at := 0
	delimiter := byte(t.Delimiter)
	for i := range t.Cells {
		if at > len(row) {
			return false
		}
		c := &t.Cells[i]
		rest := row[at:]
		var v *janus.Value
		typ := p.KeyTypes[c.Key]
		switch c.Role {
		case RoleValue:
			properties[count].Column = c.Column
			v, typ = &properties[count].Value, p.ColumnTypes[c.Column]
		case RoleKey:
			v = &r.Key
		case RoleFrom:
			v = &r.From.Key
		case RoleTo:
			v = &r.To.Key
		}
		asIs := c.Role != RoleValue || p.TakesAsIs(c.Column)
		if v != nil && value.IsInteger(typ) && asIs {
			if n, size := value.LeadingPlainNumber(rest, typ); size > 0 && (size == len(rest) || rest[size] == delimiter) {
				value.Reset(v, typ).Int = n
				at += size + 1
				if c.Role == RoleValue {
					count++
				}
				continue
			}
		}
		text := rest[:indexOrLen(rest, delimiter)]
		at += len(text) + 1
		if len(text) == 0 {
			if c.Role == RoleValue || c.Role == RoleArray || c.Role == RoleUnnamed || c.Role == RoleIgnored {
				continue
			}
			return false
		}
		if text[0] <= ' ' || text[len(text)-1] <= ' ' || c.Role != RoleValue && (MayBeHeaderWord(text) || t.unusual.mayHave(text)) {
			return false
		}
		switch {
		case c.Role == RoleValue:
			count++
			if typ == schema.String && asIs {
				value.Reset(v, typ).Bytes = text
			} else if p.ParseColumn(v, c.Column, text) != nil {
				return false
			}
		case v != nil && typ == schema.String:
			value.Reset(v, typ).Bytes = text
		case v != nil:
			if p.ParseValue(v, typ, text) != nil {
				return false
			}
		case c.Role == RoleLabel, c.Role == RoleLabels && t.Label == nil && !bytes.ContainsRune(text, t.Separator):
			r.Label = text
		case c.Role == RoleEdgeID:
			r.EdgeID = text
		case c.Role != RoleIgnored:
			return false
		}
	}
	if t.KeyCopy > 0 {
		if p.KeyTypes[t.KeyCopy] != r.Key.Type {
			return false
		}
		i := count
		for ; i > 0 && properties[i-1].Column >= t.KeyCopy; i-- {
			properties[i] = properties[i-1]
		}
		properties[i] = format.Property{Column: t.KeyCopy - 1, Value: r.Key}
		count++
	}
	r.Properties = properties[:count]
	mayBeNote := count <= min(t.KeyCopy, 1) && t.Kind == parsers.Vertex && len(row) > 0 && row[len(row)-1] == delimiter
	return at == len(row)+1 && !mayBeNote
}

// MayBeHeaderWord is a quick test, which passes each word that marks a header in any of the formats.
func MayBeHeaderWord(text []byte) bool {
	last := text[len(text)-1]
	return text[0] == '~' || last == ')' || last == '}' || len(text) >= 2 && last|0x20 == 'd' && text[len(text)-2]|0x20 == 'i'
}

// wordFilter has a bit for each of its words, by its length and its first and last letters in either case.
type wordFilter [64]uint32

func (w *wordFilter) place(text []byte) (*uint32, uint32) {
	first, last := text[0], text[len(text)-1]
	row := first%32 | first>>1&32 // digits and letters have rows of their own
	return &w[row], 1 << ((5*uint(len(text)) + uint(last)) % 32)
}

func (w *wordFilter) mayHave(text []byte) bool {
	if w == nil {
		return false
	}
	bits, bit := w.place(text)
	return *bits&bit != 0
}

// WatchFor has IsHeader and Fill see each row that has one of the words as a key or a label.
func (t *Table) WatchFor(words ...string) {
	if t.unusual == nil {
		t.unusual = new(wordFilter)
	}
	for _, word := range words {
		if word != "" {
			bits, bit := t.unusual.place([]byte(word))
			*bits |= bit
		}
	}
}

// Watches is a quick test, which passes each word that WatchFor was given, in any case.
func (t *Table) Watches(text []byte) bool { return len(text) > 0 && t.unusual.mayHave(text) }
