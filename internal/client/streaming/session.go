package streaming

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// A node would wait for ever between two messages, so these limits are ours.
const (
	// timeToOpen is for each connection's first answers.
	timeToOpen = 30 * time.Second
	// timeToWrite is for one piece. The node stops reading while it syncs a component, which may have gigabytes.
	timeToWrite = 5 * time.Minute
	// watchPeriod is how often a keep-alive is sent, and how long a session may stand still before its node is looked for.
	watchPeriod = 15 * time.Second
)

var (
	errFrozen     = errors.New("the node has stopped answering")
	errEndedEarly = errors.New("the node called the session complete before it had all files")
)

// session sends some sets to one node.
type session struct {
	*Plan
	node   string
	id     identity
	sets   []Set
	pieces chan *piece // of those sets, in order

	moved    atomic.Bool // a piece was written since watch last looked
	hasEnded atomic.Bool
}

// run returns nil once the node has taken all sets.
func (s *session) run(ctx context.Context) error {
	ctx, end := context.WithCancelCause(ctx) // which closes the connections
	defer end(nil)
	control, data, err := s.open(ctx)
	if err != nil {
		return explainEnd(ctx, err)
	}
	// The first of these to end decides. The node's messages are read all along, or they would fill the connection.
	var tasks sync.WaitGroup
	var isComplete, isWritten bool
	tasks.Go(func() {
		err := await(control, completeMessage)
		isComplete = err == nil
		end(err)
	})
	tasks.Go(func() {
		err := s.write(ctx, data)
		isWritten = err == nil
		if err != nil {
			end(err)
		}
	})
	end(s.watch(ctx, control))
	tasks.Wait()
	switch {
	case !isComplete:
		return explainEnd(ctx, nil)
	case !isWritten:
		return errEndedEarly
	}
	return nil
}

// explainEnd prefers the reason for which the connections were closed to the error that this caused.
func explainEnd(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the node closed the connection (%w)", err)
	}
	return err
}

// try runs a session without sets, which the node completes at once.
func (s *session) try(ctx context.Context) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	control, err := s.begin(ctx)
	if err == nil {
		err = await(control, completeMessage)
	}
	return explainEnd(ctx, err)
}

// begin returns the control connection, once the node is prepared.
func (s *session) begin(ctx context.Context) (net.Conn, error) {
	control, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := control.Write(s.id.opening(s.sets)); err != nil {
		return nil, err
	}
	return control, await(control, preparedMessage)
}

func (s *session) open(ctx context.Context) (control, data net.Conn, err error) {
	control, err = s.begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	control.SetDeadline(time.Time{})
	data, err = s.dial(ctx)
	return control, data, err
}

// dial gives the port 0 as its own, since a node never dials a peer that only sends.
func (s *session) dial(ctx context.Context) (net.Conn, error) {
	return dial(ctx, s.node, s.TLS, func(local netip.Addr) (netip.AddrPort, error) {
		if !s.id.own.IsValid() {
			s.id.own = netip.AddrPortFrom(local, 0)
		}
		return s.id.own, nil
	})
}

// write returns nil once it has written all sets.
func (s *session) write(ctx context.Context, data net.Conn) error {
	for number, set := range s.sets {
		// This waits for the first piece, since other nodes' sets may come before, and Cassandra 4.0 allows no long pause in a message.
		announcement := s.id.announcement(set, number)
		for left := set.size(); left > 0; {
			piece, err := s.nextPiece(ctx)
			if err != nil {
				return err
			}
			left -= int64(len(piece.bytes))
			buffers := net.Buffers{announcement, piece.bytes}
			announcement = nil
			data.SetDeadline(time.Now().Add(timeToWrite))
			_, err = buffers.WriteTo(data)
			piece.users.Done()
			if err != nil {
				return err
			}
			s.moved.Store(true)
		}
	}
	return nil
}

func (s *session) nextPiece(ctx context.Context) (*piece, error) {
	select {
	case piece := <-s.pieces:
		if piece != nil {
			return piece, nil
		}
	case <-ctx.Done():
	}
	return nil, context.Cause(ctx) // The pieces run out only once the plan has been given up.
}

// watch keeps firewalls from forgetting the control connection, and notices a node that has frozen. No deadline could tell that
// from one that is busy with the sets: for a table with CDC or a view, it writes each row anew before it answers.
func (s *session) watch(ctx context.Context, control net.Conn) error {
	ticks := time.NewTicker(s.watchPeriod)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return nil
		}
		if _, err := control.Write([]byte{keepAliveMessage}); err != nil {
			return err
		}
		if !s.moved.Swap(false) && !s.Answers(ctx, s.node) {
			return errFrozen
		}
	}
}
