package janus_test

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"jgload/internal/janus"
	"jgload/schema"
)

func TestDecoderInvertsTheEncoderOfEdges(t *testing.T) {
	c := linked(t)
	decoder := janus.NewDecoder(c)
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Uint64Range(1, 1<<59)
		weight := drawValue(t, schema.Double)
		edge := janus.Edge{
			Label: rapid.SampledFrom(c.EdgeLabels).Draw(t, "label"), Relation: id.Draw(t, "relation"),
			Out: id.Draw(t, "out") << 3, In: id.Draw(t, "in") << 3,
			Properties: []janus.Property{{Key: c.Key("weight"), Value: janus.AppendValue(nil, &weight)}},
		}
		for _, cell := range encodeEdge(edge) {
			r, err := decoder.Relation(cell.column, cell.value)
			here, _ := defaultLayout.VertexOf(cell.key)
			ends := [2]uint64{here, r.Other}
			if r.Incoming {
				ends = [2]uint64{r.Other, here}
			}
			if err != nil || r.Kind != janus.EdgeCell || r.Type != edge.Label || r.ID != edge.Relation || ends != [2]uint64{edge.Out, edge.In} {
				t.Fatalf("%x=%x gives %+v (%v)", cell.column, cell.value, r, err)
			}
			if r.Copy != nil || edge.Label.Name == "sorted" {
				continue
			}
			if got, err := decoder.Properties(r); err != nil || len(got) != 1 || !bytes.Equal(got[0].Value, edge.Properties[0].Value) {
				t.Fatalf("the tail %x gives %+v (%v)", r.Tail, got, err)
			}
		}
	})
}

func TestText(t *testing.T) {
	for want, v := range map[string]janus.Value{
		`"naïve 😀\n"`:          text("naïve 😀\n"),
		"-7":                   {Type: schema.Integer, Int: -7},
		"-128":                 {Type: schema.Byte, Int: -128},
		"1.5":                  {Type: schema.Float, Float: 1.5},
		"1969-12-31T23:59:59Z": {Type: schema.Date, Int: -1000},
		"POINT(-10.25 59.5)":   {Type: schema.Geoshape, Lon: -10.25, Float: 59.5},

		`"` + string(bytes.Repeat([]byte("x"), 80)) + `"…`: text(string(bytes.Repeat([]byte("x"), 20_000))),
	} {
		if got := janus.Text(v.Type, janus.AppendValue(nil, &v)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// A damaged cell must give an error or a harmless reading.
func FuzzDecoder(f *testing.F) {
	c := linked(f, "byName", "byAgeCity", "edgeByRef")
	properties := bind(c, property{"str", 1, text("é")}, property{"name", 2, text("n")}, property{"ref", 3, text("r")})
	cells := encodeVertex(janus.Vertex{ID: 8, Label: c.VertexLabels[0], Properties: properties})
	for _, label := range c.EdgeLabels {
		cells = append(cells, encodeEdge(janus.Edge{Label: label, Relation: 5, Out: 8, In: 16, Properties: properties})...)
	}
	for _, cell := range cells {
		f.Add(cell.column, cell.value)
		f.Add(cell.key, cell.value)
	}
	decoder := janus.NewDecoder(c)
	f.Fuzz(func(t *testing.T, column, value []byte) {
		if e, _ := decoder.Entry(column, value); e.Index != nil {
			e.Index.Text(column)
		}
		r, err := decoder.Relation(column, value)
		if err != nil || r.Type == nil || r.Copy != nil {
			return
		}
		if r.Value != nil && janus.Text(r.Type.Type, janus.Canonical(r.Type.Type, r.Value)) == "" {
			t.Errorf("%x has no text", r.Value)
		}
		properties, _ := decoder.Properties(r)
		for _, index := range r.Type.Copies {
			index.AppendCopy(nil, r, properties)
		}
	})
}
