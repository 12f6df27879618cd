package encode

import (
	"cmp"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/radix"
	"jgload/internal/stage/shuffle"
)

// expander is the shuffle.Expander of compact records.
type expander struct {
	plan    *Plan
	encoder *janus.Encoder
	vertex  janus.Vertex
	// ends are those of one row. A key is the end's kind above the other vertex's id, and a value the relation's id.
	// So they sort as their columns do.
	ends   []radix.Item[uint64]
	sorter radix.Sorter[uint64]
}

// NewExpander returns an expander for one task of the sort, which gives the index entries of new vertices to a function.
func (p *Plan) NewExpander(entries func(table janus.Table, row []byte)) shuffle.Expander {
	return &expander{plan: p, encoder: janus.NewEncoder(p.Layout, entries)}
}

func (x *expander) RowKey(record []byte) uint64 {
	ref, _ := nextNumber(record, 1)
	return x.plan.Layout.RowKey(x.plan.vertexID(keymap.Ref(ref)))
}

func (x *expander) AppendCells(dst []byte, records [][]byte) (_ []byte, isOneRow bool) {
	owner, _ := nextNumber(records[0], 1)
	var vertex []byte
	x.ends = x.ends[:0]
	for _, record := range records {
		ref, at := nextNumber(record, 1)
		isVertex := record[at] == vertexKind
		switch {
		case ref != owner || isVertex && vertex != nil:
			return dst, false
		case isVertex:
			vertex = record[at+1:]
		default:
			x.readEnds(record, at)
		}
	}
	if vertex != nil {
		dst = x.appendVertex(dst, keymap.Ref(owner), vertex)
	}
	return x.appendEnds(dst), true
}

func (x *expander) appendVertex(dst []byte, ref keymap.Ref, fields []byte) []byte {
	label, at := nextNumber(fields, 0)
	firstRelation, at := nextNumber(fields, at)
	in := keymap.Numbered{
		Vertex: keymap.Vertex{Label: uint32(label), Properties: fields[at:]}, Number: ref.Number(), FirstRelation: firstRelation,
	}
	x.plan.fillVertex(&x.vertex, &in)
	return x.encoder.AppendVertex(dst, &x.vertex)
}

func (x *expander) readEnds(record []byte, at int) {
	plan, ends := x.plan, x.ends
	for at < len(record) {
		var kind, other, relation uint64
		kind, at = nextNumber(record, at)
		other, at = nextNumber(record, at)
		relation, at = nextNumber(record, at)
		ends = append(ends, radix.Item[uint64]{Key: kind<<idBits | plan.vertexID(keymap.Ref(other)), Value: plan.RelationIDs.ID(relation)})
	}
	x.ends = ends
}

func (x *expander) appendEnds(dst []byte) []byte {
	ends, kinds := x.ends, x.plan.kinds.ends
	x.sorter.Sort(ends)
	sortedTo := 0
	for i := range ends {
		if i+1 < len(ends) && ends[i].Key == ends[i+1].Key && i >= sortedTo { // parallel edges
			sortedTo = i + radix.Tied(ends[i:])
			slices.SortFunc(ends[i:sortedTo], func(a, b radix.Item[uint64]) int { return cmp.Compare(a.Value, b.Value) })
		}
		dst = kinds[ends[i].Key>>idBits].AppendCell(dst, ends[i].Key&maxCompactID, ends[i].Value)
	}
	return dst
}
