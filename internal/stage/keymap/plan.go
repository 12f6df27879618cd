package keymap

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
	"jgload/parsers"
)

// Plan is what all tasks read, and none changes.
type Plan struct {
	mapping *mapping.Mapping
	// These are as in Options.
	onDuplicate, onExisting rules.Policy
	creates, editsStand     bool
	firstStands             bool
	earlier                 ids.Earlier
	graph                   *stored.Graph

	bins                        int
	mayCreate                   bool // some mention does
	hasStored                   bool // the stored keys come as blocks, so the indexes are not asked
	hasValues                   bool // and so do their values
	vertexLabels, mentionLabels []mapping.LabelNumbers
	labelsByID                  map[uint64]uint32
	keyIndexes                  [][]*janus.Index // by slot
	uniqueIndexes               []*janus.Index   // that the input could break
	arrayKeys                   []*janus.RelationType
}

// NewPlan returns the plan for joining a spool. It keeps none of the spool's blocks.
func NewPlan(m *mapping.Mapping, spool *scan.Spool, opt Options) *Plan {
	p := &Plan{
		mapping: m, onDuplicate: opt.OnDuplicate, onExisting: opt.OnExisting, creates: opt.Creates, editsStand: opt.EditsStand,
		firstStands: opt.FirstStands, earlier: opt.Earlier, graph: opt.Graph,
		bins: spool.Vertices.Len(), mayCreate: spool.MayCreate, hasStored: opt.Stored != nil, hasValues: opt.HasValues,
		vertexLabels: spool.VertexLabels, mentionLabels: spool.MentionLabels,
		labelsByID: map[uint64]uint32{}, keyIndexes: make([][]*janus.Index, len(m.Slots)), uniqueIndexes: m.BreakableIndexes(),
		arrayKeys: m.ArrayKeys(),
	}
	for number, label := range m.VertexLabels.List {
		if label.Vertex != nil {
			p.labelsByID[label.Vertex.ID] = uint32(number)
		}
	}
	for _, slot := range m.Keys {
		p.keyIndexes[slot] = m.Slots[slot].KeyIndexes()
	}
	return p
}

// binBits is how many bits of a hash pick its bin.
func (p *Plan) binBits() uint { return uint(bits.TrailingZeros(uint(p.bins))) }

// duplicatePolicy is the one for a record whose key came earlier.
func (p *Plan) duplicatePolicy(at work.Position) rules.Policy {
	switch {
	case p.onDuplicate != "":
		return p.onDuplicate
	case p.format(at) == parsers.Neptune || p.format(at) == parsers.Mapped:
		return rules.Merge
	}
	return rules.Reject
}

// isListedAgain reports whether a record only repeats an earlier one, as APOC writes a node once for each path that has it.
func (p *Plan) isListedAgain(first, later *scan.Vertex) bool {
	return p.onDuplicate == "" && p.format(later.Position) == parsers.APOC &&
		first.Label == later.Label && bytes.Equal(first.Properties, later.Properties)
}

func (p *Plan) format(at work.Position) parsers.Format { return p.mapping.Files[at.File()].Format }

func (p *Plan) place(at work.Position, line uint64) string {
	return fmt.Sprintf("%s:%d", p.mapping.Files[at.File()].Path, line)
}

func (p *Plan) labelName(label uint32) string { return p.mapping.VertexLabels.List[label].Name }

// inLabel tells whether the entry's key names one vertex for each label.
func (p *Plan) inLabel(e *entry) bool { return p.mapping.Slots[e.slot].Space.InLabel }

// isOurs reports whether an earlier job with the same input created a stored vertex.
func (p *Plan) isOurs(v *vertex) bool { return v.ref != Ambiguous && p.earlier.HasVertex(v.ref.ID()) }

// isSought tells whether the key's indexes would find a vertex with the label. A scan must find no more than they.
func (p *Plan) isSought(slot int, labelID uint64) bool {
	indexes := p.keyIndexes[slot]
	covers := func(ix *janus.Index) bool { return ix.Covers(janus.OnVertex, p.labelName(p.labelsByID[labelID])) }
	return indexes == nil || slices.ContainsFunc(indexes, covers)
}
