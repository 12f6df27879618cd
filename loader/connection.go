package loader

import (
	"time"

	"jgload/schema"
)

// Connection says where a graph is, and how to reach it. Cassandra's hosts and keyspace are asked of the server unless given.
type Connection struct {
	GremlinURL  string // ws://127.0.0.1:8182/gremlin if empty
	Graph       string // the graph's name on the server; "graph" if empty
	Cassandra   []string
	Keyspace    string
	GraphConfig string // path of a JanusGraph properties file

	GremlinAccess, CassandraAccess schema.Access
	// StreamAccess and JMXAccess are for moving SSTables. Streaming has TLS, with the files that it lacks from
	// CassandraAccess, and no login of its own. JMX has only a login.
	StreamAccess, JMXAccess schema.Access

	// Search is the Elasticsearch or OpenSearch of the graph's mixed indexes, as URLs, HOST or HOST:PORT. It is asked of the
	// server if empty. The one word "none" leaves those indexes to JanusGraph.
	Search       []string
	SearchAccess schema.Access

	// ServerOnly leaves the backend alone, and does all through JanusGraph Server, as the gremlin engine does.
	ServerOnly bool
	// Scan is the way to read the whole graph: "sstable", "cql", or if it is empty or "auto", the faster one that can be had.
	Scan string

	Consistency string        // of the data that the cql engine writes; if empty, QUORUM or EACH_QUORUM, to fit the server
	RetryFor    time.Duration // how long to wait for a Cassandra node or search server that is busy or away; two minutes if zero
}
