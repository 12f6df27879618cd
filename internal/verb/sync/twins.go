package sync

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/stage/mapping"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
)

// A twin is another sync that follows a table of the same server, and gives the same kind of vertex or edge for it.

// edgeDigests has one for each edge of a source's mapping, which depends only on the table and the label.
func edgeDigests(source *mirror.Source) (digests []string) {
	if source.Mapping == nil {
		return nil
	}
	for _, e := range source.Mapping.Edges {
		digests = append(digests, job.Digest(source.Name, mapping.ConstantLabel(e, source.Options)))
	}
	return digests
}

func givesEdges(source *mirror.Source) bool { return len(edgeDigests(source)) > 0 }

// isReplaced is false for a job without edges, which can run beside the sync that has taken its place.
func (s *syncSession) isReplaced() bool {
	return s.state.ReplacedBy != "" && slices.ContainsFunc(s.sources, givesEdges)
}

// canReplace reports whether this sync has all the sources of another.
func (s *syncSession) canReplace(other *syncState) bool {
	if other.Version == 1 {
		return other.Server == s.source.ID && other.Mapping == s.mappingDigest()
	}
	ours := s.sourceDigests()
	isMissing := func(digest string) bool { return !slices.Contains(ours, digest) }
	return other.Home == s.source.Home && !slices.ContainsFunc(other.Sources, isMissing)
}

// replaceTwins takes the place of those that it can, as when a job is renamed or two are joined. They would otherwise hold
// on to their elements for good.
func (s *syncSession) replaceTwins(ctx context.Context) error {
	isNamed := func(p *partner) bool { return p.name == s.opt.Replaces }
	if s.opt.Replaces != "" && !slices.ContainsFunc(s.partners, isNamed) {
		s.once(fmt.Sprintf("no sync called %s names these vertices, so --replaces has nothing to do", s.opt.Replaces))
	}
	var rest []*partner
	for _, p := range s.partners {
		if !s.canReplace(&p.state) && p.name != s.opt.Replaces {
			rest = append(rest, p)
			continue
		}
		claims, err := s.graph.Ledger.Claims(ctx, p.state.Maker)
		if err != nil {
			return err
		}
		for _, c := range claims {
			if err := s.addHeldClaim(ctx, c); err != nil {
				return err
			}
		}
		s.once("this sync takes the place of " + p.name)
		p.state.Reach, p.state.ReplacedBy = owners.Reach{}, s.result.Name
		if err := s.nudge(ctx, p); err != nil {
			return err
		}
	}
	s.setPartners(rest)
	return nil
}

// refuseTwin keeps a sync from doubling the edges of a twin, unless it is told to take that one's place.
func (s *syncSession) refuseTwin(ctx context.Context) error {
	if s.state.Mapping == s.mappingDigest() && s.state.ReplacedBy == "" {
		return nil // it has been running beside the others
	}
	others, err := s.otherSyncs(ctx)
	if err != nil {
		return err
	}
	for _, other := range others {
		canReplace := s.canReplace(&other.state)
		isShared := func(source *mirror.Source) bool {
			isTheirs := func(digest string) bool { return slices.Contains(other.state.EdgeTables, digest) }
			isSame := other.state.Home == s.source.Home && slices.ContainsFunc(edgeDigests(source), isTheirs)
			return isSame || givesEdges(source) && other.state.Version == 1 && canReplace
		}
		shared := slices.IndexFunc(s.sources, isShared)
		if shared < 0 || other.state.ReplacedBy != "" || canReplace && s.opt.Resnapshot || other.name == s.opt.Replaces {
			continue
		}
		hasEdges, err := s.hasEdgesOf(ctx, &other.state)
		switch {
		case err != nil:
			return err
		case hasEdges && canReplace:
			return work.Refuse("the sync %s gives edges from these tables, which a second one would double; "+
				"give --name %[1]s to go on with that, or --resnapshot to take its place", other.name)
		case hasEdges:
			return work.Refuse("the sync %s gives edges from %s, which a second one would double; "+
				"first take that table out of its job and run it once with --resnapshot, or give --resnapshot --replaces '%[1]s'",
				other.name, s.sources[shared].Table)
		}
	}
	return nil
}

// hasEdgesOf scans the graph for an edge that a sync has made.
func (s *syncSession) hasEdgesOf(ctx context.Context, other *syncState) (bool, error) {
	claims, err := s.graph.Ledger.Claims(ctx, other.Maker)
	if err != nil {
		return false, err
	}
	if job := s.graph.Ledger.Find(other.Job); job != nil && job.Stands() {
		claims = append(claims, claimOf(job))
	}
	if len(claims) == 0 {
		return false, nil
	}
	if isHeld, err := s.holdsClaim(ctx, claims[len(claims)-1]); err != nil || !isHeld {
		return false, err
	}
	made := ids.Owned{Layout: s.graph.Info.Settings.IDLayout()}
	for _, c := range claims {
		made.Pools[janus.RelationIDs] = append(made.Pools[janus.RelationIDs], c.RelationIDs...)
	}
	found, err := s.graph.Count(ctx, made, func(t stored.Tally) bool { return t.Edges > 0 })
	return found.Edges > 0, err
}
