// Package claims settles who gets something that only one record may have, such as a value of a unique index or the one
// edge out of a vertex. The record that comes first in the input has it, unless the graph has it already.
//
// A claim that is first stands even if its record is later rejected for another cause. That may reject a second record
// which could have been loaded, but keeps the outcome independent of the order in which constraints are checked.
package claims

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/work"
)

// Claim is one record's claim on a subject, with whatever its stage needs to act on the outcome.
type Claim struct {
	Subject  []byte
	Position work.Position
	Payload  []byte
	// Near, unless 0, is the same for claims that are best looked up together, which then come in order of subject.
	// It must follow from the subject.
	Near uint64
}

// Set is the claims of one kind.
type Set struct {
	space   *work.Space
	bins    *spill.Bins
	buffers [][]byte
}

// NewSet returns an empty set for claims of about so many bytes in all.
func NewSet(space *work.Space, size int64) *Set {
	bins := min(space.BinsFor(size), space.MaxBins/2)
	return &Set{space: space, bins: space.NewBins(space.Workers, bins), buffers: make([][]byte, space.Workers)}
}

// Add adds a claim. A lane belongs to one goroutine.
func (s *Set) Add(lane int, c Claim) {
	hash := xxh3.Hash(c.Subject)
	if c.Near != 0 {
		hash = xxh3.HashSeed(nil, c.Near)
	}
	record := janus.AppendField(binary.BigEndian.AppendUint64(s.buffers[lane][:0], hash), c.Subject)
	record = append(binary.BigEndian.AppendUint64(record, uint64(c.Position)), c.Payload...)
	s.buffers[lane] = record
	s.bins.Lane(lane).For(hash).Append(record)
}

func parse(record []byte) Claim {
	subject, rest := janus.NextField(record[8:])
	return Claim{Subject: subject, Position: work.Position(binary.BigEndian.Uint64(rest)), Payload: rest[8:]}
}

// Judge acts on outcomes for one worker. The claims that it is given are valid only during the call.
type Judge struct {
	// Repeat gets each claim that is not the first on its subject, in the order of the input.
	// It may return a new payload for the first.
	Repeat func(first, repeat Claim) (payload []byte)
	// Firsts gets the first claims in batches, after their repeats, to look for their subjects in the graph.
	Firsts func(ctx context.Context, firsts []Claim) error
}

// The first claims that are looked up in the graph together.
const (
	batchClaims = 1024
	batchBytes  = 1 << 20
)

// Sorted gives the claims to the workers, in runs that are in order of subject, position and payload, and frees them.
// All claims on a subject are in one run. A claim is valid only until the next.
func (s *Set) Sorted(ctx context.Context, take func(ctx context.Context, lane int, run iter.Seq[Claim]) error) error {
	s.bins.Finish()
	sorters := make([]*spill.Sorter, s.space.Workers)
	for lane := range sorters {
		sorters[lane] = s.space.NewSorter(spill.ByBytes, s.space.Area/2)
	}
	return s.space.Each(ctx, s.bins.Len(), func(ctx context.Context, lane, bin int) error {
		for _, stream := range s.bins.Bin(bin) {
			for record := range stream.Drain().All {
				sorters[lane].Add(record)
			}
		}
		return take(ctx, lane, func(yield func(Claim) bool) {
			sorters[lane].Sorted(func(record []byte) bool { return yield(parse(record)) })
		})
	})
}

// Settle judges every claim, and frees them.
func (s *Set) Settle(ctx context.Context, newJudge func(lane int) Judge) error {
	courts := make([]court, s.space.Workers)
	for lane := range courts {
		courts[lane].Judge = newJudge(lane)
	}
	return s.Sorted(ctx, func(ctx context.Context, lane int, run iter.Seq[Claim]) error { return courts[lane].settle(ctx, run) })
}

type court struct {
	Judge
	firsts []Claim // not yet given to Firsts; the last may get more repeats
	arena  []byte
}

func (c *court) settle(ctx context.Context, run iter.Seq[Claim]) error {
	for claim := range run {
		if n := len(c.firsts); n > 0 && bytes.Equal(c.firsts[n-1].Subject, claim.Subject) {
			if payload := c.Repeat(c.firsts[n-1], claim); payload != nil {
				c.firsts[n-1].Payload = slices.Clone(payload)
			}
			continue
		}
		if len(c.firsts) == batchClaims || len(c.arena) > batchBytes {
			if err := c.flush(ctx); err != nil {
				return err
			}
		}
		c.firsts = append(c.firsts, Claim{Subject: c.keep(claim.Subject), Position: claim.Position, Payload: c.keep(claim.Payload)})
	}
	return c.flush(ctx)
}

func (c *court) keep(data []byte) []byte {
	c.arena = append(c.arena, data...)
	return c.arena[len(c.arena)-len(data):]
}

func (c *court) flush(ctx context.Context) error {
	if err := c.Firsts(ctx, c.firsts); err != nil {
		return err
	}
	c.firsts, c.arena = c.firsts[:0], c.arena[:0]
	return context.Cause(ctx)
}
