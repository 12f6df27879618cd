package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"jgload/internal/client/access"
)

const (
	connectTimeout = 10 * time.Second
	// idleTimeout is less than what proxies allow, so that a connection which the other side ends is a sign of trouble.
	idleTimeout = 30 * time.Second
	// restTime is how long a host that has failed is passed over.
	restTime = 15 * time.Second
)

// host is one address of a cluster.
type host struct {
	url   string
	login access.Credentials
	// transport is used without an http.Client, and so follows no redirect. One could lead the login to another host, or out of TLS.
	transport *http.Transport
	failedAt  atomic.Pointer[time.Time]
}

// newHost counts in breaks the connections that the other side ends.
func newHost(u *url.URL, with access.Options, breaks *atomic.Int64) (*host, error) {
	isEncrypted := u.Scheme == "https"
	if access.UsesTLS(with) && !isEncrypted {
		return nil, access.Errorf("the TLS settings for the search server need a --search URL that starts with https://")
	}
	with.TLS = isEncrypted
	login, err := access.Search.Load(with)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, breaks}, nil
		},
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: 64,
		DisableCompression:  true, // it costs the server more than it saves
	}
	if isEncrypted {
		transport.TLSClientConfig = login.TLS.Config(u.Hostname())
	}
	return &host{url: u.String(), login: login, transport: transport}, nil
}

// watchedConn notices a server that dies between two requests. The transport would only connect anew.
type watchedConn struct {
	net.Conn
	breaks *atomic.Int64
}

func (c watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil && !errors.Is(err, net.ErrClosed) {
		c.breaks.Add(1)
	}
	return n, err
}

// request is sent as JSON, or as lines of JSON, which the servers take under the same content type.
type request struct {
	method, path string
	body         []byte
}

// exchange returns the body of a reply that reports success.
func (h *host) exchange(ctx context.Context, r request, timeout time.Duration) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	status, body, err := h.roundTrip(limited, r)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && limited.Err() != nil:
		return nil, connectionError{fmt.Errorf("no answer within %v", timeout)}
	case err != nil:
		return nil, explainConnection(err)
	case status != http.StatusOK:
		return nil, errorOfReply(status, body)
	}
	return body, nil
}

func (h *host) roundTrip(ctx context.Context, r request) (status int, body []byte, _ error) {
	sent, err := http.NewRequestWithContext(ctx, r.method, h.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		return 0, nil, err
	}
	sent.Header.Set("User-Agent", "jgload")
	if r.body != nil {
		sent.Header.Set("Content-Type", "application/json")
	}
	if h.login.User != "" {
		sent.SetBasicAuth(h.login.User, h.login.Password)
	}
	reply, err := h.transport.RoundTrip(sent)
	if err != nil {
		return 0, nil, err
	}
	defer reply.Body.Close()
	body, err = io.ReadAll(reply.Body)
	return reply.StatusCode, body, err
}

func (h *host) rest() { h.failedAt.Store(new(time.Now())) }

func (h *host) isResting() bool {
	failedAt := h.failedAt.Load()
	return failedAt != nil && time.Since(*failedAt) < restTime
}
