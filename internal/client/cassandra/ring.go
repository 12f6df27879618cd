package cassandra

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// ErrOtherDialect says that the node's system tables are not those that jgload knows.
var ErrOtherDialect = errors.New("the storage backend is not Cassandra 4.0 or later, but an older release or another product")

// readRing needs a session with one node, since each node lists only the others as peers.
func readRing(ctx context.Context, session *gocql.Session, keyspace string) (ring Ring, err error) {
	var node Node
	var tokens []string
	local := session.Query(`SELECT partitioner, release_version, data_center, rack, host_id, broadcast_address, broadcast_port, tokens
		FROM system.local`).WithContext(ctx).Iter()
	local.Scan(&ring.Partitioner, &ring.Release, &node.DataCenter, &node.Rack, &node.ID, &node.StorageAddress, &node.StoragePort, &tokens)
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

// ErrRingMoves says that data is changing hands. Writes over CQL follow it to its next owners; SSTables do not.
var ErrRingMoves = errors.New("the ring is changing")

// ErrNoGossip says that the ring is unchanged, but that a change under way would not show.
var ErrNoGossip = errors.New("system_views.gossip_info cannot be read")

// movements has the states of gossip in which ranges wait to change hands.
var movements = map[string]string{
	"BOOT": "joining", "BOOT_REPLACE": "replacing another", "LEAVING": "leaving", "MOVING": "moving", "removing": "being removed",
}

// CheckRing returns ErrRingMoves unless the ring is at rest, and as it was when the session began.
func (s *Session) CheckRing(ctx context.Context) (verdict error) {
	check := func(session *gocql.Session) (err error) {
		// In this order, a node that finishes joining meanwhile shows in the one or the other.
		verdict, err = readGossip(ctx, session)
		if err != nil {
			return err
		}
		now, err := readRing(ctx, session, s.Config.Keyspace)
		if err == nil && !now.placesAs(s.Ring) {
			verdict = fmt.Errorf("%w: its nodes, their tokens or the keyspace's replication are not as when this command began", ErrRingMoves)
		}
		return err
	}
	err := s.RetryIf(ctx, func() error {
		err := s.lines[s.Ring.contact].use(ctx, s.Config, check)
		for i := 0; err != nil && i < len(s.Ring.Nodes); i++ {
			err = s.lines[s.Ring.Nodes[i].ID].use(ctx, s.Config, check)
		}
		return err
	}, func(error) bool { return true })
	if err != nil {
		return fmt.Errorf("reading Cassandra's ring: %w", err)
	}
	return verdict
}

// placesAs reports whether two rings agree in all that decides where a row goes.
func (r Ring) placesAs(other Ring) bool {
	return maps.Equal(r.replication, other.replication) && slices.EqualFunc(r.Nodes, other.Nodes, func(a, b Node) bool {
		isSamePlace := a.DataCenter == b.DataCenter && a.Rack == b.Rack && a.StorageEndpoint() == b.StorageEndpoint()
		return a.ID == b.ID && isSamePlace && slices.Equal(a.Tokens, b.Tokens)
	})
}

func readGossip(ctx context.Context, session *gocql.Session) (verdict, err error) {
	var address net.IP
	var status string
	rows := session.Query(`SELECT address, status_with_port FROM system_views.gossip_info`).WithContext(ctx).Iter()
	for rows.Scan(&address, &status) {
		if state, _, _ := strings.Cut(status, ","); movements[state] != "" {
			verdict = fmt.Errorf("%w: the node %s is %s", ErrRingMoves, address, movements[state])
		}
	}
	err = rows.Close()
	if _, refused := errors.AsType[gocql.RequestError](err); refused && !IsTransient(err) {
		return fmt.Errorf("%w (%v)", ErrNoGossip, err), nil
	}
	return verdict, err
}
