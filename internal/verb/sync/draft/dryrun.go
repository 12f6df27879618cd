package draft

import (
	"jgload/internal/janus"
	"jgload/internal/verb/sync/facts"
)

// DryRun has each draft act as if the earlier ones had removed their vertices.
type DryRun struct {
	// removed has a bit for each vertex. Ids are given out in blocks, so 64 counters that follow each other share a word.
	removed      map[uint64]uint64
	counterShift uint
}

// NewDryRun is for a graph whose ids have a layout.
func NewDryRun(layout janus.IDLayout) *DryRun {
	return &DryRun{removed: map[uint64]uint64{}, counterShift: layout.CounterShift()}
}

func (r *DryRun) placeOf(vertex uint64) (word, bit uint64) {
	return vertex &^ (63 << r.counterShift), 1 << (vertex >> r.counterShift & 63)
}

func (r *DryRun) remove(vertex uint64) {
	word, bit := r.placeOf(vertex)
	r.removed[word] |= bit
}

// hasRemoved is false for nil.
func (r *DryRun) hasRemoved(vertex uint64) bool {
	if r == nil {
		return false
	}
	word, bit := r.placeOf(vertex)
	return r.removed[word]&bit != 0
}

// assumeCreated acts as if earlier drafts had created those of some vertices that rows can.
func (d *Draft) assumeCreated(names []facts.Name) {
	for _, n := range names {
		if v := d.vertices.byName[n]; !v.exists && !v.wasRemoved && d.config.Mapping.Creates(n) {
			v.state = storedState(d.config.IDs.Next(janus.VertexIDs), nil)
		}
	}
}
