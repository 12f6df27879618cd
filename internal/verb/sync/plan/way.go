package plan

import (
	"context"
	"slices"

	"jgload/internal/graph"
	"jgload/internal/janus"
	"jgload/internal/stage/coverage"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
	"jgload/schema"
)

// Way is whether plans are cells or go through the server. Once they go through the server, they keep to that.
type Way struct {
	// WhyServer, if not empty, is why the server makes all changes.
	WhyServer string
	// OnlyCells forbids turning to the server for the sake of the catalog or the cache.
	OnlyCells bool
	Notice    func(string)

	isProbed bool
}

func (w *Way) ByServer() bool { return w.WhyServer != "" }

// Choose is called whenever the catalog may have changed.
func (w *Way) Choose(ctx context.Context, g *graph.Graph, m *mapping.Mapping) error {
	if !w.ByServer() {
		w.WhyServer = obstacleToCells(m, g.Info.Catalog)
		if w.ByServer() && w.OnlyCells {
			return work.Refuse("%s, so only the server can write the changes; leave out --engine", w.WhyServer)
		}
	}
	if !w.ByServer() && g.Info.Cache && !w.OnlyCells {
		w.WhyServer = "it has cache.db-cache=true, and would else answer without them"
	}
	if w.ByServer() {
		w.Notice("changes go through JanusGraph Server, as " + w.WhyServer)
		return nil
	}
	if w.isProbed {
		return nil
	}
	if g.Info.Cache {
		w.Notice("the server has cache.db-cache=true, so it may answer without the latest changes; --engine gremlin writes through it")
	}
	w.isProbed = true
	return coverage.Probe(ctx, g.Reference, g.Info.Settings.IDLayout(), m)
}

// obstacleToCells looks at the whole catalog, since a vertex that goes takes with it what others have given it.
func obstacleToCells(m *mapping.Mapping, c *janus.Catalog) string {
	switch {
	case slices.ContainsFunc(c.Indexes, func(ix *janus.Index) bool { return ix.Mixed }):
		return "the graph has a mixed index"
	case slices.ContainsFunc(c.Keys, func(key *janus.RelationType) bool { return key.Type == schema.Untyped }):
		return "the graph has a property key whose values jgload cannot read"
	case slices.ContainsFunc(c.VertexLabels, func(label *janus.VertexLabel) bool { return label.Partitioned }):
		return "the graph has a partitioned label"
	case slices.ContainsFunc(c.EdgeLabels, func(label *janus.RelationType) bool { return len(label.SortKeyIDs) > 0 }):
		return "an edge label has a sort key of its own"
	}
	return coverage.Obstacle(m, c, false, true)
}
