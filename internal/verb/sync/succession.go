package sync

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/claims"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/partners"
	"jgload/internal/verb/sync/position"
	"jgload/internal/work"
)

// describeToOthers puts into the state what the job gives, unless the job is about to be refused.
func describeToOthers(t task, own *position.Own, reach owners.Reach) {
	hasOtherMapping := own.HasStart() && own.Mapping != t.tables.digest && own.Snapshot == nil
	if (hasOtherMapping || isReplaced(own, t.tables)) && !t.Resnapshot {
		return
	}
	own.Describe(reach, t.tables.sourceDigests(), edgeDigests(t.tables.sources...), t.tables.hasStatements())
}

// isReplaced is false for a job without edges, which can run beside the sync that has taken its place.
func isReplaced(own *position.Own, tables *tableSet) bool {
	return own.ReplacedBy != "" && len(edgeDigests(tables.sources...)) > 0
}

// succession gives a sync that begins, or begins again, what its tables have given the graph under other names: through other
// syncs, as when a job is renamed or two are joined, and through loads.
type succession struct {
	task
	source   database
	graph    *graph.Graph
	own      *position.Own
	claims   *claims.Own
	partners *partners.Set
}

func (s succession) inherit(ctx context.Context) error {
	others, err := s.own.Others(ctx)
	if err != nil {
		return err
	}
	hasRunBesideThem := s.own.Mapping == s.tables.digest && s.own.ReplacedBy == ""
	if !s.DryRun && !hasRunBesideThem {
		for i := range others {
			if err := s.refuseToDouble(ctx, &others[i]); err != nil {
				return err
			}
		}
	}
	if s.claims.AreLost {
		s.claims.BeginAnew()
	}
	if s.Replaces != "" && !slices.Contains(s.partners.Names(), s.Replaces) {
		s.status.once(fmt.Sprintf("no sync called %s names these vertices, so --replaces has nothing to do", s.Replaces))
	}
	if err := s.partners.Replace(ctx, func(p *position.Stored) (bool, error) { return s.inheritSync(ctx, p) }); err != nil {
		return err
	}
	return s.inheritLoads(ctx, others)
}

// canReplace reports whether this sync has all the sources of another.
func (s succession) canReplace(other *position.Stored) bool {
	if other.Version == 1 {
		return other.Server == s.source.Identity().ID && other.Mapping == s.tables.digest
	}
	ours := s.tables.sourceDigests()
	isMissing := func(digest string) bool { return !slices.Contains(ours, digest) }
	return other.Home == s.source.Identity().Home && !slices.ContainsFunc(other.Sources, isMissing)
}

// refuseToDouble is for another sync that may give the same edges from the same table. This one may only take its place.
func (s succession) refuseToDouble(ctx context.Context, other *position.Stored) error {
	canReplace := s.canReplace(other)
	isShared := func(source *facts.Source) bool {
		edges := edgeDigests(source)
		isTheirs := func(digest string) bool { return slices.Contains(other.EdgeTables, digest) }
		isSame := other.Home == s.source.Identity().Home && slices.ContainsFunc(edges, isTheirs)
		return isSame || len(edges) > 0 && other.Version == 1 && canReplace
	}
	shared := slices.IndexFunc(s.tables.sources, isShared)
	if shared < 0 || other.ReplacedBy != "" || canReplace && s.Resnapshot || other.Name == s.Replaces {
		return nil
	}
	hasEdges, err := claims.HasEdges(ctx, s.graph, &other.State)
	if err != nil || !hasEdges {
		return err
	}
	if canReplace {
		return work.Refuse("the sync %s gives edges from these tables, which a second one would double; "+
			"give --name %[1]s to go on with that, or --resnapshot to take its place", other.Name)
	}
	return work.Refuse("the sync %s gives edges from %s, which a second one would double; "+
		"first take that table out of its job and run it once with --resnapshot, or give --resnapshot --replaces '%[1]s'",
		other.Name, s.tables.sources[shared].Table)
}

// inheritSync takes the ids of a partner that this sync replaces. That would otherwise hold on to its elements for good.
func (s succession) inheritSync(ctx context.Context, partner *position.Stored) (isReplaced bool, _ error) {
	if !s.canReplace(partner) && partner.Name != s.Replaces {
		return false, nil
	}
	theirs, err := s.graph.Ledger.Claims(ctx, partner.Maker)
	if err != nil {
		return false, err
	}
	for _, c := range theirs {
		if err := s.claims.AddIfHeld(ctx, c); err != nil {
			return false, err
		}
	}
	s.status.once("this sync takes the place of " + partner.Name)
	return true, nil
}

// inheritLoads takes the jobs that have loaded the sync's tables, unless another sync has them.
func (s succession) inheritLoads(ctx context.Context, others []position.Stored) error {
	isOfTables := func(entry *ledger.Job) bool { return !s.claims.Has(entry.ID) && s.tables.isLoadedBy(entry) }
	if s.graph.Ledger.Latest(isOfTables) == nil {
		return nil
	}
	isOthers, err := claims.NamesOf(ctx, s.graph.Ledger, others)
	if err != nil {
		return err
	}
	return s.claims.AddJobs(ctx, func(entry *ledger.Job) bool { return isOfTables(entry) && !isOthers[entry.ID] })
}
