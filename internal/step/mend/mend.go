// Package mend makes a graph whole after a job that cannot be finished as it was planned, with no help from its input.
//
// Such a job leaves half edges, cells of vertices that do not exist, and indexes with too few or too many entries: because
// it was stopped, or because somebody changed an element of which it had written a part. A survey reads both tables, and
// gathers the cells of each element that the job may have touched. What is left of an element that does not exist is
// deleted. One that exists gets the index entries and copies that follow from it, and loses the others.
//
// Applications may keep writing. Every repair carries a timestamp from before the survey, so whatever they do meanwhile wins.
package mend

import (
	"context"
	"fmt"
	"iter"
	"sync"

	"jgload/internal/graph/erase"
	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/shuffle"
	"jgload/internal/store"
	"jgload/internal/work"
)

// stoppedJob is a job of a direct engine in a graph. Its claims on the ids must still hold, and nobody may be writing it.
type stoppedJob struct {
	Cells   store.Reader
	Catalog *janus.Catalog
	ids.Owned
	Timestamp int64
	// Keys are the properties by which the job finds vertices, and Properties all that it writes.
	Keys, Properties []*janus.RelationType
	// UpdatesVertices and UpdatesEdges say that it may have deleted index entries of any stored element of that kind.
	UpdatesVertices, UpdatesEdges bool
}

// repairs takes what a survey finds. A lane belongs to one goroutine.
type repairs struct {
	// Time is the timestamp for the Rows. It must have passed for every writer before the survey begins.
	Time      int64
	Rows      *shuffle.Shuffle
	Deletions *erase.Plan
}

// findings counts what a survey found.
type findings struct {
	Written, Deleted int64 // cells
	// Withdrawn counts the job's vertices that are to go as a whole. The next survey finds what that leaves of them.
	Withdrawn int64
	// Clash, if not empty, describes two vertices that have the same value in a unique index.
	Clash string
}

// survey reads both tables in the ranges, each of which counts as progress, and works out the repairs. It changes nothing.
func (j *stoppedJob) survey(ctx context.Context, space *work.Space, ranges []store.TokenRange, out repairs) (findings, error) {
	const sizePerRange = 4 << 20
	elements := claims.NewSet(space, sizePerRange*int64(len(ranges)))
	if err := space.Each(ctx, janus.Tables*len(ranges), func(ctx context.Context, lane, i int) error {
		defer space.Done.Add(1)
		table := janus.Table(i / len(ranges))
		g := &gatherer{stoppedJob: j, table: table, decoder: janus.NewDecoder(j.Catalog), elements: elements, lane: lane}
		scan := store.Scan{Table: g.table, Tokens: ranges[i%len(ranges)], Detail: store.WithTimes}
		if err := j.Cells.Scan(ctx, scan, g.add); err != nil {
			return fmt.Errorf("reading %s: %w", g.table, err)
		}
		return nil
	}); err != nil {
		return findings{}, err
	}

	var mu sync.Mutex
	var all findings
	err := elements.Sorted(ctx, func(ctx context.Context, lane int, run iter.Seq[claims.Claim]) error {
		m := newMender(ctx, j, out, lane)
		err := m.mendAll(run)
		mu.Lock()
		defer mu.Unlock()
		all.Written += m.Written
		all.Deleted += m.Deleted
		all.Withdrawn += m.Withdrawn
		all.Clash = max(all.Clash, m.Clash)
		return err
	})
	return all, err
}
