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

// parser turns one task's records into compact ones.
type parser struct {
	mapping *mapping.Mapping // a fork
	plan    Plan
	out     Output
	summary Summary

	packer                   *mapping.Packer
	vertexLabels, edgeLabels *mapping.LabelCache
	labels                   int // how many of both kinds have a number

	// Of the current chunk.
	file       *mapping.File
	creates    bool
	edges      []byte
	haveSource bool // the previous record's source was mentioned

	record         []byte
	from, to, next mention
	name           Name
}

func newParser(plan Plan, out Output) *parser {
	m := plan.Mapping.Fork()
	return &parser{
		mapping: m, plan: plan, out: out,
		packer: m.NewPacker(), vertexLabels: m.VertexLabels.NewCache(), edgeLabels: m.EdgeLabels.NewCache(),
	}
}

func (p *parser) parse(chunk *format.Chunk, start work.Position) (fatal error) {
	p.file = p.mapping.Files[start.File()]
	p.creates = p.plan.CreateMissing || p.file.Creates
	p.haveSource = false
	p.edges = binary.BigEndian.AppendUint64(p.edges[:0], uint64(start))
	at := start
	chunk.Parse(func(record *format.Record) {
		noteNews(p.mapping, p.file, chunk, record)
		err := record.Err
		switch {
		case fatal != nil:
			return
		case at-start == work.MaxRecords-1:
			fatal = Line{at.File(), record.Line}.fail(p.mapping, errors.New("too many records in one piece of the file"))
			return
		case record.Deletes || p.plan.DeletesAll:
			err = p.addDelete(record, at)
		case err != nil:
		default:
			err = p.addWrite(record, at)
		}
		if labels := len(p.mapping.VertexLabels.List) + len(p.mapping.EdgeLabels.List); labels > p.labels {
			p.labels = labels
			p.summary.LastNewLabel = Line{at.File(), record.Line}
		}
		if err != nil {
			fatal = p.reject(record, at, err)
		}
		at++
	})
	if p.file.Edges {
		p.out.Chunks.Append(p.edges)
	}
	p.summary.Chunks = append(p.summary.Chunks, ChunkSummary{start, int64(at - start)})
	return fatal
}

// reject returns an error that stops the job, and makes a bad record of any other.
func (p *parser) reject(record *format.Record, at work.Position, err error) error {
	if errors.Is(err, mapping.ErrTooManyLabels) {
		return Line{at.File(), record.Line}.fail(p.mapping, err)
	}
	kind := rejects.Vertex
	if record.Kind == parsers.Edge {
		kind = rejects.Edge
	}
	p.out.Rejects(at, kind, rejects.Record, err.Error())
	p.passOver()
	return nil
}

// passOver is for a record that gives the chunk no edge.
func (p *parser) passOver() {
	p.edges = append(p.edges, 0)
	p.haveSource = false
}

func (p *parser) addVertex(record *format.Record, at work.Position) error {
	label, err := p.vertexLabels.Find(record.Label)
	if err != nil {
		return err
	}
	head := appendVertexHead(p.record[:0], at, uint64(record.Line), label.Number)
	p.record, err = p.packer.Pack(head, p.file, record)
	if err != nil {
		return err
	}
	properties := p.record[len(head):]
	slot, key, _ := mapping.NextProperty(properties)
	p.mapping.NoteKey(slot, &record.Key, false)
	p.out.Vertices.For(Hash(slot, key)).Append(p.record)
	p.edges = append(p.edges, 0)
	p.summary.VertexRecords++
	p.summary.VertexProperties += 1 + int64(len(record.Properties))
	p.summary.VertexBytes += int64(len(properties))
	return nil
}

