package streaming

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"time"
)

// dial returns a connection that is closed when ctx ends. It asks own for the address under which the node is to know this side.
func dial(
	ctx context.Context, node string, secure func(node string) *tls.Config, own func(local netip.Addr) (netip.AddrPort, error),
) (net.Conn, error) {
	dialer := net.Dialer{Timeout: timeToOpen}
	socket, err := dialer.DialContext(ctx, "tcp", node)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { socket.Close() })
	socket.SetDeadline(time.Now().Add(timeToOpen))
	address, err := own(socket.LocalAddr().(*net.TCPAddr).AddrPort().Addr())
	if err != nil {
		return nil, err
	}
	conn := socket
	if secure != nil {
		conn = tls.Client(socket, secure(node))
	}
	return conn, handshake(conn, address)
}
