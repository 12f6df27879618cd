package encode

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/shuffle"
)

// A compact record stands for some cells of one vertex's row, in about half their size. Each field is a number, but for
// the mark and the packed properties:
//
//	a new vertex    mark  ref  0  label  first-relation  packed-properties
//	ends of edges   mark  ref  then for each: kind  other-ref  relation
//
// Labels and relations are the job's numbers for them, and a ref is a keymap.Ref.
const vertexKind = 0

// An edge is compact only if its kinds and the ids of its vertices are small enough to share a word.
const (
	idBits       = 48
	maxCompactID = 1<<idBits - 1
	maxKinds     = 1 << (64 - idBits)
)

// maxCompactProperties keeps a vertex that takes much memory to encode from doing so beside the sort.
const maxCompactProperties = 64 << 10

// endKinds numbers the two ends of each edge label from 1, in the order of their columns.
type endKinds struct {
	ends    []janus.PlainEnd // by kind
	ofLabel [][2]uint64      // the outgoing and the incoming kind
}

func newEndKinds(labels []*mapping.Label) endKinds {
	type end struct {
		janus.PlainEnd
		kind *uint64
	}
	kinds := endKinds{ends: make([]janus.PlainEnd, 1), ofLabel: make([][2]uint64, len(labels))}
	var all []end
	for number, label := range labels {
		if label.Edge == nil {
			continue
		}
		for i, plain := range label.Edge.PlainEnds() {
			all = append(all, end{plain, &kinds.ofLabel[number][i]})
		}
	}
	slices.SortFunc(all, func(a, b end) int { return a.Compare(b.PlainEnd) })
	for _, e := range all {
		*e.kind = uint64(len(kinds.ends))
		kinds.ends = append(kinds.ends, e.PlainEnd)
	}
	return kinds
}

// maxOpenRecord bounds the record that collects consecutive edges of one source.
const maxOpenRecord = 2 << 10

// sizeBits are the low bits of a number's first byte, which say how many more it has. Unlike a varint, it is read
// without a branch.
const sizeBits = 3

// appendNumber takes one below 1<<61.
func appendNumber(dst []byte, n uint64) []byte {
	more := (bits.Len64(n) + sizeBits - 1) / 8
	return binary.LittleEndian.AppendUint64(dst, n<<sizeBits|uint64(more))[:len(dst)+1+more]
}

// nextNumber returns the number at an offset, and the offset of the next. It may read the record's spare capacity.
func nextNumber(record []byte, at int) (n uint64, next int) {
	if at+8 > cap(record) {
		record = slices.Grow(record, 8)
	}
	word := binary.LittleEndian.Uint64(record[at : at+8])
	more := word & (1<<sizeBits - 1)
	return word & (1<<8<<(8*more) - 1) >> sizeBits, at + 1 + int(more)
}

// compactor writes the compact records of one task.
type compactor struct {
	plan   *Plan
	out    func(rowKey uint64, record []byte)
	record []byte

	takesVertices, takesEdges bool

	source uint64 // the vertex whose record is open, or 0
	open   []byte
}

func newCompactor(plan *Plan, out Output) *compactor {
	c := &compactor{plan: plan, out: out.Compact, record: newBuffer(), open: newBuffer()}
	if out.Compact == nil {
		return c
	}
	c.takesVertices = plan.KeepsGaps && !plan.anyKey((*janus.RelationType).HasCopies)
	c.takesEdges = len(plan.kinds.ends) <= maxKinds
	return c
}

func startRecord(buffer []byte, vertex keymap.Ref) []byte {
	return appendNumber(append(buffer[:0], shuffle.CompactMark), uint64(vertex))
}

func (c *compactor) vertex(id uint64, v *keymap.Numbered) {
	record := startRecord(c.record, v.Ref())
	record = appendNumber(record, vertexKind)
	record = appendNumber(record, uint64(v.Label))
	record = appendNumber(record, v.FirstRelation)
	c.record = append(record, v.Properties...)
	c.out(c.plan.Layout.RowKey(id), c.record)
}

func (c *compactor) takesVertex(v *keymap.Numbered) bool {
	return c.takesVertices && len(v.Properties) <= maxCompactProperties
}

func (c *compactor) takesEdge(edge *janus.Edge) bool {
	return c.takesEdges && edge.IsPlain() && edge.Out|edge.In <= maxCompactID
}

// edge takes one with its ids, and with the job's numbers for it. Call flush after the last one.
func (c *compactor) edge(edge *janus.Edge, from, to keymap.Ref, label uint32, relation uint64) {
	if edge.Out != c.source || len(c.open) > maxOpenRecord {
		c.flush()
		c.source = edge.Out
		c.open = startRecord(c.open, from)
	}
	kinds := &c.plan.kinds.ofLabel[label]
	c.open = appendEnd(c.open, kinds[0], to, relation)
	c.record = appendEnd(startRecord(c.record, to), kinds[1], from, relation)
	c.out(c.plan.Layout.RowKey(edge.In), c.record)
}

func appendEnd(record []byte, kind uint64, other keymap.Ref, relation uint64) []byte {
	record = appendNumber(record, kind)
	record = appendNumber(record, uint64(other))
	return appendNumber(record, relation)
}

func (c *compactor) flush() {
	if c.source != 0 {
		c.out(c.plan.Layout.RowKey(c.source), c.open)
	}
	c.source = 0
}
