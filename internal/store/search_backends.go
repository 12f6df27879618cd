package store

import "context"

// SearchBackends is what JanusGraph knows of its Elasticsearch and OpenSearch servers.
type SearchBackends interface {
	// Describe has JanusGraph's own client ask for the identity of a mixed index, or of the backend's cluster if that is "".
	Describe(ctx context.Context, backend, index string) (SearchBackend, error)
}

// SearchBackend is how JanusGraph reaches a search server, and what it finds there.
type SearchBackend struct {
	Hosts []string
	Port  int // of the hosts that name none, or 0
	TLS   bool

	HasCustomLogin  bool
	HasMappingTypes bool
	HasPipeline     bool

	// Index is the search server's name for the mixed index.
	Index string
	// Identity is empty if that index is missing, or if JanusGraph's request ended in a Failure.
	Identity string
	Failure  string
}
