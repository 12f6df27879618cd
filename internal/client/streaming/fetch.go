package streaming

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
)

const (
	// timeToFlush is for the node's answer to a request, before which it flushes the table.
	timeToFlush = 2 * time.Minute
	// A fetch is given up if no node sends anything for timeToSend, or for timeToDial before any has.
	timeToDial, timeToSend = 10 * time.Second, time.Minute
)

// ErrNotReached is wrapped by the error for a node that offered files, and never came with them.
var ErrNotReached = errors.New("the node did not connect to this machine")

var errSentNothing = errors.New("the node called the session complete, but sent none of the files that it had offered")

// Range is the tokens after Left, up to Right.
type Range struct{ Left, Right int64 }

// Request asks a node for all that it has of some tokens.
type Request struct {
	Node            string // its storage port, as HOST:PORT
	Keyspace, Table string
	TableID         [16]byte
	Ranges          []Range
	// Receive reads exactly one file, from its head on. It is called for several at once.
	Receive func(io.Reader) error
}

// Fetcher fetches SSTables. A node sends them on connections of its own, so it must be able to dial this machine. All fetches
// share a port, since a node keeps metrics for each address that it has ever streamed to. It is safe for concurrent use.
type Fetcher struct {
	// TLS gives the settings for dialling a node, and Certificate is shown to one that dials. Both are nil for plain connections.
	TLS         func(node string) *tls.Config
	Certificate *tls.Certificate

	mu        sync.Mutex
	listeners map[netip.Addr]net.Listener
	fetches   map[[16]byte]*fetch // by plan
	received  atomic.Int64        // bytes
}

// fetch is one request under way.
type fetch struct {
	Request
	ctx       context.Context
	end       context.CancelCauseFunc
	control   net.Conn
	receivers sync.WaitGroup
	hasFile   atomic.Bool // Receive has taken one
}

// Fetch returns nil once Receive has taken all files, of which there may be none. They hold every write that the node had
// acknowledged when this was called.
func (f *Fetcher) Fetch(ctx context.Context, request Request) error {
	id := identity{plan: secretPlan(), table: request.TableID}
	ctx, end := context.WithCancelCause(ctx) // which closes the connections
	defer end(nil)
	err := f.run(&fetch{Request: request, ctx: ctx, end: end}, id)
	if err != nil {
		return fmt.Errorf("stream #%s from %s: %w", gocql.UUID(id.plan), request.Node, err)
	}
	return nil
}

// secretPlan has the form of a UUID of version 1. It is all that tells the node from anyone else who dials, so it is random.
func secretPlan() (plan [16]byte) {
	rand.Read(plan[:])
	plan[6] = plan[6]&0x0f | 0x10
	plan[8] = plan[8]&0x3f | 0x80
	return plan
}

func (f *Fetcher) run(job *fetch, id identity) (err error) {
	job.control, err = dial(job.ctx, job.Node, f.TLS, func(local netip.Addr) (_ netip.AddrPort, err error) {
		id.own, err = f.listen(local)
		return id.own, err
	})
	if err != nil {
		return explainEnd(job.ctx, err)
	}
	job.control.SetDeadline(time.Now().Add(timeToFlush))
	if _, err := job.control.Write(id.requesting(job.Request)); err != nil {
		return explainEnd(job.ctx, err)
	}
	hasFiles, err := awaitOffer(job.control, id.table)
	if err != nil {
		return explainEnd(job.ctx, err)
	}
	if !hasFiles {
		return explainEnd(job.ctx, await(job.control, completeMessage))
	}

	job.control.SetDeadline(time.Time{})
	f.expect(id.plan, job)
	defer f.forget(id.plan, job)
	go f.watch(job)
	if _, err := job.control.Write([]byte{goAheadMessage}); err != nil {
		return explainEnd(job.ctx, err)
	}
	err = await(job.control, completeMessage)
	switch {
	case err == nil && !job.hasFile.Load():
		err = errSentNothing
	case errors.Is(err, ErrRefused) && f.received.Load() == 0:
		err = fmt.Errorf("%w at %s", ErrNotReached, id.own)
	}
	return explainEnd(job.ctx, err)
}

func (f *Fetcher) expect(plan [16]byte, job *fetch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fetches == nil {
		f.fetches = map[[16]byte]*fetch{}
	}
	f.fetches[plan] = job
}

// forget returns once nothing calls the fetch's Receive any more.
func (f *Fetcher) forget(plan [16]byte, job *fetch) {
	f.mu.Lock()
	delete(f.fetches, plan)
	f.mu.Unlock()
	job.end(nil)
	job.receivers.Wait()
}

// watch looks at all fetches, since a node has them take turns.
func (f *Fetcher) watch(job *fetch) {
	for {
		before := f.received.Load()
		patience, cause := timeToSend, errFrozen
		if before == 0 {
			patience, cause = timeToDial, ErrNotReached
		}
		select {
		case <-job.ctx.Done():
			return
		case <-time.After(patience):
		}
		if f.received.Load() == before {
			job.end(cause)
		}
		job.control.Write([]byte{keepAliveMessage})
	}
}

// listen returns where a node can reach this machine, which has reached it from a local address.
func (f *Fetcher) listen(local netip.Addr) (netip.AddrPort, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	listener := f.listeners[local]
	if listener == nil {
		var err error
		listener, err = net.Listen("tcp", netip.AddrPortFrom(local, 0).String())
		if err != nil {
			return netip.AddrPort{}, err
		}
		if f.listeners == nil {
			f.listeners = map[netip.Addr]net.Listener{}
		}
		f.listeners[local] = listener
		go f.accept(listener)
	}
	return listener.Addr().(*net.TCPAddr).AddrPort(), nil
}

// Close stops listening. No fetch may be under way.
func (f *Fetcher) Close() {
	for _, listener := range f.listeners {
		listener.Close()
	}
}

func (f *Fetcher) accept(listener net.Listener) {
	for {
		socket, err := listener.Accept()
		if err != nil {
			return
		}
		go f.serve(socket)
	}
}

// serve takes the files of one connection, which all belong to the same fetch.
func (f *Fetcher) serve(socket net.Conn) {
	defer socket.Close()
	socket.SetDeadline(time.Now().Add(timeToOpen))
	conn := socket
	if f.Certificate != nil {
		conn = tls.Server(socket, &tls.Config{Certificates: []tls.Certificate{*f.Certificate}})
	}
	if answerHandshake(conn) != nil {
		return
	}
	first, err := readEnvelope(conn)
	if err != nil {
		return
	}
	job := f.join(first.plan)
	if job == nil {
		return
	}
	defer job.receivers.Done()
	context.AfterFunc(job.ctx, func() { socket.Close() })
	socket.SetDeadline(time.Time{})
	if err := job.receive(first, bufio.NewReader(countingReader{conn, &f.received})); err != nil {
		job.end(err)
	}
}

func (f *Fetcher) join(plan [16]byte) *fetch {
	f.mu.Lock()
	defer f.mu.Unlock()
	job := f.fetches[plan]
	if job != nil {
		job.receivers.Add(1)
	}
	return job
}

// receive leaves it to the control connection to tell whether more files should have come.
func (job *fetch) receive(next envelope, in io.Reader) error {
	for {
		if next.table != job.TableID {
			return errOtherTable
		}
		if err := job.Receive(in); err != nil {
			return err
		}
		job.hasFile.Store(true)
		if _, err := job.control.Write(next.receipt()); err != nil {
			return err
		}
		var err error
		next, err = readEnvelope(in)
		if err != nil {
			return nil
		}
	}
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}
