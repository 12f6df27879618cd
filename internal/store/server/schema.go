package server

import (
	"context"
	"fmt"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// schemaServer implements store.Schema.
type schemaServer struct {
	client *gremlin.Client
	config gremlin.Config
}

func (s schemaServer) Describe(ctx context.Context, assumed *schema.Schema) (*store.Info, error) {
	info := &store.Info{}
	asked := time.Now()
	if err := submitJSON(ctx, s.client, groovy.Describe, definitions.Request{Server: true}.Bindings(), info); err != nil {
		return nil, fmt.Errorf("asking JanusGraph Server for the graph's settings: %w", err)
	}
	if err := compareClocks(ctx, s.client, info, asked); err != nil {
		return nil, err
	}
	info.Keyspace = cassandra.StoredName(info.Keyspace)
	info.Settings.IDTable = cassandra.StoredName(info.Settings.IDTable)
	info.Catalog = janus.NewCatalog(&info.Definitions)
	if err := info.LinkCatalog(assumed); err != nil {
		return nil, err
	}
	return info, searchBackends{client: s.client}.markOpenSearch(ctx, info.Catalog)
}

func (s schemaServer) connect(ctx context.Context) (*schema.Graph, error) {
	return schema.ConnectWith(ctx, s.config.URL, s.config.Graph, s.config.Access)
}

func (s schemaServer) Dump(ctx context.Context) (*schema.Schema, error) {
	graph, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer graph.Close()
	return graph.Dump(ctx)
}

func (s schemaServer) Apply(ctx context.Context, want *schema.Schema, opt schema.ApplyOptions) ([]schema.Change, error) {
	graph, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer graph.Close()
	return graph.Apply(ctx, want, opt)
}

func (s schemaServer) Rows(ctx context.Context) (rows map[string][][]byte, err error) {
	err = gremlin.Retry(ctx, 0, func() error { return submitJSON(ctx, s.client, groovy.SchemaRows, nil, &rows) })
	return rows, err
}
