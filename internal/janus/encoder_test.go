package janus_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/janus"
	"jgload/schema"
)

var defaultLayout = janus.Settings{MaxPartitions: 32, TagBits: 4}.IDLayout()

// property is a value that takes its type from its key.
type property struct {
	key      string
	relation uint64
	value    janus.Value
}

func text(s string) janus.Value { return janus.Value{Type: schema.String, Bytes: []byte(s)} }

func unhex(s string) []byte {
	b, err := hex.DecodeString(s)
	if err != nil {
		panic(err)
	}
	return b
}

// linked returns the stored schema with only the named graph indexes.
func linked(t testing.TB, indexes ...string) *janus.Catalog {
	c := storedSchema()
	c.Indexes = slices.DeleteFunc(c.Indexes, func(ix *janus.Index) bool { return !slices.Contains(indexes, ix.Name) })
	if err := c.Link(); err != nil {
		t.Fatal(err)
	}
	return c
}

func bind(c *janus.Catalog, properties ...property) (bound []janus.Property) {
	for _, p := range properties {
		key := c.Key(p.key)
		p.value.Type = key.Type
		bound = append(bound, janus.Property{Key: key, Value: janus.AppendValue(nil, &p.value), Relation: p.relation})
	}
	return bound
}

type cell struct {
	table              janus.Table
	key, column, value []byte
}

func encode(write func(*janus.Encoder)) (cells []cell) {
	e := janus.NewEncoder(defaultLayout, func(table janus.Table, row []byte) {
		c := cell{table: table}
		for c.key, row = janus.NextField(slices.Clone(row)); len(row) > 0; {
			c.column, row = janus.NextField(row)
			c.value, row = janus.NextField(row)
			cells = append(cells, c)
		}
	})
	write(e)
	e.Flush()
	return cells
}

func encodeVertex(v janus.Vertex) []cell { return encode(func(e *janus.Encoder) { e.Vertex(&v) }) }
func encodeEdge(edge janus.Edge) []cell  { return encode(func(e *janus.Encoder) { e.Edge(&edge) }) }

func without(table janus.Table, cells []cell) []cell {
	return slices.DeleteFunc(cells, func(c cell) bool { return c.table == table })
}

func lines(cells []cell) (all []string) {
	for _, c := range cells {
		all = append(all, fmt.Sprintf("%s %x %x %x", c.table, c.key, c.column, c.value))
	}
	return all
}

func wantCells(t *testing.T, got []cell, want ...string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(lines(got)))); diff != "" {
		t.Errorf("cells (-want +got):\n%s", diff)
	}
}

func TestVertexCells(t *testing.T) {
	person := linked(t).VertexLabel("person")
	cells := encodeVertex(janus.Vertex{ID: 4240, Label: person, ExistsRelation: 530, LabelRelation: 1042})
	wantCells(t, cells, "edgestore 9000000000000080 02 00010492", "edgestore 9000000000000080 24 788d0892ff")
	if got := janus.LabelID(unhex("788d0892ff")); got != person.ID {
		t.Errorf("LabelID = %d, want %d", got, person.ID)
	}
	wantCells(t, encodeVertex(janus.Vertex{ID: 4200, ExistsRelation: 525}), "edgestore 6800000000000080 02 0001048d")
}

func TestPropertyCells(t *testing.T) {
	c := linked(t)
	for _, test := range storedProperties {
		t.Run(test.name, func(t *testing.T) {
			wantCells(t, encodeVertex(janus.Vertex{ID: 4200, ExistsRelation: 525, Properties: bind(c, test.property)}),
				"edgestore 6800000000000080 02 0001048d", "edgestore 6800000000000080 "+test.column+" "+test.value)
		})
	}
}

