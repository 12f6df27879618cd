package loader

import (
	"context"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/stage/shuffle"
)

// maxShards leaves each shard several parts. More would gain little, since each reads all the input.
const maxShards = 64

func (j *job) sharded() bool { return j.opt.Shards > 1 }

// shardOf gives each shard one range of tokens in each table.
func shardOf(part shuffle.Part, shards int) int { return part.Index * shards / part.Of }

func shardsOf(parts []shuffle.Part, shards int) (owners []int) {
	for _, part := range parts {
		owners = append(owners, shardOf(part, shards))
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}

func (j *job) owns(part shuffle.Part) bool { return shardOf(part, j.opt.Shards) == j.opt.Shard }

// joins reports whether this process writes beside those that have the job. With another number of shards it takes the
// job from them all.
func (j *job) joins(entry *ledger.Job) bool {
	return j.sharded() && entry != nil && entry.State == ledger.Writing && entry.Shards == j.opt.Shards
}

// lock makes shards take turns. A job that has none takes no lock.
func (j *job) lock(ctx context.Context, name, waiting string) (unlock func(), err error) {
	if !j.sharded() || j.opt.DryRun {
		return func() {}, nil
	}
	if err := j.ledgerReady(); err != nil {
		return nil, err
	}
	return j.ledger.Lock(ctx, name, j.opt.Shard, func() { j.notice(waiting) })
}

// awaitTurn lets one shard enter the job while the others wait. They must not look at the graph before they know the
// job's timestamp, or they would take its cells for stored ones.
func (j *job) awaitTurn(ctx context.Context) error {
	if !j.sharded() || j.opt.DryRun {
		return nil
	}
	j.begin(Progress{Phase: "join"})
	unlock, err := j.lock(ctx, "entry", "waiting for another shard to enter the job")
	if err != nil {
		return err
	}
	j.endTurn = unlock
	if err := j.ledger.Refresh(ctx); err != nil {
		return err
	}
	if j.ledger.HalfWritten() != nil {
		j.endTurn()
	}
	return nil
}
