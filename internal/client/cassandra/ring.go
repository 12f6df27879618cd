package cassandra

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/gocql/gocql"
)

// Ring is the cluster as the session found it.
type Ring struct {
	Partitioner string
	Release     string
	DataCenter  string // that of the first host that answered
	Nodes       []Node // with those that are down
	Placement
	// Replicas is the keyspace's replication factor, and LocalReplicas the part of it that is in DataCenter.
	Replicas, LocalReplicas int
	// ByDataCenter says that the keyspace has NetworkTopologyStrategy.
	ByDataCenter bool

	replication map[string]string // the keyspace's settings
	contact     string            // the id of the node that told all this
	contactPort int               // its port for CQL, as it knows it
}

// Node is one member of the ring.
type Node struct {
	ID             string
	Address        net.IP // with Port, for CQL
	Port           int
	StorageAddress net.IP // with StoragePort, for streaming
	StoragePort    int

	DataCenter, Rack string
	Tokens           []int64 // in order
}

// String returns the node's address for CQL.
func (n Node) String() string { return net.JoinHostPort(n.Address.String(), strconv.Itoa(n.Port)) }

// StorageEndpoint returns the node's address for streaming.
func (n Node) StorageEndpoint() string {
	return net.JoinHostPort(n.StorageAddress.String(), strconv.Itoa(n.StoragePort))
}

// StorageEndpoints returns that of each node.
func StorageEndpoints(nodes []Node) (endpoints []string) {
	for _, node := range nodes {
		endpoints = append(endpoints, node.StorageEndpoint())
	}
	return endpoints
}

// ErrOtherDialect says that the node's system tables are not those that jgload knows.
var ErrOtherDialect = errors.New("the storage backend is not Cassandra 4.0 or later, but an older release or another product")

// readRing needs a session with one node, since each node lists only the others as peers.
func readRing(ctx context.Context, session *gocql.Session, keyspace string) (ring Ring, err error) {
	var node Node
	var tokens []string
	local := session.Query(`SELECT partitioner, release_version, data_center, rack, host_id, broadcast_address, broadcast_port, tokens,
		rpc_port FROM system.local`).WithContext(ctx).Iter()
	local.Scan(&ring.Partitioner, &ring.Release, &node.DataCenter, &node.Rack, &node.ID, &node.StorageAddress, &node.StoragePort, &tokens,
		&ring.contactPort)
	if err := local.Close(); err != nil {
		return ring, explainDialect(err)
	}
	node.Address, node.Port = local.Host().ConnectAddress(), local.Host().Port()
	node.Tokens = parseTokens(tokens)
	ring.DataCenter = node.DataCenter
	ring.Nodes = []Node{node}
	ring.contact = node.ID

	var address string // a row may lack it
	peers := session.Query(`SELECT host_id, native_address, native_port, peer, peer_port, data_center, rack, tokens
		FROM system.peers_v2`).WithContext(ctx).Iter()
	for {
		var node Node
		if !peers.Scan(&node.ID, &address, &node.Port, &node.StorageAddress, &node.StoragePort, &node.DataCenter, &node.Rack, &tokens) {
			break
		}
		node.Address = net.ParseIP(address)
		if node.Address == nil {
			node.Address = node.StorageAddress
		}
		if len(tokens) > 0 { // a node that is joining has none yet
			node.Tokens = parseTokens(tokens)
			ring.Nodes = append(ring.Nodes, node)
		}
	}
	if err := peers.Close(); err != nil {
		return ring, explainDialect(err)
	}
	slices.SortFunc(ring.Nodes, func(a, b Node) int { return strings.Compare(a.ID, b.ID) })
	return ring, ring.readReplication(ctx, session, keyspace)
}

// parseTokens leaves out those of other partitioners than Murmur3.
func parseTokens(texts []string) (tokens []int64) {
	for _, text := range texts {
		if token, err := strconv.ParseInt(text, 10, 64); err == nil {
			tokens = append(tokens, token)
		}
	}
	slices.Sort(tokens)
	return tokens
}

// explainDialect recognises a query of a column or a table that the node does not have.
func explainDialect(err error) error {
	if refusal, ok := errors.AsType[gocql.RequestError](err); ok && refusal.Code() == gocql.ErrCodeInvalid {
		return fmt.Errorf("%w (%v)", ErrOtherDialect, err)
	}
	return err
}

func (r *Ring) readReplication(ctx context.Context, session *gocql.Session, keyspace string) error {
	err := session.Query(`SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = ?`, keyspace).
		WithContext(ctx).Scan(&r.replication)
	if err != nil && !errors.Is(err, gocql.ErrNotFound) {
		return err
	}
	r.ByDataCenter = strings.HasSuffix(r.replication["class"], "NetworkTopologyStrategy")
	for place, text := range r.replication {
		factor, _ := strconv.Atoi(text) // the strategy's class counts as none
		r.Replicas += factor
		if place == r.DataCenter || place == "replication_factor" {
			r.LocalReplicas = factor
		}
	}
	return nil
}

// IsOneLocalNode reports whether the whole ring is one node on this machine.
func (r Ring) IsOneLocalNode() bool {
	if len(r.Nodes) != 1 {
		return false
	}
	address := r.Nodes[0].Address
	own, _ := net.InterfaceAddrs()
	return address.IsLoopback() || slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(address)
	})
}

// IsLoopbackElsewhere reports whether the ring is one node that streams on a loopback address, but is reached through a tunnel or a
// published port. What listens at that address here is then another Cassandra, if anything.
func (r Ring) IsLoopbackElsewhere() bool {
	if len(r.Nodes) != 1 || !r.Nodes[0].StorageAddress.IsLoopback() {
		return false
	}
	return !r.IsOneLocalNode() || r.Nodes[0].Port != r.contactPort
}

// Holders returns the nodes that have some of the keyspace, or all if that is not known.
func (r Ring) Holders() []Node {
	if r.groups == nil {
		return r.Nodes
	}
	holds := map[string]bool{}
	for _, node := range slices.Concat(r.groups...) {
		holds[node.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(r.Nodes), func(node Node) bool { return !holds[node.ID] })
}
