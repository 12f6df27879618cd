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
	"jgload/internal/verb/sync/claims"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/position"
	"jgload/parsers"
)

// upgrade gives a position of version 1 what it lacks. The next save makes that last.
type upgrade struct {
	tables  *tableSet
	renames map[string]string
	graph   *graph.Graph
	own     *position.Own
}

// apply returns the sync's claims, which version 1 did not record.
func (u upgrade) apply(ctx context.Context, hasCascades bool, s *suspects) (*claims.Own, error) {
	own := u.own
	own.Upgrade(lastLoad(u.graph.Ledger))
	claimed := claims.None(u.graph, own)
	if !own.HasStart() {
		return claimed, nil
	}
	others, err := own.Others(ctx)
	if err != nil {
		return nil, err
	}
	isShared := slices.ContainsFunc(others, u.mayShareKinds)
	// Version 1 missed cascades and the edges of a vertex that came back, and did not record what two syncs both give.
	snapshot := u.firstSnapshotJob()
	hadSnapshot := own.Complete || snapshot != nil
	mayHaveDrifted := hasCascades || !own.Complete && u.tables.looksUp()
	if hadSnapshot && (mayHaveDrifted || isShared) {
		s.addAll("the release that stored the position did not keep track of all that these tables give")
	}
	if err := claimed.AddJobs(ctx, func(entry *ledger.Job) bool { return entry == snapshot }); err != nil {
		return nil, err
	}
	if isShared {
		return claimed, nil
	}
	return claimed, u.presumeClaims(ctx, claimed, others)
}

// firstSnapshotJob returns nil if the sync has had none. A second snapshot made version 1 forget it, but it follows the
// sync's beginning at once.
func (u upgrade) firstSnapshotJob() *ledger.Job {
	if u.own.Job != "" {
		return u.graph.Ledger.Find(u.own.Job)
	}
	var first *ledger.Job
	for _, entry := range u.graph.Ledger.Jobs {
		if entry.ID >= timeOfID(u.own.ID) && (first == nil || entry.ID < first.ID) {
			first = entry
		}
	}
	if first == nil || first.Watermarks != nil {
		return nil
	}
	isForeign := func(f ledger.File) bool { return !u.tables.hasFile(f) }
	_, properties := u.mappedKeys()
	isUnmapped := func(key string) bool { return !slices.Contains(properties, key) }
	if slices.ContainsFunc(first.Files, isForeign) || slices.ContainsFunc(first.Properties, isUnmapped) {
		return nil
	}
	return first
}

// timeOfID sorts before all ids of its second.
func timeOfID(id string) string { return id[:strings.LastIndex(id, "-")+1] }

// mappedKeys returns the property keys that identify the mappings' vertices, and all that the mappings write.
func (u upgrade) mappedKeys() (identifying, all []string) {
	renamed := func(name string) string { return cmp.Or(u.renames[name], name) }
	add := func(properties []parsers.MappedProperty) {
		for _, p := range properties {
			all = append(all, renamed(p.Name))
		}
	}
	for _, source := range u.tables.sources {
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

// mayShareKinds reports whether another sync may have one of this one's keys. Of version 1, only its snapshot's job tells.
func (u upgrade) mayShareKinds(other position.Stored) bool {
	keys, _ := u.mappedKeys()
	if len(keys) == 0 {
		return false
	}
	isOurs := func(key string) bool { return slices.Contains(keys, key) }
	if other.Version > 1 {
		return slices.ContainsFunc(other.Reach.Uses, func(use owners.Use) bool { return isOurs(use.Key) })
	}
	entry := u.graph.Ledger.Find(other.Job)
	return entry == nil || slices.ContainsFunc(entry.Properties, isOurs)
}

// presumeClaims finds the ids that version 1 did not record. Its syncs claimed them like jobs, under names that no job has.
// Two such syncs both get all of these, so they must have no vertex in common.
// What a sync claimed through the server cannot be told from the server's own ids, and so counts as an outsider's.
func (u upgrade) presumeClaims(ctx context.Context, claimed *claims.Own, others []position.Stored) error {
	if !u.graph.IsDirect() {
		return nil
	}
	isOthers, err := claims.NamesOf(ctx, u.graph.Ledger, others)
	if err != nil {
		return err
	}
	for _, space := range []janus.Namespace{janus.VertexIDs, janus.RelationIDs} {
		pools, err := u.graph.IDsByClaimer(ctx, space)
		if err != nil {
			return err
		}
		for _, claimer := range slices.Sorted(maps.Keys(pools)) {
			name, isJgloads := strings.CutPrefix(claimer, graph.ClaimerPrefix)
			if !isJgloads || name < timeOfID(u.own.ID) || u.graph.Ledger.Find(name) != nil || isOthers[name] {
				continue
			}
			c := ledger.Claim{Name: name, BlockSize: u.graph.Info.Settings.BlockSize, Presumed: true}
			if space == janus.VertexIDs {
				c.VertexIDs = pools[claimer]
			} else {
				c.RelationIDs = pools[claimer]
			}
			if err := claimed.Add(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}
