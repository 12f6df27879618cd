package cassandra

import (
	"context"
	"io"
	"log"
	"net"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
)

const (
	requestTimeout = 30 * time.Second
	connectTimeout = 15 * time.Second
	// schemaTimeout is spent in full while a node is down, since gocql waits for that one too to learn of a new table.
	schemaTimeout = 15 * time.Second
)

func (c Config) cluster() *gocql.ClusterConfig {
	cluster := gocql.NewCluster(c.Hosts...)
	cluster.Port = c.Port
	cluster.ProtoVersion = 4
	cluster.Consistency = gocql.Quorum
	cluster.Timeout = requestTimeout
	cluster.ConnectTimeout = connectTimeout
	cluster.MaxWaitSchemaAgreement = schemaTimeout
	cluster.WriteCoalesceWaitTime = 0 // our requests are large, and waiting to join them costs more than it saves
	cluster.ReconnectInterval = time.Second
	cluster.Logger = log.New(io.Discard, "", 0)
	cluster.Authenticator = login(c.Access)
	if c.Access.TLS != nil {
		cluster.HostDialer = tlsDialer{c.Access.TLS, c.hostNames()}
	}
	return cluster
}

// reachedAt makes a session with a single node keep to an address. That which a node in a container gives as its own may be
// out of reach.
func reachedAt(node Node) gocql.AddressTranslator {
	return gocql.AddressTranslatorFunc(func(net.IP, int) (net.IP, int) { return node.Address, node.Port })
}

// onlyNode describes a session that talks to one host.
func (c Config) onlyNode(host string) *gocql.ClusterConfig {
	cluster := c.cluster()
	cluster.Hosts = []string{host}
	cluster.NumConns = 1
	cluster.Consistency = gocql.One
	cluster.DisableInitialHostLookup = true
	cluster.Events.DisableNodeStatusEvents = true
	cluster.Events.DisableTopologyEvents = true
	cluster.Events.DisableSchemaEvents = true
	cluster.PoolConfig.HostSelectionPolicy = &firstHost{HostSelectionPolicy: gocql.RoundRobinHostPolicy()}
	return cluster
}

// firstHost keeps a session to the host that it began with. After a lost connection, gocql adds all the others.
type firstHost struct {
	gocql.HostSelectionPolicy
	first atomic.Pointer[string]
}

func (p *firstHost) AddHost(host *gocql.HostInfo) {
	address := host.ConnectAddressAndPort()
	p.first.CompareAndSwap(nil, &address)
	if *p.first.Load() == address {
		p.HostSelectionPolicy.AddHost(host)
	}
}

func (p *firstHost) HostUp(host *gocql.HostInfo) {
	if first := p.first.Load(); first != nil && *first == host.ConnectAddressAndPort() {
		p.HostSelectionPolicy.HostUp(host)
	}
}

// openSession is CreateSession that ends with ctx.
func openSession(ctx context.Context, cluster *gocql.ClusterConfig) (*gocql.Session, error) {
	type outcome struct {
		session *gocql.Session
		err     error
	}
	opened := make(chan outcome)
	go func() {
		session, err := cluster.CreateSession()
		select {
		case opened <- outcome{session, err}:
		case <-ctx.Done():
			if err == nil {
				session.Close()
			}
		}
	}()
	select {
	case o := <-opened:
		return o.session, o.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// closeSession waits only briefly. gocql's Close waits for a node that has frozen, and for ever if it meets a reconnection.
func closeSession(session *gocql.Session) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		session.Close()
	}()
	select {
	case <-closed:
	case <-time.After(250 * time.Millisecond):
	}
}
