package documents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/store"
)

const (
	// A batch is full with so many documents, or so many bytes of them.
	batchDocuments, batchBytes = 5000, 2 << 20
	// maxRequests bounds those that are on their way at once.
	maxRequests = 32
)

// sender writes the documents of one round in batches, while the workers read on.
type sender struct {
	*renewer
	ctx      context.Context
	requests *errgroup.Group
	lanes    []senderLane
	maxBytes int

	mu      sync.Mutex // also for Left
	written *Set
}

// senderLane is what one worker has yet to send.
type senderLane struct {
	batches []*batch // by index
	passed  int64
	_       [64]byte
}

// batch is some documents of one index.
type batch struct {
	worker, index int
	items         []item
	sources       []byte
}

type item struct {
	store.Element
	wanted
	asksFirst bool
}

// newSender also returns a context that ends with the first request that fails.
func newSender(ctx context.Context, r *renewer, written *Set) (context.Context, *sender) {
	space := written.space
	s := &sender{renewer: r, written: written, lanes: make([]senderLane, space.Workers)}
	s.requests, s.ctx = errgroup.WithContext(ctx)
	s.requests.SetLimit(min(2*space.Workers, maxRequests))
	s.maxBytes = int(min(batchBytes, space.Area/16))
	for worker := range s.lanes {
		s.lanes[worker].batches = make([]*batch, len(r.indexes))
	}
	return s.ctx, s
}

// pass counts a document that is right as progress.
func (s *sender) pass(worker int) {
	lane := &s.lanes[worker]
	lane.passed++
	if lane.passed == batchDocuments {
		s.written.space.Done.Add(lane.passed)
		lane.passed = 0
	}
}

func (s *sender) add(worker, index int, e entry, want wanted) error {
	open := &s.lanes[worker].batches[index]
	if *open == nil {
		*open = &batch{worker: worker, index: index}
	}
	b := *open
	// A buffer that grows leaves the earlier sources whole in its old memory.
	b.sources = append(b.sources, want.source...)
	want.source = b.sources[len(b.sources)-len(want.source):]
	b.items = append(b.items, item{e.Element, want, e.known != isDue || s.MayBeWritten})
	if len(b.items) < batchDocuments && len(b.sources) < s.maxBytes {
		return nil
	}
	*open = &batch{worker: worker, index: index, items: make([]item, 0, len(b.items)), sources: make([]byte, 0, cap(b.sources))}
	s.start(b)
	return context.Cause(s.ctx)
}

func (s *sender) start(b *batch) {
	s.requests.Go(func() error {
		defer s.written.space.Done.Add(int64(len(b.items)))
		return s.send(s.indexes[b.index], b)
	})
}

// finish sends what is left, unless the reading has failed, and waits for all requests.
func (s *sender) finish(failure error) error {
	for _, lane := range s.lanes {
		for _, b := range lane.batches {
			if failure == nil && b != nil && len(b.items) > 0 {
				s.start(b)
			}
		}
	}
	if err := s.requests.Wait(); err != nil {
		return err
	}
	return failure
}

func (s *sender) send(ix *graph.MixedIndex, b *batch) error {
	items, err := withoutRight(s.ctx, ix, b.items)
	if err != nil || len(items) == 0 {
		return err
	}
	if err := s.Lease.Hold(s.ctx); err != nil {
		return err
	}
	refused, err := s.write(ix, items)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	isRefused := map[store.Element]bool{}
	for _, refusal := range refused {
		isRefused[refusal.Element] = true
		s.Left(refusal.Element, fmt.Sprintf("has a value that the mixed index %q refuses (%s)", ix.Name, refusal.Reason))
	}
	for _, it := range items {
		if !isRefused[it.Element] {
			s.written.add(b.worker, b.index, s.entryAfter(it))
		}
	}
	return nil
}

// entryAfter distrusts a document whose element a commit has just changed: that may yet add its value to an array that has it.
func (s *sender) entryAfter(it item) entry {
	if it.newest > s.Since && !it.needsServer {
		return entry{Element: it.Element, known: isUnknown}
	}
	return entry{it.Element, isWritten, it.digest}
}

func (s *sender) write(ix *graph.MixedIndex, items []item) (store.Refused, error) {
	own := make([]store.Document, 0, len(items))
	var forServer []store.Element
	for _, it := range items {
		if it.needsServer || !ix.IsDirect() {
			forServer = append(forServer, it.Element)
		} else {
			own = append(own, store.Document{Element: it.Element, Source: it.source})
		}
	}
	if len(forServer) > 0 {
		if err := s.graph.Mixed.Restore(s.ctx, ix.Name, forServer); err != nil || len(own) == 0 {
			return nil, err
		}
	}
	err := ix.Search.Write(s.ctx, own)
	if refused, is := errors.AsType[store.Refused](err); is {
		return refused, nil
	}
	return nil, err
}

// withoutRight drops those items that ask first, and whose documents the index has as they are wanted.
func withoutRight(ctx context.Context, ix *graph.MixedIndex, items []item) ([]item, error) {
	asks := func(it item) bool { return it.asksFirst && !it.needsServer && ix.IsDirect() }
	var asked []store.Element
	for _, it := range items {
		if asks(it) {
			asked = append(asked, it.Element)
		}
	}
	if len(asked) == 0 {
		return items, nil
	}
	held, err := readHeld(ctx, ix.Search, ix.Format, asked)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(it item) bool {
		digest, isHeld := held[it.Element]
		return asks(it) && digest == it.digest && isHeld == (len(it.source) > 0)
	}), nil
}

// readHeld returns the digests of those elements that have a document.
func readHeld(
	ctx context.Context, index store.SearchIndex, format *document.Format, elements []store.Element,
) (map[store.Element]document.Digest, error) {
	held := make(map[store.Element]document.Digest, len(elements))
	return held, index.Read(ctx, elements, func(i int, source []byte) (err error) {
		held[elements[i]], err = format.Digest(source)
		return err
	})
}
