package graph

import (
	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
)

// ErrNoServer is in the chain of the error for a JanusGraph Server that does not answer.
var ErrNoServer = gremlin.ErrNoServer

// IsTransient reports whether a request failed because the server or Cassandra was slow, busy or away.
func IsTransient(err error) bool { return gremlin.IsTransient(err) || IsOutage(err) }

// IsOutage is IsTransient for Cassandra, and for a lost connection of any kind.
func IsOutage(err error) bool { return cassandra.IsTransient(err) }
