// Package gremlin sends Groovy scripts to Gremlin Server over WebSocket, as GraphSON 3.
//
// The rest of the project uses only Dial and the methods of Client, so another driver can take its place there.
//
// A Client is safe for concurrent use and runs no goroutine between calls. Each call has a connection to itself,
// which goes back to a pool only after a complete reply. A call ends when its context does, and so does its script. It is sent
// again only if the server was too busy to take it: after ErrConnectionLost or a context error the script may or may not have run.
//
// A request is one binary frame: the length of the MIME type in one byte, the MIME type, then the message as JSON.
// A reply is any number of messages with status 206, then one with a final status. A server that wants a login answers
// a connection's first request with status 407, and runs it once it has had the login by SASL PLAIN.
package gremlin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"jgload/internal/client/access"
	"jgload/internal/retry"
)

const (
	dialTimeout = 15 * time.Second
	// deadlineMargin lets a context end before the server's timer does, so that the caller sees its own cause.
	deadlineMargin = time.Second
	// maxIdle is below the idle limits of common proxies, whose silent close would fail the next call.
	maxIdle = 30 * time.Second
	// maxMessageBytes limits one message of a reply, not the reply.
	maxMessageBytes = 1 << 30
)

// Config says where a Client connects.
type Config struct {
	URL         string // such as ws://127.0.0.1:8182/gremlin
	Graph       string // if set, the server's graph that scripts see as `graph`
	Traversal   string // if set, the server's traversal source that scripts see as `g`
	OrderedMaps bool   // decode every map as a Map, which keeps the server's order
	Access      access.Options
}

// Option changes one call.
type Option func(*request)

// EvaluationTimeout limits the script's run time. Without it, the context's deadline does, or else the server's own limit.
func EvaluationTimeout(d time.Duration) Option {
	return func(r *request) { r.timeout = d }
}

// Client talks to one Gremlin Server.
type Client struct {
	config  Config
	address string // the URL without a password, for messages
	options *websocket.DialOptions

	mu     sync.Mutex
	idle   []idleConn // oldest first
	closed bool

	takenBytes atomic.Int64 // the size of a request that the server is known to take
}

type idleConn struct {
	conn  *websocket.Conn
	since time.Time
}

// Dial connects to the server. A wrong graph name shows only at the first call.
func Dial(ctx context.Context, config Config) (*Client, error) {
	u, err := url.Parse(config.URL)
	if err != nil || u.Host == "" || (u.Scheme != "ws" && u.Scheme != "wss" && u.Scheme != "http" && u.Scheme != "https") {
		return nil, ErrBadURL
	}
	c := &Client{config: config, address: u.Redacted()}
	c.options, err = dialOptions(u, config.Access)
	if err != nil {
		return nil, err
	}
	var conn *websocket.Conn
	_, err = retry.While(ctx, retry.DefaultLimit, func() (err error) {
		conn, err = c.dial(ctx)
		return err
	}, isBusy)
	if err != nil {
		return nil, err
	}
	c.release(conn)
	return c, nil
}

// Submit runs a script and returns its results; a script that returns a list has one result for each item.
//
// Bindings may hold nil, bool, string, int8 (Byte), int16 (Short), int32 (Integer), int and int64 (Long), float32,
// float64, time.Time (Date), []byte (ByteBuffer), Instant, UUID, Char, RelationID, and slices and maps of these.
// The server takes 16 bindings by default, and none named id, key, label or value.
//
// Results use the same types, and those of types.go. Lists and sets are []any. A map is a map[string]any if all its
// keys are strings, and a Map otherwise.
func (c *Client) Submit(ctx context.Context, script string, bindings map[string]any, options ...Option) ([]any, error) {
	results := []any{}
	if err := c.Stream(ctx, script, bindings, func(result any) error {
		results = append(results, result)
		return nil
	}, options...); err != nil {
		return nil, err
	}
	return results, nil
}

// Stream is Submit for results that need not fit in memory. An error from yield ends it.
func (c *Client) Stream(ctx context.Context, script string, bindings map[string]any, yield func(any) error, options ...Option) error {
	req := newRequest(c.config, script, bindings)
	if deadline, ok := ctx.Deadline(); ok {
		req.timeout = time.Until(deadline) + deadlineMargin
	}
	for _, option := range options {
		option(req)
	}
	_, err := retry.While(ctx, retry.DefaultLimit, func() error { return c.send(ctx, req, yield) }, isBusy)
	return err
}

