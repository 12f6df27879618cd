package mirror

import (
	"hash/maphash"
	"iter"

	"jgload/internal/verb/sync/facts"
)

// recentIDs has the ids of the vertices that changes have lately named, which spares reading the index for them. They go by a
// hash of the name, and may be wrong: a plan that is not applied leaves some, and so does a vertex that is removed otherwise.
type recentIDs struct{ byHash map[uint64]uint64 }

// maxRecent keeps them below 10 MiB.
const maxRecent = 200_000

var recentSeed = maphash.MakeSeed()

func (r *recentIDs) find(n facts.Name) (id uint64, isKnown bool) {
	id, isKnown = r.byHash[maphash.Comparable(recentSeed, n)]
	return id, isKnown
}

// remember takes 0 for a vertex that does not exist.
func (r *recentIDs) remember(ids iter.Seq2[facts.Name, uint64]) {
	for n, id := range ids {
		if r.byHash == nil || len(r.byHash) == maxRecent {
			r.byHash = map[uint64]uint64{}
		}
		if hash := maphash.Comparable(recentSeed, n); id == 0 {
			delete(r.byHash, hash)
		} else {
			r.byHash[hash] = id
		}
	}
}
