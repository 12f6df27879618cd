package gremlin

import (
	"bufio"
	"context"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"
)

// peer is the server's end of a connection, with WebSocket framing by hand so that it can stop anywhere.
type peer struct {
	t *testing.T
	net.Conn
	in *bufio.Reader
}

// mock serves each connection with behave. A connection on which behave returns stalls until the test ends.
func mock(t *testing.T, behave func(peer)) Config {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, buffer, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		context.AfterFunc(t.Context(), func() { conn.Close() })
		accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
		fmt.Fprintf(conn, "HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: %s\r\n\r\n",
			base64.StdEncoding.EncodeToString(accept[:]))
		behave(peer{t, conn, buffer.Reader})
	}))
	t.Cleanup(server.Close)
	return Config{URL: server.URL}
}

// receive skips one frame, which must be a whole binary message, and returns its length.
func (p peer) receive() int64 {
	var head [2]byte
	if _, err := io.ReadFull(p.in, head[:]); err != nil {
		return 0
	}
	if head[0] != 0x82 {
		p.t.Errorf("the frame begins with %#x", head[0])
	}
	var wide [8]byte
	switch wide[7] = head[1] & 0x7f; wide[7] {
	case 126:
		io.ReadFull(p.in, wide[6:])
	case 127:
		io.ReadFull(p.in, wide[:])
	}
	const maskBytes = 4
	n, _ := io.CopyN(io.Discard, p.in, int64(binary.BigEndian.Uint64(wide[:]))+maskBytes)
	return n - maskBytes
}

func frame(message string) []byte { return append([]byte{0x82, byte(len(message))}, message...) }

func status(code int) []byte {
	return frame(fmt.Sprintf(`{"status":{"code":%d},"result":{"data":["a"]}}`, code))
}

// watchGoroutines fails the test if the client's library still runs a goroutine after everything is closed.
func watchGoroutines(t *testing.T) {
	t.Cleanup(func() {
		stacks := make([]byte, 1<<20)
		for patience := 500; ; patience-- {
			running := string(stacks[:runtime.Stack(stacks, true)])
			if !strings.Contains(running, "coder/websocket") && !strings.Contains(running, "persistConn") {
				return
			}
			if patience == 0 {
				t.Fatalf("goroutines are left:\n%s", running)
			}
			time.Sleep(10 * time.Millisecond)
		}
	})
}

func connect(t *testing.T, config Config) *Client {
	t.Helper()
	client, err := Dial(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func TestCallsEndWhenTheServerDropsOrStalls(t *testing.T) {
	for moment, behave := range map[string]func(peer){
		"before it reads the request": func(peer) {},
		"before the reply":            func(p peer) { p.receive() },
		"inside a frame":              func(p peer) { p.receive(); p.Write(status(200)[:10]) },
		"between partial replies":     func(p peer) { p.receive(); p.Write(status(206)) },
	} {
		var bindings map[string]any
		if moment == "before it reads the request" {
			bindings = map[string]any{"x": strings.Repeat("x", 16<<20)} // more than the socket buffers
		}
		t.Run("drops "+moment, func(t *testing.T) {
			watchGoroutines(t)
			client := connect(t, mock(t, func(p peer) { behave(p); p.Close() }))
			if results, err := client.Submit(t.Context(), "1", bindings); !errors.Is(err, ErrConnectionLost) || results != nil {
				t.Errorf("got %v, %v", results, err)
			}
		})
		t.Run("stalls "+moment, func(t *testing.T) {
			watchGoroutines(t)
			client := connect(t, mock(t, behave))
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			if results, err := client.Submit(ctx, "1", bindings); !errors.Is(err, context.DeadlineExceeded) || results != nil {
				t.Errorf("got %v, %v", results, err)
			}
		})
	}
}

func TestClientOutlivesAConnection(t *testing.T) {
	watchGoroutines(t)
	client := connect(t, mock(t, func(p peer) { p.receive(); p.Write(status(200)); p.Close() }))
	for i, want := range []error{nil, ErrConnectionLost, nil} {
		if _, err := client.Submit(t.Context(), "1", nil); !errors.Is(err, want) {
			t.Errorf("call %d gave %v, want %v", i, err, want)
		}
	}
}

func TestCloseAndCancelDoNotWaitForTheServer(t *testing.T) {
	watchGoroutines(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	client := connect(t, mock(t, func(p peer) { p.receive(); p.Write(status(200)); p.receive(); interrupt() }))
	for _, want := range []error{nil, context.Canceled} {
		if _, err := client.Submit(ctx, "1", nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if _, err := client.Submit(t.Context(), "1", nil); err != nil {
		t.Error(err)
	}
	client.Close()
	if _, err := client.Submit(t.Context(), "1", nil); err == nil {
		t.Error("a closed client took a call")
	}
}

func TestALargeRequestIsOneFrame(t *testing.T) {
	const size = 1 << 20
	client := connect(t, mock(t, func(p peer) {
		if n := p.receive(); n < size {
			t.Errorf("the first frame has %d bytes", n)
		}
		p.Write(append(status(206), status(200)...))
	}))
	if results, err := client.Submit(t.Context(), "x", map[string]any{"x": strings.Repeat("x", size)}); err != nil || len(results) != 2 {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestRefusedFrameNamesTheLimit(t *testing.T) {
	const closeTooBig = "\x88\x02\x03\xf1"
	for lastWords, want := range map[string]error{closeTooBig: ErrTooLarge, "": ErrConnectionLost} {
		client := connect(t, mock(t, func(p peer) { p.receive(); io.WriteString(p, lastWords); p.Close() }))
		if _, err := client.Submit(t.Context(), "1", nil); !errors.Is(err, want) || !strings.Contains(err.Error(), "maxContentLength") {
			t.Errorf("after %q: %v", lastWords, err)
		}
	}
}

func TestUnusableReplies(t *testing.T) {
	for message, want := range map[string]string{
		"<html>": "as GraphSON 3",
		"{}":     "it has no status",
		`{"requestId":"other","status":{"code":200}}`: "another request",
		`{"status":{"code":407}}`:                     "login",
		`{"status":{"code":200},"result":{"data":[{"@type":"g:Int32","@value":4294967296}]}}`: "out of range",
		`{"status":{"code":200},"result":{"data":[{"@type":"g:Map","@value":["a"]}]}}`:        "key without a value",
	} {
		client := connect(t, mock(t, func(p peer) { p.receive(); p.Write(frame(message)) }))
		if _, err := client.Submit(t.Context(), "1", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", message, err)
		}
	}
}

func TestDialErrors(t *testing.T) {
	watchGoroutines(t)
	if _, err := Dial(t.Context(), Config{URL: "127.0.0.1:8182"}); !errors.Is(err, ErrBadURL) {
		t.Errorf("an address without a scheme gave %v", err)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, err = Dial(t.Context(), Config{URL: "ws://ann:secret@" + listener.Addr().String()})
	if err == nil || !strings.Contains(err.Error(), "--gremlin-user") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a login in the URL gave %v", err)
	}

	config := Config{URL: "ws://" + listener.Addr().String()}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := Dial(ctx, config); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a stalled handshake gave %v", err)
	}

	listener.Close()
	_, err = Dial(t.Context(), config)
	if !errors.Is(err, ErrNoServer) || !strings.Contains(err.Error(), "jgload local up") {
		t.Errorf("a closed port gave %v", err)
	}
}
