//go:build servers

package preflight_test

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/source/file"
	"jgload/internal/stage/mapping"
	"jgload/internal/store/preflight"
	"jgload/internal/store/sample"
	"jgload/internal/testing/testgraph"
	"jgload/parsers"
)

func TestAgainstTheServer(t *testing.T) {
	g := testgraph.New(t)
	vertex := g.Query(t, `
		def m = graph.openManagement(), uid = m.makePropertyKey('uid').dataType(String).make()
		m.buildIndex('byUid', Vertex).addKey(uid).buildCompositeIndex()
		m.makeVertexLabel('Person').make(); m.makeEdgeLabel('knows').make(); m.commit()
		g.addV('Person').property('uid', 'ann').id()`, nil)[0].(int64)
	describe := func(t *testing.T) *preflight.Graph {
		info, err := preflight.Describe(t.Context(), g.Client, nil)
		if err != nil {
			t.Fatal(err)
		}
		return info
	}
	info := describe(t)
	config, _ := info.Locate(preflight.Address{}, nil)
	session, err := cassandra.Connect(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	t.Run("Check", func(t *testing.T) {
		if err := info.Check(); err != nil {
			t.Error(err)
		}
		for _, test := range []struct {
			want   string
			change func(*preflight.Graph)
		}{
			{"ahead of", func(g *preflight.Graph) { g.Lead = preflight.Interval{Least: time.Second, Most: time.Hour} }},
			{"behind", func(g *preflight.Graph) { g.Lead = preflight.Interval{Least: -time.Hour, Most: -time.Second} }},
			{"JanusGraph 1.2.0", func(g *preflight.Graph) { g.Version = "1.2.0" }},
			{"JanusGraph 1.10.0", func(g *preflight.Graph) { g.Version = "1.10.0" }},
			{"JanusGraph 0.5.3", func(g *preflight.Graph) { g.Version = "0.5.3" }},
			{"not in Cassandra", func(g *preflight.Graph) { g.StoreManager = "HBaseStoreManager" }},
			{"storage-version", func(g *preflight.Graph) { g.StorageVersion = "3" }},
			{"set-vertex-id", func(g *preflight.Graph) { g.CustomIDs = true }},
			{"schema.constraints", func(g *preflight.Graph) { g.Constraints = true }},
			{"two units", func(g *preflight.Graph) { g.AssignsTime, g.Settings.TimeUnit = false, "MILLI" }},
		} {
			changed := *info
			test.change(&changed)
			wantRefusal(t, changed.Check(), test.want)
		}
	})

	t.Run("CheckKeyspace", func(t *testing.T) {
		if err := info.CheckKeyspace(t.Context(), session); err != nil {
			t.Error(err)
		}
		other := *info
		other.Instance = "elsewhere"
		wantRefusal(t, other.CheckKeyspace(t.Context(), session), "not registered")

		defer func(release string) { session.Ring.Release = release }(session.Ring.Release)
		for _, release := range []string{"3.11.17", "5.1", "6.0-alpha1"} {
			session.Ring.Release = release
			wantRefusal(t, info.CheckKeyspace(t.Context(), session), "Cassandra "+release)
		}
	})

	t.Run("Probe", func(t *testing.T) {
		// probe rebuilds the server's catalog with the given details, which are right if they are the defaults.
		probe := func(multiplicity, card, status string) error {
			real := info.Catalog
			index := *real.Indexes[0]
			index.Card, index.Status = card, status
			c := &janus.Catalog{
				Keys:         []*janus.RelationType{{ID: real.Key("uid").ID, Name: "uid", TypeName: "String", Cardinality: "SINGLE"}},
				EdgeLabels:   []*janus.RelationType{{ID: real.EdgeLabel("knows").ID, Name: "knows", Multiplicity: multiplicity}},
				VertexLabels: real.VertexLabels, Indexes: []*janus.Index{&index},
			}
			if err := c.Link(); err != nil {
				t.Fatal(err)
			}
			m, err := mapping.New([]*file.File{{Format: parsers.Points, Vertices: true}}, c, mapping.Options{Key: "uid", VertexLabel: "Person", InferKey: true})
			if err != nil {
				t.Fatal(err)
			}
			for _, label := range slices.Concat(m.VertexLabels.List, m.EdgeLabels.List) {
				label.Use()
			}
			return preflight.Probe(t.Context(), g.Client, info.Settings.IDLayout(), m)
		}
		if err := probe("MULTI", "SET", "ENABLED"); err != nil {
			t.Error(err)
		}
		wantRefusal(t, probe("SIMPLE", "SET", "ENABLED"), "only jgload gives")
		wantRefusal(t, probe("MULTI", "SINGLE", "ENABLED"), "only jgload gives")
		wantRefusal(t, probe("MULTI", "SET", "DISABLED"), "only the server gives")
	})

	t.Run("ReadBack", func(t *testing.T) {
		for table, row := range map[janus.Table][]byte{
			janus.EdgeStore:  info.Settings.IDLayout().AppendRowKey(nil, uint64(vertex)),
			janus.GraphIndex: info.Catalog.Indexes[0].RowKey([]byte("\xa0an\xee")),
		} {
			var cells []sample.Cell
			if err := session.First(t.Context(), table.String(), row, 10, func(c *cassandra.Cell) bool {
				cells = append(cells, sample.Cell{Key: row, Column: slices.Clone(c.Column), ValueCRC: crc32.ChecksumIEEE(c.Value)})
				return true
			}); err != nil || len(cells) == 0 {
				t.Fatalf("%s has %d cells of the vertex (error: %v)", table, len(cells), err)
			}
			if err := preflight.ReadBack(t.Context(), g.Client, table, cells); err != nil {
				t.Error(err)
			}
			for want, bad := range map[string]sample.Cell{
				"has another value": {Key: row, Column: cells[0].Column, ValueCRC: cells[0].ValueCRC + 1},
				"is missing":        {Key: row, Column: []byte{1}},
			} {
				// The good ones fill more than one request.
				err := preflight.ReadBack(t.Context(), g.Client, table, append(slices.Repeat(cells[:1], 200), bad))
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s: the error is %v, want %q", table, err, want)
				}
			}
		}
	})
}
