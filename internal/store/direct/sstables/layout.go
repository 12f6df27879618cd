package sstables

import (
	"jgload/internal/client/cassandra"
	"jgload/internal/store"
)

// lane is the stretches of a part that go into one file set, or into one after another if that gets full. All have the same
// replicas, so that a set can go to them whole.
type lane struct {
	// last is the last token of the last stretch.
	last int64
	// share is how much of the part's tokens the stretches that are not yet written have.
	share float64
}

// stretch is some tokens of a part, up to last.
type stretch struct {
	last  int64
	share float64
	lane  int
}

// layOut cuts a part where its replicas change. With vnodes that happens thousands of times, while few nodes make few distinct
// sets of replicas. So the stretches of the first maxShared sets share a lane, and only the others get one each.
func layOut(placement cassandra.Placement, tokens store.TokenRange, maxShared int) (stretches []stretch, lanes []lane) {
	shared := map[int]int{} // the lane of a group
	from := float64(tokens.First)
	for i := placement.Stretch(tokens.First); i <= placement.Stretch(tokens.Last); i++ {
		s := stretch{last: tokens.Last, lane: len(lanes)}
		if i < len(placement.Cuts) {
			s.last = min(s.last, placement.Cuts[i])
		}
		s.share = (float64(s.last) - from) / (float64(tokens.Last) - float64(tokens.First))
		from = float64(s.last)

		group := placement.Group(i)
		if number, isShared := shared[group]; isShared {
			s.lane = number
		} else {
			lanes = append(lanes, lane{})
			if len(shared) < maxShared {
				shared[group] = s.lane
			}
		}
		lanes[s.lane].last = s.last
		lanes[s.lane].share += s.share
		stretches = append(stretches, s)
	}
	return stretches, lanes
}
