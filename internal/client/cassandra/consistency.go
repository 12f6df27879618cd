package cassandra

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gocql/gocql"
)

// Consistency is a level at which data may be written. The empty one is QUORUM.
type Consistency string

// levels lacks ANY, at which an acknowledged write may be only a hint that no read finds.
var levels = strings.Fields("QUORUM LOCAL_QUORUM EACH_QUORUM ALL ONE LOCAL_ONE TWO THREE")

// ParseConsistency takes a level's name in any case.
func ParseConsistency(name string) (Consistency, error) {
	level := strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	if level != "" && !slices.Contains(levels, level) {
		return "", fmt.Errorf("is %q; expected one of %s", name, strings.Join(levels, ", "))
	}
	return Consistency(level), nil
}

// Level returns the driver's value.
func (c Consistency) Level() gocql.Consistency {
	if c == "" {
		return gocql.Quorum
	}
	return gocql.ParseConsistency(string(c))
}

func (s *Session) asksEachDataCenter() bool { return s.Config.LocalPeers && s.Ring.ByDataCenter }

// ReadsWhatItWrites reports whether the session's reads must meet a replica that has acknowledged a write at Config.Consistency.
func (s *Session) ReadsWhatItWrites() bool {
	level := s.Config.Consistency.Level()
	if level == gocql.EachQuorum || level == gocql.LocalQuorum && s.asksEachDataCenter() {
		return true
	}
	return s.Config.Consistency.Copies(s.Ring)+Consistency("QUORUM").Copies(s.Ring) > s.Ring.Replicas
}

// Copies returns the least number of nodes that have a write once it is acknowledged.
func (c Consistency) Copies(ring Ring) int {
	switch c.Level() {
	case gocql.All:
		return ring.Replicas
	case gocql.Quorum:
		return ring.Replicas/2 + 1
	case gocql.LocalQuorum, gocql.EachQuorum:
		return ring.LocalReplicas/2 + 1
	case gocql.Two:
		return 2
	case gocql.Three:
		return 3
	}
	return 1
}
