package testservers

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy forwards TCP connections, and breaks them on request. It is safe for concurrent use.
//
// A Cassandra driver leaves its contact point for the address that the node announces. To keep one on the proxy, listen
// on the node's port at another loopback address, and make that the node's broadcast_rpc_address.
type Proxy struct {
	Address string // HOST:PORT

	held         atomic.Int64
	stallingSize atomic.Int64 // see StallRepliesAfter
	cutAt        atomic.Int64 // see CutAfter

	mu      sync.Mutex
	flowing *sync.Cond
	stalled Direction
	open    map[net.Conn]bool // the clients' ends
}

// Direction is a set of the two ways in which bytes travel.
type Direction int

// The directions.
const (
	Requests Direction = 1 << iota
	Replies
)

// StartProxy listens on a loopback HOST:PORT, or for "" on a free port, until the test ends.
func StartProxy(t testing.TB, listen, target string) *Proxy {
	t.Helper()
	if listen == "" {
		listen = "127.0.0.1:0"
	}
	listener, err := net.Listen("tcp", listen)
	check(t, err)
	p := &Proxy{Address: listener.Addr().String(), open: map[net.Conn]bool{}}
	p.flowing = sync.NewCond(&p.mu)
	var accepting, forwarding sync.WaitGroup
	accepting.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.mu.Lock()
			p.open[client] = true
			p.mu.Unlock()
			forwarding.Go(func() { p.forward(client, target) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		p.Drop()
		forwarding.Wait()
	})
	return p
}

// Drop resets every open connection, with the bytes that a stall holds, and returns how many there were.
func (p *Proxy) Drop() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	dropped := len(p.open)
	for client := range p.open {
		client.(*net.TCPConn).SetLinger(0)
		client.Close()
	}
	clear(p.open)
	p.flowing.Broadcast()
	return dropped
}

// Stall holds back what travels in the directions, also on new connections. With Replies alone, the server does what it
// is asked and the client never learns of it.
func (p *Proxy) Stall(directions Direction) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = directions
	p.flowing.Broadcast()
}

// StallRepliesAfter stalls the replies once, as soon as a client sends so many bytes in one go, up to 32 KiB.
func (p *Proxy) StallRepliesAfter(size int) { p.stallingSize.Store(int64(size)) }

// CutAfter ends one connection, as soon as its client has sent more than so many bytes. The server gets no more than those.
// Zero calls that off.
func (p *Proxy) CutAfter(size int64) { p.cutAt.Store(size) }

// HasCut reports whether what CutAfter asked for has happened.
func (p *Proxy) HasCut() bool { return p.cutAt.Load() == 0 }

// Resume ends a stall, and delivers what it held.
func (p *Proxy) Resume() { p.Stall(0) }

// Holding reports whether a stall is keeping bytes back now.
func (p *Proxy) Holding() bool { return p.held.Load() > 0 }

func (p *Proxy) forward(client net.Conn, target string) {
	defer p.hangUp(client)
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	var replies sync.WaitGroup
	replies.Go(func() {
		p.copy(client, Replies, client, server)
		p.hangUp(client)
	})
	p.copy(client, Requests, server, client)
	server.Close()
	p.hangUp(client)
	replies.Wait()
}

func (p *Proxy) hangUp(client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	client.Close()
	delete(p.open, client)
	p.flowing.Broadcast()
}

func (p *Proxy) copy(client net.Conn, direction Direction, to, from net.Conn) {
	buffer := make([]byte, 32<<10)
	var passed int64
	for {
		n, err := from.Read(buffer)
		if size := p.stallingSize.Load(); direction == Requests && size > 0 && int64(n) >= size && p.stallingSize.CompareAndSwap(size, 0) {
			p.Stall(Replies)
		}
		if err != nil || !p.mayPass(client, direction) {
			return
		}
		if at := p.cutAt.Load(); direction == Requests && at > 0 && passed+int64(n) > at && p.cutAt.CompareAndSwap(at, 0) {
			to.Write(buffer[:max(0, at-passed)])
			return
		}
		passed += int64(n)
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// mayPass waits out a stall, and reports whether the connection has outlived it.
func (p *Proxy) mayPass(client net.Conn, direction Direction) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.open[client] && p.stalled&direction != 0 {
		p.held.Add(1)
		p.flowing.Wait()
		p.held.Add(-1)
	}
	return p.open[client]
}
