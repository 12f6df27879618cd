package mirror

import "hash/maphash"

// hints has the ids of the vertices that changes have lately named, which spares reading the index for them. They go by a hash
// of the name, and may be wrong: a plan that is not applied leaves some, and so does a vertex that somebody drops.
type hints map[uint64]uint64

// maxHints keeps them below 10 MiB.
const maxHints = 200_000

var hintSeed = maphash.MakeSeed()

func hashOf(n name) uint64 { return maphash.Comparable(hintSeed, n) }

// leaveHints notes where the model's vertices are once it is written.
func (g *model) leaveHints() {
	if g.m.hints == nil || len(g.m.hints)+len(g.vertices) > maxHints {
		g.m.hints = hints{}
	}
	for n, v := range g.vertices {
		if v.exists {
			g.m.hints[hashOf(n)] = v.id
		} else {
			delete(g.m.hints, hashOf(n))
		}
	}
}
