// Package claims keeps the ids of a sync. It knows what it has made by those that it has claimed, and by those of the jobs
// that have loaded its tables.
package claims

import (
	"context"
	"slices"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/verb/sync/position"
)

// Own is the claims of this sync.
type Own struct {
	// Made has the ids of them all.
	Made *ids.Set
	// AreLost says that the graph has been cleared, and may give the same ids to others. Made is then empty.
	AreLost bool

	graph    *graph.Graph
	position *position.Own
	names    map[string]bool
	madeUp   uint64 // how many ids a dry run has used
}

// None is for a sync of which the ledger has no claims.
func None(g *graph.Graph, own *position.Own) *Own {
	return &Own{Made: ids.NewSet(g.Info.Settings.IDLayout()), graph: g, position: own, names: map[string]bool{}}
}

// Read returns those that the ledger has.
func Read(ctx context.Context, g *graph.Graph, own *position.Own) (*Own, error) {
	o := None(g, own)
	stored, err := g.Ledger.Claims(ctx, own.Maker)
	if err != nil {
		return nil, err
	}
	if last := slices.IndexFunc(stored, func(c ledger.Claim) bool { return c.Name == own.LastClaim }); last >= 0 {
		isHeld, err := stillHolds(ctx, g, stored[last])
		if err != nil {
			return nil, err
		}
		if !isHeld {
			o.AreLost = true
			return o, nil
		}
	}
	for _, c := range stored {
		o.remember(c)
	}
	return o, nil
}

func (o *Own) remember(c ledger.Claim) {
	o.names[c.Name] = true
	addTo(o.Made, c)
}

// Has reports whether the claim or the job with a name is the sync's.
func (o *Own) Has(name string) bool { return o.names[name] }

// BeginAnew leaves lost claims behind, with the marks that went with them.
func (o *Own) BeginAnew() {
	o.position.LostClaims(ledger.NewID(time.Now()))
	o.AreLost = false
}

// Add makes ids the sync's. They are recorded before any is used.
func (o *Own) Add(ctx context.Context, c ledger.Claim) error {
	if !o.position.DryRun {
		if err := o.graph.Ledger.AddClaim(ctx, o.position.Maker, c); err != nil {
			return err
		}
	}
	o.position.Claimed(c.Name)
	o.remember(c)
	return nil
}

// AddIfHeld passes over a claim from before the graph was cleared.
func (o *Own) AddIfHeld(ctx context.Context, c ledger.Claim) error {
	isHeld, err := stillHolds(ctx, o.graph, c)
	if err != nil || !isHeld {
		return err
	}
	return o.Add(ctx, c)
}

// AddJobs makes what some jobs have written the sync's.
func (o *Own) AddJobs(ctx context.Context, isOurs func(*ledger.Job) bool) error {
	for _, entry := range o.graph.Ledger.Jobs {
		if !entry.Stands() || o.Has(entry.ID) || !isOurs(entry) {
			continue
		}
		if err := o.AddIfHeld(ctx, OfJob(entry)); err != nil {
			return err
		}
	}
	return nil
}

// Claim gets at least so many new ids.
func (o *Own) Claim(ctx context.Context, vertices, relations uint64) (ledger.Claim, error) {
	entry := &ledger.Job{ID: ledger.NewID(time.Now()), BlockSize: o.graph.Info.Settings.BlockSize}
	if !o.graph.IsDirect() {
		entry.Engine = ledger.ServerEngine
	}
	needs := [janus.Namespaces]uint64{janus.VertexIDs: vertices, janus.RelationIDs: relations}
	if err := o.fill(ctx, entry, needs); err != nil {
		return ledger.Claim{}, err
	}
	c := OfJob(entry)
	return c, o.Add(ctx, c)
}

// fill gives a dry run ids that no graph reaches.
func (o *Own) fill(ctx context.Context, entry *ledger.Job, needs [janus.Namespaces]uint64) error {
	if !o.position.DryRun {
		return o.graph.ClaimerOf(entry).Claim(ctx, needs)
	}
	layout := o.graph.Info.Settings.IDLayout()
	for space, pool := range entry.Pools() {
		if needs[space] > 0 {
			*pool = ids.Pool{{Start: layout.CounterLimit(janus.Namespace(space))/2 + o.madeUp, Count: needs[space]}}
		}
	}
	o.madeUp += slices.Max(needs[:])
	return nil
}
