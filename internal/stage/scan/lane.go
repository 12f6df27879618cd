package scan

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
	"jgload/parsers"
)

// lane turns one worker's records into spool records.
type lane struct {
	mapping            *mapping.Mapping
	log                *rejects.Log
	vertices, mentions spill.Lane
	edgeIDs            spill.Lane // their hashes
	chunks             *spill.Stream
	packer             *mapping.Packer
	vertexLabels       *mapping.LabelCache
	edgeLabels         *mapping.LabelCache
	createMissing      bool
	totals             Totals

	// Of the current chunk.
	file       *mapping.File
	creates    bool
	edges      []byte
	haveSource bool // the previous record's source was mentioned
	rejected   bool

	record         []byte
	from, to, next mention
}

func newLane(m *mapping.Mapping, log *rejects.Log, spool *Spool, number int, create bool) *lane {
	return &lane{
		mapping: m, log: log, createMissing: create,
		vertices: spool.Vertices.Lane(number), mentions: spool.Mentions.Lane(number), chunks: spool.Chunks[number],
		packer: m.NewPacker(), vertexLabels: m.VertexLabels.NewCache(), edgeLabels: m.EdgeLabels.NewCache(),
	}
}

// parse spools a chunk and returns the number of its records.
func (l *lane) parse(chunk *format.Chunk, file *mapping.File, start work.Position) (records int64, fatal error) {
	l.file, l.haveSource, l.rejected = file, false, false
	l.creates = l.createMissing || file.Format == parsers.EdgeList
	l.edges = binary.BigEndian.AppendUint64(l.edges[:0], uint64(start))
	at := start
	chunk.Parse(func(record *format.Record) {
		err := record.Err
		switch {
		case fatal != nil:
			return
		case at-start == work.MaxRecords-1:
			fatal = &parsers.Error{File: file.Path, Line: record.Line, Err: errors.New("too many records in one piece of the file")}
		case err != nil:
		case record.Kind == parsers.Vertex:
			err = l.addVertex(record, at)
		default:
			err = l.addEdge(record, at)
		}
		if mapping.IsFatal(err) {
			fatal = &parsers.Error{File: file.Path, Line: record.Line, Err: err}
		} else if err != nil {
			l.reject(record, at, err)
		}
		at++
	})
	if file.Edges {
		l.chunks.Append(l.edges)
	}
	return int64(at - start), fatal
}

func (l *lane) reject(record *format.Record, at work.Position, err error) {
	kind := rejects.Vertex
	if record.Kind == parsers.Edge {
		kind = rejects.Edge
	}
	l.log.Add(at, kind, rejects.Record, err.Error())
	l.edges, l.haveSource, l.rejected = append(l.edges, 0), false, true
}

func (l *lane) addVertex(record *format.Record, at work.Position) error {
	label, err := l.vertexLabels.Find(record.Label)
	if err != nil {
		return err
	}
	out := binary.BigEndian.AppendUint64(l.record[:0], uint64(at))
	out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(record.Line)), uint64(label.Number))
	start := len(out)
	if l.record, err = l.packer.Pack(out, l.file, record); err != nil {
		return err
	}
	slot, key, _ := mapping.NextProperty(l.record[start:])
	l.vertices.For(Hash(slot, key)).Append(l.record)
	l.edges = append(l.edges, 0)
	l.totals.VertexRecords++
	l.totals.VertexProperties += 1 + int64(len(record.Properties))
	l.totals.VertexBytes += int64(len(l.record) - start)
	return nil
}

// addEdge checks all of a record before it spools any, since a mention without its edge would shift the answers.
func (l *lane) addEdge(record *format.Record, at work.Position) (err error) {
	var flags byte
	var label *mapping.CachedLabel
	if !record.SameFrom || !l.haveSource {
		if err = l.mention(&l.next, &record.From); err != nil {
			return err
		}
		if !l.haveSource || record.Kind != parsers.Edge || !bytes.Equal(l.next.record, l.from.record) {
			flags, l.from, l.next = edgeNewSource, l.next, l.from
		}
	}
	if record.Kind == parsers.Edge {
		flags |= edgeHasTarget
		if label, err = l.edgeLabels.Find(record.Label); err != nil {
			return err
		}
		if err = l.mention(&l.to, &record.To); err != nil {
			return err
		}
	}
	if len(record.Properties) > 0 && label != nil {
		flags |= edgeHasProperties
		if l.record, err = l.packer.Pack(l.record[:0], l.file, record); err != nil {
			return err
		}
	}
	if record.EdgeID != nil {
		flags |= edgeHasID
	}

	out := append(l.edges, flags)
	if flags&edgeNewSource != 0 {
		out = l.send(out, &l.from, at)
	}
	if label != nil {
		out = l.send(binary.AppendUvarint(out, uint64(label.Number)), &l.to, at)
		label.Use()
		l.totals.Edges++
	}
	if flags&edgeHasProperties != 0 {
		out = janus.AppendField(out, l.record)
		l.totals.EdgeBytes += int64(len(l.record))
	}
	if flags&edgeHasID != 0 {
		hash := xxh3.Hash(record.EdgeID)
		l.edgeIDs.For(hash).AppendUint64(hash)
		out = janus.AppendField(out, record.EdgeID)
	}
	l.edges, l.haveSource = out, label != nil
	return nil
}

// mention is the record that asks for the vertex at one end of an edge, less its position.
type mention struct {
	record    []byte
	slot, key int // the key starts there in the record
}

func (l *lane) mention(m *mention, end *format.Endpoint) error {
	var head uint64
	if l.creates || end.Creates {
		head = mentionCreates
	}
	if m.slot = l.file.KeySlotOf(end.KeyColumn); m.slot != mapping.KeySlot {
		head |= mentionHasSlot
	}
	if len(end.Label) > 0 {
		label, err := l.vertexLabels.Find(end.Label)
		if err != nil {
			return err
		}
		head |= mentionLabelled | uint64(label.Number)<<mentionFlagBits
	}
	out := binary.AppendUvarint(m.record[:0], head)
	if head&mentionHasSlot != 0 {
		out = binary.AppendUvarint(out, uint64(m.slot))
	}
	if m.key, m.record = len(out), janus.AppendValue(out, &end.Key); head&mentionCreates == 0 {
		return nil
	}
	l.totals.MayCreate = true
	return l.mapping.CheckKey(m.slot, &end.Key, m.record[m.key:])
}

// send spools a mention, and notes its bin in the edge's record.
func (l *lane) send(edge []byte, m *mention, at work.Position) []byte {
	bin, size := spill.BinOf(Hash(m.slot, m.record[m.key:]), len(l.mentions)), len(m.record)
	if both := byte(mentionCreates | mentionLabelled); m.record[0]&both == both {
		m.record = binary.BigEndian.AppendUint64(m.record, uint64(at))
	}
	l.mentions[bin].Append(m.record)
	m.record = m.record[:size]
	return binary.LittleEndian.AppendUint16(edge, uint16(bin))
}
