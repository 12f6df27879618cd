package mirror

import (
	"context"

	"jgload/internal/janus"
	"jgload/loader/internal/ids"
)

// pool hands out the ids that the mirror has claimed. Those that are left at its end are lost.
type pool struct {
	*ids.Numbering
	next, size uint64
}

func (m *Mirror) reserve(ctx context.Context, space janus.Namespace, need int) error {
	p := &m.pools[space]
	if p.size-p.next >= uint64(need) {
		return nil
	}
	// Each claim has to wait, so a busy sync takes ever more at once.
	want := uint64(need)
	if m.Session != nil {
		want = max(4*want, min(2*p.size, 1<<22))
	}
	claimed, err := m.ClaimIDs(ctx, space, want)
	if err == nil {
		*p = pool{Numbering: claimed.Numbering(m.graph.IDs, space), size: claimed.Size()}
	}
	return err
}

func (m *Mirror) newID(space janus.Namespace) uint64 {
	p := &m.pools[space]
	if p.next++; p.next > p.size {
		panic("more ids are used than were reserved")
	}
	return p.ID(p.next - 1)
}

func (m *Mirror) reserveFor(ctx context.Context, wants *needs) error {
	if err := m.reserve(ctx, janus.VertexIDs, wants.vertexIDs); err != nil {
		return err
	}
	return m.reserve(ctx, janus.RelationIDs, wants.relationIDs)
}
