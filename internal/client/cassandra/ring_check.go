package cassandra

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/gocql/gocql"
)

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
		verdict, err = s.Ring.readGossip(ctx, session)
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

func (r Ring) readGossip(ctx context.Context, session *gocql.Session) (verdict, err error) {
	var address net.IP
	var id, status string
	rows := session.Query(`SELECT address, host_id, status_with_port FROM system_views.gossip_info`).WithContext(ctx).Iter()
	for rows.Scan(&address, &id, &status) {
		if change := r.changeBy(id, status); change != "" {
			verdict = fmt.Errorf("%w: the node %s is %s", ErrRingMoves, address, change)
		}
	}
	err = rows.Close()
	if _, refused := errors.AsType[gocql.RequestError](err); refused && !IsTransient(err) {
		return fmt.Errorf("%w (%v)", ErrNoGossip, err), nil
	}
	return verdict, err
}

// changeBy says what a node's status in gossip does to the ring, or nothing. A node may lack the row of a peer that owns tokens,
// and files would then go where they do not belong.
func (r Ring) changeBy(id, status string) string {
	state, _, _ := strings.Cut(status, ",")
	ownsTokens := state == "NORMAL" || state == "shutdown"
	if ownsTokens && !slices.ContainsFunc(r.Nodes, func(node Node) bool { return node.ID == id }) {
		return "a member that system.peers_v2 did not list"
	}
	return movements[state]
}
