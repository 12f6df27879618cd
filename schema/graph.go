package schema

import (
	"context"
	"time"

	"jgload/internal/client/access"
	"jgload/internal/client/gremlin"
)

// requestTimeout limits each request but the one that creates definitions.
const requestTimeout = 2 * time.Minute

// Graph is a connection to one graph on a JanusGraph Server.
type Graph struct {
	client *gremlin.Client
}

// Connect opens a connection to the graph that the server at gremlinURL knows as graphName.
func Connect(ctx context.Context, gremlinURL, graphName string) (*Graph, error) {
	return ConnectWith(ctx, gremlinURL, graphName, Access{})
}

// Access says how to log in to a server, and how to encrypt. Its fields are User, Password, TLS, CAFile, CertFile,
// KeyFile and Verify, and mean what the flags of those names do.
type Access = access.Options

// ConnectWith is Connect for a server that wants a login or has certificates of its own.
func ConnectWith(ctx context.Context, gremlinURL, graphName string, with Access) (*Graph, error) {
	client, err := gremlin.Dial(ctx, gremlin.Config{URL: gremlinURL, Graph: graphName, Access: with})
	if err != nil {
		return nil, err
	}
	return &Graph{client}, nil
}

// Close ends the connection.
func (g *Graph) Close() error { return g.client.Close() }

// run submits a script that returns JSON, and gives up on the server too when the limit passes.
func (g *Graph) run(ctx context.Context, limit time.Duration, script string, bindings map[string]any, into any) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return g.client.SubmitJSON(ctx, script, bindings, into, gremlin.EvaluationTimeout(limit), gremlin.AnySize())
}
