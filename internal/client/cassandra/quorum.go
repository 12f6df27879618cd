package cassandra

import (
	"fmt"
	"slices"
	"strconv"
)

// Quorum picks, from the replicas of some tokens, as many as a read of this session asks. It takes those in the session's own
// data center first, and begins with another one for each turn.
func (s *Session) Quorum(replicas, absent []Node, turn int) (picked []Node, _ error) {
	var near, far []Node
	replicas = Without(replicas, absent)
	for i := range replicas {
		node := replicas[(turn+i)%len(replicas)]
		if node.DataCenter == s.Ring.DataCenter {
			near = append(near, node)
		} else {
			far = append(far, node)
		}
	}
	present := slices.Concat(near, far)
	if !s.asksEachDataCenter() {
		return majority(present, s.Ring.Replicas)
	}
	for place, text := range s.Ring.replication {
		factor, _ := strconv.Atoi(text) // the strategy's class counts as none
		if factor == 0 {
			continue
		}
		there, err := majority(slices.DeleteFunc(slices.Clone(present), func(node Node) bool { return node.DataCenter != place }), factor)
		if err != nil {
			return nil, fmt.Errorf("in the data center %s, %w", place, err)
		}
		picked = append(picked, there...)
	}
	return picked, nil
}

// Without returns those of some nodes that are not among others.
func Without(nodes, others []Node) []Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node Node) bool {
		return slices.ContainsFunc(others, func(other Node) bool { return other.ID == node.ID })
	})
}

func majority(present []Node, factor int) ([]Node, error) {
	if len(present) <= factor/2 {
		return nil, fmt.Errorf("only %d of %d replicas answer", len(present), factor)
	}
	return present[:factor/2+1], nil
}
