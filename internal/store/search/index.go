package search

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"jgload/internal/client/search"
	"jgload/internal/store"
	"jgload/internal/work"
)

// index implements store.SearchIndex.
type index struct {
	client    *search.Client
	name      string // on the search server
	mixedName string // in the graph
	uuid      string
	// isAsync says that the server acknowledges a write before that is on its disk.
	isAsync bool
	// breaksBefore is the client's count of breaks at the first write, or nil before that.
	breaksBefore atomic.Pointer[int64]
}

func (ix *index) String() string {
	return fmt.Sprintf("the index %s of the search server at %s", ix.name, ix.client)
}

// failed names the index in an error, if there is one.
func (ix *index) failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", doing, ix, err)
}

func (ix *index) remedy() string { return store.RemedyForMissing(ix.mixedName) }

// inspect checks that the index is there, with fields of some types.
func (ix *index) inspect(ctx context.Context, types map[string]string) error {
	found, err := ix.client.Describe(ctx, ix.name)
	switch {
	case err != nil:
		return ix.failed("opening", err)
	case len(found) == 0 && len(types) == 0:
		return store.RefuseUncovered("it has no keys yet")
	case len(found) == 0:
		return work.RefuseAs(store.ErrIndexMissing, "%s is missing; %s", ix, ix.remedy())
	}
	if why := whyUncovered(ix.name, found, types); why != "" {
		return store.RefuseUncovered("%s %s", ix, why)
	}
	ix.uuid = found[0].Setting("index.uuid")
	ix.isAsync = strings.EqualFold(found[0].Setting("index.translog.durability"), "async")
	return nil
}

// rehearse makes each kind of request that a job needs, so that a refusal comes before the job has written anything.
func (ix *index) rehearse(ctx context.Context) error {
	if err := ix.client.TryWriting(ctx, ix.name); err != nil {
		return ix.failed("writing to", err)
	}
	if err := ix.Read(ctx, []store.Element{{}}, func(int, []byte) error { return nil }); err != nil {
		return err
	}
	return ix.failed("refreshing", ix.client.Refresh(ctx, ix.name))
}

func (ix *index) Write(ctx context.Context, documents []store.Document) error {
	if len(documents) == 0 {
		return nil
	}
	ix.breaksBefore.CompareAndSwap(nil, new(ix.client.Breaks()))
	actions := make([]search.Action, len(documents))
	names := make([]byte, 0, 8*len(documents))
	for i, document := range documents {
		start := len(names)
		names = document.AppendName(names)
		actions[i] = search.Action{ID: names[start:], Source: document.Source}
	}
	var refused store.Refused
	err := ix.client.Bulk(ctx, ix.name, actions, func(i int, reason string) {
		refused = append(refused, store.Refusal{Element: documents[i].Element, Reason: reason})
	})
	if err == nil && len(refused) > 0 {
		err = refused
	}
	return ix.failed("writing to", err)
}

func (ix *index) Read(ctx context.Context, elements []store.Element, yield func(i int, source []byte) error) error {
	for start := 0; start < len(elements); start += search.PageSize {
		names := make([]string, min(search.PageSize, len(elements)-start))
		for i := range names {
			names[i] = string(elements[start+i].AppendName(nil))
		}
		sources, err := ix.client.Get(ctx, ix.name, names)
		if err != nil {
			return ix.failed("reading", err)
		}
		for i, source := range sources {
			if source == nil {
				continue
			}
			if err := yield(start+i, source); err != nil {
				return err
			}
		}
	}
	return nil
}

func (ix *index) List(ctx context.Context, yield func(store.Document) error) error {
	if err := ix.client.Refresh(ctx, ix.name); err != nil {
		return ix.failed("refreshing", err)
	}
	var spelled []byte
	var callersErr error
	err := ix.client.Scroll(ctx, ix.name, func(name string, source []byte) error {
		element := store.ElementNamed(name)
		spelled = element.AppendName(spelled[:0])
		if element.Vertex != 0 && string(spelled) == name { // or else it has a String id in it, and no Element stands for it
			callersErr = yield(store.Document{Element: element, Source: source})
		}
		return callersErr
	})
	if callersErr != nil {
		return callersErr
	}
	return ix.failed("listing", err)
}

func (ix *index) Publish(ctx context.Context) error {
	refreshErr := ix.client.Refresh(ctx, ix.name)
	if refreshErr != nil && !search.IsMissingIndex(refreshErr) {
		return ix.failed("refreshing", refreshErr)
	}
	found, err := ix.client.Describe(ctx, ix.name)
	switch {
	case err != nil:
		return ix.failed("checking", err)
	case len(found) == 0:
		return fmt.Errorf("%s was deleted during the job; %s", ix, ix.remedy())
	case len(found) > 1 || found[0].Setting("index.uuid") != ix.uuid || refreshErr != nil:
		return fmt.Errorf("%s was replaced during the job; if you did that, run the same command again; "+
			"if it was deleted, the server has made it anew without its mapping or its documents, so delete it again, and %s", ix, ix.remedy())
	}
	if before := ix.breaksBefore.Load(); ix.isAsync && before != nil && *before != ix.client.Breaks() {
		return fmt.Errorf("%s has index.translog.durability=async, and a connection broke after a write, "+
			"so it may have lost documents; run the same command again", ix)
	}
	return nil
}
