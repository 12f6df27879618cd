package cassandra

import (
	"context"
	"fmt"
	"net"

	"github.com/gocql/gocql"
)

// Gated opens a second session with the same cluster, which calls gate just before it puts any bytes on a socket, and
// sends nothing if that fails. So the gate also holds back what the driver had queued when the process was suspended.
// The gate may block, and may use s. The new session must be ended with closeGated, before s is closed.
func (s *Session) Gated(ctx context.Context, gate func() error) (gated *Session, closeGated func(), err error) {
	cluster := s.wholeCluster()
	cluster.HostDialer = gatedDialer{cluster.HostDialer, gate}
	session, err := openSession(ctx, cluster)
	if err != nil {
		return nil, nil, fmt.Errorf("opening a session for writes on Cassandra: %w", err)
	}
	return &Session{Session: session, Config: s.Config, Ring: s.Ring, lines: s.lines}, func() { closeSession(session) }, nil
}

type gatedDialer struct {
	secure gocql.HostDialer // nil without TLS
	gate   func() error
}

// DialHost implements gocql.HostDialer.
func (d gatedDialer) DialHost(ctx context.Context, host *gocql.HostInfo) (*gocql.DialedHost, error) {
	conn, err := d.dial(ctx, host)
	if err != nil {
		return nil, err
	}
	return &gocql.DialedHost{Conn: gatedConn{conn, d.gate}, DisableCoalesce: true}, nil
}

func (d gatedDialer) dial(ctx context.Context, host *gocql.HostInfo) (net.Conn, error) {
	if d.secure == nil {
		dialer := net.Dialer{Timeout: connectTimeout}
		return dialer.DialContext(ctx, "tcp", host.ConnectAddressAndPort())
	}
	dialed, err := d.secure.DialHost(ctx, host)
	if err != nil {
		return nil, err
	}
	return dialed.Conn, nil
}

type gatedConn struct {
	net.Conn
	gate func() error
}

func (c gatedConn) Write(data []byte) (int, error) {
	if err := c.gate(); err != nil {
		return 0, err
	}
	return c.Conn.Write(data)
}
