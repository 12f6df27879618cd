//go:build long

package search

import (
	"net/http"
	"testing"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/client/search"
	"jgload/internal/store"
	"jgload/internal/store/server"
	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// The address and the identity come from private fields of JanusGraph's module, which each release could rename.
func TestOlderReleasesTellOfTheirSearchServer(t *testing.T) {
	node := testservers.StartOpenSearch(t, testservers.OpenSearchOptions{})
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{Version: "4.1.10"})
	for _, version := range []string{"0.6.4", "1.0.0"} {
		t.Run(version, func(t *testing.T) {
			janusGraph := testservers.StartJanusGraph(t, testservers.JanusGraphOptions{
				Version: version,
				Settings: ring.GraphSettings(append(testgraph.SearchSettings(node.URL), "metrics.enabled=true",
					"storage.cql.keyspace=g"+version[:1], "index.search.index-name=g"+version)...),
			})
			config := gremlin.Config{URL: janusGraph.URL}
			client, err := gremlin.Dial(t.Context(), config)
			Must(t, err)
			defer client.Close()
			made, err := client.Submit(t.Context(), `def m = graph.openManagement()
				m.buildIndex('People', Vertex).addKey(m.makePropertyKey('the.age').dataType(Integer).make()).buildMixedIndex('search')
				def id = org.janusgraph.graphdb.database.management.ManagementSystem.getGraphIndexDirect('People', m.wrappedTx).schemaBase.id()
				m.commit()
				[id]`, nil)
			Must(t, err)
			through, err := server.Dial(t.Context(), config, 0)
			Must(t, err)
			defer through.Close()

			servers := &Servers{Backends: through.SearchBackends, Notice: func(text string) { t.Error(text) }}
			defer servers.Close()
			Must(t, servers.Reach(t.Context(), "search"))
			types := map[string]string{"the.age": "integer"}
			ix, err := servers.open(t.Context(), "search", "People", types)
			Must(t, err)
			Must(t, ix.Write(t.Context(), []store.Document{Aged(4096, 7)}))
			Must(t, ix.Publish(t.Context()))
			if count, err := through.Mixed.Count(t.Context(), "People"); err != nil || count != 1 {
				t.Errorf("JanusGraph counts %d documents (%v), want 1", count, err)
			}

			// The advice for a missing index is to drop it, which empties it first.
			direct := &testgraph.Search{URL: node.URL, Prefix: "g" + version}
			direct.Request(t, http.MethodDelete, "/"+direct.Index("People"), nil, nil)
			_, err = servers.open(t.Context(), "search", "People", types)
			WantError(t, err, "is missing")
			_, err = client.Submit(t.Context(), groovy.EmptyIndex, map[string]any{"definition": made[0], "start": true})
			Must(t, err)
		})
	}
}

func TestWritesOutlastAKillOfTheServer(t *testing.T) {
	const batches, batchSize = 100, 500
	node := testservers.StartOpenSearch(t, testservers.OpenSearchOptions{})
	direct := &testgraph.Search{URL: node.URL, Prefix: "g"}
	urls, err := search.ParseAddresses([]string{node.URL}, 0, false)
	Must(t, err)
	for _, durability := range []string{"request", "async"} {
		name := direct.Index(durability)
		direct.Request(t, http.MethodPut, "/"+name,
			[]byte(`{"settings":{"number_of_shards":3,"translog.durability":"`+durability+`"},"mappings":{`+theMapping+`}}`), nil)
		config := search.Config{URLs: urls, Notice: func(text string) { t.Log(text) }}
		client, err := search.Connect(t.Context(), config, name, func(string, search.Identity) error { return nil })
		Must(t, err)
		defer client.Close()
		ix := &index{client: client, name: name}
		Must(t, ix.inspect(t.Context(), nil))

		var writers errgroup.Group
		writers.SetLimit(4)
		for batch := range batches {
			if batch == batches/2 {
				node.Kill()
				node.Start() // the writers that are under way meet each stage of its start
			}
			writers.Go(func() error {
				var documents []store.Document
				for i := range batchSize {
					documents = append(documents, Aged(uint64(1+batch*batchSize+i), i))
				}
				return ix.Write(t.Context(), documents)
			})
		}
		Must(t, writers.Wait())
		if durability == "async" {
			WantError(t, ix.Publish(t.Context()), "may have lost documents")
			continue
		}
		Must(t, ix.Publish(t.Context()))
		if got := len(direct.Documents(t, durability)); got != batches*batchSize {
			t.Errorf("the index has %d documents, want %d", got, batches*batchSize)
		}
	}
}
