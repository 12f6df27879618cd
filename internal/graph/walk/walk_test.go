package walk_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"testing"

	"jgload/internal/change"
	"jgload/internal/graph/walk"
	"jgload/internal/janus"
	"jgload/schema"
)

var layout = janus.Settings{MaxPartitions: 32}.IDLayout()

// twoPeople returns the cells of ann, who knows bob, in the order of a scan.
func twoPeople(t *testing.T) (*janus.Catalog, []change.Cell) {
	name := &janus.RelationType{ID: 1<<10 + 5, Name: "name", TypeName: "String", Cardinality: "SINGLE"}
	knows := &janus.RelationType{ID: 2<<10 + 21, Name: "knows", Multiplicity: "MULTI"}
	person := &janus.VertexLabel{ID: 3<<10 + 13, Name: "person"}
	catalog := &janus.Catalog{
		Keys: []*janus.RelationType{name}, EdgeLabels: []*janus.RelationType{knows}, VertexLabels: []*janus.VertexLabel{person},
	}
	if err := catalog.Link(); err != nil {
		t.Fatal(err)
	}
	named := func(text string) []janus.Property {
		return []janus.Property{{Key: name, Relation: 3, Value: janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: []byte(text)})}}
	}
	encoder := change.NewEncoder(layout, change.Output{})
	cells := slices.Concat(
		encoder.VertexCells(&janus.Vertex{ID: 256, Label: person, ExistsRelation: 1, LabelRelation: 2, Properties: named("ann")}),
		encoder.VertexCells(&janus.Vertex{ID: 512, ExistsRelation: 4, Properties: named("bob")}),
		encoder.EdgeCells(&janus.Edge{Label: knows, Relation: 5, Out: 256, In: 512}),
	)
	slices.SortFunc(cells, func(a, b change.Cell) int {
		return cmp.Or(bytes.Compare(a.Key, b.Key), bytes.Compare(a.Column, b.Column))
	})
	return catalog, cells
}

func describe(catalog *janus.Catalog, cells []change.Cell) (lines []string) {
	w := walk.New(catalog, layout, walk.Options{Properties: true, OnVertex: func(v *walk.Vertex) {
		lines = append(lines, fmt.Sprintf("%d: labelled %v, ghost %v, %d cells, %s",
			v.ID, v.Label != nil, v.IsGhost(), v.Cells, janus.Text(schema.String, v.Properties[0].Value)))
	}})
	var value []byte // reused, as by a reader
	for _, c := range cells {
		value = append(value[:0], c.Value...)
		r, err := w.Read(c.Key, c.Column, value)
		switch {
		case err != nil:
			lines = append(lines, err.Error())
		case r.Kind == janus.EdgeCell:
			lines = append(lines, fmt.Sprint(w.Ends(r)))
		}
	}
	w.End()
	return lines
}

func TestRowsBecomeVertices(t *testing.T) {
	catalog, cells := twoPeople(t)
	cells = append(cells[1:], change.Cell{Key: []byte("\x00\x00\x00\x00\x00\x00\x04\x05")}, change.Cell{Key: []byte("a String id")})
	want := []string{
		"256 512", `256: labelled true, ghost true, 3 cells, "ann"`,
		"256 512", `512: labelled false, ghost false, 3 cells, "bob"`,
		walk.ErrSchemaRow.Error(), walk.ErrStringID.Error(),
	}
	if got := describe(catalog, cells); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWalkAllocatesNothing(t *testing.T) {
	catalog, cells := twoPeople(t)
	w := walk.New(catalog, layout, walk.Options{Properties: true, OnVertex: func(*walk.Vertex) {}})
	allocations := testing.AllocsPerRun(10, func() {
		for _, c := range cells {
			w.Read(c.Key, c.Column, c.Value)
		}
		w.End()
	})
	if allocations > 0 {
		t.Errorf("a walk makes %v allocations", allocations)
	}
}
