package schema

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jgload/internal/client/groovy"
	"jgload/internal/definitions"
)

// describe reads the graph's definitions in one request. Without details, they lack the settings that decide no stored byte.
func (g *Graph) describe(ctx context.Context, details bool) (*definitions.All, error) {
	var answer struct{ Definitions definitions.All }
	bindings := definitions.Request{Details: details}.Bindings()
	if err := g.run(ctx, requestTimeout, groovy.Describe, bindings, &answer); err != nil {
		return nil, fmt.Errorf("reading the graph's schema: %w", err)
	}
	return &answer.Definitions, nil
}

// liveItems lists a graph's definitions in the order of sections, and then of creation.
func liveItems(all *definitions.All) []item {
	var items []item
	for _, label := range all.VertexLabels {
		items = append(items, vertexLabelItem(label))
	}
	for _, label := range all.EdgeLabels {
		items = append(items, edgeLabelItem(label))
		for _, index := range label.Indexes {
			edgeIndex := vertexCentricItem(kindEdgeIndex, label.Name, index)
			edgeIndex.Direction = index.Direction
			items = append(items, edgeIndex)
		}
	}
	for _, key := range all.Keys {
		items = append(items, keyItem(key))
		for _, index := range key.Indexes {
			items = append(items, vertexCentricItem(kindPropertyIndex, key.Name, index))
		}
	}
	for _, index := range all.Indexes {
		items = append(items, indexItem(index))
	}
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(sectionNumber(a.Kind), sectionNumber(b.Kind)), cmp.Compare(a.id, b.id))
	})
	return items
}

func vertexLabelItem(label definitions.VertexLabel) item {
	return item{id: label.ID, Kind: kindVertexLabel, Name: label.Name, Settings: Settings{
		Static:      label.Static,
		Partitioned: label.Partitioned,
		TTL:         time.Duration(label.TTL) * time.Second,
		Properties:  sortedSet(label.Properties),
	}}
}

func edgeLabelItem(label definitions.RelationType) item {
	it := item{id: label.ID, Kind: kindEdgeLabel, Name: label.Name, Multiplicity: label.Multiplicity, Settings: relationSettings(label)}
	it.Unidirected = label.Direction == Out.String()
	it.Properties = sortedSet(label.Properties)
	for _, c := range label.Connections {
		it.Connections = append(it.Connections, Connection(c))
	}
	slices.SortFunc(it.Connections, func(a, b Connection) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	it.Connections = slices.Compact(it.Connections)
	return it
}

func keyItem(key definitions.RelationType) item {
	return item{
		id: key.ID, Kind: kindPropertyKey, Name: key.Name, Type: key.Type, Cardinality: key.Cardinality, Settings: relationSettings(key),
	}
}

func relationSettings(t definitions.RelationType) Settings {
	return Settings{
		TTL:            time.Duration(t.TTL) * time.Second,
		Consistency:    unlessDefault(t.Consistency),
		Signature:      definitions.Names(t.Signature),
		SortKey:        definitions.Names(t.SortKey),
		SortDescending: t.SortOrder == descending,
	}
}

func vertexCentricItem(kind, owner string, index definitions.Layout) item {
	name := definitions.VertexCentricName(index.Name)
	return item{
		id: index.ID, Kind: kind, Name: name, Label: owner, Keys: definitions.Names(index.SortKey), Order: index.SortOrder,
		status: index.Status,
	}
}

func indexItem(index definitions.Index) item {
	it := item{id: index.ID, Kind: kindIndex, Name: index.Name, Element: strings.ToLower(index.On), Label: index.Only, Backend: index.Backend}
	if index.Mixed() {
		return it.withFields(index.Fields)
	}
	it.Keys = fieldKeys(index.Fields)
	it.status = index.Status
	it.Unique = index.Cardinality == Single.String()
	it.Consistency = unlessDefault(index.Consistency)
	it.InlineKeys = sortedSet(index.InlineKeys)
	return it
}

func fieldKeys(fields []definitions.Field) (names []string) {
	for _, field := range fields {
		names = append(names, field.Name)
	}
	return names
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
