package search

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// Action replaces a document by a Source, which is JSON on one line, or removes it if that is empty.
type Action struct {
	ID     []byte
	Source []byte
}

// actionOverhead is at least what an action takes in a request besides its id and source.
const actionOverhead = len(`{"delete":{"_id":""}}`) + 2

func (a Action) appendTo(body []byte) []byte {
	if len(a.Source) == 0 {
		body, _ = jsontext.AppendQuote(append(body, `{"delete":{"_id":`...), a.ID)
		return append(body, "}}\n"...)
	}
	body, _ = jsontext.AppendQuote(append(body, `{"index":{"_id":`...), a.ID)
	body = append(append(body, "}}\n"...), a.Source...)
	return append(body, '\n')
}

// bulkItem has one of its two outcomes.
type bulkItem struct {
	Index  outcome `json:"index"`
	Delete outcome `json:"delete"`
}

type outcome struct {
	Status int          `json:"status"`
	Error  *serverError `json:"error"`
}

// failure returns nil if the action is done.
func (item bulkItem) failure(isRemoval bool) *serverError {
	o := item.Index
	if isRemoval {
		o = item.Delete
	}
	switch {
	case o.Error != nil:
		o.Error.Status = o.Status
		return o.Error
	case o.Status == http.StatusOK, o.Status == http.StatusCreated, o.Status == http.StatusNotFound && isRemoval:
		return nil
	}
	return &serverError{Status: o.Status}
}

func (c *Client) sendBulk(ctx context.Context, index string, body []byte, actions int) ([]bulkItem, error) {
	var reply struct {
		Items []bulkItem `json:"items"`
	}
	reply.Items = make([]bulkItem, 0, actions)
	path := indexPath(index) + "/_bulk?filter_path=error,items.*.status,items.*.error"
	if err := c.send(ctx, request{http.MethodPost, path, body}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Items) != actions {
		return nil, fmt.Errorf("the reply to %d actions has %d items", actions, len(reply.Items))
	}
	return reply.Items, nil
}

// Bulk does some actions on distinct documents. It calls refuse for each that the server will never take, and does the others.
func (c *Client) Bulk(ctx context.Context, index string, actions []Action, refuse func(i int, reason string)) error {
	b := &bulk{client: c, index: index, actions: actions, refuse: refuse}
	pending := make([]int, len(actions))
	for i := range pending {
		pending[i] = i
	}
	return b.finish(ctx, pending)
}

// bulk is one call of Bulk. Its methods take positions in actions.
type bulk struct {
	client  *Client
	index   string
	actions []Action
	refuse  func(i int, reason string)
}

var errTooLarge = errors.New("it is larger than a request may be (HTTP status 413)")

func (b *bulk) finish(ctx context.Context, pending []int) error {
	for len(pending) > 0 {
		before := len(pending)
		gaveUp, err := b.client.retry(ctx, func() (err error) {
			pending, err = b.attempt(ctx, pending)
			return err
		})
		switch {
		case err == errTooLarge && len(pending) == 1:
			b.refuse(pending[0], err.Error())
			return nil
		case err == errTooLarge:
			half := len(pending) / 2
			if err := b.finish(ctx, pending[:half]); err != nil {
				return err
			}
			pending = pending[half:]
		case gaveUp && len(pending) < before: // the server is slow, but it gets on
		case err != nil:
			return err
		}
	}
	return nil
}

// attempt returns the actions that are left, and why.
func (b *bulk) attempt(ctx context.Context, pending []int) (left []int, why error) {
	size := 0
	for _, i := range pending {
		size += len(b.actions[i].ID) + len(b.actions[i].Source) + actionOverhead
	}
	if limit := b.client.tooLarge.Load(); limit > 0 && int64(size) >= limit && len(pending) > 1 {
		return pending, errTooLarge
	}
	body := make([]byte, 0, size)
	for _, i := range pending {
		body = b.actions[i].appendTo(body)
	}
	items, err := b.client.sendBulk(ctx, b.index, body, len(pending))
	if verdictOf(err).Status == http.StatusRequestEntityTooLarge {
		b.client.tooLarge.Store(int64(size))
		return pending, errTooLarge
	}
	if err != nil {
		return pending, err
	}
	for n, i := range pending {
		switch failure := items[n].failure(len(b.actions[i].Source) == 0); {
		case failure == nil:
		case failure.isOfDocument():
			b.refuse(i, failure.Error())
		case isTransient(failure):
			left = append(left, i)
			if !isAway(why) { // that counts for more than a busy shard
				why = failure
			}
		default:
			return pending, fmt.Errorf("the document %s: %w", b.actions[i].ID, failure)
		}
	}
	return left, why
}

// TryWriting fails if the login, or a block on the index, forbids replacing or removing documents. It changes nothing: both
// actions ask for a version that no document has, and the server looks at that last.
func (c *Client) TryWriting(ctx context.Context, index string) error {
	const target = `{"_id":"Jgload","if_seq_no":9000000000000000000,"if_primary_term":9000000000000000000}`
	body := []byte(`{"index":` + target + "}\n{}\n" + `{"delete":` + target + "}\n")
	_, err := c.retry(ctx, func() error {
		items, err := c.sendBulk(ctx, index, body, 2)
		if err != nil {
			return err
		}
		for i, item := range items {
			if failure := item.failure(i == 1); failure != nil && failure.Status != http.StatusConflict {
				return failure
			}
		}
		return nil
	})
	return err
}
