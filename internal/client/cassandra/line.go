package cassandra

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/singleflight"
)

// line is a connection to one node, for what only that node can tell. It is safe for concurrent use.
type line struct {
	node   Node
	missed sync.Once // for the notice that it does not answer
	start  atomic.Int64

	session atomic.Pointer[gocql.Session] // nil until it is needed, and after a failure
	dials   singleflight.Group
	away    atomic.Bool // the last dial failed
	closed  atomic.Bool
}

// patienceWithTheAbsent keeps a node that is switched off, or behind a firewall, from costing each caller a timeout.
const patienceWithTheAbsent = 100 * time.Millisecond

var errStillAway = errors.New("the node has not come back")

// use runs a task that only reads. An old connection may have died unnoticed, so its failure counts for nothing.
func (l *line) use(ctx context.Context, config Config, task func(*gocql.Session) error) error {
	if session := l.session.Load(); session != nil {
		err := task(session)
		if _, answered := errors.AsType[gocql.RequestError](err); err == nil || answered || ctx.Err() != nil {
			return err
		}
		if l.session.CompareAndSwap(session, nil) {
			closeSession(session)
		}
	}
	var patience <-chan time.Time
	if l.away.Load() {
		patience = time.After(patienceWithTheAbsent)
	}
	select {
	case dialed := <-l.dials.DoChan("", func() (any, error) { return l.dial(config) }):
		if dialed.Err != nil {
			return dialed.Err
		}
		return task(dialed.Val.(*gocql.Session))
	case <-patience:
		return errStillAway
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// dial goes on when its callers have left, so that a later one finds the connection.
func (l *line) dial(config Config) (*gocql.Session, error) {
	if session := l.session.Load(); session != nil {
		return session, nil
	}
	session, err := config.onlyNode(l.node.String()).CreateSession()
	l.away.Store(err != nil)
	if err != nil {
		return nil, err
	}
	l.session.Store(session)
	if l.closed.Load() {
		l.close()
	}
	return session, nil
}

func (l *line) close() {
	l.closed.Store(true)
	if session := l.session.Swap(nil); session != nil {
		closeSession(session)
	}
}
