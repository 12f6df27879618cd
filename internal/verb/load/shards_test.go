package load_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"jgload/internal/store"
	"jgload/internal/store/memory"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/schema"
)

func TestShardsWriteOneGraph(t *testing.T) {
	withStored(t, func(t *testing.T, g *graphtest.Graph) {
		opt := update(t, g)
		opt.Shards = 2
		opt.Shard = 1
		if first := mustLoad(t, opt); first.State != load.ShardDone || len(first.ShardsLeft) != 1 {
			t.Errorf("the first shard is %s, and leaves %v", first.State, first.ShardsLeft)
		}
		opt.Shard = 0
		if last := mustLoad(t, opt); last.State != load.Loaded {
			t.Errorf("the last shard is %s", last.State)
		}
		g.Holds(t, "uid", updated...)
	})
}

// Each shard runs twice, as under a scheduler that has missed its exit.
func TestShardsThatRunAtOnceDoNotTakeTheJobFromEachOther(t *testing.T) {
	// With this, the shard that closes the job has it to itself for some seconds.
	twoKeys := *peopleSchema
	twoKeys.Indexes = []schema.Index{peopleSchema.Indexes[0], {Name: "byAgeAndEmail", Keys: []string{"age", "email"}}}

	for seed := range uint64(10) {
		t.Run(fmt.Sprint("an index on two keys/", seed), func(t *testing.T) {
			graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
				g.Declare(&twoKeys)
				runShards(t, g, seed, options(t, g, storedFiles...))
				g.Holds(t, "uid", ann, bob, annKnows)
			})
		})
		t.Run(fmt.Sprint("an inferred schema/", seed), func(t *testing.T) {
			graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
				runShards(t, g, seed, options(t, g, storedFiles...))
				g.Holds(t, "uid", ann, bob, annKnows)
			})
		})
		t.Run(fmt.Sprint("an update/", seed), func(t *testing.T) {
			withStored(t, func(t *testing.T, g *graphtest.Graph) {
				runShards(t, g, seed, update(t, g))
				g.Holds(t, "uid", updated...)
			})
		})
	}
}

// runShards expects them all to succeed, and to leave no job unfinished.
func runShards(t *testing.T, g *graphtest.Graph, seed uint64, whole load.Options) {
	const shards = 3
	g.BeforeChange(randomDelays(seed))
	var running sync.WaitGroup
	for shard := range shards {
		opt := whole
		opt.Resources = g.Resources()
		opt.Shards = shards
		opt.Shard = shard
		running.Go(func() {
			for range 2 {
				if _, err := load.Run(t.Context(), opt); err != nil {
					t.Errorf("shard %d fails: %v", shard, err)
				}
			}
		})
	}
	running.Wait()
	mustLoad(t, options(t, g, people)) // a half-written job would block this
}

// randomDelays slow the ledger down. They are coarse, so that shards often act at the same instant.
func randomDelays(seed uint64) func(memory.Change) error {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func(c memory.Change) error {
		if c.Table != store.LedgerTableName {
			return nil
		}
		mu.Lock()
		steps := random.IntN(2)
		mu.Unlock()
		time.Sleep(time.Duration(steps) * 200 * time.Millisecond)
		return nil
	}
}
