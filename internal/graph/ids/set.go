package ids

import (
	"cmp"
	"slices"
	"sort"

	"jgload/internal/janus"
)

// Set is the ids of any number of pools. Unlike Owned, it finds one quickly among many runs.
type Set struct {
	layout janus.IDLayout
	runs   map[strand][]Run // in order, and apart from each other
}

// strand is the ids that differ only in their counter.
type strand struct {
	space                      janus.Namespace
	tagChange, partitionChange uint64
}

func (r Run) strand(space janus.Namespace) strand {
	return strand{space, r.TagChange, r.PartitionChange}
}

func locate(l janus.IDLayout, space janus.Namespace, id uint64) (counter uint64, at strand) {
	counter, tag, partition := l.Split(space, id)
	if space == janus.PartitionedIDs { // its partition follows from its count
		partition = l.Partition
	}
	return counter, strand{space, tag ^ l.Tag, partition ^ l.Partition}
}

// NewSet returns an empty set.
func NewSet(layout janus.IDLayout) *Set { return &Set{layout, map[strand][]Run{}} }

// Add adds a pool, which may be there already.
func (s *Set) Add(space janus.Namespace, pool Pool) {
	for _, run := range pool {
		key := run.strand(space)
		runs := s.runs[key]
		first := sort.Search(len(runs), func(i int) bool { return runs[i].end() >= run.Start })
		past := first
		for ; past < len(runs) && runs[past].Start <= run.end(); past++ {
			end := max(run.end(), runs[past].end())
			run.Start = min(run.Start, runs[past].Start)
			run.Count = end - run.Start
		}
		s.runs[key] = slices.Replace(runs, first, past, run)
	}
}

func (r Run) end() uint64 { return r.Start + r.Count }

// HasVertex is for vertices that are neither static nor partitioned.
func (s *Set) HasVertex(id uint64) bool {
	return janus.IsOrdinary(id) && s.has(janus.VertexIDs, id)
}

// HasRelation is for edges and values.
func (s *Set) HasRelation(id uint64) bool { return s.has(janus.RelationIDs, id) }

func (s *Set) has(space janus.Namespace, id uint64) bool {
	counter, at := locate(s.layout, space, id)
	runs := s.runs[at]
	after, _ := slices.BinarySearchFunc(runs, counter+1, func(r Run, start uint64) int { return cmp.Compare(r.Start, start) })
	return after > 0 && counter < runs[after-1].end()
}
