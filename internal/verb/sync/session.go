package sync

import (
	"context"
	"fmt"

	"jgload/internal/graph"
	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/source/binlog"
	"jgload/internal/store"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
	"jgload/schema"
)

// syncSession is a sync for as long as its connections last.
type syncSession struct {
	*syncer
	graph    *graph.Graph
	source   *binlog.Source
	mirror   *mirror.Mirror
	row      *ledger.Sync
	state    syncState
	cleanups []func()

	self     *owners.Sync
	claimed  map[string]bool // the names of its claims
	lostIDs  bool            // the graph has been cleared, and may give the same ids to others
	partners []*partner
	turn     *ledger.Turn
	hadTurn  bool
	recheck  recheck
	// A dry run has made up so many ids.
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
	s.job.Begin("connect", 0)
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
	if s.source, err = binlog.Open(ctx, s.mysql, s.tables); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, s.source.Close)
	for _, key := range s.source.Cascades() {
		if key.Child.All {
			s.once(fmt.Sprintf("the rows of %s that the foreign key %s changes run no statements, as with triggers", key.Child, key.Name))
		}
	}
	if s.graph, err = s.opt.Graph.Open(ctx, graph.ToWrite, s.once); err != nil {
		return err
	}
	s.cleanups, s.connected = append(s.cleanups, s.graph.Close), true
	if !s.graph.IsDirect() && !s.opt.Route.MayUseServer() {
		return work.Refuse("the sstable and cql engines cannot write this graph%s; leave out --engine", s.graph.WhyServer)
	} else if err := s.graph.Info.CheckIDs(); err != nil {
		return err
	}
	s.self = &owners.Sync{Made: ids.NewSet(s.graph.Info.Settings.IDLayout())}
	if s.opt.DryRun {
		return nil
	}
	err = s.graph.Ledger.Create(ctx)
	s.setRetries(false)
	return err
}

// setRetries is off for writes. A node that crashes takes back its last ones, a plan's and the position's alike. That
// leaves a state from which a new session can go on, but only if nothing of the old one is written after the restart.
func (s *syncSession) setRetries(on bool) {
	s.graph.SetRetries(on)
}

func (s *syncSession) openMirror(ctx context.Context) (err error) {
	declared, err := s.opt.Input.ReadSchema()
	if err != nil {
		return err
	}
	if declared != nil {
		if _, err := s.graph.ApplySchema(ctx, s.job, declared, "schema", s.opt.DryRun); err != nil {
			return err
		}
	}
	config := mirror.Config{
		Sources: s.sources, OnMissing: s.opt.Input.OnMissingVertex, Forced: s.opt.Route.Engine == route.CQL,
		Mapping: s.opt.Input.Mapping(declared, s.once),
		MySQL:   s.source, Transactions: s.graph.Transactions, Reference: s.graph.Reference, Writer: s.graph.Writer, Cells: s.graph.Cells, DeletedRows: s.graph.Ledger.DeletedRows(), Space: s.job.Space, TempDir: s.job.TempDir,
		Self: s.self, Marked: s.state.Marked, Ledger: s.graph.Ledger, DryRun: s.opt.DryRun,
		Describe: s.describe, ClaimIDs: s.claimIDs, Notice: s.once,
	}
	if !s.graph.IsDirect() {
		config.ByGremlin = "the graph is reached through it alone" + s.graph.WhyServer
	}
	if config.Sweeper, err = s.graph.NewSweeper(ctx, s.job.Space, s.job.Notice, s.result.Name); err != nil {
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
func (s *syncSession) describe(ctx context.Context, inferred *schema.Schema) (*store.Info, error) {
	if inferred != nil {
		if _, err := s.graph.ApplySchema(ctx, s.job, inferred, "inferred schema", s.opt.DryRun); err != nil {
			return nil, err
		}
	}
	return s.graph.Describe(ctx)
}
