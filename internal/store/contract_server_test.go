//go:build servers

package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/store/memory"
	"jgload/internal/testing/testgraph"
	"jgload/schema"
)

func open(t *testing.T, g *testgraph.Graph, serverOnly bool) *graph.Graph {
	opened, err := graph.Connection{GremlinURL: g.URL, Graph: g.Name, ServerOnly: serverOnly}.Open(t.Context(), graph.ToRead, nil)
	must(t, err)
	t.Cleanup(opened.Close)
	return opened
}

func TestCassandraKeepsTheContract(t *testing.T) {
	s := open(t, testgraph.New(t), false).Store
	checkCells(t, s, s)
	checkGate(t, s)
	checkClaims(t, s.Claims)
	checkLedger(t, s.LedgerTable, "a")
	checkExpiringCells(t, s.LedgerTable)
	t.Run("random changes leave the cells that they leave in memory", func(t *testing.T) { compareRandomChanges(t, s) })
	t.Run("a schema has the catalog that it has in memory", func(t *testing.T) { compareCatalogs(t, s) })
}

func TestTheServerKeepsTheContract(t *testing.T) {
	g := testgraph.New(t)
	s := open(t, g, true).Store
	checkCells(t, open(t, g, false).Store, s)
	checkLedger(t, s.LedgerTable, "a")
}

func compareRandomChanges(t *testing.T, real store.Store) {
	const table, rows, changes = janus.GraphIndex, 12, 300
	var all [2][]string
	for i, s := range []store.Store{real, memory.New().Connect()} {
		random := rand.New(rand.NewPCG(1, 2))
		column := func() string { return string(rune('a' + random.IntN(8))) }
		for n := range changes {
			key := rowKey(300 + random.IntN(rows))
			time := int64(1 + n/30 + random.IntN(4))
			one, other := column(), column()
			first, last := []byte(min(one, other)), []byte(max(one, other))
			switch kind := random.IntN(20); {
			case kind < 14:
				write(t, s.Writer, table, key, time, fmt.Sprint(one, "=", random.IntN(3)))
			case kind < 16:
				erase(t, s.Writer, table, store.Deletion{Time: time, Key: key, First: first, Last: first})
			case kind < 19:
				erase(t, s.Writer, table, store.Deletion{Time: time, Key: key, First: first, Last: last, Between: kind == 18})
			default:
				erase(t, s.Writer, table, store.Deletion{Time: time, Key: key})
			}
			must(t, s.Cells.Read(t.Context(), table, [][]byte{key}, store.Slice{}, func(_ int, c *store.Cell) {
				all[i] = append(all[i], fmt.Sprintf("after %d: %s=%s at %d", n, c.Column, c.Value, c.Time))
			}))
		}
	}
	if diff := cmp.Diff(all[0], all[1]); diff != "" {
		t.Errorf("(-Cassandra +memory):\n%s", diff)
	}
}

// compareCatalogs looks at all that decides the stored bytes, and of the ids at the bits that tell their kind.
func compareCatalogs(t *testing.T, real store.Store) {
	declared := &schema.Schema{
		VertexLabels: []string{"Person"},
		PropertyKeys: []schema.PropertyKey{
			{Name: "uid", Type: schema.String}, {Name: "tag", Type: schema.String, Cardinality: schema.Set},
			{Name: "log", Type: schema.Long, Cardinality: schema.List}, {Name: "since", Type: schema.Integer},
		},
		EdgeLabels: []schema.EdgeLabel{
			{Name: "knows", Settings: schema.Settings{Signature: []string{"since", "uid"}}},
			{Name: "boss", Multiplicity: schema.Many2One, Settings: schema.Settings{Unidirected: true}},
		},
		Indexes: []schema.Index{
			{Name: "byUid", Keys: []string{"uid"}, Unique: true, Label: "Person"}, {Name: "byTag", Keys: []string{"tag"}},
			{Name: "bySince", Element: schema.Edge, Keys: []string{"since"}},
		},
		EdgeIndexes:     []schema.EdgeIndex{{Name: "recent", Label: "knows", Keys: []string{"since"}, Direction: schema.Out, Descending: true}},
		PropertyIndexes: []schema.PropertyIndex{{Name: "ordered", Key: "log", Keys: []string{"since"}}},
	}
	var all [2][]string
	for i, s := range []store.Store{real, memory.New().Connect()} {
		_, err := s.Schema.Apply(t.Context(), declared, schema.ApplyOptions{})
		must(t, err)
		info, err := s.Schema.Describe(t.Context(), nil)
		must(t, err)
		c := info.Catalog
		all[i] = append(all[i], fmt.Sprint("Person ", c.VertexLabel("Person").ID%32))
		for _, base := range []*janus.RelationType{c.Key("uid"), c.Key("tag"), c.Key("log"), c.EdgeLabel("knows"), c.EdgeLabel("boss")} {
			all[i] = append(all[i], fmt.Sprint(base.Name, " ", base.TypeName, " ", base.Cardinality, " ", base.Multiplicity))
			for _, r := range append([]*janus.RelationType{base}, base.Copies...) {
				all[i] = append(all[i], fmt.Sprint(r.ID%64, r.Direction, len(r.SortKeyIDs), r.SortOrder, len(r.SignatureIDs), r.Status))
			}
		}
		for _, ix := range c.Indexes {
			all[i] = append(all[i], fmt.Sprint(ix.Name, ix.ID%64, ix.On, ix.Only, len(ix.Fields), ix.Card, ix.Status))
		}
	}
	if diff := cmp.Diff(all[0], all[1]); diff != "" {
		t.Errorf("(-JanusGraph +memory):\n%s", diff)
	}
}
