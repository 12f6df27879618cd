// Package ids claims vertex and relation ids by the protocol of JanusGraph's id authority, so that they cannot collide
// with those of a running server or another loader.
//
// A claim is a column in the id table that names the end of a block. After the wait time, the earliest claim on a block
// has it. Claims with different ends never see each other, so one large block could overlap with a server's; instead a
// run of blocks of exactly the graph's size is claimed at once, and each is judged by itself after one wait.
package ids

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"jgload/internal/janus"
	"jgload/internal/retry"
	"jgload/internal/store"
)

// Run is consecutive counters that a job has won.
type Run struct {
	Start uint64 `json:"start"`
	Count uint64 `json:"count"`
	// TagChange is how the tag differs from the graph's, as that of a block from a server with random tags may.
	TagChange uint64 `json:"tag_change,omitempty"`
	// PartitionChange is how the partition differs from the layout's, where the backend places rows by that.
	PartitionChange uint64 `json:"partition_change,omitempty"`
}

func (r *Run) id(layout janus.IDLayout, space janus.Namespace, offset uint64) uint64 {
	layout.Tag ^= r.TagChange
	layout.Partition ^= r.PartitionChange
	return layout.ID(space, r.Start+offset)
}

// Pool is the counters that a job has won in one namespace.
type Pool []Run

// Size is the number of ids in the pool.
func (p Pool) Size() (n uint64) {
	for _, run := range p {
		n += run.Count
	}
	return n
}

// Numbering gives the job's n-th element of one namespace its id. It is safe for concurrent use.
type Numbering struct {
	first numberedRun // nearly always the only one
	later []numberedRun
	step  uint64 // from one id of a run to the next
}

// numberedRun has the numbers from the end of the run before it.
type numberedRun struct {
	end  uint64
	base uint64 // the id that number 0 would have in it, which may have wrapped around
}

// Numbering returns the numbering of a pool.
func (p Pool) Numbering(layout janus.IDLayout, space janus.Namespace) *Numbering {
	n := &Numbering{step: layout.ID(space, 1) - layout.ID(space, 0)}
	var start uint64
	for _, run := range p {
		n.later = append(n.later, numberedRun{end: start + run.Count, base: run.id(layout, space, 0) - start*n.step})
		start += run.Count
	}
	if len(p) > 0 {
		n.first, n.later = n.later[0], n.later[1:]
	}
	return n
}

// ID returns the id of a number, which must be below the pool's size.
func (n *Numbering) ID(number uint64) uint64 {
	if number < n.first.end {
		return n.first.base + number*n.step
	}
	return n.laterID(number)
}

func (n *Numbering) laterID(number uint64) uint64 {
	i := sort.Search(len(n.later), func(i int) bool { return number < n.later[i].end })
	return n.later[i].base + number*n.step
}

// Authority claims blocks under one name.
type Authority struct {
	Table    store.ClaimTable
	Settings janus.Settings
	Claimer  string
}

const (
	maxRounds      = 12
	claimsPerWrite = 200
)

// Extend claims blocks until a pool holds at least so many ids.
func (a *Authority) Extend(ctx context.Context, space janus.Namespace, pool Pool, need uint64) (Pool, error) {
	size := a.Settings.BlockSizeOf(space)
	for round := 0; pool.Size() < need; round++ {
		if round == maxRounds {
			return nil, fmt.Errorf("no ids were won in %d tries: Cassandra takes longer than ids.authority.wait-time (%v) to write a claim, "+
				"or others claim first; run the same command again when it is less busy", maxRounds, a.Settings.Wait())
		}
		// Later rounds ask for spare blocks, since a busy server tends to win the first.
		won, err := a.round(ctx, space, (need-pool.Size()+size-1)/size+uint64(round))
		if err != nil {
			return nil, fmt.Errorf("claiming ids in %s: %w", a.Settings.IDTable, err)
		}
		for _, end := range won {
			if last := len(pool) - 1; last >= 0 && pool[last].Start+pool[last].Count == end-size {
				pool[last].Count += size
			} else {
				pool = append(pool, Run{Start: end - size, Count: size})
			}
		}
	}
	return pool, nil
}

type claim struct {
	end    uint64
	column []byte
	timely bool
}

