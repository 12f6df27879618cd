package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/owners"
	"jgload/parsers"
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
	isShared, err := s.mayShareKinds(ctx)
	if err != nil {
		return err
	}
	// Version 1 missed cascades and the edges of a vertex that came back, and did not record what two syncs both give.
	snapshot := s.firstSnapshotJob()
	hadSnapshot := state.Complete || snapshot != nil
	mayHaveDrifted := len(s.source.Cascades()) > 0 || !state.Complete && slices.ContainsFunc(s.sources, looksUp)
	if hadSnapshot && (mayHaveDrifted || isShared) {
		s.suspectAll("the release that stored the position did not keep track of all that these tables give")
	}
	if err := s.claimJobs(ctx, func(job *ledger.Job) bool { return job == snapshot }); err != nil {
		return err
	}
	if isShared {
		return nil
	}
	return s.presumeClaims(ctx)
}

// firstSnapshotJob returns nil if the sync has had none. A second snapshot made version 1 forget it, but it follows the
// sync's beginning at once.
func (s *syncSession) firstSnapshotJob() *ledger.Job {
	if s.state.Job != "" {
		return s.graph.Ledger.Find(s.state.Job)
	}
	var first *ledger.Job
	for _, job := range s.graph.Ledger.Jobs {
		if job.ID >= timeOfID(s.state.ID) && (first == nil || job.ID < first.ID) {
			first = job
		}
	}
	if first == nil || first.Watermarks != nil {
		return nil
	}
	isForeign := func(f ledger.File) bool { return !s.isSource(f) }
	_, properties := s.mappedKeys()
	isUnmapped := func(key string) bool { return !slices.Contains(properties, key) }
	if slices.ContainsFunc(first.Files, isForeign) || slices.ContainsFunc(first.Properties, isUnmapped) {
		return nil
	}
	return first
}

// mappedKeys returns the property keys that identify the mappings' vertices, and all that the mappings write.
func (s *syncer) mappedKeys() (identifying, all []string) {
	renamed := func(name string) string { return cmp.Or(s.opt.Input.Renames[name], name) }
	add := func(properties []parsers.MappedProperty) {
		for _, p := range properties {
			all = append(all, renamed(p.Name))
		}
	}
	for _, source := range s.sources {
		mapping := cmp.Or(source.Mapping, &parsers.Mapping{})
		for _, v := range mapping.Vertices {
			identifying = append(identifying, renamed(v.Key))
			add(v.Properties)
		}
		for _, e := range mapping.Edges {
			add(e.Properties)
		}
	}
	return identifying, append(all, identifying...)
}

// timeOfID sorts before all ids of its second.
func timeOfID(id string) string { return id[:strings.LastIndex(id, "-")+1] }

// mayShareKinds reports whether another sync may have one of this one's keys. Of version 1, only its snapshot's job tells.
func (s *syncSession) mayShareKinds(ctx context.Context) (bool, error) {
	keys, _ := s.mappedKeys()
	isOurs := func(key string) bool { return slices.Contains(keys, key) }
	others, err := s.otherSyncs(ctx)
	mayShare := func(other *partner) bool {
		if other.state.Version > 1 {
			return slices.ContainsFunc(other.state.Reach.Uses, func(u owners.Use) bool { return isOurs(u.Key) })
		}
		job := s.graph.Ledger.Find(other.state.Job)
		return job == nil || slices.ContainsFunc(job.Properties, isOurs)
	}
	return len(keys) > 0 && slices.ContainsFunc(others, mayShare), err
}

func anchorByFile(p *binlog.Position) {
	if p.Created != 0 {
		p.Anchor = binlog.Anchor{File: p.File, Created: p.Created}
	}
}

// presumeClaims finds the ids that version 1 did not record. Its syncs claimed them like jobs, under names that no job has.
// Two such syncs both get all of these, so they must have no vertex in common.
// What a sync claimed through the server cannot be told from the server's own ids, and so counts as an outsider's.
func (s *syncSession) presumeClaims(ctx context.Context) error {
	if !s.graph.IsDirect() {
		return nil
	}
	isOthers, err := s.claimsOfOthers(ctx)
	if err != nil {
		return err
	}
	for _, space := range []janus.Namespace{janus.VertexIDs, janus.RelationIDs} {
		pools, err := s.graph.IDsByClaimer(ctx, space)
		if err != nil {
			return err
		}
		for _, claimer := range slices.Sorted(maps.Keys(pools)) {
			name, isJgloads := strings.CutPrefix(claimer, graph.ClaimerPrefix)
			if !isJgloads || name < timeOfID(s.state.ID) || s.graph.Ledger.Find(name) != nil || isOthers[name] {
				continue
			}
			c := ledger.Claim{Name: name, BlockSize: s.graph.Info.Settings.BlockSize, Presumed: true, RelationIDs: pools[claimer]}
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
