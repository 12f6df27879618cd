// Package search reaches the Elasticsearch or OpenSearch of a graph's mixed indexes past JanusGraph.
package search

import (
	"context"
	"fmt"
	"sync"
	"time"

	"jgload/internal/client/search"
	"jgload/internal/document"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Servers implements store.Search. It sends nothing until one of its methods is called.
type Servers struct {
	Backends store.SearchBackends
	Address  Address
	RetryFor time.Duration
	Notice   func(string)
	// OnlyReads spares the login the proof that it may write.
	OnlyReads bool

	mu      sync.Mutex
	clients []*search.Client
}

// Close ends the connections.
func (s *Servers) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.clients {
		client.Close()
	}
}

// Reach implements store.Search.
func (s *Servers) Reach(ctx context.Context, backend string) error {
	known, err := s.Backends.Describe(ctx, backend, "")
	if err != nil {
		return err
	}
	_, err = s.connect(ctx, backend, known)
	return err
}

// Open implements store.Search.
func (s *Servers) Open(ctx context.Context, format *document.Format) (store.SearchIndex, error) {
	return s.open(ctx, format.Index.Backend, format.Index.Name, format.Types())
}

func (s *Servers) open(ctx context.Context, backend, name string, types map[string]string) (store.SearchIndex, error) {
	known, err := s.Backends.Describe(ctx, backend, name)
	if err != nil {
		return nil, err
	}
	client, err := s.connect(ctx, backend, known)
	if err != nil {
		return nil, err
	}
	ix := &index{client: client, name: known.Index, mixedName: name}
	if err := ix.inspect(ctx, types); err != nil {
		return nil, err
	}
	if !s.OnlyReads {
		if err := ix.rehearse(ctx); err != nil {
			return nil, err
		}
	}
	return ix, nil
}

// connect returns a client whose hosts have all proved to be of the cluster that JanusGraph uses.
func (s *Servers) connect(ctx context.Context, backend string, known store.SearchBackend) (*search.Client, error) {
	config, err := locate(backend, known, s.Address)
	if err != nil {
		return nil, err
	}
	config.RetryFor = s.RetryFor
	config.Notice = s.Notice
	theirs := addressOf(backend, known)
	if known.Failure != "" {
		return nil, fmt.Errorf("JanusGraph cannot use its search server (%s): %s; start that server, or mend the graph's settings for it "+
			"(--search and its flags change only how jgload reaches it)", theirs, known.Failure)
	}
	hasOwnLogin := config.Access.User != "" || config.Access.CertFile != ""
	if err := checkBackend(backend, known, hasOwnLogin); err != nil {
		return nil, err
	}
	client, err := search.Connect(ctx, config, known.Index, func(address string, found search.Identity) error {
		if string(found) == known.Identity {
			return nil
		}
		return work.Refuse("the search server at %s is another cluster than the one that JanusGraph uses (%s); "+
			"give that one's address from here with --search, or leave it to JanusGraph with --search none", address, theirs)
	})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients = append(s.clients, client)
	return client, nil
}
