package claims

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/verb/sync/position"
)

// OfJob returns a job's ids as a claim.
func OfJob(entry *ledger.Job) ledger.Claim {
	return ledger.Claim{
		Name: entry.ID, Engine: entry.Engine, BlockSize: entry.BlockSize, VertexIDs: entry.VertexIDs, RelationIDs: entry.RelationIDs,
	}
}

// stillHolds is false once the graph has been cleared.
func stillHolds(ctx context.Context, g *graph.Graph, c ledger.Claim) (bool, error) {
	asJob := &ledger.Job{ID: c.Name, Engine: c.Engine, BlockSize: c.BlockSize, VertexIDs: c.VertexIDs, RelationIDs: c.RelationIDs}
	return g.HoldsIDs(ctx, asJob)
}

func addTo(set *ids.Set, c ledger.Claim) {
	set.Add(janus.VertexIDs, c.VertexIDs)
	set.Add(janus.RelationIDs, c.RelationIDs)
}

// MadeBy returns the ids of another sync.
func MadeBy(ctx context.Context, g *graph.Graph, other *position.State) (*ids.Set, error) {
	all, err := g.Ledger.Claims(ctx, other.Maker)
	made := ids.NewSet(g.Info.Settings.IDLayout())
	for _, c := range all {
		addTo(made, c)
	}
	return made, err
}

// NamesOf returns the names of the claims and the jobs that are known to be those of some syncs.
func NamesOf(ctx context.Context, l *ledger.Ledger, syncs []position.Stored) (map[string]bool, error) {
	names := map[string]bool{}
	for _, other := range syncs {
		all, err := l.Claims(ctx, other.Maker)
		if err != nil {
			return nil, err
		}
		names[other.Job] = true
		for _, c := range all {
			names[c.Name] = names[c.Name] || !c.Presumed
		}
	}
	return names, nil
}

// HasEdges scans the graph for an edge that another sync has made.
func HasEdges(ctx context.Context, g *graph.Graph, other *position.State) (bool, error) {
	all, err := g.Ledger.Claims(ctx, other.Maker)
	if err != nil {
		return false, err
	}
	if entry := g.Ledger.Find(other.Job); entry != nil && entry.Stands() {
		all = append(all, OfJob(entry))
	}
	if len(all) == 0 {
		return false, nil
	}
	if isHeld, err := stillHolds(ctx, g, all[len(all)-1]); err != nil || !isHeld {
		return false, err
	}
	made := ids.Owned{Layout: g.Info.Settings.IDLayout()}
	for _, c := range all {
		made.Pools[janus.RelationIDs] = append(made.Pools[janus.RelationIDs], c.RelationIDs...)
	}
	found, err := g.Count(ctx, made, func(t stored.Tally) bool { return t.Edges > 0 })
	return found.Edges > 0, err
}
