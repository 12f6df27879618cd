package server

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/store"
)

const (
	// A transaction of this size is as quick for each element as a larger one.
	maxBatchBytes, maxBatchRecords = 192 << 10, 2500
	minBatchBytes                  = 1 << 10
	batchTimeout                   = 2 * time.Minute
)

// transactions implements store.Transactions.
type transactions struct {
	client   *gremlin.Client
	retryFor time.Duration
}

func (t transactions) RemoveGhosts(ctx context.Context, vertices []uint64) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	bindings := map[string]any{"ghosts": strings.Trim(fmt.Sprint(vertices), "[]")}
	if _, err := t.client.Submit(ctx, groovy.RemoveGhosts, bindings, gremlin.EvaluationTimeout(batchTimeout)); err != nil {
		return fmt.Errorf("removing the edges of dropped vertices: %w", err)
	}
	return nil
}

// sender implements store.Sender.
type sender struct {
	store.SendOptions
	client   *gremlin.Client
	retryFor time.Duration
	script   string
	limit    atomic.Int64 // on the bytes of a batch
}

func (t transactions) NewSender(ctx context.Context, info *store.Info, opt store.SendOptions) (store.Sender, error) {
	s := &sender{SendOptions: opt, client: t.client, retryFor: t.retryFor}
	s.script = groovy.ForVersion(info.Version, groovy.WriteBatch) + groovy.Elements + groovy.Mixed + groovy.ElasticWrites
	limit, err := largestRequest(maxBatchBytes, func(size int) error {
		return s.submit(ctx, nil, false, strings.Repeat(" ", base64.StdEncoding.EncodedLen(size)))
	})
	s.limit.Store(int64(limit))
	return s, err
}

// largestRequest finds how large a request the server takes, by ones that do nothing. It may refuse one by hanging up.
func largestRequest(most int, try func(size int) error) (int, error) {
	for size := most; ; size /= 2 {
		err := try(size)
		if size <= minBatchBytes || !errors.Is(err, gremlin.ErrTooLarge) && !errors.Is(err, gremlin.ErrConnectionLost) {
			return size, err
		}
	}
}

func (s *sender) Retry(ctx context.Context, request func() error) error {
	return gremlin.Retry(ctx, s.retryFor, request)
}

func (s *sender) submit(ctx context.Context, records [][]byte, again bool, padding string) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout+10*time.Second)
	defer cancel()
	batch := base64.StdEncoding.EncodeToString(slices.Concat(records...))
	options := []gremlin.Option{gremlin.EvaluationTimeout(batchTimeout)}
	if len(records) == 1 {
		options = append(options, gremlin.AnySize())
	}
	bindings := map[string]any{"batch": batch, "again": again, "padding": padding, "now": time.Now().Unix()}
	_, err := s.client.Submit(ctx, s.script, bindings, options...)
	return err
}

func (s *sender) Send(ctx context.Context, records iter.Seq[[]byte]) error {
	requests, sending := errgroup.WithContext(ctx)
	requests.SetLimit(s.Requests)
	var batch [][]byte
	var size int64
	send := func() {
		full := batch
		batch = nil
		size = 0
		err := s.Pace(sending, len(full))
		requests.Go(func() error {
			if err != nil {
				return err
			}
			return s.apply(sending, full, s.Resumed)
		})
	}
	for record := range records {
		if sending.Err() != nil {
			break
		}
		if len(batch) == maxBatchRecords || len(batch) > 0 && size+int64(len(record)) > s.limit.Load() {
			send()
		}
		batch = append(batch, slices.Clone(record))
		size += int64(len(record))
	}
	if len(batch) > 0 {
		send()
	}
	if err := requests.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// apply sends what the server refuses in halves, so that an error that stays is that of one record.
func (s *sender) apply(ctx context.Context, records [][]byte, again bool) error {
	tries := 0
	err := s.Retry(ctx, func() error {
		err := s.submit(ctx, records, again || tries > 0, "")
		tries++
		if tries > 1 && len(records) > 1 && err != nil && !errors.Is(err, gremlin.ErrNoServer) {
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
