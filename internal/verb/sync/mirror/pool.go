package mirror

import (
	"context"

	"jgload/internal/graph/ids"
	"jgload/internal/janus"
)

// pool hands out the ids that the mirror has claimed. Those that are left at its end are lost.
type pool struct {
	*ids.Numbering
	next, size uint64
}

// reserve makes sure of the ids that a plan may use.
func (m *Mirror) reserve(ctx context.Context, wants *needs) error {
	claims := map[janus.Namespace]uint64{}
	for space, need := range map[janus.Namespace]int{janus.VertexIDs: wants.vertexIDs, janus.RelationIDs: wants.relationIDs} {
		p := &m.pools[space]
		if p.size-p.next >= uint64(need) {
			continue
		}
		claims[space] = uint64(need)
		if m.Writer != nil { // each claim has to wait, so a busy sync takes ever more at once
			claims[space] = max(4*uint64(need), min(2*p.size, 1<<22))
		}
	}
	if len(claims) == 0 {
		return nil
	}
	claimed, err := m.ClaimIDs(ctx, claims[janus.VertexIDs], claims[janus.RelationIDs])
	if err != nil {
		return err
	}
	for space, ids := range map[janus.Namespace]ids.Pool{janus.VertexIDs: claimed.VertexIDs, janus.RelationIDs: claimed.RelationIDs} {
		if len(ids) > 0 {
			m.pools[space] = pool{Numbering: ids.Numbering(m.graph.IDs, space), size: ids.Size()}
		}
	}
	return nil
}

func (m *Mirror) newID(space janus.Namespace) uint64 {
	p := &m.pools[space]
	if p.next++; p.next > p.size {
		panic("more ids are used than were reserved")
	}
	return p.ID(p.next - 1)
}
