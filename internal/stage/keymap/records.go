package keymap

import (
	"encoding/binary"

	"jgload/internal/graph/stored"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
)

// Vertex is a record of Output.Records.
type Vertex struct {
	Label      uint32
	Stored     Ref    // 0 for a new vertex
	Properties []byte // packed
}

// ParseVertex reads a record of Output.Records.
func ParseVertex(record []byte) Vertex {
	label, n := binary.Uvarint(record)
	if label&1 == 0 {
		return Vertex{Label: uint32(label >> 1), Properties: record[n:]}
	}
	return Vertex{uint32(label >> 1), Ref(binary.BigEndian.Uint64(record[n:])), record[n+8:]}
}

func (v Vertex) appendTo(dst []byte) []byte {
	if v.Stored == 0 {
		return append(binary.AppendUvarint(dst, uint64(v.Label)<<1), v.Properties...)
	}
	dst = binary.AppendUvarint(dst, uint64(v.Label)<<1|1)
	return append(binary.BigEndian.AppendUint64(dst, uint64(v.Stored)), v.Properties...)
}

// Relations is how many relation numbers the vertex takes: for its existence, its label and its properties.
func (v Vertex) Relations() uint64 { return 2 + uint64(mapping.CountProperties(v.Properties)) }

// AddStored writes a vertex, with its key in one slot, for Input.Stored. It returns the buffer for the next call.
func AddStored(out exchange.Out, buffer []byte, slot int, v stored.Vertex) []byte {
	buffer = binary.AppendUvarint(binary.LittleEndian.AppendUint64(buffer[:0], v.ID), v.LabelID)
	buffer = append(binary.AppendUvarint(buffer, uint64(slot)), v.Key...)
	out.For(scan.Hash(slot, v.Key)).Append(buffer)
	return buffer
}

func parseStored(record []byte) (slot int, v stored.Vertex) {
	label, n := binary.Uvarint(record[8:])
	number, m := binary.Uvarint(record[8+n:])
	return int(number), stored.Vertex{ID: binary.LittleEndian.Uint64(record), LabelID: label, Key: record[8+n+m:]}
}
