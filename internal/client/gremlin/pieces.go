package gremlin

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/websocket"
)

const (
	// stockRequestBytes is the maxContentLength of JanusGraph's own configuration files.
	stockRequestBytes = 64 << 10
	pieceBytes        = stockRequestBytes - 2<<10
)

// The scripts that gather the bindings in a session, whose variables last from one request to the next.
const (
	beginScript  = "jgloadPieces = new StringBuilder(); []"
	appendScript = "jgloadPieces.append(jgloadPiece); []"
	unpackScript = `
new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().readValue(Base64.decoder.decode(jgloadPieces.toString()), Map)
  .each { jgloadName, jgloadValue -> binding.setVariable(jgloadName, jgloadValue) }
[]`
)

// AnySize sends the bindings in pieces if the server's maxContentLength is too small for them. That is slow, so it is for
// requests that are seldom large and cannot be divided. The bindings must be strings, booleans, whole numbers, and lists
// and maps of these.
func AnySize() Option {
	return func(r *request) { r.anySize = true }
}

// takes finds out whether the server takes a request of this size, by one that does nothing. It may refuse by hanging up.
func (c *Client) takes(ctx context.Context, size int) (bool, error) {
	if size <= stockRequestBytes || int64(size) <= c.takenBytes.Load() {
		return true, nil
	}
	_, err := c.Submit(ctx, "[]", map[string]any{"padding": strings.Repeat(" ", size)})
	if errors.Is(err, ErrTooLarge) || errors.Is(err, ErrConnectionLost) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	c.takenBytes.Store(int64(size))
	return true, nil
}

// sendInPieces runs a request in a session of its own, which the server ends with the connection.
func (c *Client) sendInPieces(ctx context.Context, whole *request, yield func(any) error) error {
	packed, err := json.Marshal(whole.bindings)
	if err != nil {
		return fmt.Errorf("encoding the bindings: %w", err)
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.CloseNow()
	s := session{c, conn, whole}

	if err := s.run(ctx, beginScript, nil, yield); err != nil {
		return err
	}
	for piece := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, packed), pieceBytes) {
		if err := s.run(ctx, appendScript, map[string]any{"jgloadPiece": string(piece)}, yield); err != nil {
			return err
		}
	}
	if err := s.run(ctx, unpackScript, nil, yield); err != nil {
		return err
	}
	return s.run(ctx, whole.script, nil, yield)
}

// session is a connection on which one large request arrives as several.
type session struct {
	client *Client
	conn   *websocket.Conn
	whole  *request
}

func (s session) run(ctx context.Context, script string, bindings map[string]any, yield func(any) error) error {
	req := newRequest(s.client.config, script, bindings)
	req.session, req.timeout = s.whole.id, s.whole.timeout
	frame, err := req.frame()
	if err != nil {
		return err
	}
	return s.client.exchange(ctx, s.conn, req.id, frame, yield)
}
