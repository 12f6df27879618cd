package testservers

import (
	"io"
	"net"
	"testing"
	"time"
)

func TestProxy(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	proxy := StartProxy(t, "", listener.Addr().String())
	client, err := net.Dial("tcp", proxy.Address)
	check(t, err)
	defer client.Close()
	server, err := listener.Accept()
	check(t, err)
	defer server.Close()

	send := func(to net.Conn, text string) {
		_, err := io.WriteString(to, text)
		check(t, err)
	}
	receive := func(from net.Conn, want string) {
		t.Helper()
		got := make([]byte, len(want))
		if _, err := io.ReadFull(from, got); err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
	stallReply := func() {
		proxy.Stall(Replies)
		send(client, "ask")
		receive(server, "ask")
		send(server, "answer")
		for !proxy.Holding() {
			time.Sleep(time.Millisecond)
		}
	}

	stallReply()
	proxy.Resume()
	receive(client, "answer")

	stallReply()
	if dropped := proxy.Drop(); dropped != 1 {
		t.Errorf("%d connections were dropped", dropped)
	}
	for _, end := range []net.Conn{client, server} {
		if rest, _ := io.ReadAll(end); len(rest) > 0 {
			t.Errorf("%q arrived after the drop", rest)
		}
	}
}
