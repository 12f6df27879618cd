// Package direct reads and writes a graph's cells in Cassandra, past JanusGraph Server.
//
// It reads over CQL, and a run may scan through package filescan instead.
// It writes through package cql, and a load may write through package sstables instead.
package direct

import (
	"context"
	"errors"
	"strings"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/store/direct/cql"
	"jgload/internal/work"
)

// Cluster is a graph's keyspace on a Cassandra cluster.
type Cluster struct {
	// Session is for those who choose and run a delivery of SSTables, which goes by the ring.
	Session *cassandra.Session
	*cql.Writer
}

// New returns the cluster of a session.
func New(session *cassandra.Session) *Cluster {
	return &Cluster{Session: session, Writer: cql.New(session)}
}

// Connect opens a graph's keyspace. It returns a store.Uncovered for a backend that only the server can write.
func Connect(ctx context.Context, info *store.Info, config cassandra.Config) (*Cluster, error) {
	session, err := cassandra.Connect(ctx, config)
	if errors.Is(err, cassandra.ErrOtherDialect) {
		return nil, store.RefuseUncovered("%v", err)
	}
	if err != nil {
		return nil, err
	}
	c := New(session)
	if err := c.CheckKeyspace(ctx, info); err != nil {
		session.Close()
		return nil, err
	}
	return c, nil
}

// CheckKeyspace refuses a keyspace that is not the server's own, or not in a form that jgload writes.
func (c *Cluster) CheckKeyspace(ctx context.Context, info *store.Info) error {
	ring, config := c.Session.Ring, c.Session.Config
	if err := store.CheckCassandra(ring.Release); err != nil {
		return err
	}
	if !strings.HasSuffix(ring.Partitioner, ".Murmur3Partitioner") {
		return store.RefuseUncovered("Cassandra uses %s, not Murmur3Partitioner", ring.Partitioner)
	}
	registered := false
	registration := store.Slice{Columns: [][]byte{[]byte("system-registration." + info.Instance + ".startup-time")}}
	err := c.Rows(ctx, "system_properties", [][]byte{[]byte("configuration")}, registration, func(*store.Cell) bool {
		registered = true
		return false
	})
	if registered || cassandra.IsTransient(err) || ctx.Err() != nil {
		return err
	}
	return work.Refuse("the server's instance %s is not registered in the keyspace %s at %s, so that is not its graph; "+
		"give the right ones with --cassandra and --keyspace", info.Instance, config.Keyspace, strings.Join(config.Hosts, ","))
}

// Store returns the store of a graph's server, with the cluster in place of all that it can do itself. Closing it closes both.
func (c *Cluster) Store(server store.Store, settings janus.Settings) store.Store {
	s := server
	s.Cells = c
	s.Writer = c
	s.Tombstones = c
	s.Marks = marks{c.Session}
	s.Claims = c.Claims(settings)
	s.LedgerTable = c.LedgerTable()
	s.Keyspace = c.Session.Config.Keyspace
	s.Close = func() {
		server.Close()
		c.Session.Close()
	}
	return s
}

// Gated implements store.DirectWriter. The gate is at the sockets of a second session.
func (c *Cluster) Gated(ctx context.Context, gate func() error) (store.Writer, func(), error) {
	session, closeSession, err := c.Session.Gated(ctx, gate)
	if err != nil {
		return nil, nil, err
	}
	return cql.New(session), closeSession, nil
}

// SetRetries implements store.DirectWriter.
func (c *Cluster) SetRetries(on bool) { c.Session.NoRetry.Store(!on) }
