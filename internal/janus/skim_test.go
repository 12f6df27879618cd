package janus_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"jgload/internal/janus"
	"jgload/schema"
)

func keyNames(c *janus.Catalog, places []int) (names []string) {
	for _, place := range places {
		names = append(names, c.Keys[place].Name)
	}
	slices.Sort(names)
	return names
}

func TestASkimmerFindsTheEndsAndKeysOfEdges(t *testing.T) {
	c := storedSchema()
	c.EdgeLabels = append(c.EdgeLabels, &janus.RelationType{
		ID: 1<<30 | 21, Name: "far", Multiplicity: "MULTI", SortOrder: "DESC", SortKeyIDs: []uint64{1029, 6149, 9221, 3077},
	})
	if err := c.Link(); err != nil {
		t.Fatal(err)
	}
	skimmer := janus.NewSkimmer(c)
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Uint64Range(1, 1<<59)
		edge := janus.Edge{
			Label: rapid.SampledFrom(c.EdgeLabels).Draw(t, "label"), Relation: id.Draw(t, "relation"),
			Out: id.Draw(t, "out") << 3, In: id.Draw(t, "in") << 3,
		}
		var want []string
		for _, key := range rapid.SliceOfDistinct(rapid.SampledFrom(c.Keys), rapid.ID).Draw(t, "keys") {
			value := drawValue(t, key.Type)
			if key.Type == schema.String && slices.Contains(value.Bytes, 0) {
				continue // JanusGraph takes no NUL in a sort key
			}
			edge.Properties = append(edge.Properties, janus.Property{Key: key, Value: janus.AppendValue(nil, &value)})
			want = append(want, key.Name)
		}
		slices.Sort(want)
		for _, cell := range without(janus.GraphIndex, encodeEdge(edge)) {
			head, err := skimmer.Head(cell.column)
			if err != nil || head.Kind != janus.EdgeCell || head.Type != edge.Label {
				t.Fatalf("%x gives %+v (%v)", cell.column, head, err)
			}
			if head.Copy != nil {
				if c.Copies()[head.Place] != head.Copy {
					t.Fatalf("%s is not in the place %d", head.Copy.Name, head.Place)
				}
				continue
			}
			other := edge.In
			if head.Incoming {
				other = edge.Out
			}
			got, err := skimmer.Skim(head, cell.column, cell.value)
			if err != nil || got.Other.Number != other || !slices.Equal(keyNames(c, got.Keys), want) {
				t.Fatalf("%x=%x gives %+v (%v), want %d and %q", cell.column, cell.value, got, err, other, want)
			}
		}
	})
}

// A damaged cell must give an error or a harmless reading, and what a Decoder reads a Skimmer must read alike.
func FuzzSkimmer(f *testing.F) {
	c := storedSchema()
	for i, class := range []string{"Object", "boolean[]", "String[]", "HashMap", "com.example.Own"} {
		c.Keys = append(c.Keys, &janus.RelationType{ID: uint64(i+1)<<6 | 5, Name: class, TypeName: class, Cardinality: "SINGLE"})
	}
	if err := c.Link(); err != nil {
		f.Fatal(err)
	}
	properties := bind(c, property{"str", 1, text("é")}, property{"tags", 2, text("n")}, property{"note", 3, text("r")})
	cells := encodeVertex(janus.Vertex{ID: 8, Label: c.VertexLabels[0], Properties: properties})
	for _, label := range c.EdgeLabels {
		cells = append(cells, encodeEdge(janus.Edge{Label: label, Relation: 5, Out: 8, In: 16, Properties: properties})...)
	}
	for _, cell := range cells {
		f.Add(cell.column, cell.value)
	}
	f.Add(c.Key("Object").Head(schema.Out), unhex("9e83a0e18081"))
	decoder, skimmer := janus.NewDecoder(c), janus.NewSkimmer(c)
	f.Fuzz(func(t *testing.T, column, value []byte) {
		janus.AppendStringID(nil, column)
		r, decodeErr := decoder.Relation(column, value)
		head, err := skimmer.Head(column)
		isAlike := err == nil && head.Kind == r.Kind && head.Type == r.Type && head.Copy == r.Copy && head.Incoming == r.Incoming
		if decodeErr == nil && !isAlike {
			t.Fatalf("the head is %+v (%v), and the relation %+v", head, err, r)
		}
		if err != nil || head.Type == nil || head.Copy != nil {
			return
		}
		got, err := skimmer.Skim(head, column, value)
		if decodeErr != nil {
			return
		}
		properties, decodeErr := decoder.Properties(r)
		isSame := r.Kind == janus.EdgeCell && got.Other.Number == r.Other || r.Kind == janus.PropertyCell && slices.Equal(got.Value, r.Value)
		if decodeErr == nil && (err != nil || !isSame || len(got.Keys) != len(properties)) {
			t.Fatalf("it skims %+v (%v) of %+v with %+v", got, err, r, properties)
		}
	})
}
