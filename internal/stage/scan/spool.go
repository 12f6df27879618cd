// Package scan parses the input once, on all workers, into a spool of compact records.
//
// Vertices, and the keys that edges mention, are scattered over bins by the hash of the key, so that each bin of the key
// map can be built by itself. Edges stay in their worker's lane, and remember only the bin of each end. The key map
// answers each lane's mentions in the order they were made, so an edge finds its ends by taking the next answer from
// those bins, and nothing is ever sorted back into the input's order.
//
//	vertex   position(8) line label packed-properties       the key is the first property
//	mention  flags+label [slot] key [position(8)]           the position only if it has a label and may create
//	chunk    position(8), then for each record:
//	         flags [source-bin(2)] [label target-bin(2)] [properties-field] [id-field]
package scan

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// Spool is the parsed input.
type Spool struct {
	Vertices, Mentions *spill.Bins
	Chunks             []*spill.Stream // of edges, one stream for each lane
	Files              []FileSummary
	// EdgeIDsMayRepeat is false if no two edges have the same id.
	EdgeIDsMayRepeat bool
	Totals
}

// Totals sums up the spool. EdgeRecords counts all records of the files that may have edges, bad ones too.
type Totals struct {
	VertexRecords, VertexProperties, VertexBytes int64
	EdgeRecords, Edges, EdgeBytes                int64
	MayCreate                                    bool
}

// FileSummary is what reading a whole file showed.
type FileSummary struct {
	Digest  [16]byte
	Records int64
	// firstEdges is, for each chunk, the number of edge records before it in the whole input.
	firstEdges []int64
}

// EdgeNumber is the number of an edge record in the whole input. Unlike its position, it does not depend on chunks.
func (s *Spool) EdgeNumber(at work.Position) uint64 {
	return uint64(s.Files[at.File()].firstEdges[at.Chunk()]) + uint64(at.Record())
}

// Hash spreads keys over bins. Vertices are numbered in its order, so it must not change while a job can be resumed.
// The same key has another hash in each slot, so a hash and a key together tell the slot.
func Hash(slot int, key []byte) uint64 { return xxh3.Hash(key) + uint64(slot)*0x9e3779b97f4a7c15 }

// Vertex is a vertex record.
type Vertex struct {
	Position   work.Position
	Line       uint64
	Label      uint32
	Slot       int // of the key
	Key        []byte
	Properties []byte // packed, the key first
}

// Parse reads a record of Spool.Vertices.
func (v *Vertex) Parse(record []byte) {
	v.Position = VertexPosition(record)
	line, n := binary.Uvarint(record[8:])
	label, m := binary.Uvarint(record[8+n:])
	v.Line, v.Label, v.Properties = line, uint32(label), record[8+n+m:]
	v.Slot, v.Key, _ = mapping.NextProperty(v.Properties)
}

// VertexPosition reads just the position from a record of Spool.Vertices.
func VertexPosition(record []byte) work.Position {
	return work.Position(binary.BigEndian.Uint64(record))
}

// Mention is one end of an edge.
type Mention struct {
	Key      []byte
	Slot     int
	Labelled bool // the vertex must have Label
	Label    uint32
	Creates  bool          // the vertex is created if it is missing
	Position work.Position // if both Labelled and Creates
}

const (
	mentionCreates = 1 << iota
	mentionLabelled
	mentionHasSlot
	mentionFlagBits = iota
)

// Parse reads a record of Spool.Mentions.
func (m *Mention) Parse(record []byte) {
	head, n := uint64(record[0]), 1
	if head >= 0x80 {
		head, n = binary.Uvarint(record)
	}
	m.Creates, m.Labelled, m.Label = head&mentionCreates != 0, head&mentionLabelled != 0, uint32(head>>mentionFlagBits)
	if m.Slot = mapping.KeySlot; head&mentionHasSlot != 0 {
		slot, size := binary.Uvarint(record[n:])
		m.Slot, n = int(slot), n+size
	}
	if m.Key = record[n:]; m.Creates && m.Labelled {
		end := len(m.Key) - 8
		m.Key, m.Position = m.Key[:end], work.Position(binary.BigEndian.Uint64(m.Key[end:]))
	}
}

// Edge is an edge record, or a source that stands alone.
type Edge struct {
	Position       work.Position
	NewSource      bool // else the source is that of the lane's previous edge
	HasTarget      bool
	FromBin, ToBin int
	Label          uint32
	Properties, ID []byte
}

// The flags of a record in a chunk. A bad record has none, nor has a vertex.
const (
	edgeNewSource = 1 << iota
	edgeHasTarget
	edgeHasProperties
	edgeHasID
)

// EachEdge yields the good records in one record of Spool.Chunks.
func EachEdge(chunk []byte, yield func(*Edge)) {
	e := Edge{Position: work.Position(binary.BigEndian.Uint64(chunk))}
	for rest := chunk[8:]; len(rest) > 0; e.Position++ {
		flags := rest[0]
		if rest = rest[1:]; flags == 0 {
			continue
		}
		if e.NewSource = flags&edgeNewSource != 0; e.NewSource {
			e.FromBin, rest = int(binary.LittleEndian.Uint16(rest)), rest[2:]
		}
		if e.HasTarget = flags&edgeHasTarget != 0; e.HasTarget {
			label, n := binary.Uvarint(rest)
			e.Label, e.ToBin, rest = uint32(label), int(binary.LittleEndian.Uint16(rest[n:])), rest[n+2:]
		}
		e.Properties, e.ID = nil, nil
		if flags&edgeHasProperties != 0 {
			e.Properties, rest = janus.NextField(rest)
		}
		if flags&edgeHasID != 0 {
			e.ID, rest = janus.NextField(rest)
		}
		yield(&e)
	}
}
