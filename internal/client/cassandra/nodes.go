package cassandra

import (
	"context"
	"fmt"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"jgload/internal/client/access"
)

// Presence is a node's answer to a roll call.
type Presence struct {
	Node    Node
	Answers bool
	// Start is another number after each restart. It is the last one that the node gave, or zero.
	Start int64
}

const concurrentCalls = 16

// RollCall asks every node of the ring whether it is there. The result is in the order of Ring.Nodes.
func (s *Session) RollCall(ctx context.Context) []Presence { return s.callEach(ctx, s.Ring.Nodes) }

func (s *Session) callEach(ctx context.Context, nodes []Node) []Presence {
	roll := make([]Presence, len(nodes))
	var calls errgroup.Group
	calls.SetLimit(concurrentCalls)
	for i, node := range nodes {
		calls.Go(func() error {
			roll[i] = s.Call(ctx, node)
			return nil
		})
	}
	calls.Wait()
	return roll
}

// Call asks one node whether it is there.
func (s *Session) Call(ctx context.Context, node Node) Presence {
	l := s.lines[node.ID]
	err := l.use(ctx, s.Config, func(session *gocql.Session) error {
		var start int64
		err := session.Query(`SELECT gossip_generation FROM system.local`).WithContext(ctx).Scan(&start)
		if err == nil {
			l.start.Store(start)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		l.missed.Do(func() { s.noticeAbsence(node, err) })
	}
	return Presence{node, err == nil, l.start.Load()}
}

func (s *Session) noticeAbsence(node Node, cause error) {
	if s.Config.Notice == nil {
		return
	}
	text := fmt.Sprintf("the Cassandra node %s does not answer", node)
	if refused := access.Cassandra.Explain(cause.Error()); refused != nil {
		text += fmt.Sprintf(" (%v)", refused)
	} else if s.Ring.Replicas > 1 {
		text += "; if it misses writes over CQL for longer than the others keep hints (3 hours by default), repair it"
	}
	s.Config.Notice(text)
}

// Absent returns those of the keyspace's nodes that do not answer.
func (s *Session) Absent(ctx context.Context) (nodes []Node) {
	for _, p := range s.callEach(ctx, s.Ring.Holders()) {
		if !p.Answers {
			nodes = append(nodes, p.Node)
		}
	}
	return nodes
}
