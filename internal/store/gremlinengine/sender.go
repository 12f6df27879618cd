package gremlinengine

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store/sample"
	"jgload/schema"
)

const (
	// A transaction of this size is as quick for each element as a larger one.
	maxBatchBytes, maxBatchRecords = 192 << 10, 2500
	minBatchBytes                  = 1 << 10
	requestTimeout                 = 2 * time.Minute
)

// Sender sends parts to the server.
type Sender struct {
	Server   *gremlin.Client
	Version  string // of JanusGraph
	Catalog  *janus.Catalog
	Layout   janus.IDLayout
	Requests int // under way at once
	RetryFor time.Duration
	// Resumed says that the graph may have any of the elements already, and that others may have changed them since.
	Resumed bool
	// Pace is called before so many records are sent, and Sent after.
	Pace func(ctx context.Context, records int) error
	Sent func(records int)
	// Expired is what Send has left out so far.
	Expired Expired

	script string
	limit  atomic.Int64 // on the bytes of a batch
}

// Start finds how large a request the server takes, by ones that do nothing. It may refuse one by hanging up.
func (s *Sender) Start(ctx context.Context) error {
	s.script = groovy.ForVersion(s.Version, groovy.WriteBatch) + groovy.Mixed
	for size := maxBatchBytes; ; size /= 2 {
		s.limit.Store(int64(size))
		err := s.submit(ctx, nil, false, strings.Repeat(" ", base64.StdEncoding.EncodedLen(size)))
		if size <= minBatchBytes || !errors.Is(err, gremlin.ErrTooLarge) && !errors.Is(err, gremlin.ErrConnectionLost) {
			return err
		}
	}
}

func (s *Sender) submit(ctx context.Context, records [][]byte, again bool, padding string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+10*time.Second)
	defer cancel()
	batch := base64.StdEncoding.EncodeToString(slices.Concat(records...))
	options := []gremlin.Option{gremlin.EvaluationTimeout(requestTimeout)}
	if len(records) == 1 {
		options = append(options, gremlin.AnySize())
	}
	bindings := map[string]any{"batch": batch, "again": again, "padding": padding, "now": time.Now().Unix()}
	_, err := s.Server.Submit(ctx, s.script, bindings, options...)
	return err
}

// Send drains the streams of a part, and returns cells that must then be in edgestore, or start a column that is.
func (s *Sender) Send(ctx context.Context, streams []*spill.Stream) (samples []sample.Cell, err error) {
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(s.Requests)
	var batch [][]byte
	var size, count int64
	send := func() {
		records, err := batch, s.Pace(ctx, len(batch))
		batch, size = nil, 0
		requests.Go(func() error {
			if err != nil {
				return err
			}
			return s.apply(ctx, records, s.Resumed)
		})
	}
	for _, stream := range streams {
		for record := range stream.Drain().All {
			if ctx.Err() != nil {
				break
			}
			if s.Expired.drops(record) {
				continue
			}
			if len(batch) == maxBatchRecords || len(batch) > 0 && size+int64(len(record)) > s.limit.Load() {
				send()
			}
			if batch, size, count = append(batch, slices.Clone(record)), size+int64(len(record)), count+1; count&(count-1) == 0 {
				samples = s.appendSample(samples, record)
			}
		}
	}
	if len(batch) > 0 {
		send()
	}
	return samples, requests.Wait()
}

// apply sends what the server refuses in halves, so that an error that stays is that of one record.
func (s *Sender) apply(ctx context.Context, records [][]byte, again bool) error {
	tries := 0
	err := gremlin.Retry(ctx, s.RetryFor, func() error {
		err := s.submit(ctx, records, again || tries > 0, "")
		if tries++; tries > 1 && len(records) > 1 && err != nil && !errors.Is(err, gremlin.ErrNoServer) {
			return gremlin.ErrTooLarge // perhaps it is, for the time or the connection that it gets
		}
		return err
	})
	_, refused := errors.AsType[*gremlin.ServerError](err)
	switch {
	case err == nil:
		s.Sent(len(records))
		return nil
	case ctx.Err() != nil || len(records) == 1 || !refused && !errors.Is(err, gremlin.ErrTooLarge):
		return fmt.Errorf("writing through JanusGraph Server: %w", err)
	}
	if size := int64(len(slices.Concat(records...))); size/2 < s.limit.Load() {
		s.limit.Store(max(size/2, minBatchBytes))
	}
	if err := s.apply(ctx, records[:len(records)/2], true); err != nil {
		return err
	}
	return s.apply(ctx, records[len(records)/2:], true)
}

// appendSample leaves out what may expire, and partitioned vertices, whose rows only the server knows.
func (s *Sender) appendSample(samples []sample.Cell, record []byte) []sample.Cell {
	number := func(i int) uint64 { return binary.BigEndian.Uint64(record[1+8*i:]) }
	vertex := number(0)
	if record[0] == expiringMark || int64(vertex) < 0 || !janus.IsOrdinary(vertex) {
		return samples
	}
	cell := sample.Cell{Key: s.Layout.AppendRowKey(nil, vertex), Column: janus.ExistsColumn}
	if record[0] == 'e' || record[0] == 'c' {
		label := s.Catalog.EdgeLabels[slices.IndexFunc(s.Catalog.EdgeLabels, func(l *janus.RelationType) bool { return l.ID == number(2) })]
		if cell.Column = label.Head(schema.Out); label.TTL > 0 || janus.NamespaceOf(number(1)) == janus.StaticIDs {
			return samples
		} else if int64(number(1)) > 0 {
			cell.Column = label.EdgePrefix(number(1))
		}
	}
	return append(samples, cell)
}
