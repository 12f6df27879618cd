// Package graphtest gives tests a graph in memory, on which the verbs run with no server, and in no time.
package graphtest

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"jgload/internal/change"
	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
	"jgload/internal/store/memory"
	"jgload/schema"
)

// Graph is a graph.Opener. Its memory.Graph can interrupt a command, and change single cells.
type Graph struct {
	*memory.Graph
	t         testing.TB
	outsiders atomic.Uint64 // the ids that NewID has given
}

// Run runs a test with an empty graph, in a bubble of testing/synctest, so that no wait takes time.
// The clock stands still while anything works, or waits for the network. A test that needs the network uses New.
func Run(t *testing.T, test func(*testing.T, *Graph)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, New(t)) })
}

// New returns an empty graph. Outside a bubble, each takeover of a job waits for some seconds.
func New(t testing.TB) *Graph { return &Graph{Graph: memory.New(), t: t} }

// tick keeps the timestamps of one command or change apart from those of the one before, even in a bubble.
func tick() { time.Sleep(time.Millisecond) }

// Open implements graph.Opener.
func (g *Graph) Open(ctx context.Context, _ graph.Purpose, _ func(string)) (*graph.Graph, error) {
	tick()
	return graph.New(ctx, g.Connect())
}

// Resources are small, and have folders of the test's own.
func (g *Graph) Resources() job.Resources {
	return job.Resources{Workers: 2, Memory: 256 << 20, TempDir: g.t.TempDir(), Home: g.t.TempDir()}
}

func (g *Graph) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// Declare creates what the graph lacks of a schema.
func (g *Graph) Declare(want *schema.Schema) {
	g.t.Helper()
	_, err := g.Connect().Schema.Apply(g.t.Context(), want, schema.ApplyOptions{})
	g.must(err)
}

// Catalog returns a new copy of the graph's catalog. The keys and labels of two copies must not meet in one element.
func (g *Graph) Catalog() *janus.Catalog {
	g.t.Helper()
	info, err := g.Connect().Schema.Describe(g.t.Context(), nil)
	g.must(err)
	return info.Catalog
}

// NewID returns an id for an application's vertex, value or edge. It is in a partition in which no job claims.
func (g *Graph) NewID(space janus.Namespace) uint64 {
	layout := g.Settings.IDLayout()
	layout.Partition++
	return layout.ID(space, g.outsiders.Add(1))
}

// Commit changes elements as an application would: it deletes just before the present, and writes at it.
func (g *Graph) Commit(changes func(*change.Encoder)) {
	tick()
	now := g.Settings.WriteTime(time.Now())
	changes(change.NewEncoder(g.Settings.IDLayout(), change.Output{
		Write: func(table janus.Table, row []byte) {
			c := store.Cell{Time: now}
			c.Key, row = janus.NextField(row)
			c.Column, row = janus.NextField(row)
			c.Value, _ = janus.NextField(row)
			g.Put(table, c)
		},
		Delete: func(table janus.Table, key, column []byte) {
			g.Delete(table, store.Deletion{Time: now - 1, Key: key, First: column, Last: column})
		},
	}))
	tick()
}
