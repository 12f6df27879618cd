package loader

import (
	"context"
	"fmt"
	"time"

	"jgload/internal/janus"
	"jgload/loader/internal/cdc"
	"jgload/loader/internal/ids"
	"jgload/loader/internal/ledger"
	"jgload/loader/internal/mirror"
	"jgload/loader/internal/preflight"
	"jgload/loader/internal/work"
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
	for _, step := range []func(context.Context) error{s.connect, s.takePosition, s.openMirror, s.finishPending, s.chooseStart, s.loadSnapshot, s.follow} {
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
	warnings, err := s.source.Warnings(ctx)
	if err != nil {
		return err
	}
	for _, text := range warnings {
		s.once(text)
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
	err = s.ledger.Create(ctx)
	s.setRetries(false)
	return err
}

// setRetries is off for writes. A node that crashes takes back its last ones, a plan's and the position's alike. That
// leaves a state from which a new session can go on, but only if nothing of the old one is written after the restart.
func (s *syncSession) setRetries(on bool) {
	if s.session != nil {
		s.session.Config.NoRetry = !on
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
		ApplySchema: func(ctx context.Context, want *schema.Schema) error {
			return s.applySchema(ctx, want, "inferred schema")
		},
		ClaimIDs: s.claimIDs, Notice: s.once,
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

func (s *syncSession) applySchema(ctx context.Context, want *schema.Schema, source string) error {
	changes, err := s.opt.withSchema(ctx, func(g *schema.Graph) ([]schema.Change, error) {
		return g.Apply(ctx, want, schema.ApplyOptions{Notice: s.notice})
	})
	for _, change := range changes {
		s.notice(source + ": " + change.String())
	}
	return err
}

func (s *syncSession) claimIDs(ctx context.Context, space janus.Namespace, need uint64) (ids.Pool, error) {
	if s.session == nil {
		return ids.ExtendThrough(ctx, s.server, s.info.Settings.IDLayout(), space, nil, need)
	}
	return s.authority(&ledger.Job{ID: ledger.NewID(time.Now())}).Extend(ctx, space, nil, need)
}

// finishPending applies the plan that an earlier session stored, and may have applied in part or in whole.
func (s *syncSession) finishPending(ctx context.Context) error {
	if s.state.Pending == nil {
		return nil
	}
	err := s.apply(ctx, true)
	if err != nil && s.opt.Resnapshot && !isPassing(err) {
		s.notice(fmt.Sprintf("the last changes are given up for the new snapshot: %v", err))
		s.state.Pending = nil
	} else if err != nil {
		return err
	}
	return s.save(ctx, nil)
}

// commit stores a plan with the progress that it makes, and applies it. The next save records that.
func (s *syncSession) commit(ctx context.Context, plan *mirror.Plan, next syncProgress) error {
	if err := s.reject(plan.Rejects...); err != nil {
		return err
	}
	s.count(func(t *Totals) { t.Sync.Skipped += plan.Skipped })
	if s.state.Complete = s.state.Complete && plan.Skipped == 0; plan.Bytes == nil {
		s.state.syncProgress = next
		return nil
	}
	s.state.Pending, s.state.Time = &pendingPlan{next, fmt.Sprint(s.owner, "/", s.saves), plan.Vertices}, s.mirror.Time
	if err := s.save(ctx, plan.Bytes); err != nil {
		return err
	}
	return s.apply(ctx, false)
}

func (s *syncSession) apply(ctx context.Context, again bool) error {
	detached, err := s.mirror.Apply(ctx, s.row.Plan, mirror.Fence{Key: s.row.Key, Head: string(s.row.Head), Plan: s.state.Pending.Name}, again)
	if err != nil {
		return err
	}
	if detached > 0 && s.state.Snapshot == nil {
		s.once("a vertex that went had other edges, which went with it; see `detached` in the counts")
		s.count(func(t *Totals) { t.Sync.Detached += detached })
		if err := s.saveIncomplete(ctx); err != nil {
			return err
		}
	}
	// The plan stays stored until its rows are swept, so that a sync that is stopped here sweeps them at its next start.
	if err := s.mirror.Sweep(ctx, s.row.Plan); err != nil {
		return err
	}
	s.state.Vertices += s.state.Pending.Vertices
	s.state.syncProgress, s.state.Pending, s.advanced = s.state.Pending.syncProgress, nil, true
	return nil
}

// saveIncomplete records at once that the graph lacks something of the tables, since a repeat of the plan would not see it.
func (s *syncSession) saveIncomplete(ctx context.Context) error {
	if !s.state.Complete {
		return nil
	}
	s.state.Complete = false
	return s.save(ctx, s.row.Plan)
}
