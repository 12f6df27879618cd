// Package store says what jgload asks of the place where a graph is kept. All verbs read cells through one Reader, and change
// them through one Writer. The other interfaces are for what only JanusGraph, or only its storage backend, knows.
//
//	store/server   has JanusGraph Server do everything, on any backend
//	store/direct   takes the cells, the ids and the ledger over from it, and goes to Cassandra itself
//	store/memory   is a whole graph in memory, for tests
//
// Every method is safe for concurrent use, unless its comment says otherwise.
package store

// Store is an open connection to a graph.
type Store struct {
	Cells Reader
	// Writer is nil if the graph is reached through its server alone. It then changes by Transactions only.
	Writer     DirectWriter
	Tombstones Tombstones
	Marks      Marks

	// Claims is nil without a Writer. All ids then come from Blocks.
	Claims ClaimTable
	Blocks BlockSource

	LedgerTable LedgerTable
	// LedgerVariables is needed only if Info.LedgerInVariables is set.
	LedgerVariables LedgerVariables

	Schema       Schema
	Shrinker     Shrinker
	Reference    Reference
	Cache        Cache
	Commits      Commits
	Mixed        MixedIndexes
	Variables    Variables
	Transactions Transactions

	// Search is nil if all mixed indexes are left to JanusGraph.
	Search Search
	// SearchBackends is for Search to find its servers by.
	SearchBackends SearchBackends

	// Keyspace is the one that the Writer writes.
	Keyspace string
	// Close ends the connections.
	Close func()
}

// IsDirect reports whether jgload reaches the graph's cells past its server.
func (s *Store) IsDirect() bool { return s.Writer != nil }

// SetRetries says whether a request to the storage backend is repeated while that is away. It is at first.
func (s *Store) SetRetries(on bool) {
	if s.IsDirect() {
		s.Writer.SetRetries(on)
	}
}