// round claims so many blocks after the last one that anybody has claimed, and returns the ends of those that it won.
func (a *Authority) round(ctx context.Context, space janus.Namespace, blocks uint64) (won []uint64, err error) {
	layout := a.Settings.IDLayout()
	size := a.Settings.BlockSizeOf(space)
	row := layout.ClaimRow(space)
	start := uint64(1)
	if err := a.Table.ReadClaims(ctx, row, store.Slice{Limit: 5}, func(column []byte) {
		end, _, _ := janus.ParseClaim(column)
		start = max(start, end)
	}); err != nil {
		return nil, err
	}
	if start+blocks*size >= layout.CounterLimit(space) {
		return nil, fmt.Errorf("the graph has too few ids left for %d more", blocks*size)
	}

	// The last block is claimed first, so that others at once go on beyond the whole run.
	claims := make([]claim, blocks)
	for i := range claims {
		claims[i].end = start + uint64(i+1)*size
	}
	for rest := claims; len(rest) > 0; rest = rest[:max(len(rest)-claimsPerWrite, 0)] {
		if err := a.write(ctx, row, rest[max(len(rest)-claimsPerWrite, 0):]); err != nil {
			return nil, err
		}
	}
	if err := retry.Sleep(ctx, a.Settings.Wait()*11/10); err != nil {
		return nil, err
	}

	winners, err := a.winners(ctx, space, Run{Start: start, Count: blocks * size})
	if err != nil {
		return nil, err
	}
	for _, c := range claims {
		if c.timely && winners[c.end] == string(c.column) {
			won = append(won, c.end)
			continue
		}
		if err := a.Table.DeleteClaim(ctx, row, c.column, a.Settings.WriteTime(time.Now())+1); err != nil {
			return nil, err
		}
	}
	return won, nil
}

// write makes claims. They are timely only if that took less than the wait time; if not, a rival may have missed them.
func (a *Authority) write(ctx context.Context, row []byte, claims []claim) error {
	began := time.Now()
	columns := make([][]byte, len(claims))
	for i := range claims {
		columns[i] = janus.ClaimColumn(claims[i].end, a.Settings.Time(began), a.Claimer)
		claims[i].column = columns[i]
	}
	err := a.Table.AddClaims(ctx, row, columns, a.Settings.WriteTime(began))
	timely := time.Since(began) <= a.Settings.Wait()
	for i := range claims {
		claims[i].timely = timely
	}
	return err
}

// winners returns the first claim on each block of a run.
func (a *Authority) winners(ctx context.Context, space janus.Namespace, run Run) (map[uint64]string, error) {
	first := map[uint64]string{}
	blocks := store.Slice{From: janus.ClaimPrefix(run.Start + run.Count), Until: janus.ClaimPrefix(run.Start)} // the last comes first
	err := a.Table.ReadClaims(ctx, a.Settings.IDLayout().ClaimRow(space), blocks, func(column []byte) {
		if end, _, ok := janus.ParseClaim(column); ok && first[end] == "" {
			first[end] = string(column)
		}
	})
	return first, err
}

// Holds reports whether the claims on a pool are still there and still first. They are not if the graph was cleared.
// size is the block size with which they were made.
func (a *Authority) Holds(ctx context.Context, space janus.Namespace, pool Pool, size uint64) (bool, error) {
	for _, run := range pool {
		winners, err := a.winners(ctx, space, run)
		if err != nil {
			return false, err
		}
		for end := run.Start + size; end <= run.Start+run.Count; end += size {
			if _, claimer, _ := janus.ParseClaim([]byte(winners[end])); claimer != a.Claimer {
				return false, nil
			}
		}
	}
	return true, nil
}

// ByClaimer returns all blocks that have been won in a namespace, under the names of their winners.
func (a *Authority) ByClaimer(ctx context.Context, space janus.Namespace) (map[string]Pool, error) {
	winners, err := a.winners(ctx, space, Run{Start: 1, Count: a.Settings.IDLayout().CounterLimit(space) - 1})
	pools := map[string]Pool{}
	start := uint64(1)
	for _, end := range slices.Sorted(maps.Keys(winners)) {
		_, claimer, _ := janus.ParseClaim([]byte(winners[end]))
		count := min(end-start, a.Settings.BlockSizeOf(space))
		pools[claimer] = append(pools[claimer], Run{Start: end - count, Count: count})
		start = end
	}
	return pools, err
}
