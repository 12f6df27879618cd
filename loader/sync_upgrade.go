package loader

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jgload/internal/janus"
	"jgload/loader/internal/cdc"
	"jgload/loader/internal/ledger"
)

// upgradePosition gives a position of version 1 what it lacks. The next save makes that last.
func (s *syncSession) upgradePosition(ctx context.Context) error {
	state := &s.state
	state.Maker, s.self.Owner = state.ID, state.ID
	if state.Mapping == "" {
		return nil
	}
	anchorByFile(&state.At.Position)
	if state.Pending != nil {
		anchorByFile(&state.Pending.At.Position)
	}
	s.setLacksEdges(!state.Complete)
	state.Loads = s.lastLoad()
	// Version 1 missed cascades, and the edges of a vertex that came back.
	hadSnapshot := state.Complete || state.Job != ""
	mayHaveDrifted := len(s.source.Cascades()) > 0 || !state.Complete && slices.ContainsFunc(s.sources, looksUp)
	if hadSnapshot && mayHaveDrifted {
		s.suspectAll("the release that stored the position could miss changes of these tables")
	}
	if err := s.claimJobs(ctx, func(job *ledger.Job) bool { return job.ID == state.Job }); err != nil {
		return err
	}
	return inOrder(ctx, s.inheritLoads, s.presumeClaims)
}

func anchorByFile(p *cdc.Position) {
	if p.Created != 0 {
		p.Anchor = cdc.Anchor{File: p.File, Created: p.Created}
	}
}

// presumeClaims finds the ids that version 1 did not record. Its syncs claimed them like jobs, under names that no job has.
// Two such syncs both get all of these, which does no harm, as each removes only what its own mapping can give.
// What a sync claimed through the server cannot be told from the server's own ids, and so counts as an outsider's.
func (s *syncSession) presumeClaims(ctx context.Context) error {
	if s.session == nil {
		return nil
	}
	isOthers, err := s.claimsOfOthers(ctx)
	if err != nil {
		return err
	}
	began := s.state.ID[:strings.LastIndex(s.state.ID, "-")+1]
	for _, space := range []janus.Namespace{janus.VertexIDs, janus.RelationIDs} {
		pools, err := s.authority(&ledger.Job{}).ByClaimer(ctx, space)
		if err != nil {
			return err
		}
		for _, claimer := range slices.Sorted(maps.Keys(pools)) {
			name, isJgloads := strings.CutPrefix(claimer, claimerPrefix)
			if !isJgloads || name < began || s.ledger.Find(name) != nil || isOthers[name] {
				continue
			}
			c := ledger.Claim{Name: name, BlockSize: s.info.Settings.BlockSize, Presumed: true, RelationIDs: pools[claimer]}
			if space == janus.VertexIDs {
				c.VertexIDs, c.RelationIDs = c.RelationIDs, nil
			}
			if err := s.addClaim(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}
