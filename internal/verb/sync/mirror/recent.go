package mirror

import (
	"hash/maphash"

	"jgload/internal/verb/sync/facts"
)

// recentIDs has the ids of the vertices that changes have lately named, which spares reading the index for them. They go by a
// hash of the name, and may be wrong: a plan that is not applied leaves some, and so does a vertex that is removed otherwise.
type recentIDs map[uint64]uint64

// maxRecent keeps them below 10 MiB.
const maxRecent = 200_000

var recentSeed = maphash.MakeSeed()

func (r recentIDs) find(n facts.Name) (id uint64, isKnown bool) {
	id, isKnown = r[maphash.Comparable(recentSeed, n)]
	return id, isKnown
}

func (r recentIDs) remember(n facts.Name, id uint64, exists bool) {
	hash := maphash.Comparable(recentSeed, n)
	if !exists {
		delete(r, hash)
		return
	}
	if len(r) == maxRecent {
		clear(r)
	}
	r[hash] = id
}
