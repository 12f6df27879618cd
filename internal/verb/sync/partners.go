package sync

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/owners"
)

// Syncs that may name the same vertices are partners. They take turns, so that neither plans on what the other is about to
// change. A sync without partners pays nothing for that: one that joins changes its head, which ends its session.

// partner is another sync, as it was last read.
type partner struct {
	name  string
	row   *ledger.Sync
	state syncState
	owner *owners.Sync
	// lastClaim is the latest that the owner has.
	lastClaim string
}

var errPartnerStopped = errors.New("run that sync first, or if it is not to run again, give --resnapshot and --replaces with its name")

func (s *syncSession) otherSyncs(ctx context.Context) (others []*partner, _ error) {
	if !s.hasLedger() {
		return nil, nil
	}
	listed, err := s.graph.Ledger.Syncs(ctx)
	if err != nil {
		return nil, err
	}
	delete(listed, s.result.Name)
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		other := &partner{name: name}
		if other.row, other.state, err = s.readSync(ctx, name); err != nil {
			return nil, err
		}
		others = append(others, other)
	}
	return others, nil
}

// join makes the sync known, and then looks for partners. Of two that do so at once, at least one finds the other.
func (s *syncSession) join(ctx context.Context) error {
	s.turn = s.graph.Ledger.TurnOf(s.result.Name)
	isRefused := s.state.Mapping != "" && s.state.Mapping != s.mappingDigest() && s.state.Snapshot == nil && !s.opt.Resnapshot
	if !isRefused && (!s.isReplaced() || s.opt.Resnapshot) {
		hasStatements := func(source *mirror.Source) bool { return len(source.Statements) > 0 }
		s.state.Reach, s.state.Sources, s.state.EdgeTables = s.self.Reach, s.sourceDigests(), nil
		for _, source := range s.sources {
			s.state.EdgeTables = append(s.state.EdgeTables, edgeDigests(source)...)
		}
		s.state.Statements = s.state.Statements && s.state.Pending != nil || slices.ContainsFunc(s.sources, hasStatements)
	}
	s.state.Partners = nil
	if err := s.save(ctx, s.row.Plan); err != nil {
		return err
	}
	if s.state.Mapping == "" { // its tables are listed once it has a start
		if err := s.graph.Ledger.ListSync(ctx, s.result.Name, nil); err != nil {
			return err
		}
	}
	if err := s.findPartners(ctx); err != nil || len(s.partners) == 0 {
		return err
	}
	return s.save(ctx, s.row.Plan)
}

func (s *syncSession) findPartners(ctx context.Context) error {
	others, err := s.otherSyncs(ctx)
	if err != nil {
		return err
	}
	others = slices.DeleteFunc(others, func(p *partner) bool { return !p.state.Reach.Meets(s.self.Reach) })
	for _, p := range others {
		if err := s.readOwner(ctx, p); err != nil {
			return err
		}
	}
	s.setPartners(others)
	return nil
}

func (s *syncSession) setPartners(partners []*partner) {
	s.partners, s.state.Partners, s.mirror.Partners = partners, nil, nil
	for _, p := range partners {
		s.state.Partners = append(s.state.Partners, p.name)
		s.mirror.Partners = append(s.mirror.Partners, p.owner)
	}
}

// readOwner brings what the mirror knows of a partner up to its state.
func (s *syncSession) readOwner(ctx context.Context, p *partner) error {
	if p.owner == nil {
		p.owner = &owners.Sync{}
	}
	isKnown := p.owner.Owner == p.state.Maker && p.lastClaim == p.state.LastClaim
	p.owner.Owner, p.owner.Reach, p.owner.LacksEdges = p.state.Maker, p.state.Reach, p.state.LacksEdges
	s.mirror.Time = max(s.mirror.Time, p.state.Time)
	if isKnown {
		return nil
	}
	claims, err := s.graph.Ledger.Claims(ctx, p.state.Maker)
	p.owner.Made, p.lastClaim = ids.NewSet(s.graph.Info.Settings.IDLayout()), p.state.LastClaim
	for _, c := range claims {
		addToSet(p.owner.Made, c)
	}
	return err
}

// inTurn runs a task that reads and changes the graph, while no partner does.
func (s *syncSession) inTurn(ctx context.Context, task func() error) error {
	if len(s.partners) == 0 || s.turn.Held() {
		return task()
	}
	return s.takeTurn(ctx, task)
}

func (s *syncSession) takeTurn(ctx context.Context, task func() error) error {
	before, err := s.turn.Take(ctx, func(holder string) { s.once("waiting for the sync " + holder + " to end its turn") })
	if err != nil {
		return err
	}
	defer s.turn.End(ctx)
	if before.Sync != s.result.Name || !s.hadTurn {
		if err := s.catchUpWithPartners(ctx, before); err != nil {
			return err
		}
	}
	s.hadTurn = true
	if err := task(); err != nil {
		return err
	}
	return s.save(ctx, nil) // a plan that stayed stored would be a partner's to finish
}

// catchUpWithPartners leaves none of them with a plan, or able to store one that it made before this turn.
func (s *syncSession) catchUpWithPartners(ctx context.Context, before ledger.Handing) error {
	own, err := s.graph.Ledger.ReadSync(ctx, s.result.Name)
	if err != nil {
		return err
	}
	if string(own.Head) != string(s.row.Head) {
		return ledger.ErrOvertaken
	}
	if before.Forced && before.Sync != s.result.Name {
		if err := s.update(ctx, &partner{name: before.Sync}, func(*syncState) bool { return true }); err != nil {
			return err
		}
	}
	for _, p := range s.partners {
		mayWrite := func(state *syncState) bool {
			return state.Pending != nil || !slices.Contains(state.Partners, s.result.Name)
		}
		if err := s.update(ctx, p, mayWrite); err != nil {
			return err
		}
		if err := s.finishFor(ctx, p); err != nil {
			return err
		}
		if err := s.readOwner(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// update reads a sync again, and nudges it if its state passes a test.
func (s *syncSession) update(ctx context.Context, p *partner, mayWrite func(*syncState) bool) (err error) {
	for {
		if p.row, p.state, err = s.readSync(ctx, p.name); err != nil || !mayWrite(&p.state) {
			return err
		}
		if err := s.nudge(ctx, p); !errors.Is(err, ledger.ErrOvertaken) {
			return err
		}
	}
}

// nudge stores a sync's state so that its session, if it has one, can store nothing more. Its next one will find this sync.
func (s *syncSession) nudge(ctx context.Context, p *partner) error {
	if s.opt.DryRun {
		return nil
	}
	if !slices.Contains(p.state.Partners, s.result.Name) {
		p.state.Partners = append(p.state.Partners, s.result.Name)
	}
	p.state.Nudge = rand.Text()
	plan := p.row.Plan
	if p.state.Pending == nil {
		plan = nil
	}
	head, _ := json.Marshal(p.state)
	return p.row.Save(ctx, head, plan)
}

// finishFor applies the plan that a partner has left, unless that needs the partner's statements.
func (s *syncSession) finishFor(ctx context.Context, p *partner) error {
	if p.state.Pending == nil {
		return nil
	}
	if p.state.Statements && p.name != s.opt.Replaces {
		return fmt.Errorf("the sync %s shares vertices with this one, and has stopped within a batch; %w", p.name, errPartnerStopped)
	}
	if err := s.apply(ctx, p.row, &p.state, true); err != nil {
		return err
	}
	return s.nudge(ctx, p)
}
