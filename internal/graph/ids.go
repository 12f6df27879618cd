package graph

import (
	"context"

	"golang.org/x/sync/errgroup"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// ClaimerPrefix begins the name under which ids are claimed.
const ClaimerPrefix = "jgload-"

func (g *Graph) authority(name string) *ids.Authority {
	return &ids.Authority{Table: g.Claims, Settings: g.Info.Settings, Claimer: ClaimerPrefix + name}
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

// Claimer claims the ids of one job. It keeps the settings that it needs, so it may work while the catalog is read again.
type Claimer struct {
	entry     *ledger.Job
	layout    janus.IDLayout
	server    store.BlockSource
	authority *ids.Authority // nil if the graph is reached through its server alone
}

// ClaimerOf returns the Claimer of a job.
func (g *Graph) ClaimerOf(entry *ledger.Job) Claimer {
	c := Claimer{entry: entry, layout: g.Info.Settings.IDLayout(), server: g.Blocks}
	if g.IsDirect() {
		c.authority = g.authority(entry.ID)
	}
	return c
}

// Claim extends the job's pools to at least so many ids.
func (c Claimer) Claim(ctx context.Context, needs [janus.Namespaces]uint64) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, pool := range c.entry.Pools() {
		group.Go(func() (err error) {
			*pool, err = c.extend(ctx, janus.Namespace(i), *pool, needs[i])
			return err
		})
	}
	return group.Wait()
}

func (c Claimer) extend(ctx context.Context, space janus.Namespace, pool ids.Pool, need uint64) (ids.Pool, error) {
	if c.authority == nil || space == janus.StaticIDs || space == janus.PartitionedIDs {
		return ids.ExtendThrough(ctx, c.server, c.layout, space, pool, need)
	}
	return c.authority.Extend(ctx, space, pool, need)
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
