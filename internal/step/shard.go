package step

import (
	"cmp"
	"context"

	"jgload/internal/graph/ledger"
	"jgload/internal/store"
	"jgload/internal/work"
)

// maxShards leaves each shard several parts. More would gain little, since each reads all the input.
const maxShards = 64

// Shard is this process's share of a job: the parts that it writes, and its turn among the others.
type Shard struct {
	Index, Count int
	endTurn      func()
}

// NewShard takes a count of 0 for 1.
func NewShard(index, count int) (*Shard, error) {
	count = cmp.Or(count, 1)
	if index < 0 || index >= count || count > maxShards {
		return nil, work.Refuse("--shard is %d/%d; expected I/N with I from 0 to N-1, and N at most %d", index, count, maxShards)
	}
	return &Shard{Index: index, Count: count}, nil
}

// HasPeers reports whether other processes write other shares.
func (s *Shard) HasPeers() bool { return s.Count > 1 }

// TakeAll makes the whole job this process's share.
func (s *Shard) TakeAll() {
	s.EndTurn()
	*s = Shard{Count: 1}
}

// ShardOf gives each shard one range of tokens in each table.
func ShardOf(part store.Part, shards int) int { return part.Index * shards / part.Of }

// Owns reports whether a part is of this share.
func (s *Shard) Owns(part store.Part) bool { return ShardOf(part, s.Count) == s.Index }

// Joins reports whether this process writes beside those that have a job. With another number of shards it takes the
// job from them all.
func (s *Shard) Joins(entry *ledger.Job) bool {
	return s.HasPeers() && entry != nil && entry.State == ledger.Writing && entry.Shards == s.Count
}

// EndTurn lets the next shard enter or close the job.
func (s *Shard) EndTurn() {
	if s.endTurn != nil {
		s.endTurn()
	}
}

// Lock makes shards take turns. A job that has none takes no lock.
func (t Target) Lock(ctx context.Context, name, waiting string) (unlock func(), err error) {
	if !t.Shard.HasPeers() || t.DryRun {
		return func() {}, nil
	}
	if err := t.Graph.AwaitLedger(); err != nil {
		return nil, err
	}
	return t.Graph.Ledger.Lock(ctx, name, t.Shard.Index, func() { t.Run.Notice(waiting) })
}

// AwaitTurn lets one shard enter the job while the others wait. They must not look at the graph before they know the
// job's timestamp, or they would take its cells for stored ones.
func (t Target) AwaitTurn(ctx context.Context) error {
	if !t.Shard.HasPeers() || t.DryRun {
		return nil
	}
	t.Run.Begin("join", 0)
	if err := t.takeTurn(ctx, "waiting for another shard to enter the job"); err != nil {
		return err
	}
	if err := t.Graph.Ledger.Refresh(ctx); err != nil {
		return err
	}
	if t.Graph.Ledger.HalfWritten() != nil {
		t.Shard.EndTurn()
	}
	return nil
}

// AwaitTurnToClose lets one shard close the job while the others wait. Its last look may take the job from them for a
// while, which they must not mistake for a takeover.
func (t Target) AwaitTurnToClose(ctx context.Context) error {
	return t.takeTurn(ctx, "waiting for another shard to close the job")
}

// takeTurn keeps the turn until EndTurn, or the end of the run.
func (t Target) takeTurn(ctx context.Context, waiting string) error {
	t.Shard.EndTurn()
	unlock, err := t.Lock(ctx, "entry", waiting)
	if err != nil {
		return err
	}
	t.Shard.endTurn = unlock
	t.Run.AtEnd(unlock)
	return nil
}
