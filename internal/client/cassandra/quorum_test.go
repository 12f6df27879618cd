package cassandra

import (
	"strings"
	"testing"
)

func TestQuorum(t *testing.T) {
	nodes := func(ids string) (nodes []Node) {
		for id := range strings.FieldsSeq(ids) {
			nodes = append(nodes, Node{ID: id, DataCenter: id[:1]})
		}
		return nodes
	}
	for _, c := range []struct {
		isEach       bool
		absent, want string
	}{
		{false, "", "b1 b2 b3 a1"},
		{false, "b1 a1", "b2 b3 a2 a3"},
		{false, "b1 b2 a1", "only 3 of 6 replicas answer"},
		{true, "a2", "a1 a3 b1 b2"},
		{true, "a1 a2", "in the data center a, only 1 of 3 replicas answer"},
	} {
		s := &Session{Config: Config{LocalPeers: c.isEach}, Ring: Ring{
			DataCenter: "b", Replicas: 6, ByDataCenter: true, replication: map[string]string{"class": "NetworkTopologyStrategy", "a": "3", "b": "3"},
		}}
		picked, err := s.Quorum(nodes("a1 a2 a3 b1 b2 b3"), nodes(c.absent), 0)
		if err != nil {
			if err.Error() != c.want {
				t.Errorf("%+v: %v", c, err)
			}
			continue
		}
		isRight := len(picked) == len(nodes(c.want))
		for _, node := range picked {
			isRight = isRight && strings.Contains(c.want, node.ID)
		}
		if !isRight {
			t.Errorf("%+v: got %v", c, picked)
		}
	}
}
