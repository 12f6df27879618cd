package stored

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/store"
	"jgload/schema"
)

// Name is how a user knows a vertex.
type Name struct {
	ID    uint64 // 0 if the graph lacks the vertex
	Label string // empty if the vertex has none, or if that is not known
	// Key is the property that identifies the vertex, or empty if it has none. Value is bare.
	Key   string
	Type  schema.Type
	Value []byte
}

// String is `the vertex name="ann" (person)`, with the id in place of a key that it lacks.
func (n Name) String() string {
	text := fmt.Sprint("the vertex ", n.ID)
	if n.Key != "" {
		text = "the vertex " + n.Key + "=" + janus.Text(n.Type, n.Value)
	}
	if n.Label != "" {
		text += " (" + n.Label + ")"
	}
	return text
}

// PlainValue is the key's value as an input would have it: whole, and without quotes.
func (n Name) PlainValue() string {
	switch {
	case n.Key == "":
		return ""
	case n.Type == schema.String:
		v, _ := janus.ReadValue(n.Type, n.Value)
		return string(v.Bytes)
	case n.Type == schema.Character:
		v, _ := janus.ReadValue(n.Type, n.Value)
		return string(rune(v.Int))
	}
	return janus.Text(n.Type, n.Value)
}

// IdentifyingKeys returns the keys by which to name vertices, the best first: the given ones, then each that a unique index has alone.
func IdentifyingKeys(catalog *janus.Catalog, given ...string) (keys []*janus.RelationType) {
	add := func(key *janus.RelationType) {
		if key != nil && key.Type != schema.Untyped && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, name := range given {
		add(catalog.Key(name))
	}
	for _, ix := range catalog.Indexes {
		if ix.On == janus.OnVertex && len(ix.Fields) == 1 && slices.Contains(rules.UniqueIndexes(ix.Fields[0]), ix) {
			add(ix.Fields[0])
		}
	}
	return keys
}

// Names names some distinct vertices, each by the first of the keys that it has. It reads one cell for each vertex and
// key at most, and finds the keys of a ghost too.
func (g *Graph) Names(ctx context.Context, catalog *janus.Catalog, keys []*janus.RelationType, vertices []uint64) ([]Name, error) {
	names := make([]Name, len(vertices))
	for i, id := range vertices {
		names[i].ID = id
	}
	err := g.readUnnamed(ctx, names, janus.LabelColumn, func(n *Name, r *janus.Relation) {
		if label := catalog.VertexLabelByID(r.Other); label != nil {
			n.Label = label.Name
		}
	})
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		err := g.readUnnamed(ctx, names, key.Head(schema.Out), func(n *Name, r *janus.Relation) {
			if r.Value != nil && len(r.Value) <= janus.MaxKeySize {
				n.Key = key.Name
				n.Type = key.Type
				n.Value = slices.Clone(r.Value)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

// readUnnamed yields the first cell with a prefix, if that can be read, for each vertex that has no key yet.
func (g *Graph) readUnnamed(ctx context.Context, names []Name, prefix []byte, yield func(*Name, *janus.Relation)) error {
	var rows [][]byte
	owners := map[string][]*Name{} // the ids of a partitioned vertex share their rows
	for i := range names {
		if names[i].Key != "" {
			continue
		}
		for _, piece := range g.IDs.Pieces(names[i].ID) {
			row := g.IDs.AppendRowKey(nil, piece)
			if owners[string(row)] == nil {
				rows = append(rows, row)
			}
			owners[string(row)] = append(owners[string(row)], &names[i])
		}
	}
	first := store.Prefixed(prefix)
	first.Limit = 1
	decoder := g.Decoder.Fork()
	return g.Cells.Read(ctx, janus.EdgeStore, rows, first, func(row int, c *store.Cell) {
		r, err := decoder.Relation(c.Column, c.Value)
		if err != nil {
			return
		}
		for _, name := range owners[string(rows[row])] {
			yield(name, r)
		}
	})
}
