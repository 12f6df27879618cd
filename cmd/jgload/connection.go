package main

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"jgload/internal/client/access"
	"jgload/internal/client/retry"
	"jgload/loader"
	"jgload/schema"
)

// connection names a graph on a JanusGraph Server.
type connection struct {
	gremlinURL, graph string
	gremlin           accessFlags
}

func (c *connection) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.gremlinURL, "gremlin", "ws://127.0.0.1:8182/gremlin", "`URL` of JanusGraph Server; wss:// for TLS")
	flags.StringVar(&c.graph, "graph", "graph", "`NAME` of the graph on the server")
	c.gremlin.addLogin(flags, access.Gremlin, "JanusGraph Server")
	c.gremlin.addCertificates(flags, access.Gremlin, "the system's")
}

func (c *connection) openSchema(ctx context.Context) (*schema.Graph, error) {
	return schema.ConnectWith(ctx, c.gremlinURL, c.graph, c.gremlin.options())
}

// storage names a graph, and where it is stored if the server is not to be asked.
type storage struct {
	connection
	hosts                 []string
	keyspace, graphConfig string
	retryFor              time.Duration
	consistency           string
	serverOnly            bool
	cql, stream, jmx      accessFlags
}

func (s *storage) addFlags(flags *pflag.FlagSet) {
	s.connection.addFlags(flags)
	flags.StringSliceVar(&s.hosts, "cassandra", nil, "Cassandra's `HOSTS`, each HOST or HOST:PORT (default: ask the server)")
	flags.StringVar(&s.keyspace, "keyspace", "", "the graph's keyspace `NAME` (default: ask the server)")
	flags.StringVar(&s.graphConfig, "graph-config", "", "JanusGraph properties `FILE` that gives the hosts, the keyspace and a login")
	markPaths(flags, "graph-config")
	flags.BoolVar(&s.serverOnly, "server-only", false, "reach the graph through JanusGraph Server alone, as --engine gremlin does")
	flags.DurationVar(&s.retryFor, "retry-for", retry.DefaultLimit, "longest `TIME` to wait for a Cassandra node that is busy or away")
	s.cql.addLogin(flags, access.Cassandra, "Cassandra")
	flags.BoolVar(&s.cql.TLS, "cassandra-tls", false, "encrypt CQL, as any of the next four flags does too")
	s.cql.addCertificates(flags, access.Cassandra, "the system's")
}

// addWriteFlags adds what only a verb that writes data needs.
func (s *storage) addWriteFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.consistency, "consistency", "", "Cassandra's consistency `LEVEL` for the data that the cql engine writes "+
		"(default QUORUM, or EACH_QUORUM if the server uses LOCAL levels)")
	flags.BoolVar(&s.stream.TLS, "stream-tls", false, "encrypt streaming, for a cluster with internode encryption; by default with the --cassandra-* files")
	s.stream.addCertificates(flags, access.Stream, "--cassandra-ca")
	s.jmx.addLogin(flags, access.JMX, "JMX, for import")
}

func (s *storage) forLoader() loader.Connection {
	return loader.Connection{
		GremlinURL: s.gremlinURL, Graph: s.graph, Cassandra: s.hosts, Keyspace: s.keyspace, GraphConfig: s.graphConfig,
		GremlinAccess: s.gremlin.options(), CassandraAccess: s.cql.options(), StreamAccess: s.stream.options(), JMXAccess: s.jmx.options(),
		Consistency: s.consistency, RetryFor: s.retryFor, ServerOnly: s.serverOnly,
	}
}
