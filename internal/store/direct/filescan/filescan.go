// Package filescan scans a table by fetching its SSTables, which costs a node a small part of what CQL does.
//
// Each scan asks a quorum of the replicas for its own tokens. They flush the table, and stream the partitions in question, which
// package fetched merges. So a scan sees what a read at QUORUM would, holds one range on disk, and leaves nothing on the nodes.
// Whatever fails before a scan's first cell, CQL takes over, for that scan and all later ones.
package filescan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/client/streaming"
	"jgload/internal/sstable/fetched"
	"jgload/internal/store"
	"jgload/internal/work"
)

// coarseness is how many of CQL's ranges make one of ours. A fetch has a cost of its own, and no time limit.
const coarseness = 8

// Options describe a Reader.
type Options struct {
	// Required uses files whatever that costs, and fails where CQL would take over.
	Required bool
	// Repairs leaves a range in which the replicas differ to CQL, whose read makes them equal. Whoever writes on the strength of
	// a scan needs that: what it saw on one replica alone, the next read may miss.
	Repairs bool
	TLS     *access.TLS // for streaming, or nil

	TempDir string
	Workers int
	Memory  int64 // for each scan
	Notice  func(string)
}

// Reader is a store.Reader whose scans read files. It passes all else on to one that uses CQL.
type Reader struct {
	store.Reader
	session *cassandra.Session
	opt     Options
	fetcher *streaming.Fetcher
	absent  []cassandra.Node
	size    int64 // of edgestore on one node
	// isLimited says that the nodes stream so slowly that CQL is quicker for a few columns.
	isLimited bool

	hasGivenUp atomic.Bool
	announce   sync.Once
	// reachNodes is findNodes, left until the first scan so that a job without one does not pay for it.
	reachNodes func() error
	obstacle   error // what ruled files out from the start

	mu     sync.Mutex
	spools []*fetched.Spool // those that are free
}

// Close frees the reader. No scan may be under way.
func (r *Reader) Close() {
	r.fetcher.Close()
	for _, spool := range r.spools {
		spool.Close()
	}
}

// ScansFiles implements store.Reader.
func (r *Reader) ScansFiles() bool { return r.obstacle == nil && !r.isLimited && !r.hasGivenUp.Load() }

// Ranges implements store.Reader.
func (r *Reader) Ranges(rows int64) []store.TokenRange {
	fine := r.Reader.Ranges(rows)
	if r.obstacle != nil {
		return fine
	}
	const perWorker = 8         // so that they finish together
	const worthAFetch = 2 << 20 // bytes. A node opens and closes its sessions one at a time.
	most := max(len(fine), work.PowerOfTwo(r.size/worthAFetch))
	forWorkers := min(most, work.PowerOfTwo(int64(perWorker*r.opt.Workers)))
	return store.SplitRing(max(len(fine)/coarseness, forWorkers))
}

// Scan implements store.Reader.
func (r *Reader) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	if r.obstacle != nil {
		r.announce.Do(func() { r.opt.Notice(fmt.Sprintf("scan: cql, as %v", r.obstacle)) })
		return r.Reader.Scan(ctx, scan, yield)
	}
	if r.hasGivenUp.Load() || r.isLimited && len(scan.Columns) > 0 {
		return r.scanByCQL(ctx, scan, yield)
	}
	r.announce.Do(func() { r.opt.Notice("scan: sstable" + r.adviceOnLimit()) })
	hasBegun, err := r.scanFiles(ctx, scan, yield)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case hasBegun || r.opt.Required:
		return fmt.Errorf("scanning the SSTables of %s: %w; --scan cql has Cassandra read them", scan.Table, err)
	}
	if !r.hasGivenUp.Swap(true) {
		r.opt.Notice(fmt.Sprintf("scan: cql from here on, which is slower, as SSTables cannot be had: %v", err))
	}
	return r.scanByCQL(ctx, scan, yield)
}

func (r *Reader) scanByCQL(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	goesOn := true
	for _, scan.Tokens = range scan.Tokens.Split(coarseness) {
		err := r.Reader.Scan(ctx, scan, func(c *store.Cell) bool {
			goesOn = yield(c)
			return goesOn
		})
		if err != nil || !goesOn {
			return err
		}
	}
	return nil
}

// scanFiles reports whether it may have yielded a cell.
func (r *Reader) scanFiles(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) (hasBegun bool, _ error) {
	if err := r.reachNodes(); err != nil {
		return false, err
	}
	spool, err := r.takeSpool()
	if err != nil {
		return false, err
	}
	defer r.returnSpool(spool)
	files, err := r.fetch(ctx, scan.Table.String(), scan.Tokens, spool)
	if err != nil {
		return false, err
	}
	if len(files.replicas) == 0 && !r.opt.Required {
		// Only a file proves that the storage port is this cluster's. CQL finds nothing just as quickly.
		return true, r.Reader.Scan(ctx, scan, yield)
	}
	return r.merge(ctx, files, scan, yield)
}

// merge reports whether it may have yielded a cell.
func (r *Reader) merge(ctx context.Context, files answer, scan store.Scan, yield func(*store.Cell) bool) (hasBegun bool, err error) {
	query := fetched.Query{First: scan.Tokens.First, Last: scan.Tokens.Last, Until: scan.Until, Memory: r.opt.Memory, Now: time.Now}
	query.Grace, err = r.session.Grace(ctx, scan.Table.String())
	if err != nil {
		return false, err
	}
	take := func(c *fetched.Cell) bool { return yield((*store.Cell)(c)) }
	if len(scan.Columns) > 0 {
		query.Until = store.Next(slices.MaxFunc(scan.Columns, bytes.Compare))
		take = func(c *fetched.Cell) bool {
			isWanted := slices.ContainsFunc(scan.Columns, func(column []byte) bool { return bytes.Equal(column, c.Column) })
			return !isWanted || yield((*store.Cell)(c))
		}
	}
	if r.opt.Repairs && files.copies > 1 {
		agree, err := fetched.Agree(ctx, files.replicas, files.copies, query)
		if err != nil {
			return false, err
		}
		if !agree {
			return true, r.scanByCQL(ctx, scan, yield)
		}
	}
	err = fetched.Merge(ctx, files.replicas, query, take)
	return !errors.Is(err, fetched.ErrNotUnderstood), err
}

func (r *Reader) takeSpool() (*fetched.Spool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.spools) == 0 {
		return fetched.NewSpool(r.opt.TempDir)
	}
	spool := r.spools[len(r.spools)-1]
	r.spools = r.spools[:len(r.spools)-1]
	return spool, nil
}

func (r *Reader) returnSpool(spool *fetched.Spool) {
	if r.hasGivenUp.Load() {
		spool.Close() // It may have filled the disk.
		return
	}
	spool.Reset()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spools = append(r.spools, spool)
}
