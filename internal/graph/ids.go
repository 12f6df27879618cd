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

// Authority claims ids under a name. It needs a direct graph.
func (g *Graph) Authority(name string) *ids.Authority {
	return &ids.Authority{Session: g.Session, Settings: g.Info.Settings, Claimer: ClaimerPrefix + name}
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
			if g.Session == nil || space == janus.StaticIDs || space == janus.PartitionedIDs {
				*pool, err = ids.ExtendThrough(ctx, g.Server, g.Info.Settings.IDLayout(), space, *pool, needs[i])
			} else {
				*pool, err = g.Authority(entry.ID).Extend(ctx, space, *pool, needs[i])
			}
			return err
		})
	}
	return group.Wait()
}

// HoldsIDs is false once a job's claims are gone, as when the graph has been cleared: its ids may be another's by then.
// It cannot tell of blocks that the server claimed, nor through the server.
func (g *Graph) HoldsIDs(ctx context.Context, entry *ledger.Job) (bool, error) {
	if g.Session == nil || entry.ByServer() {
		return true, nil
	}
	authority := g.Authority(entry.ID)
	sizes := janus.Settings{BlockSize: entry.BlockSize}
	held, err := authority.Holds(ctx, janus.VertexIDs, entry.VertexIDs, sizes.BlockSizeOf(janus.VertexIDs))
	if !held || err != nil {
		return false, err
	}
	return authority.Holds(ctx, janus.RelationIDs, entry.RelationIDs, sizes.BlockSizeOf(janus.RelationIDs))
}
