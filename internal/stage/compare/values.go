package compare

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"jgload/internal/janus"
)

// value is one value of an element. A fact's content lists them in order, a vertex's after the id of its label.
type value struct {
	key  uint64
	bare []byte
	meta []byte // a vertex's property has these values in turn
	side side
}

func compareValues(a, b value) int {
	return cmp.Or(cmp.Compare(a.key, b.key), bytes.Compare(a.bare, b.bare), bytes.Compare(a.meta, b.meta))
}

func (v value) appendTo(dst []byte) []byte {
	return janus.AppendField(janus.AppendField(binary.AppendUvarint(dst, v.key), v.bare), v.meta)
}

// appendStored takes the properties of an edge or of a property, which the decoder gives in order.
func appendStored(content []byte, properties []janus.Property) []byte {
	for _, p := range properties {
		content = value{key: p.Key.ID, bare: janus.Canonical(p.Key.Type, p.Value)}.appendTo(content)
	}
	return content
}

func parseValues(content []byte) (values []value) {
	for len(content) > 0 {
		key, size := binary.Uvarint(content)
		v := value{key: key}
		v.bare, content = janus.NextField(content[size:])
		v.meta, content = janus.NextField(content)
		values = append(values, v)
	}
	return values
}

func (all types) show(v value) string { return all[v.key].Name + "=" + all.showBare(v) }

func (all types) showBare(v value) string {
	text := janus.Text(all[v.key].Type, v.bare)
	var meta []string
	for _, m := range parseValues(v.meta) {
		meta = append(meta, all.show(m))
	}
	if meta == nil {
		return text
	}
	return fmt.Sprintf("%s {%s}", text, strings.Join(meta, ", "))
}

// differInValues compares two sorted lists, key by key.
func differInValues(all types, want, got []value, report report) {
	lacking, surplus := unmatched(want, got)
	for len(lacking)+len(surplus) > 0 {
		switch {
		case len(surplus) == 0 || len(lacking) > 0 && lacking[0].key < surplus[0].key:
			report(Missing, "lacks %s", all.show(lacking[0]))
			lacking = lacking[1:]
		case len(lacking) == 0 || lacking[0].key > surplus[0].key:
			if surplus[0].side == unaccounted {
				report(Extra, "also has %s", all.show(surplus[0]))
			}
			surplus = surplus[1:]
		default:
			report(Different, "has %s, not %s", all.show(surplus[0]), all.showBare(lacking[0]))
			lacking = lacking[1:]
			surplus = surplus[1:]
		}
	}
}

// unmatched returns the values of two sorted lists that have no equal in the other.
func unmatched(want, got []value) (lacking, surplus []value) {
	for len(want)+len(got) > 0 {
		switch {
		case len(got) == 0 || len(want) > 0 && compareValues(want[0], got[0]) < 0:
			lacking = append(lacking, want[0])
			want = want[1:]
		case len(want) == 0 || compareValues(want[0], got[0]) > 0:
			surplus = append(surplus, got[0])
			got = got[1:]
		default:
			want = want[1:]
			got = got[1:]
		}
	}
	return lacking, surplus
}
