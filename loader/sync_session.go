package loader

import (
	"context"
	"fmt"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/source/cdc"
	"jgload/internal/store/preflight"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
	"jgload/schema"
)

// syncSession is a sync for as long as its connections last.
type syncSession struct {
	*syncer
	*graph
	whyServer string
	source    *cdc.Source
	mirror    *mirror.Mirror
	row       *ledger.Sync
	state     syncState
	cleanups  []func()

	self     *owners.Sync
	claimed  map[string]bool // the names of its claims
	lostIDs  bool            // the graph has been cleared, and may give the same ids to others
	partners []*partner
	turn     *ledger.Turn
	hadTurn  bool
	recheck  recheck
	// A dry run has not applied the assumed schema, and has made up so many ids.
	assumed   *schema.Schema
	unclaimed uint64

	connected bool // to both sides
	advanced  bool // it has moved the position
}

func (s *syncSession) run(ctx context.Context) error {
	defer func() {
		for i := len(s.cleanups) - 1; i >= 0; i-- {
			s.cleanups[i]()
		}
	}()
	s.begin(Progress{Phase: "connect"})
	if s.opt.DryRun {
		return inOrder(ctx, s.connect, s.lookAtPosition, s.openMirror, s.rehearse)
	}
	return inOrder(ctx, s.connect, s.takePosition, s.openMirror, s.join, s.start, s.follow)
}

// inOrder stops at the first step that fails.
func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *syncSession) connect(ctx context.Context) (err error) {
	if s.source, err = cdc.Open(ctx, s.mysql, s.tables); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, s.source.Close)
	for _, key := range s.source.Cascades() {
		if key.Child.All {
			s.once(fmt.Sprintf("the rows of %s that the foreign key %s changes run no statements, as with triggers", key.Child, key.Name))
		}
	}
	if s.graph, s.whyServer, err = s.opt.openAny(ctx, s.once, (*preflight.Graph).Check); err != nil {
		return err
	}
	s.cleanups, s.connected = append(s.cleanups, s.graph.close), true
	if s.session == nil && !s.opt.mayUseGremlin() {
		return work.Refuse("the sstable and cql engines cannot write this graph%s; leave out --engine", s.whyServer)
	} else if err := s.info.CheckIDs(); err != nil {
		return err
	}
	s.self = &owners.Sync{Made: ids.NewSet(s.info.Settings.IDLayout())}
	if s.opt.DryRun {
		return nil
	}
	err = s.ledger.Create(ctx)
	s.setRetries(false)
	return err
}

// setRetries is off for writes. A node that crashes takes back its last ones, a plan's and the position's alike. That
// leaves a state from which a new session can go on, but only if nothing of the old one is written after the restart.
func (s *syncSession) setRetries(on bool) {
	if s.session != nil {
		s.session.NoRetry.Store(!on)
	}
}

func (s *syncSession) openMirror(ctx context.Context) (err error) {
	var declared *schema.Schema
	if s.opt.SchemaFile != "" {
		if declared, err = schema.ReadFile(s.opt.SchemaFile); err != nil {
			return err
		} else if err := s.applySchema(ctx, declared, "schema"); err != nil {
			return err
		}
	}
	config := mirror.Config{
		Sources: s.sources, OnMissing: work.Policy(s.opt.OnMissingVertex), Forced: s.opt.Engine == engineCQL,
		Mapping: s.opt.mappingOptions(declared, s.once),
		MySQL:   s.source, Server: s.server, Session: s.session, Cells: s.cells(), Buried: s.ledger.Buried(), Space: s.space, TempDir: s.opt.TempDir,
		Self: s.self, Marked: s.state.Marked, Ledger: s.ledger, DryRun: s.opt.DryRun,
		Describe: s.describe, ClaimIDs: s.claimIDs, Notice: s.once,
	}
	if s.session == nil {
		config.ByGremlin = "the graph is reached through it alone" + s.whyServer
	}
	if config.Sweeper, err = s.newSweeper(ctx); err != nil {
		return err
	}
	if s.mirror, err = mirror.New(ctx, config); err != nil {
		return err
	}
	s.mirror.Time, s.cleanups = s.state.Time, append(s.cleanups, s.mirror.Close)
	for _, text := range s.mirror.Warnings() {
		s.once(text)
	}
	return nil
}

// describe applies what the mappings lack, if anything, and reads the catalog.
func (s *syncSession) describe(ctx context.Context, inferred *schema.Schema) (*preflight.Graph, error) {
	if inferred != nil {
		if err := s.applySchema(ctx, inferred, "inferred schema"); err != nil {
			return nil, err
		}
	}
	return preflight.Describe(ctx, s.server, s.assumed)
}

func (s *syncSession) applySchema(ctx context.Context, want *schema.Schema, source string) error {
	changes, err := s.opt.withSchema(ctx, func(g *schema.Graph) ([]schema.Change, error) {
		if s.opt.DryRun {
			return g.Plan(ctx, want)
		}
		return g.Apply(ctx, want, schema.ApplyOptions{Notice: s.notice})
	})
	if s.opt.DryRun {
		s.assume(want)
		source += ", not applied"
	}
	for _, change := range changes {
		s.notice(source + ": " + change.String())
	}
	return err
}
