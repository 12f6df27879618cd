package gremlinengine

import (
	"context"
	"fmt"
	"strings"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/update"
	"jgload/internal/work"
)

// RemoveGhosts removes what the graph has of vertices that do not exist. A batch-loading transaction does not look for
// the ends of an edge, so it writes to them all the same.
func RemoveGhosts(ctx context.Context, server *gremlin.Client, vertices []uint64) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	bindings := map[string]any{"ghosts": strings.Trim(fmt.Sprint(vertices), "[]")}
	if _, err := server.Submit(ctx, groovy.RemoveGhosts, bindings, gremlin.EvaluationTimeout(requestTimeout)); err != nil {
		return fmt.Errorf("removing the edges of dropped vertices: %w", err)
	}
	return nil
}

// RemoveGhostEnds scans the graph for a job's edges, and applies RemoveGhosts to those of their ends that do not exist.
func RemoveGhostEnds(ctx context.Context, space *work.Space, server *gremlin.Client, graph *stored.Graph, job ids.Owned) error {
	vertices, err := graph.EstimateVertices(ctx)
	if err != nil {
		return err
	}
	ends, decoder := space.NewStream(), graph.Decoder.Fork()
	for _, tokens := range graph.Ranges(vertices) {
		everything := stored.Slice{From: janus.ExistsColumn, Until: []byte{0xff}}
		if err := graph.Cells.Scan(ctx, tokens, everything, func(c *cassandra.Cell) bool {
			r, err := decoder.Relation(c.Column, c.Value)
			if err == nil && r.Kind == janus.EdgeCell && job.HasRelation(r.ID) && janus.IsOrdinary(r.Other) {
				ends.AppendUint64(r.Other)
			}
			return true
		}); err != nil {
			return err
		}
	}
	_, err = update.Dropped(ctx, space, graph, []*spill.Stream{ends}, func(ctx context.Context, ghosts []uint64) error {
		return RemoveGhosts(ctx, server, ghosts)
	})
	return err
}
