package cassandra

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"strings"

	"github.com/gocql/gocql"

	"jgload/internal/client/access"
)

// tlsDialer accepts a node whose certificate has its address, or one of the names by which the user calls the cluster.
// The ring gives only addresses, which certificates often lack.
type tlsDialer struct {
	tls   *access.TLS
	names []string
}

// DialHost implements gocql.HostDialer.
func (d tlsDialer) DialHost(ctx context.Context, host *gocql.HostInfo) (*gocql.DialedHost, error) {
	names := slices.Concat(d.names, []string{host.ConnectAddress().String()})
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: connectTimeout}, Config: d.tls.Config(names...)}
	conn, err := dialer.DialContext(ctx, "tcp", host.ConnectAddressAndPort())
	if err != nil {
		return nil, err
	}
	return &gocql.DialedHost{Conn: conn, DisableCoalesce: true}, nil
}

func (c Config) hostNames() (names []string) {
	for _, host := range c.Hosts {
		if name, _, err := net.SplitHostPort(host); err == nil {
			host = name
		}
		names = append(names, strings.TrimSpace(host))
	}
	return names
}

// Names returns the host names and addresses of which a certificate must have one, to count as this cluster's.
func (s *Session) Names() []string {
	names := s.Config.hostNames()
	for _, node := range s.Ring.Nodes {
		names = append(names, node.Address.String(), node.StorageAddress.String())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// StreamTLS returns a function that gives the settings for a node's storage port, as HOST:PORT.
func (s *Session) StreamTLS(with *access.TLS) func(endpoint string) *tls.Config {
	return func(endpoint string) *tls.Config {
		host, _, _ := net.SplitHostPort(endpoint)
		return with.Config(append([]string{host}, s.Names()...)...)
	}
}
