package sync

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/step/input"
	"jgload/parsers"
)

// A sync knows what it has made by the ids that it has claimed, and by those of the jobs that have loaded its tables.

func addToSet(made *ids.Set, c ledger.Claim) {
	made.Add(janus.VertexIDs, c.VertexIDs)
	made.Add(janus.RelationIDs, c.RelationIDs)
}

// holdsClaim is false once the graph has been cleared.
func (s *syncSession) holdsClaim(ctx context.Context, c ledger.Claim) (bool, error) {
	asJob := &ledger.Job{ID: c.Name, Engine: c.Engine, BlockSize: c.BlockSize, VertexIDs: c.VertexIDs, RelationIDs: c.RelationIDs}
	return s.graph.HoldsIDs(ctx, asJob)
}

// readClaims fills in the sync's own ids.
func (s *syncSession) readClaims(ctx context.Context) error {
	s.claimed = map[string]bool{}
	if s.state.Version == 1 {
		return s.upgradePosition(ctx)
	}
	s.self.Owner, s.self.LacksEdges = s.state.Maker, s.state.LacksEdges
	claims, err := s.graph.Ledger.Claims(ctx, s.state.Maker)
	if err != nil {
		return err
	}
	if last := slices.IndexFunc(claims, func(c ledger.Claim) bool { return c.Name == s.state.LastClaim }); last >= 0 {
		isHeld, err := s.holdsClaim(ctx, claims[last])
		if err != nil || !isHeld {
			s.lostIDs = true
			return err
		}
	}
	for _, c := range claims {
		s.claimed[c.Name] = true
		addToSet(s.self.Made, c)
	}
	return nil
}

// addClaim makes ids the sync's. They are recorded before any is used.
func (s *syncSession) addClaim(ctx context.Context, c ledger.Claim) error {
	if !s.opt.DryRun {
		if err := s.graph.Ledger.AddClaim(ctx, s.state.Maker, c); err != nil {
			return err
		}
	}
	s.claimed[c.Name], s.state.LastClaim = true, c.Name
	addToSet(s.self.Made, c)
	return nil
}

// claimIDs waits for both kinds at once.
func (s *syncSession) claimIDs(ctx context.Context, vertices, relations uint64) (ledger.Claim, error) {
	c := ledger.Claim{Name: ledger.NewID(time.Now()), BlockSize: s.graph.Info.Settings.BlockSize}
	if !s.graph.IsDirect() {
		c.Engine = ledger.ServerEngine
	}
	var claims errgroup.Group
	claims.Go(func() (err error) {
		c.VertexIDs, err = s.claimPool(ctx, c.Name, janus.VertexIDs, vertices)
		return err
	})
	claims.Go(func() (err error) {
		c.RelationIDs, err = s.claimPool(ctx, c.Name, janus.RelationIDs, relations)
		return err
	})
	if err := claims.Wait(); err != nil {
		return c, err
	}
	s.unclaimed += max(vertices, relations)
	return c, s.addClaim(ctx, c)
}

func (s *syncSession) claimPool(ctx context.Context, name string, space janus.Namespace, need uint64) (ids.Pool, error) {
	layout := s.graph.Info.Settings.IDLayout()
	switch {
	case need == 0:
		return nil, nil
	case s.opt.DryRun: // ids that no graph reaches
		return ids.Pool{{Start: layout.CounterLimit(space)/2 + s.unclaimed, Count: need}}, nil
	}
	return s.graph.ExtendIDs(ctx, name, space, nil, need)
}

func claimOf(job *ledger.Job) ledger.Claim {
	return ledger.Claim{Name: job.ID, Engine: job.Engine, BlockSize: job.BlockSize, VertexIDs: job.VertexIDs, RelationIDs: job.RelationIDs}
}

// claimJobs makes what some jobs have written the sync's.
func (s *syncSession) claimJobs(ctx context.Context, isOurs func(*ledger.Job) bool) error {
	for _, job := range s.graph.Ledger.Jobs {
		if !job.Stands() || s.claimed[job.ID] || !isOurs(job) {
			continue
		}
		if err := s.addHeldClaim(ctx, claimOf(job)); err != nil {
			return err
		}
	}
	return nil
}

func (s *syncSession) addHeldClaim(ctx context.Context, c ledger.Claim) error {
	isHeld, err := s.holdsClaim(ctx, c)
	if err != nil || !isHeld {
		return err
	}
	return s.addClaim(ctx, c)
}

// inherit gives a sync that begins, or begins again, what its tables have given the graph under other names.
func (s *syncSession) inherit(ctx context.Context) error {
	if s.lostIDs {
		s.state.Maker, s.state.LastClaim, s.lostIDs = ledger.NewID(time.Now()), "", false
		s.self.Owner = s.state.Maker
	}
	return inOrder(ctx, s.replaceTwins, s.inheritLoads)
}

// inheritLoads takes the jobs that read nothing but the sync's tables, and by its mappings, unless another sync has them.
func (s *syncSession) inheritLoads(ctx context.Context) error {
	isForeign := func(f ledger.File) bool {
		var mappings []*parsers.Mapping
		for _, source := range s.sources {
			if s.isFileOf(source, f) {
				mappings = append(mappings, source.Mapping)
			}
		}
		return mappings == nil || f.Server != s.mysql.Address() || f.Mapping != job.Digest(input.ElementDigests(mappings...))
	}
	isOfTables := func(job *ledger.Job) bool {
		return !s.claimed[job.ID] && job.FileList == nil && len(job.Files) > 0 && !slices.ContainsFunc(job.Files, isForeign)
	}
	if s.graph.Ledger.Latest(isOfTables) == nil {
		return nil
	}
	isOthers, err := s.claimsOfOthers(ctx)
	if err != nil {
		return err
	}
	return s.claimJobs(ctx, func(job *ledger.Job) bool { return isOfTables(job) && !isOthers[job.ID] })
}

// claimsOfOthers returns the names of the claims and the jobs that are known to be those of other syncs.
func (s *syncSession) claimsOfOthers(ctx context.Context) (map[string]bool, error) {
	others, err := s.otherSyncs(ctx)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, other := range others {
		claims, err := s.graph.Ledger.Claims(ctx, other.state.Maker)
		if err != nil {
			return nil, err
		}
		names[other.state.Job] = true
		for _, c := range claims {
			names[c.Name] = names[c.Name] || !c.Presumed
		}
	}
	return names, nil
}
