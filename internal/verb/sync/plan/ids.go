package plan

import (
	"context"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// IDs hands out the ids of new elements. Those that are left at its end are lost.
type IDs struct {
	Layout janus.IDLayout
	// Claim returns at least so many ids, which it has recorded as the sync's.
	Claim func(ctx context.Context, vertices, relations uint64) (ledger.Claim, error)
	// ClaimsAhead is for claims that have to wait. A busy sync then takes ever more at once.
	ClaimsAhead bool

	pools [janus.Namespaces]pool
}

type pool struct {
	*ids.Numbering
	next, size uint64
}

// RelationsOfAVertex is the ids that a new vertex takes without any values: its own, and one for its key.
const RelationsOfAVertex = janus.OwnRelations + 1

// Reserve makes sure of so many ids.
func (s *IDs) Reserve(ctx context.Context, vertices, relations int) error {
	moreVertices := s.toClaim(janus.VertexIDs, uint64(vertices))
	moreRelations := s.toClaim(janus.RelationIDs, uint64(relations))
	if moreVertices+moreRelations == 0 {
		return nil
	}
	claimed, err := s.Claim(ctx, moreVertices, moreRelations)
	if err != nil {
		return err
	}
	s.refill(janus.VertexIDs, claimed.VertexIDs)
	s.refill(janus.RelationIDs, claimed.RelationIDs)
	return nil
}

func (s *IDs) toClaim(space janus.Namespace, need uint64) uint64 {
	const mostAhead = 1 << 22
	switch p := s.pools[space]; {
	case p.size-p.next >= need:
		return 0
	case s.ClaimsAhead:
		return max(4*need, min(2*p.size, mostAhead))
	}
	return need
}

func (s *IDs) refill(space janus.Namespace, claimed ids.Pool) {
	if len(claimed) > 0 {
		s.pools[space] = pool{Numbering: claimed.Numbering(s.Layout, space), size: claimed.Size()}
	}
}

// Next returns one of the reserved ids.
func (s *IDs) Next(space janus.Namespace) uint64 {
	p := &s.pools[space]
	if p.next == p.size {
		panic("more ids are used than were reserved")
	}
	p.next++
	return p.ID(p.next - 1)
}
