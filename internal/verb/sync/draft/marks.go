package draft

import (
	"context"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/owners"
)

// marks is a book that is filled from the ledger as elements are read.
type marks struct {
	*owners.Book
	owners owners.Group
	ledger *ledger.Ledger
	isRead map[string]bool // by the key of a row of marks
}

func newMarks(group owners.Group, l *ledger.Ledger) *marks {
	return &marks{Book: owners.NewBook(group.Self, group.Partners), owners: group, ledger: l, isRead: map[string]bool{}}
}

func (m *marks) read(ctx context.Context, keys []string) error {
	var unread []string
	for _, key := range keys {
		if !m.isRead[key] {
			m.isRead[key] = true
			unread = append(unread, key)
		}
	}
	return m.ledger.Marks(ctx, unread, m.Add)
}

// readOfVertices reads those of their values too.
func (m *marks) readOfVertices(ctx context.Context, ids []uint64) error {
	if !m.owners.HasMarks() {
		return nil
	}
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = owners.Element{Vertex: id}.Key()
	}
	return m.read(ctx, keys)
}

// readOfEdges passes over the edges that only this sync has made and that it still maps, as no other takes those over.
func (m *marks) readOfEdges(ctx context.Context, edges []*edge) error {
	if !m.owners.HasMarks() {
		return nil
	}
	self := m.owners.Self
	var keys []string
	for _, e := range edges {
		hasMade := func(s *owners.Sync) bool { return s.HasMade(e.element()) }
		if !hasMade(self) || !self.Reach.HasEdgeLabel(e.label.Name) || slices.ContainsFunc(m.owners.Partners, hasMade) {
			keys = append(keys, e.element().Key())
		}
	}
	return m.read(ctx, keys)
}

// isOwn reports whether this sync has given an element, and nobody else keeps it.
func (m *marks) isOwn(e owners.Element) bool { return m.Concerns(e) && m.MayRemove(e, false) }

// offer is for an element that is not the sync's own, while its rows are compared with the graph. It reports whether a row
// may hold the element, by giving just the same. Until one does, the sync does not.
func (m *marks) offer(e owners.Element, takeOver bool) bool {
	if m.Concerns(e) {
		m.Release(e, false)
		return true
	}
	return takeOver && !m.HeldByPartner(e)
}
