package graph

import (
	"context"

	"golang.org/x/sync/errgroup"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// ClaimerPrefix begins the name under which ids are claimed.
const ClaimerPrefix = "jgload-"

func (g *Graph) authority(name string) *ids.Authority {
	return &ids.Authority{Table: g.Claims, Settings: g.Info.Settings, Claimer: ClaimerPrefix + name}
}

// extendIDs claims blocks under a name, until a pool holds at least so many ids.
func (g *Graph) extendIDs(ctx context.Context, name string, space janus.Namespace, pool ids.Pool, need uint64) (ids.Pool, error) {
	if !g.IsDirect() || space == janus.StaticIDs || space == janus.PartitionedIDs {
		return ids.ExtendThrough(ctx, g.Blocks, g.Info.Settings.IDLayout(), space, pool, need)
	}
	return g.authority(name).Extend(ctx, space, pool, need)
}

// IDsByClaimer returns all blocks that have been won in a namespace, under the names of their winners. The server tells of none.
func (g *Graph) IDsByClaimer(ctx context.Context, space janus.Namespace) (map[string]ids.Pool, error) {
	if !g.IsDirect() {
		return nil, nil
	}
	return g.authority("").ByClaimer(ctx, space)
}

// IDsOf returns the ids that a job has claimed.
func (g *Graph) IDsOf(entry *ledger.Job) ids.Owned {
	owned := ids.Owned{Layout: g.Info.Settings.IDLayout()}
	for space, pool := range entry.Pools() {
		owned.Pools[space] = *pool
	}
	return owned
}

// ClaimIDs extends a job's pools to at least so many ids. It is safe beside the methods that only read.
func (g *Graph) ClaimIDs(ctx context.Context, entry *ledger.Job, needs [janus.Namespaces]uint64) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, pool := range entry.Pools() {
		space := janus.Namespace(i)
		group.Go(func() (err error) {
			*pool, err = g.extendIDs(ctx, entry.ID, space, *pool, needs[i])
			return err
		})
	}
	return group.Wait()
}

// HoldsIDs is false once a job's claims are gone, as when the graph has been cleared: its ids may be another's by then.
// It cannot tell of blocks that the server claimed, nor through the server.
func (g *Graph) HoldsIDs(ctx context.Context, entry *ledger.Job) (bool, error) {
	if !g.IsDirect() || entry.ByServer() {
		return true, nil
	}
	authority := g.authority(entry.ID)
	sizes := janus.Settings{BlockSize: entry.BlockSize}
	held, err := authority.Holds(ctx, janus.VertexIDs, entry.VertexIDs, sizes.BlockSizeOf(janus.VertexIDs))
	if !held || err != nil {
		return false, err
	}
	return authority.Holds(ctx, janus.RelationIDs, entry.RelationIDs, sizes.BlockSizeOf(janus.RelationIDs))
}