// addEdge checks all of a record before it writes any, since a mention without its edge would shift the answers.
func (p *parser) addEdge(record *format.Record, at work.Position, fate Fate) (err error) {
	var flags byte
	var label *mapping.CachedLabel
	if !record.SameFrom || !p.haveSource || fate != 0 {
		if err := p.mention(&p.next, &record.From, fate&FromDeleted == 0); err != nil {
			return err
		}
		if !p.haveSource || record.Kind != parsers.Edge || !bytes.Equal(p.next.record, p.from.record) {
			flags = edgeNewSource
			p.from, p.next = p.next, p.from
		}
	}
	if record.Kind == parsers.Edge {
		flags |= edgeHasTarget
		label, err = p.edgeLabels.Find(record.Label)
		if err != nil {
			return err
		}
		if err := p.mention(&p.to, &record.To, fate&ToDeleted == 0); err != nil {
			return err
		}
	}
	if fate != 0 {
		p.addOverruledEdge(flags, at)
		return nil
	}
	if (len(record.Properties) > 0 || p.file.MayEmptyEdges()) && label != nil {
		p.record, err = p.packer.Pack(p.record[:0], p.file, record)
		if err != nil {
			return err
		}
		if len(p.record) > 0 {
			flags |= edgeHasProperties
		}
	}
	if record.EdgeID != nil {
		flags |= edgeHasID
	}

	out := append(p.edges, flags)
	if flags&edgeNewSource != 0 {
		out = p.send(out, &p.from, at)
	}
	if label != nil {
		out = p.send(binary.AppendUvarint(out, uint64(label.Number)), &p.to, at)
		label.Use()
		p.summary.Edges++
	}
	if flags&edgeHasProperties != 0 {
		out = janus.AppendField(out, p.record)
		p.summary.EdgeBytes += int64(len(p.record))
	}
	if flags&edgeHasID != 0 {
		hash := xxh3.Hash(record.EdgeID)
		p.out.EdgeIDs.For(hash).AppendUint64(hash)
		out = janus.AppendField(out, record.EdgeID)
	}
	p.edges = out
	p.haveSource = label != nil
	return nil
}

// addOverruledEdge sends the mentions alone.
func (p *parser) addOverruledEdge(flags byte, at work.Position) {
	out := append(p.edges, flags|edgeIsOverruled)
	if flags&edgeNewSource != 0 {
		out = p.send(out, &p.from, at)
	}
	p.edges = p.send(append(out, mapping.DefaultLabel), &p.to, at)
	p.haveSource = false
	p.summary.OverruledEdges++
}

// mention is the record that asks for the vertex at one end of an edge, less its position.
type mention struct {
	record    []byte
	slot, key int // the key starts there in the record
}

func (p *parser) mention(m *mention, end *format.Endpoint, mayCreate bool) error {
	var head uint64
	if mayCreate && (p.creates || end.Creates) {
		head = mentionCreates
	}
	m.slot = p.file.KeySlotOf(end.KeyColumn)
	p.mapping.NoteKey(m.slot, &end.Key, true)
	if m.slot != mapping.KeySlot {
		head |= mentionHasSlot
	}
	if len(end.Label) > 0 {
		label, err := p.vertexLabels.Find(end.Label)
		if err != nil {
			return err
		}
		head |= mentionLabelled | uint64(label.Number)<<mentionFlagBits
	}
	out := binary.AppendUvarint(m.record[:0], head)
	if head&mentionHasSlot != 0 {
		out = binary.AppendUvarint(out, uint64(m.slot))
	}
	m.key = len(out)
	m.record = janus.AppendValue(out, &end.Key)
	if head&mentionCreates == 0 {
		return nil
	}
	p.summary.MayCreate = true
	return p.mapping.CheckKey(m.slot, end, m.record[m.key:])
}

// send writes a mention, and notes its bin in the edge's record.
func (p *parser) send(edge []byte, m *mention, at work.Position) []byte {
	bin := spill.BinOf(Hash(m.slot, m.record[m.key:]), len(p.out.Mentions))
	size := len(m.record)
	if both := byte(mentionCreates | mentionLabelled); m.record[0]&both == both {
		m.record = binary.BigEndian.AppendUint64(m.record, uint64(at))
	}
	p.out.Mentions[bin].Append(m.record)
	m.record = m.record[:size]
	return binary.LittleEndian.AppendUint16(edge, uint16(bin))
}
