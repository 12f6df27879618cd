package rules

import (
	"bytes"
	"fmt"

	"jgload/internal/janus"
)

const (
	// MaxValueSize keeps a cell below Cassandra's limit on one write, which is 16 MiB by default.
	MaxValueSize = 8 << 20
	// MaxVertexSize is near the size at which Cassandra warns of a row. JanusGraph reads all of a vertex's values at once.
	MaxVertexSize = 64 << 20
	// keyRoom is what a row key or a column has left for values, beside its ids.
	keyRoom = janus.MaxKeySize - 64
)

// CheckString applies the limits on a String, given as text and in its bare form. They are tighter where it becomes part
// of a row key or a column. The key is nil if it is yet to be inferred. inKey says that the
// value goes into a row key or a column whatever indexes the key has now, as a vertex's key and a SET's value do.
func CheckString(key *janus.RelationType, inKey bool, text, bare []byte) error {
	fields, sortWidth := 0, 0
	if inKey {
		fields = 1
	}
	if key != nil {
		sortWidth = key.SortWidth
		for _, ix := range key.Indexes {
			if !ix.Mixed {
				fields = max(fields, len(ix.Fields))
			}
		}
	}
	tooLong := func(limit int, unit string) error {
		return fmt.Errorf("the value %.40q… is too long; expected at most %d %s", text, limit, unit)
	}
	switch {
	case len(bare) > MaxValueSize:
		return tooLong(MaxValueSize, "bytes once compressed")
	case janus.IsGzipped(bare) && fields+sortWidth > 0:
		return tooLong(janus.MaxPlainUnits, "characters in an indexed or SET property")
	case fields > 0 && len(bare) > keyRoom/fields:
		return tooLong(keyRoom/fields, "bytes in a field of its index")
	case sortWidth > 0 && 2*len(bare)+4 > keyRoom/sortWidth:
		return tooLong(keyRoom/sortWidth/2-2, "bytes in a field of its vertex-centric index")
	case sortWidth > 0 && bytes.IndexByte(text, 0) >= 0:
		return fmt.Errorf("the value %.40q holds a NUL character; expected none in a vertex-centric index", text)
	}
	return nil
}

// CheckShape applies the limits on a Geoshape that is no point, given in its bare form. The key and inKey are as for CheckString.
func CheckShape(key *janus.RelationType, inKey bool, bare []byte) error {
	limit := MaxValueSize
	if inKey {
		limit = keyRoom
	}
	var indexes []*janus.Index
	if key != nil {
		indexes = key.Indexes
	}
	for _, ix := range indexes {
		if !ix.Mixed {
			limit = min(limit, keyRoom/len(ix.Fields))
		}
	}
	if len(bare) > limit {
		return fmt.Errorf("the shape takes %d bytes, about 16 for each point; expected at most %d here, as an indexed or SET property "+
			"holds %d and any other %d MiB", len(bare), limit, keyRoom, MaxValueSize>>20)
	}
	return nil
}

// CheckMergedEdge limits the bytes of the values that several records give one edge, all of which go into one cell.
func CheckMergedEdge(size int) error {
	if size > MaxValueSize {
		return fmt.Errorf("their values come to over %d MiB; expected at most that for one edge", MaxValueSize>>20)
	}
	return nil
}