func (c *Client) send(ctx context.Context, req *request, yield func(any) error) error {
	frame, err := req.frame()
	if err != nil {
		return err
	}
	if req.anySize {
		fits, err := c.takes(ctx, len(frame))
		if err != nil {
			return err
		}
		if !fits {
			return c.sendInPieces(ctx, req, yield)
		}
	}
	conn, err := c.acquire(ctx)
	if err != nil {
		return err
	}
	if err := c.exchange(ctx, conn, req.id, frame, yield); err != nil {
		// Even after an error reply the server may send more for this request.
		conn.CloseNow()
		return err
	}
	c.release(conn)
	return nil
}

// SubmitJSON runs a script that returns one JSON string, and unmarshals that.
func (c *Client) SubmitJSON(ctx context.Context, script string, bindings map[string]any, into any, options ...Option) error {
	results, err := c.Submit(ctx, script, bindings, options...)
	if err != nil {
		return err
	}
	if len(results) != 1 {
		return fmt.Errorf("the script returned %d results, not one JSON string", len(results))
	}
	text, ok := results[0].(string)
	if !ok {
		return fmt.Errorf("the script returned a %T, not a JSON string", results[0])
	}
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("reading the script's JSON: %w", err)
	}
	return nil
}

// Close refuses further calls and closes each connection as soon as no call is using it.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.dropIdle(len(c.idle))
	return nil
}

func (c *Client) exchange(ctx context.Context, conn *websocket.Conn, id string, frame []byte, yield func(any) error) error {
	// A server that refuses a frame hangs up while we write, and may say why in what there is to read.
	writeErr := conn.Write(ctx, websocket.MessageBinary, frame)
	var challenged, answered bool
	for {
		_, message, err := conn.Read(ctx)
		if err != nil {
			if writeErr != nil && websocket.CloseStatus(err) < 0 {
				err = writeErr
			}
			return c.connectionError(ctx, err, len(frame), answered)
		}
		reply, err := decodeReply(message, c.config.OrderedMaps)
		if err != nil {
			return fmt.Errorf("reading the reply of %s as GraphSON 3: %w", c.address, err)
		}
		if reply.id != "" && reply.id != id {
			return fmt.Errorf("the server at %s answered another request than ours", c.address)
		}
		for _, result := range reply.data {
			answered = true
			if err := yield(result); err != nil {
				return err
			}
		}
		switch reply.code {
		case statusPartial:
		case statusSuccess, statusNoContent:
			return nil
		case statusAuthenticate:
			if challenged || c.config.Access.User == "" {
				return c.serverError(reply)
			}
			challenged = true
			writeErr = conn.Write(ctx, websocket.MessageBinary, loginFrame(id, c.config.Access))
		default:
			return c.serverError(reply)
		}
	}
}

func (c *Client) dial(ctx context.Context) (*websocket.Conn, error) {
	limited, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, response, err := websocket.Dial(limited, c.config.URL, c.options)
	if err != nil {
		return nil, c.dialError(ctx, err, response)
	}
	conn.SetReadLimit(maxMessageBytes)
	return conn, nil
}

func (c *Client) acquire(ctx context.Context) (*websocket.Conn, error) {
	c.mu.Lock()
	for len(c.idle) > 0 && time.Since(c.idle[0].since) > maxIdle {
		c.dropIdle(1)
	}
	closed := c.closed
	var conn *websocket.Conn
	if last := len(c.idle) - 1; last >= 0 {
		conn, c.idle = c.idle[last].conn, c.idle[:last]
	}
	c.mu.Unlock()

	switch {
	case closed:
		return nil, errors.New("the Gremlin client is closed")
	case conn != nil:
		return conn, nil
	}
	return c.dial(ctx)
}

func (c *Client) release(conn *websocket.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, idleConn{conn, time.Now()})
	if c.closed {
		c.dropIdle(len(c.idle))
	}
}

// dropIdle closes the n oldest idle connections. The caller holds mu.
func (c *Client) dropIdle(n int) {
	for _, idle := range c.idle[:n] {
		idle.conn.CloseNow()
	}
	c.idle = c.idle[n:]
}
