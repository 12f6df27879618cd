package ids

import (
	"math/rand/v2"
	"testing"

	"jgload/internal/janus"
)

func TestASetHasTheIDsOfItsPools(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	layout := janus.IDLayout{PartitionBits: 2, TagBits: 1, Partition: 1}
	for range 50 {
		set, owned := NewSet(layout), Owned{Layout: layout}
		for range r.IntN(30) {
			space := []janus.Namespace{janus.VertexIDs, janus.RelationIDs}[r.IntN(2)]
			run := Run{Start: r.Uint64N(100), Count: 1 + r.Uint64N(20), TagChange: r.Uint64N(2), PartitionChange: r.Uint64N(2)}
			set.Add(space, Pool{run})
			owned.Pools[space] = append(owned.Pools[space], run)
		}
		for id := range uint64(1000) {
			if set.HasRelation(id) != owned.HasRelation(id) || set.HasVertex(id<<3) != owned.HasVertex(id<<3) {
				t.Fatalf("the set differs at %d from %v", id, owned.Pools)
			}
		}
	}
}
