package search

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// PageSize is how many documents a reply should hold at most.
const PageSize = 1000

// hit is a document in a reply. No filter_path trims those, since the server would then spell each source anew.
type hit struct {
	ID     string         `json:"_id"`
	Source jsontext.Value `json:"_source"`
	Found  *bool          `json:"found"`
	Error  *serverError   `json:"error"`
}

func withoutSource(id string) error { return fmt.Errorf("the document %s came without its source", id) }

// Get returns the source of each document, or nil if there is none. It needs no refresh.
func (c *Client) Get(ctx context.Context, index string, ids []string) ([]jsontext.Value, error) {
	body, err := json.Marshal(map[string]any{"ids": ids})
	if err != nil {
		return nil, err
	}
	type documents struct {
		Docs []hit `json:"docs"`
	}
	sources := make([]jsontext.Value, len(ids))
	_, err = call(ctx, c, request{http.MethodPost, indexPath(index) + "/_mget", body}, func(reply *documents) error {
		if len(reply.Docs) != len(ids) {
			return fmt.Errorf("the reply for %d documents has %d items", len(ids), len(reply.Docs))
		}
		for i, document := range reply.Docs {
			switch {
			case document.Error != nil:
				return document.Error
			case document.ID != ids[i] || document.Found == nil:
				return errStranger
			case *document.Found && document.Source == nil:
				return withoutSource(document.ID)
			}
			sources[i] = document.Source
		}
		return nil
	})
	return sources, err
}

// shards is how a request went on the shards of an index.
type shards struct {
	Total      int `json:"total"`
	Successful int `json:"successful"`
	Failed     int `json:"failed"`
	Failures   []struct {
		Reason serverError `json:"reason"`
	} `json:"failures"`
}

// check fails unless so many shards have answered, and none has failed.
func (s shards) check(least int) error {
	switch {
	case len(s.Failures) > 0:
		return &s.Failures[0].Reason
	case s.Total == 0:
		return errStranger
	case s.Failed > 0 || s.Successful < least:
		reason := fmt.Sprintf("%d of %d have answered", s.Successful, s.Total)
		return &serverError{Status: http.StatusServiceUnavailable, Type: "missing shards", Reason: reason}
	}
	return nil
}

// page is the reply to a search.
type page struct {
	ScrollID string `json:"_scroll_id"`
	TimedOut bool   `json:"timed_out"`
	Shards   shards `json:"_shards"`
	Hits     struct {
		Total struct {
			Value int64 `json:"value"`
		} `json:"total"`
		Hits []hit `json:"hits"`
	} `json:"hits"`
}

func (p *page) check() error {
	if p.TimedOut {
		return errors.New("a search ran out of time")
	}
	return p.Shards.check(p.Shards.Total)
}

// Refresh returns once searches show all that was written.
func (c *Client) Refresh(ctx context.Context, index string) error {
	refresh := request{http.MethodPost, indexPath(index) + "/_refresh", nil}
	if _, err := call(ctx, c, refresh, func(reply *page) error { return reply.Shards.check(1) }); err != nil {
		return err
	}
	// A refresh does not tell a shard that is away from a replica that was never placed. A search does.
	search := request{http.MethodGet, indexPath(index) + "/_search?size=0&track_total_hits=false", nil}
	_, err := call(ctx, c, search, (*page).check)
	return err
}

// scrollTime is how long the server waits for the request for the next page.
const scrollTime = "10m"

// A page of a scroll should have about pageBytes, as far as so many sampled documents tell.
const pageBytes, sampledDocuments = 4 << 20, 32

// fittingPageSize must come first, since a scroll keeps the size with which it began.
func (c *Client) fittingPageSize(ctx context.Context, index string) (int, error) {
	sample := fmt.Appendf(nil, `{"size":%d,"track_total_hits":false}`, sampledDocuments)
	p, err := call(ctx, c, request{http.MethodPost, indexPath(index) + "/_search", sample}, (*page).check)
	if err != nil {
		return 0, err
	}
	largest := 1
	for _, document := range p.Hits.Hits {
		largest = max(largest, len(document.Source))
	}
	return min(max(pageBytes/largest, 1), PageSize), nil
}

// Scroll yields each document that searches show. It fails rather than leave one out.
func (c *Client) Scroll(ctx context.Context, index string, yield func(id string, source []byte) error) error {
	var scrollID string
	defer func() { c.clearScroll(ctx, scrollID) }()
	check := func(p *page) error {
		if p.ScrollID != "" {
			scrollID = p.ScrollID
		}
		return p.check()
	}
	size, err := c.fittingPageSize(ctx, index)
	if err != nil {
		return err
	}
	first := fmt.Appendf(nil, `{"size":%d,"sort":["_doc"],"track_total_hits":true}`, size)
	p, err := call(ctx, c, request{http.MethodPost, indexPath(index) + "/_search?scroll=" + scrollTime, first}, check)
	if err != nil {
		return err
	}
	total := p.Hits.Total.Value
	var seen int64
	for len(p.Hits.Hits) > 0 {
		for _, document := range p.Hits.Hits {
			if document.Source == nil {
				return withoutSource(document.ID)
			}
			if err := yield(document.ID, document.Source); err != nil {
				return err
			}
		}
		seen += int64(len(p.Hits.Hits))
		if seen >= total {
			break
		}
		// If this is repeated after the server has moved on, a page is lost. The count shows that.
		next, _ := json.Marshal(map[string]string{"scroll": scrollTime, "scroll_id": scrollID})
		p, err = call(ctx, c, request{http.MethodPost, "/_search/scroll", next}, check)
		if err != nil {
			return fmt.Errorf("the list broke off after %d of %d documents; run the same command again: %w", seen, total, err)
		}
	}
	if seen != total {
		return fmt.Errorf("the server has listed %d of %d documents; run the same command again", seen, total)
	}
	return nil
}

// clearScroll frees a scroll, also for a job that was interrupted. If that fails, the server does it after scrollTime.
func (c *Client) clearScroll(ctx context.Context, id string) {
	if id == "" {
		return
	}
	body, _ := json.Marshal(map[string]string{"scroll_id": id})
	_, _ = c.nextHost().exchange(context.WithoutCancel(ctx), request{http.MethodDelete, "/_search/scroll", body}, 2*time.Second)
}
