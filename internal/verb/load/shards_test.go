package load_test

import (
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

// With an index on two keys, the shard that closes the job takes it from the others for some seconds.
// Each shard runs twice, as under a scheduler that has missed its exit.
func TestNoShardFailsBecauseAnotherClosesTheJob(t *testing.T) {
	const shards = 3
	twoKeys := *peopleSchema
	twoKeys.Indexes = []schema.Index{peopleSchema.Indexes[0], {Name: "byAgeAndEmail", Keys: []string{"age", "email"}}}
	for seed := range uint64(30) {
		graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
			g.Declare(&twoKeys)
			g.BeforeChange(randomDelays(seed))
			var running sync.WaitGroup
			for shard := range shards {
				opt := options(t, g, storedFiles...)
				opt.Shards = shards
				opt.Shard = shard
				running.Go(func() {
					for range 2 {
						if _, err := load.Run(t.Context(), opt); err != nil {
							t.Errorf("with the seed %d, shard %d fails: %v", seed, shard, err)
						}
					}
				})
			}
			running.Wait()
			g.Holds(t, "uid", ann, bob, annKnows)
			if last := mustLoad(t, options(t, g, storedFiles...)); last.State != load.AlreadyLoaded {
				t.Errorf("with the seed %d, the shards left a job to be %s", seed, last.State)
			}
		})
	}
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
