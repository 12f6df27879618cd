// Package cql writes and deletes cells over CQL, in unlogged batches.
package cql

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// Cassandra warns of each batch over several partitions that holds more than 5 KiB by its own measure, which adds about
// this much to the bytes of every row and partition. A batch for one partition may be any size.
const (
	maxBatchSize      = 5 << 10
	rowOverhead       = 44
	partitionOverhead = 40
	maxSingleSize     = 64 << 10
)

// Writer implements store.Writer.
type Writer struct {
	session     *cassandra.Session
	consistency gocql.Consistency
	window      *window
	listLimit   atomic.Int64 // on the columns of one statement, once a guardrail has refused more; else 0
}

// batchesPerNode are enough under way to hide the network from a node of many cores.
const batchesPerNode = 32

// New returns a writer that sends through a session.
func New(session *cassandra.Session) *Writer {
	return &Writer{
		session: session, consistency: session.Config.Consistency.Level(), window: newWindow(batchesPerNode * len(session.Ring.Nodes)),
	}
}

// Write implements store.PartWriter. It returns once Cassandra has acknowledged every cell; the part's Deliver checks that
// no crash took any back.
func (w *Writer) Write(ctx context.Context, source store.Source) (*store.Written, error) {
	table := w.session.Table(source.Part.Table.String())
	s := &batchSink{
		writer:      w,
		time:        source.Time,
		batch:       newBatch(),
		setValue:    `UPDATE ` + table + ` SET value = ? WHERE key = ? AND column1 = ?`,
		setAllEmpty: `UPDATE ` + table + ` SET value = 0x WHERE key = ? AND column1 IN ?`,
	}
	before := w.session.RollCall(ctx)
	s.senders, s.ctx = errgroup.WithContext(ctx)
	drained := source.Drain(s)
	if drained == nil {
		s.send()
	}
	if err := s.senders.Wait(); err != nil {
		return nil, fmt.Errorf("writing to %s: %w", source.Part.Table, err)
	}
	if drained != nil {
		return nil, drained
	}
	written := &store.Written{Part: source.Part, Samples: s.picker.Samples, Bytes: s.bytes, PlainBytes: s.bytes}
	if lastWrite := time.Now(); s.bytes > 0 {
		written.Deliver = func(ctx context.Context) error { return w.checkSurvived(ctx, before, lastWrite) }
	}
	return written, context.Cause(ctx)
}

// batchSink cuts a part into batches. All keys of a batch have the same replicas, so its first key routes it.
type batchSink struct {
	writer                *Writer
	time                  int64
	ctx                   context.Context
	senders               *errgroup.Group
	setValue, setAllEmpty string
	picker                store.Picker
	bytes                 int64

	key     []byte // of the open partition
	ringCut int    // the range of the ring that it is in
	// empty holds the open partition's columns that have no value, as most edges do. One statement sets them all, which
	// costs Cassandra much less than one for each.
	empty blobList

	batch  *batch
	size   int
	shared bool // the batch holds earlier partitions too
	opened bool // it holds rows of the open one
}

func (s *batchSink) StartPartition(token int64, key []byte) {
	s.closePartition()
	if cut, _ := slices.BinarySearch(s.writer.session.Ring.Cuts, token); cut != s.ringCut {
		s.send()
		s.ringCut = cut
	}
	s.key = append(s.key[:0], key...)
	s.shared = s.size > 0
	s.opened = false
	s.picker.StartPartition(key)
}

func (s *batchSink) AddCells(cells []byte) {
	s.picker.AddCells(cells)
	for len(cells) > 0 {
		var column, value []byte
		column, cells = janus.NextField(cells)
		value, cells = janus.NextField(cells)
		s.addCell(column, value)
	}
}

func (s *batchSink) addCell(column, value []byte) {
	size := len(column) + len(value) + rowOverhead
	limit := maxSingleSize
	if s.shared {
		limit = maxBatchSize - partitionOverhead
	}
	if s.size+size > limit {
		s.send()
	}
	if !s.opened {
		s.size += partitionOverhead
		s.opened = true
	}
	s.size += size
	s.bytes += int64(len(column) + len(value))
	if len(value) == 0 {
		s.empty = s.empty.add(column)
	} else {
		s.batch.add(s.setValue, value, s.key, column)
	}
}

func (s *batchSink) Err() error { return context.Cause(s.ctx) }

func (s *batchSink) closePartition() {
	if len(s.empty) > 0 {
		s.batch.add(s.setAllEmpty, s.key, s.empty)
		s.empty = s.empty[:0]
	}
}

func (s *batchSink) send() {
	s.closePartition()
	full := s.batch
	s.batch = newBatch()
	s.size = 0
	s.shared = false
	s.opened = false
	if len(full.statements) == 0 || s.writer.window.acquire(s.ctx) != nil {
		return
	}
	s.senders.Go(func() error {
		defer s.writer.window.release()
		defer batches.Put(full)
		return s.writer.execute(s.ctx, s.time, full.statements)
	})
}

// execute sends a batch until it is acknowledged. A cluster with lower limits than the stock ones gets it in halves.
func (w *Writer) execute(ctx context.Context, timestamp int64, statements []gocql.BatchEntry) error {
	if limit := w.listLimit.Load(); limit > 0 {
		statements = withShorterLists(statements, int(limit))
	}
	batch := w.session.NewBatch(gocql.UnloggedBatch).WithContext(ctx).WithTimestamp(timestamp)
	batch.Entries = statements
	batch.Cons = w.consistency
	err := w.session.Retry(ctx, func() error {
		err := w.session.ExecuteBatch(batch)
		w.window.observe(cassandra.IsTransient(err))
		return err
	})
	switch {
	case cassandra.ListTooLong(err) && longestList(statements) > 1:
		w.listLimit.Store(int64(longestList(statements) / 2))
		return w.execute(ctx, timestamp, statements)
	case !isTooLarge(err):
		return err
	case len(statements) == 1:
		return fmt.Errorf("the cluster refuses a single write of %d bytes (%w); "+
			"raise its max_mutation_size, or finish the job with --engine sstable", sizeOf(statements[0]), err)
	}
	if err := w.execute(ctx, timestamp, statements[:len(statements)/2]); err != nil {
		return err
	}
	return w.execute(ctx, timestamp, statements[len(statements)/2:])
}

func longestList(statements []gocql.BatchEntry) (longest int) {
	for _, statement := range statements {
		longest = max(longest, listIn(statement).len())
	}
	return longest
}

// isTooLarge knows the refusals by batch_size_fail_threshold and by max_mutation_size.
func isTooLarge(err error) bool {
	refusal, ok := err.(gocql.RequestError)
	return ok && (refusal.Message() == "Batch too large" || strings.Contains(refusal.Message(), "oversized mutation"))
}

func sizeOf(statement gocql.BatchEntry) (size int) {
	for _, value := range statement.Args {
		size += len(*value.(*wireValue))
	}
	return size
}