func TestEdgeCells(t *testing.T) {
	c := linked(t, "edgeByRef")
	for _, test := range storedEdges {
		t.Run(test.name, func(t *testing.T) {
			wantCells(t, encodeEdge(janus.Edge{
				Label: c.EdgeLabel(test.label), Relation: test.relation, Out: test.out, In: test.in, Properties: bind(c, test.properties...),
			}), test.cells...)
		})
	}
}

func TestIndexEntries(t *testing.T) {
	for _, test := range storedEntries {
		t.Run(test.name, func(t *testing.T) {
			c := linked(t, test.indexes...)
			cells := without(janus.EdgeStore, encodeVertex(janus.Vertex{ID: test.vertex, Label: c.VertexLabel("item"), Properties: bind(c, test.properties...)}))
			wantCells(t, cells, test.cells...)
			for _, entry := range cells {
				if got := janus.IndexedVertex(entry.value); got != test.vertex {
					t.Errorf("IndexedVertex(%x) = %d, want %d", entry.value, got, test.vertex)
				}
			}
		})
	}
}

func TestNoEntryForAnotherLabelOrElementOrAMissingField(t *testing.T) {
	c := linked(t, "itemByCode", "byAgeCity", "edgeByRef")
	properties := bind(c, property{"code", 1, text("I1")}, property{"age", 2, janus.Value{Int: 30}}, property{"ref", 3, text("r")})
	wantCells(t, without(janus.EdgeStore, encodeVertex(janus.Vertex{ID: 4240, Label: c.VertexLabel("person"), Properties: properties})))
}

func TestEdgesInARunGiveTheCellsThatEachGivesAlone(t *testing.T) {
	c := linked(t, "edgeByRef")
	var want []string
	got := encode(func(e *janus.Encoder) {
		for i := range uint64(600) {
			edge := janus.Edge{
				Label: c.EdgeLabel("multi"), Relation: 32 * i, Out: 256 * (1 + i/250), In: 256 * (1 + i%7),
				Properties: bind(c, property{"ref", 0, text(strings.Repeat("r", int(i)))}),
			}
			want = append(want, lines(encodeEdge(edge))...)
			e.Edge(&edge)
		}
	})
	wantCells(t, got, want...)
}

func TestStoredEdgesAreFoundByTheirTarget(t *testing.T) {
	c := linked(t)
	for _, test := range storedEdges {
		fields := strings.Split(test.cells[0], " ")
		label, column, value := c.EdgeLabel(test.label), unhex(fields[2]), unhex(fields[3])
		if !bytes.HasPrefix(column, label.EdgePrefix(test.in)) {
			t.Errorf("%s: the edge is not found at its target", test.name)
		}
		if r, err := janus.NewDecoder(c).Relation(column, value); err != nil || r.Other != test.in {
			t.Errorf("%s: the edge is read as %+v (%v), want the target %d", test.name, r, err, test.in)
		}
	}
}

func TestShapeChangesWithIndexes(t *testing.T) {
	plain := linked(t)
	if plain.Key("name").Shape() != linked(t, "byEmail").Key("name").Shape() {
		t.Error("an index on another key changes a key's shape")
	}
	if plain.Key("name").Shape() == linked(t, "byName").Key("name").Shape() {
		t.Error("a graph index leaves its key's shape as it was")
	}
	c := storedSchema()
	for _, label := range c.EdgeLabels {
		for _, ix := range label.Copies {
			ix.Status = "DISABLED"
		}
	}
	if err := c.Link(); err != nil || plain.EdgeLabel("rated").Shape() == c.EdgeLabel("rated").Shape() {
		t.Errorf("disabling a vertex-centric index leaves its label's shape as it was (error: %v)", err)
	}
}

func TestLinkRefusesAnUnknownField(t *testing.T) {
	c := &janus.Catalog{Indexes: []*janus.Index{{Name: "byGhost", FieldIDs: []uint64{5}}}}
	if err := c.Link(); err == nil || !strings.Contains(err.Error(), "byGhost") {
		t.Errorf("Link = %v, want an error that names the index", err)
	}
}
