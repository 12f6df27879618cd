package keymap

import (
	"encoding/binary"
	"iter"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
)

// Vertex is a record of Output.Records.
type Vertex struct {
	Label      uint32
	Stored     Ref    // 0 for a new vertex
	Properties []byte // packed
	// relations is how many numbers are set aside for the vertex.
	relations uint64
}

// relationsFor leaves a number unused for each packed property that gets no id: the meta-properties of a value, and an export's key.
func relationsFor(packed []byte) uint64 {
	return janus.OwnRelations + uint64(mapping.CountProperties(packed))
}

// ParseVertex reads a record of Output.Records.
func ParseVertex(record []byte) Vertex {
	relations, n := binary.Uvarint(record)
	label, m := binary.Uvarint(record[n:])
	v := Vertex{Label: uint32(label >> 1), Properties: record[n+m:], relations: relations}
	if label&1 != 0 {
		v.Stored = Ref(binary.BigEndian.Uint64(v.Properties))
		v.Properties = v.Properties[8:]
	}
	return v
}

func (v Vertex) appendTo(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, v.relations)
	if v.Stored == 0 {
		return append(binary.AppendUvarint(dst, uint64(v.Label)<<1), v.Properties...)
	}
	dst = binary.AppendUvarint(dst, uint64(v.Label)<<1|1)
	return append(binary.BigEndian.AppendUint64(dst, uint64(v.Stored)), v.Properties...)
}

// Numbered is a Vertex with the job's numbers, from which its ids follow.
type Numbered struct {
	Vertex
	Number        uint64 // of a new vertex
	FirstRelation uint64
}

// Drain yields the bin's vertices and frees them. A job's relation numbers go first to its edge records, in the order of
// the input, and then to its vertices.
func (b Bin) Drain(edgeRecords uint64) iter.Seq[*Numbered] {
	return func(yield func(*Numbered) bool) {
		v := Numbered{Number: b.FirstVertex, FirstRelation: edgeRecords + b.FirstRelation}
		for record := range b.Records.Drain().All {
			v.Vertex = ParseVertex(record)
			if !yield(&v) {
				return
			}
			v.FirstRelation += v.relations
			if v.Stored == 0 {
				v.Number++
			}
		}
	}
}

// Ref is the one that names a new vertex.
func (v *Numbered) Ref() Ref { return newRef(New, v.Number) }

// OwnIDs returns the ids of the relations that say that a new vertex exists, and what its label is.
func (v *Numbered) OwnIDs(relations *ids.Numbering) (exists, label uint64) {
	return relations.ID(v.FirstRelation), relations.ID(v.FirstRelation + 1)
}

// GiveIDs sets those of the vertex's unpacked properties.
func (v *Numbered) GiveIDs(relations *ids.Numbering, properties []janus.Property) {
	for i := range properties {
		properties[i].Relation = relations.ID(v.FirstRelation + janus.OwnRelations + uint64(i))
	}
}

// CloseGap gives the numbers that an unpacked vertex leaves unused to the bin's next vertices.
func (v *Numbered) CloseGap(properties []janus.Property) {
	v.relations = janus.OwnRelations + uint64(len(properties))
}

// AddStored writes a vertex, with its key in one slot, for Input.Stored. It returns the buffer for the next call.
func AddStored(out exchange.Out, buffer []byte, slot int, v stored.Vertex) []byte {
	buffer = binary.AppendUvarint(binary.LittleEndian.AppendUint64(buffer[:0], v.ID), v.LabelID)
	buffer = append(janus.AppendField(binary.AppendUvarint(buffer, uint64(slot)), v.Key), v.Cells...)
	out.For(scan.Hash(slot, v.Key)).Append(buffer)
	return buffer
}

func parseStored(record []byte) (slot int, v stored.Vertex) {
	label, n := binary.Uvarint(record[8:])
	number, m := binary.Uvarint(record[8+n:])
	key, cells := janus.NextField(record[8+n+m:])
	return int(number), stored.Vertex{ID: binary.LittleEndian.Uint64(record), LabelID: label, Key: key, Cells: cells}
}
