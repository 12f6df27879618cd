package janus

import (
	"bytes"
	"slices"
)

// Head is what the start of a column says of its cell.
type Head struct {
	Kind     CellKind
	Type     *RelationType // the key or the edge label
	Copy     *RelationType // the vertex-centric index that the cell belongs to, if any
	Incoming bool
	// Place is that of the Copy in Catalog.Copies, or else that of the Type in Catalog.Keys or Catalog.EdgeLabels.
	Place int

	bytes   []byte
	arity   arity
	skipper *skipper // of a key's values
}

// heads has those of a catalog by the number that they hold, which is small in all but the largest schemas.
type heads struct {
	near []*Head
	far  map[uint64]*Head
}

const nearHeads = 1 << 16

var existsHead, labelHead = &Head{Kind: ExistsCell}, &Head{Kind: LabelCell}

// Copies returns all vertex-centric indexes: those of the keys, and then those of the edge labels.
func (c *Catalog) Copies() (copies []*RelationType) {
	for _, t := range slices.Concat(c.Keys, c.EdgeLabels) {
		copies = append(copies, t.Copies...)
	}
	return copies
}

func newHeads(c *Catalog) *heads {
	s := &heads{far: map[uint64]*Head{}}
	copies := 0
	addType := func(h Head) {
		s.add(h, h.Type.ID)
		for _, h.Copy = range h.Type.Copies {
			h.Place = copies
			copies++
			s.add(h, h.Copy.ID)
		}
	}
	for i, key := range c.Keys {
		addType(Head{Kind: PropertyCell, Type: key, Place: i, skipper: skipperOf(key)})
	}
	for i, label := range c.EdgeLabels {
		addType(Head{Kind: EdgeCell, Type: label, Place: i})
	}
	return s
}

func (s *heads) add(h Head, typeID uint64) {
	ends := []int{out}
	if h.Kind == EdgeCell {
		ends = append(ends, in)
	}
	for _, end := range ends {
		atEnd := h
		atEnd.Incoming = end == in
		atEnd.bytes = head(typeID, h.Kind == EdgeCell, h.Copy != nil, atEnd.Incoming)
		atEnd.arity = h.Type.layouts[0].arity[end]
		if n := typeID>>6<<1 | uint64(end); n < nearHeads {
			s.near = append(s.near, make([]*Head, max(int(n)+1-len(s.near), 0))...)
			s.near[n] = &atEnd
		} else {
			s.far[n] = &atEnd
		}
	}
}

func (s *heads) find(n uint64) *Head {
	if n < uint64(len(s.near)) {
		return s.near[n]
	}
	return s.far[n]
}

// Head reads the start of a column. It returns ErrUncovered for a cell of an index that was dropped, and ErrMalformed for any
// other that the catalog does not explain.
func (s *heads) Head(column []byte) (*Head, error) {
	const moreFollows, valueBits = 0x10, 0x0f
	if len(column) == 0 {
		return nil, ErrMalformed
	}
	first := column[0]
	n, size := uint64(first&valueBits), 1
	if first&moreFollows != 0 {
		rest, more := readUnsigned(column[1:])
		n = n<<(7*more) | rest
		size += more
	}
	h := s.find(n)
	switch {
	case h != nil && h.bytes[0] == first && len(h.bytes) == size:
		return h, nil
	case bytes.Equal(column, ExistsColumn):
		return existsHead, nil
	case bytes.Equal(column, LabelColumn):
		return labelHead, nil
	case first>>6 == 2:
		return nil, ErrUncovered
	}
	return nil, ErrMalformed
}
