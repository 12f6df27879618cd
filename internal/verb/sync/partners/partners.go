// Package partners lets syncs share vertices.
//
// Syncs that may name the same vertices are partners. They take turns, so that neither plans on what the other is about to
// change, and they leave each other notes. A sync without partners pays nothing for that: one that joins changes its head,
// which ends its session.
package partners

import (
	"context"
	"slices"

	"jgload/internal/graph"
	"jgload/internal/graph/ids"
	"jgload/internal/verb/sync/claims"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/verb/sync/plan"
	"jgload/internal/verb/sync/position"
)

// Self is the sync whose partners they are.
type Self struct {
	Position *position.Own
	Reach    owners.Reach
	Made     *ids.Set
	// Clock is kept ahead of the partners' plans.
	Clock *plan.Clock
}

// Set is the partners of a sync.
type Set struct {
	graph *graph.Graph
	self  Self
	list  []*partner
}

// partner is another sync, as it was last read.
type partner struct {
	position.Stored
	owner owners.Sync
	// lastClaim is the latest that the owner has.
	lastClaim string
}

// Join stores the sync's state, which makes it known, and then looks for partners. Of two that do so at once, at least one
// finds the other.
func Join(ctx context.Context, g *graph.Graph, self Self) (*Set, error) {
	own := self.Position
	own.FoundPartners(nil)
	if err := own.SaveKeepingPlan(ctx); err != nil {
		return nil, err
	}
	if !own.HasStart() { // its tables are listed once it has one
		if err := g.Ledger.ListSync(ctx, own.Name, nil); err != nil {
			return nil, err
		}
	}
	s, err := Find(ctx, g, self)
	if err != nil || len(s.list) == 0 {
		return s, err
	}
	return s, own.SaveKeepingPlan(ctx)
}

// Find writes nothing.
func Find(ctx context.Context, g *graph.Graph, self Self) (*Set, error) {
	others, err := self.Position.Others(ctx)
	if err != nil {
		return nil, err
	}
	s := &Set{graph: g, self: self}
	for _, other := range others {
		if !other.Reach.Meets(self.Reach) {
			continue
		}
		p := &partner{Stored: other}
		if err := s.readOwner(ctx, p); err != nil {
			return nil, err
		}
		s.list = append(s.list, p)
	}
	self.Position.FoundPartners(s.Names())
	return s, nil
}

// readOwner brings what is known of a partner's elements up to its state.
func (s *Set) readOwner(ctx context.Context, p *partner) (err error) {
	made := p.owner.Made
	if p.owner.Owner != p.Maker || p.lastClaim != p.LastClaim {
		made, err = claims.MadeBy(ctx, s.graph, &p.State)
	}
	p.owner = owners.Sync{Owner: p.Maker, Reach: p.Reach, Made: made, LacksEdges: p.LacksEdges}
	p.lastClaim = p.LastClaim
	s.self.Clock.Last = max(s.self.Clock.Last, p.Time)
	return err
}

func (s *Set) Any() bool { return len(s.list) > 0 }

func (s *Set) Names() (names []string) {
	for _, p := range s.list {
		names = append(names, p.Name)
	}
	return names
}

// Owners returns the sync and its partners as they stand now.
func (s *Set) Owners() owners.Group {
	own := s.self.Position
	self := &owners.Sync{Owner: own.Maker, Reach: s.self.Reach, Made: s.self.Made, LacksEdges: own.LacksEdges}
	group := owners.Group{Self: self, Marked: own.Marked}
	for _, p := range s.list {
		group.Partners = append(group.Partners, &p.owner)
	}
	return group
}

// Replace takes the place of each partner for which inherit returns true. That must have made the partner's ids the sync's.
func (s *Set) Replace(ctx context.Context, inherit func(*position.Stored) (bool, error)) error {
	own := s.self.Position
	for _, p := range slices.Clone(s.list) {
		isInherited, err := inherit(&p.Stored)
		if err != nil {
			return err
		}
		if !isInherited {
			continue
		}
		p.YieldTo(own.Name)
		if !own.DryRun {
			if err := p.Interrupt(ctx, own.Name); err != nil {
				return err
			}
		}
		s.list = slices.DeleteFunc(s.list, func(other *partner) bool { return other == p })
	}
	own.FoundPartners(s.Names())
	return nil
}
