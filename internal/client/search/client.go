// Package search speaks to Elasticsearch 7 and 8, and to OpenSearch, over HTTP. It goes only to the addresses that it is given.
package search

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/client/access"
	"jgload/internal/retry"
)

const (
	// requestTimeout outlasts the minute for which a server waits for a shard.
	requestTimeout = 3 * time.Minute
	contactTimeout = 20 * time.Second
)

// Config says how to reach a cluster.
type Config struct {
	URLs     []*url.URL
	Access   access.Options
	RetryFor time.Duration // two minutes if zero
	Notice   func(string)
	// Timeout replaces the time after which a server counts as stalled, unless it is zero.
	Timeout time.Duration
}

// Client sends each request to the next host of one cluster. It is safe for concurrent use.
type Client struct {
	config Config
	hosts  []*host
	turn   atomic.Uint64
	breaks atomic.Int64
	// tooLarge is the size of the smallest bulk request that was refused for its size, or 0.
	tooLarge   atomic.Int64
	noticeWait sync.Once
}

// Identity tells a cluster, or an index in it, from any other. It is empty for an index that is not there.
type Identity string

// Connect asks each host for the identity of an index, or of the cluster if that is "", and has it checked. It tries only once.
// A host that is away is left out for good, since nothing proves what it is.
func Connect(ctx context.Context, config Config, index string, check func(address string, found Identity) error) (*Client, error) {
	config.RetryFor = cmp.Or(config.RetryFor, retry.DefaultLimit)
	c := &Client{config: config}
	hosts := make([]*host, len(config.URLs))
	for i, u := range config.URLs {
		var err error
		hosts[i], err = newHost(u, config.Access, &c.breaks)
		if err != nil {
			return nil, err
		}
	}
	failures := make([]error, len(hosts))
	var contacts sync.WaitGroup
	for i, h := range hosts {
		contacts.Go(func() {
			found, err := h.identify(ctx, index, cmp.Or(config.Timeout, contactTimeout))
			if err != nil {
				failures[i] = h.contactError(err)
				return
			}
			failures[i] = check(h.url, found)
		})
	}
	contacts.Wait()
	if err := c.keep(hosts, failures); err != nil {
		for _, h := range hosts {
			h.transport.CloseIdleConnections()
		}
		return nil, err
	}
	return c, nil
}

// keep takes the hosts that have answered. It fails if there is none, or if one has failed for good.
func (c *Client) keep(hosts []*host, failures []error) error {
	for i, err := range failures {
		if err == nil {
			c.hosts = append(c.hosts, hosts[i])
		} else if !isTransient(err) {
			return err
		}
	}
	if len(c.hosts) == 0 {
		return failures[0]
	}
	for i, err := range failures {
		if err != nil {
			c.config.Notice(fmt.Sprintf("the search server at %s is away, so only %s is used", hosts[i].url, c))
		}
	}
	return nil
}

func (h *host) identify(ctx context.Context, index string, timeout time.Duration) (Identity, error) {
	body, err := h.exchange(ctx, request{http.MethodGet, indexPath(index) + IdentityQuery, nil}, timeout)
	if IsMissingIndex(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return ReadIdentity(index, body)
}

// String lists the addresses.
func (c *Client) String() string {
	urls := make([]string, len(c.hosts))
	for i, h := range c.hosts {
		urls[i] = h.url
	}
	return strings.Join(urls, ",")
}

// Breaks grows whenever a connection breaks, or a part of the cluster is away.
func (c *Client) Breaks() int64 { return c.breaks.Load() }

// Close ends the connections that are not in use.
func (c *Client) Close() {
	for _, h := range c.hosts {
		h.transport.CloseIdleConnections()
	}
}

// nextHost passes over those that have just failed, unless all have.
func (c *Client) nextHost() *host {
	next := func() *host { return c.hosts[c.turn.Add(1)%uint64(len(c.hosts))] }
	for range c.hosts {
		if h := next(); !h.isResting() {
			return h
		}
	}
	return next()
}

// send makes one attempt at a request, and reads the reply into a value.
func (c *Client) send(ctx context.Context, r request, into any) error {
	h := c.nextHost()
	body, err := h.exchange(ctx, r, cmp.Or(c.config.Timeout, requestTimeout))
	if isAway(err) {
		h.rest()
	}
	if err != nil {
		return err
	}
	return decode(body, into)
}

func decode(body []byte, into any) error {
	// A document's source comes as somebody wrote it.
	if err := json.Unmarshal(body, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return errStranger
	}
	return nil
}

// call repeats a request until its reply passes a check.
func call[Reply any](ctx context.Context, c *Client, r request, check func(*Reply) error) (reply *Reply, err error) {
	_, err = c.retry(ctx, func() error {
		reply = new(Reply)
		if err := c.send(ctx, r, reply); err != nil {
			return err
		}
		return check(reply)
	})
	return reply, err
}

// retry runs a task until it succeeds, fails for good, or has failed for Config.RetryFor.
func (c *Client) retry(ctx context.Context, task func() error) (gaveUp bool, err error) {
	limit := c.config.RetryFor
	gaveUp, err = retry.While(ctx, limit, task, func(err error) bool {
		if !isTransient(err) {
			return false
		}
		if isAway(err) {
			c.breaks.Add(1)
		}
		c.noticeWait.Do(func() {
			c.config.Notice(fmt.Sprintf("the search server at %s is busy or away (%v); waiting for up to %v each time", c, err, limit))
		})
		return true
	})
	if gaveUp {
		err = fmt.Errorf("%w (gave up after --retry-for %v; run the same command again once the search server is well)", err, limit)
	}
	return gaveUp, advise(err)
}
