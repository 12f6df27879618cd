package schema

import (
	"context"
	"fmt"
	"slices"
	"strings"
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

// Dump returns what the graph declares. Whatever a Schema cannot express is described in its Notes.
func (g *Graph) Dump(ctx context.Context) (*Schema, error) {
	live, err := g.describe(ctx, true)
	if err != nil {
		return nil, err
	}
	items := liveItems(live)
	reasons := whyLeftOut(items)
	s := &Schema{}
	for _, it := range items {
		if reasons[it.identity()] != "" {
			s.Notes = append(s.Notes, fmt.Sprintf("Left out: %v %s, since %s.", it.ref(), it.definition(), reasons[it.identity()]))
			continue
		}
		for _, key := range it.Properties {
			if reasons[identity{ref: ref{kindPropertyKey, key}}] != "" {
				it.Properties = without(it.Properties, []string{key})
				it.extras = append(it.extras, fmt.Sprintf("the allowed property %q", key))
			}
		}
		s.add(it)
		if len(it.extras) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("Not shown for %v: %s.", it.ref(), strings.Join(it.extras, "; ")))
		}
		if it.isIndex() && it.status != enabled {
			s.Notes = append(s.Notes, fmt.Sprintf("The %v is %s; `jgload schema apply` enables it.", it.ref(), it.status))
		}
	}
	return s, nil
}

// whyLeftOut returns the reason for each item that a file cannot hold, or that needs one of those.
func whyLeftOut(items []item) map[identity]string {
	reasons := map[identity]string{}
	for known := -1; known < len(reasons); {
		known = len(reasons)
		for _, it := range items {
			reason := it.whyLeftOut(reasons)
			if reason != "" {
				reasons[it.identity()] = reason
			}
		}
	}
	return reasons
}

func (it item) whyLeftOut(others map[identity]string) string {
	switch {
	case it.Kind == kindPropertyKey && !slices.Contains(keyTypeNames, it.Type):
		return "schema files lack this type"
	case it.retired():
		return "it is " + it.status
	}
	it.Properties = nil // a label can do without one of them
	for _, need := range it.needs() {
		if others[identity{ref: need}] != "" {
			return fmt.Sprintf("the %v is left out", need)
		}
	}
	if err := it.validate(); err != nil {
		return fmt.Sprintf("a schema file may not hold it (%v)", err)
	}
	return ""
}

// run submits a script that returns JSON, and gives up on the server too when the limit passes.
func (g *Graph) run(ctx context.Context, limit time.Duration, script string, bindings map[string]any, into any) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return g.client.SubmitJSON(ctx, script, bindings, into, gremlin.EvaluationTimeout(limit), gremlin.AnySize())
}
