// Package erase deletes cells over CQL, for an undo, an update or a sync, and leaves every row readable.
//
// A deleted cell stays as a tombstone for days, and Cassandra aborts a page of a read that passes 100,000 of them. A page
// ends after 5,000 live cells, so a row is safe if few tombstones lie in each gap between two live ones. Check therefore
// reads the rows that lose many cells, and gives a crowded gap one deletion by range, which counts as two tombstones and
// takes the place of all earlier ones in the gap.
//
// A range hides each cell in it that is no later than itself, even one that arrives afterwards. So its time is one so long
// past that every commit of that time had arrived before the row was read.
package erase

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/work"
)

// Stage orders the deletions, so that readers are not led to vertices that are gone.
type Stage int

// The stages.
const (
	IndexEntries Stage = iota
	StoredVertices
	OwnVertices
	stages
)

// StageOf is the stage of an update's deletions in a table.
func StageOf(table janus.Table) Stage {
	if table == janus.GraphIndex {
		return IndexEntries
	}
	return StoredVertices
}

func (s Stage) table() janus.Table {
	if s == IndexEntries {
		return janus.GraphIndex
	}
	return janus.EdgeStore
}

const (
	// maxBatchSize is below the size at which Cassandra warns of a batch, with deletionOverhead for what it adds.
	maxBatchSize     = 4 << 10
	deletionOverhead = 48
	batchesPerNode   = 8
)

// Plan is a set of deletions. It is kept in the space's streams, so it may be of any size.
type Plan struct {
	space     *work.Space
	session   *cassandra.Session
	deletions *spill.Bins // a bin for each stage
	buffers   [][]byte
	rewritten *rewrite // what Check has put in place of some rows' deletions
}

// NewPlan returns an empty plan.
func NewPlan(space *work.Space, session *cassandra.Session) *Plan {
	return &Plan{
		space: space, session: session, deletions: space.NewBins(space.Workers, int(stages)), buffers: make([][]byte, space.Workers),
		rewritten: &rewrite{deletions: space.NewBins(1, int(stages))},
	}
}

// Add adds a deletion. A lane belongs to one goroutine.
func (p *Plan) Add(lane int, stage Stage, d Deletion) {
	p.buffers[lane] = d.appendTo(p.buffers[lane][:0])
	p.deletions.Lane(lane)[stage].Append(p.buffers[lane])
}

// Len is the number of deletions.
func (p *Plan) Len() int64 {
	return p.deletions.Records() - p.rewritten.replaced + p.rewritten.deletions.Records()
}

// Apply drains the plan, counting deletions as progress.
func (p *Plan) Apply(ctx context.Context) error {
	for stage := range stages {
		table := stage.table()
		if err := p.delete(ctx, p.session.Table(table.String()), p.drain(stage)); err != nil {
			return fmt.Errorf("deleting from %s: %w", table, err)
		}
		if err := p.space.Check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// drain yields the records of a stage.
func (p *Plan) drain(stage Stage) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		added := p.deletions.Bin(int(stage))
		for i, stream := range slices.Concat(added, p.rewritten.deletions.Bin(int(stage))) {
			for record := range stream.Drain().All {
				isReplaced := i < len(added) && p.rewritten.has(stage, parseDeletion(record).Key)
				if !isReplaced && !yield(record) {
					return
				}
			}
		}
	}
}

func (p *Plan) delete(ctx context.Context, table string, records iter.Seq[[]byte]) error {
	senders, ctx := errgroup.WithContext(ctx)
	senders.SetLimit(batchesPerNode * len(p.session.Ring.Nodes))
	var statements []gocql.BatchEntry
	var size int
	send := func() {
		batch := p.session.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
		batch.Entries, statements, size = statements, nil, 0
		senders.Go(func() error {
			defer p.space.Done.Add(int64(batch.Size()))
			return p.session.Retry(ctx, func() error { return p.session.ExecuteBatch(batch) })
		})
	}
	for record := range records {
		if ctx.Err() != nil {
			break
		}
		if size > 0 && size+len(record)+deletionOverhead > maxBatchSize {
			send()
		}
		statements = append(statements, parseDeletion(slices.Clone(record)).statement(table))
		size += len(record) + deletionOverhead
	}
	if size > 0 {
		send()
	}
	return senders.Wait()
}
