// Package update works out what an input's values change in a stored vertex or edge.
//
// An update encodes the element as it is and as it is to be. Cells of only the first are deleted, and those of the second
// that differ are written. All deletions of a job are acknowledged before its first write. So a resumed job that finds
// its own cell, and cannot know the value that this replaced, need not: the entries of that value are gone.
package update

import (
	"bytes"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/schema"
)

// CanEncode reports whether a Differ can tell the cells of a property. Only the server can for the others.
func CanEncode(p janus.Property) bool {
	return p.Key.Type != schema.Untyped && (p.Key.SortWidth == 0 || janus.CanSort(p.Key.Type, p.Value))
}

func sameValue(a, b *janus.Property) bool {
	return a.Key == b.Key && bytes.Equal(janus.Canonical(a.Key.Type, a.Value), janus.Canonical(a.Key.Type, b.Value))
}

// VertexValues returns a vertex's properties after the input's, of which those that change anything come last, from
// the index first. A SINGLE value is replaced, a SET gains those that it lacks, and a LIST gains all.
// What somebody wrote after the time stays, unless that is 0.
func VertexValues(old stored.Values, input []janus.Property, time int64) (final []janus.Property, first int) {
	var added []janus.Property
	replaced, held := map[int]bool{}, map[*janus.RelationType][]int{}
	for i, p := range old.Properties {
		held[p.Key] = append(held[p.Key], i)
	}
	members := map[*janus.RelationType]map[string]bool{}
	for _, p := range input {
		switch others := held[p.Key]; {
		case len(others) == 0 || p.Key.Cardinality == "LIST":
		case p.Key.Cardinality == "SET":
			if members[p.Key] == nil {
				members[p.Key] = map[string]bool{}
				for _, i := range others {
					members[p.Key][string(old.Properties[i].Value)] = true
				}
			}
			if members[p.Key][string(p.Value)] {
				continue
			}
		case time != 0 && old.Times[others[0]] > time:
			continue
		case sameValue(&p, &old.Properties[others[0]]) && (p.Meta == nil || sameValues(p.Meta.List(), old.Properties[others[0]].Meta.List())):
			continue
		default:
			replaced[others[0]] = true
		}
		added = append(added, p)
	}
	for i, p := range old.Properties {
		if !replaced[i] {
			final = append(final, p)
		}
	}
	return append(final, added...), len(final)
}

func sameValues(a, b []janus.Property) bool {
	return slices.EqualFunc(a, b, func(x, y janus.Property) bool { return sameValue(&x, &y) })
}

// EdgeValues returns an edge's properties after the input's, and whether any has changed.
func EdgeValues(old, input []janus.Property) (final []janus.Property, changed bool) {
	final = slices.Clone(old)
	for _, p := range input {
		i := slices.IndexFunc(final, func(other janus.Property) bool { return other.Key == p.Key })
		if i < 0 {
			final, changed = append(final, p), true
		} else if !sameValue(&p, &final[i]) {
			final[i], changed = p, true
		}
	}
	return final, changed
}

// Differ turns the two states of an element into deletions and writes. It belongs to one goroutine.
type Differ struct {
	encoder *janus.Encoder
	write   func(janus.Table, []byte)
	erase   func(table janus.Table, key, column []byte)

	recording bool
	old       map[string]oldCell // by the table, and the row key and the column as fields
	name, row []byte
}

type oldCell struct {
	value string
	kept  bool
}

// NewDiffer returns a differ that gives write a row for each cell, as a janus.Encoder would.
func NewDiffer(layout janus.IDLayout, write func(janus.Table, []byte), erase func(table janus.Table, key, column []byte)) *Differ {
	d := &Differ{write: write, erase: erase, old: map[string]oldCell{}}
	d.encoder = janus.NewEncoder(layout, d.take)
	return d
}

func (d *Differ) take(table janus.Table, row []byte) {
	key, cells := janus.NextField(row)
	for len(cells) > 0 {
		var column, value []byte
		column, cells = janus.NextField(cells)
		value, cells = janus.NextField(cells)
		d.name = janus.AppendField(janus.AppendField(append(d.name[:0], byte(table)), key), column)
		if d.recording {
			d.old[string(d.name)] = oldCell{value: string(value)}
			continue
		}
		old, had := d.old[string(d.name)]
		if had {
			d.old[string(d.name)] = oldCell{old.value, true}
		}
		if !had || old.value != string(value) {
			d.row = janus.AppendField(append(d.row[:0], d.name[1:]...), value)
			d.write(table, d.row)
		}
	}
}

// Diff calls each function with the encoder, for the element as it is and as it is to be.
func (d *Differ) Diff(old, final func(*janus.Encoder)) {
	for _, encode := range []func(*janus.Encoder){old, final} {
		d.recording = !d.recording
		encode(d.encoder)
		d.encoder.Flush()
	}
	for name, cell := range d.old {
		if !cell.kept {
			key, rest := janus.NextField([]byte(name[1:]))
			column, _ := janus.NextField(rest)
			d.erase(janus.Table(name[0]), key, column)
		}
	}
	if len(d.old) > 256 {
		d.old = map[string]oldCell{} // clearing takes as long as the map was ever large
	}
	clear(d.old)
}
