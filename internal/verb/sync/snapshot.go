package sync

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/step/input"
	"jgload/internal/verb/load"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/work"
	"jgload/parsers"
)

// snapshotProgress is how far a snapshot, which is copied to a folder, has come into the graph.
type snapshotProgress struct {
	Dir       string    `json:"dir"`
	Taken     time.Time `json:"taken"`
	Reconcile bool      `json:"reconcile,omitempty"` // the graph may hold an earlier one
	// ID is part of its job's identity. One that version 1 took has none.
	ID string `json:"id,omitempty"`
	// Sources is a digest of the sources, in their order and with their ways.
	Sources string `json:"sources"`
	// Step 0 is for the sources that go in bulk or are reconciled, and each further one for a source's Rows.
	Step int   `json:"step,omitempty"`
	Rows int64 `json:"rows,omitempty"`
}

// snapshotWays says how each source's rows reach the graph.
type snapshotWays struct{ bulk, reconciled, oneByOne []*mirror.Source }

func looksUp(s *mirror.Source) bool {
	return s.Mapping != nil && slices.ContainsFunc(s.Mapping.Vertices, func(v parsers.MappedVertex) bool { return v.LookUp })
}

func (s *syncer) ways(reconcile bool) (w snapshotWays) {
	hasStatements := func(source *mirror.Source) bool { return len(source.Statements[binlog.Insert]) > 0 }
	// What looks up the vertices of a source with statements has to come after that.
	waits := !reconcile && slices.ContainsFunc(s.sources, func(source *mirror.Source) bool { return hasStatements(source) && source.Mapping != nil })
	var last []*mirror.Source
	for _, source := range s.sources {
		switch {
		case waits && looksUp(source):
			last = append(last, source)
		case hasStatements(source):
			w.oneByOne = append(w.oneByOne, source)
		case source.Mapping != nil && !reconcile:
			w.bulk = append(w.bulk, source)
		}
		if source.Mapping != nil && reconcile {
			w.reconciled = append(w.reconciled, source)
		}
	}
	w.oneByOne = append(w.oneByOne, last...)
	return w
}

func (w snapshotWays) digest() string {
	var parts []any
	for way, sources := range [][]*mirror.Source{w.bulk, w.reconciled, w.oneByOne} {
		for _, source := range sources {
			parts = append(parts, way, source.List, source.Mapping)
		}
	}
	return job.Digest(parts...)
}

func (p *snapshotProgress) file(source *mirror.Source) string {
	return filepath.Join(p.Dir, job.Digest(source.List)[:16])
}

func (s *syncer) isFileOf(source *mirror.Source, f ledger.File) bool {
	return f.Path == source.Name || f.Path == "mysql://"+s.mysql.Database()+"/"+source.Table.String()
}

func (s *syncer) isSource(f ledger.File) bool {
	return slices.ContainsFunc(s.sources, func(source *mirror.Source) bool { return s.isFileOf(source, f) })
}

func (s *syncSession) isSnapshotJob(job *ledger.Job) bool {
	return job.Stands() && !job.Created.Before(s.state.Snapshot.Taken) && slices.ContainsFunc(job.Files, s.isSource)
}

// snapshotBegan reports whether the graph may hold rows of the snapshot that a new one would double.
func (s *syncSession) snapshotBegan() bool {
	p := s.state.Snapshot
	return p.Step > 1 || p.Rows > 0 || p.Step > 0 && p.Reconcile || s.graph.Ledger.Latest(s.isSnapshotJob) != nil
}

// takeSnapshot copies the tables, and only then stores the position.
func (s *syncSession) takeSnapshot(ctx context.Context, reconcile bool) (err error) {
	if err := inOrder(ctx, s.refuseTwin, s.inherit); err != nil {
		return err
	}
	var survey *mirror.Reconciliation
	if !reconcile {
		if survey, err = s.beginSurvey(ctx); err != nil {
			return err
		}
	}
	s.job.Begin("query", 0)
	view, err := s.source.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	at, err := s.source.Anchored(ctx, view.End)
	if err != nil {
		return err
	}
	if survey != nil {
		if reconcile, err = s.overlaps(ctx, survey, view); err != nil {
			return err
		}
		s.job.Begin("query", 0)
	}

	ways := s.ways(reconcile)
	p := &snapshotProgress{Taken: time.Now().UTC(), Reconcile: reconcile, Sources: ways.digest()}
	p.ID = ledger.NewID(p.Taken)
	p.Dir = filepath.Join(s.snapshotFolder(), p.ID)
	// The stored snapshot stays whole until this one replaces it.
	s.removeSnapshotsBut(s.state.Snapshot)
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return work.Refuse("--temp-dir: %v", err)
	}
	for _, source := range s.sources {
		if bulk := slices.Contains(ways.bulk, source); bulk || slices.Contains(slices.Concat(ways.reconciled, ways.oneByOne), source) {
			rows, err := copyTable(ctx, view.Session(), source, p.file(source), bulk)
			if err != nil {
				return err
			}
			s.job.Notice(fmt.Sprintf("%s: the snapshot has %s rows", source.Name, humanize.Comma(rows)))
		}
	}
	return s.restart(ctx, syncProgress{At: binlog.Checkpoint{Position: at}, Snapshot: p})
}

func (s *syncSession) snapshotFolder() string {
	return filepath.Join(s.job.TempDir, "jgload-sync-"+s.state.ID)
}

func (s *syncSession) removeSnapshotsBut(kept *snapshotProgress) {
	entries, _ := os.ReadDir(s.snapshotFolder())
	for _, entry := range entries {
		if dir := filepath.Join(s.snapshotFolder(), entry.Name()); kept == nil || dir != kept.Dir {
			os.RemoveAll(dir)
		}
	}
	os.Remove(s.snapshotFolder())
}

// copyTable writes Parquet for the bulk engines, and otherwise a spool of the rows as they are.
func copyTable(ctx context.Context, session *mysql.Session, source *mirror.Source, path string, bulk bool) (rows int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, fmt.Errorf("--temp-dir: %w", err)
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	if !bulk {
		return source.Table.Spool(ctx, session, file)
	}
	copied, err := session.Copy(ctx, mysql.Source{SQL: parsers.SQL{Table: source.Table.String()}, Name: source.Name, Columns: source.Mapping.UsedColumns()}, file)
	return copied.Rows, err
}

// loadSnapshot takes the steps that are left of one.
func (s *syncSession) loadSnapshot(ctx context.Context) error {
	defer func() { s.removeSnapshotsBut(s.state.Snapshot) }()
	if s.state.Snapshot == nil {
		return nil
	}
	ways := s.ways(s.state.Snapshot.Reconcile)
	if _, err := os.Stat(s.state.Snapshot.Dir); err != nil || ways.digest() != s.state.Snapshot.Sources {
		return work.Refuse("the snapshot is half loaded, and since then the job has changed, or its copy in %s has gone; "+
			"take out any half-written job with `jgload jobs undo`, and %s", s.state.Snapshot.Dir, advice)
	}
	for s.state.Snapshot != nil {
		var err error
		next := *s.state.Snapshot
		if next.Step > 0 {
			err = s.loadOneByOne(ctx, ways.oneByOne[next.Step-1])
		} else if next.Reconcile {
			err = s.reconcileSnapshot(ctx)
		} else if len(ways.bulk) > 0 {
			err = s.loadInBulk(ctx, ways.bulk)
		}
		if err != nil {
			return err
		}
		if next.Step, next.Rows, s.state.Snapshot = next.Step+1, 0, &next; next.Step > len(ways.oneByOne) {
			s.state.Snapshot = nil
		}
		if err := s.save(ctx, nil); err != nil {
			s.state.Snapshot = &next // keeps its files
			return err
		}
	}
	return nil
}

func (s *syncSession) loadInBulk(ctx context.Context, sources []*mirror.Source) error {
	o := s.opt.Input
	o.Inputs = nil
	o.Policies = input.Policies{OnMissingVertex: o.OnMissingVertex, OnExistingVertex: rules.Update, OnExistingEdge: rules.Add}
	o.MaxErrors = s.room()
	o.Snapshot = s.state.Snapshot.ID
	for _, source := range sources {
		file, err := os.Open(s.state.Snapshot.file(source))
		if err != nil {
			return err
		}
		defer file.Close()
		o.Inputs = append(o.Inputs, parsers.Input{Path: source.Name, Format: parsers.Mapped, Mapping: source.Mapping, Options: &source.Options, Content: file})
	}
	s.job.EndPhase()
	result, err := load.Run(ctx, load.Options{Graph: s.opt.Graph, Resources: s.opt.Resources, Input: o, Route: s.opt.Route, Rescan: s.opt.Rescan})
	if err != nil {
		return err
	}
	s.result.Snapshot, s.result.RejectsFile, s.state.Job = result, result.RejectsFile, result.Job
	rejected := result.Totals.Vertices.Rejected + result.Totals.Edges.Rejected
	s.state.Complete, s.state.Vertices = rejected+result.Totals.Edges.Skipped == 0, result.Totals.Vertices.Created
	s.setLacksEdges(result.Totals.Edges.Rejected+result.Totals.Edges.Skipped > 0)
	s.count(func(t *Status) {
		t.Rejected, t.Skipped = t.Rejected+rejected, t.Skipped+result.Totals.Edges.Skipped
	})
	if err := s.graph.Ledger.Refresh(ctx); err != nil {
		return err
	}
	s.state.Loads = s.lastLoad()
	return s.claimJobs(ctx, func(job *ledger.Job) bool { return job.ID == result.Job || s.isSnapshotJob(job) })
}

func (s *syncSession) reconcileSnapshot(ctx context.Context) error {
	rowsOf := func(source *mirror.Source) mirror.Rows {
		return func(each binlog.EachRow) error { return binlog.ReadSpool(s.state.Snapshot.file(source), each) }
	}
	_, err := s.reconcileAll(ctx, mirror.Terms{Purpose: mirror.Snapshot}, rowsOf, func() {})
	return err
}

// loadOneByOne gives the rows to the mirror as inserts.
func (s *syncSession) loadOneByOne(ctx context.Context, source *mirror.Source) error {
	s.job.Begin("statements", 0)
	start := *s.state.Snapshot
	scope := mirror.Scope{Only: source, Snapshot: true, StatementsOnly: start.Reconcile}
	after := func(rows int64) syncProgress {
		next := start
		next.Rows = rows
		return syncProgress{s.state.At, &next}
	}
	var batch binlog.Piece
	var rows int64
	send := func() error {
		full := batch
		batch = binlog.Piece{}
		return s.applyChanges(ctx, full.Changes, scope, after(rows), func(c *binlog.Change) syncProgress { return after(c.At.Rows) })
	}
	if err := binlog.ReadSpool(start.file(source), func(layout *binlog.Layout, row mysql.Row) error {
		c := binlog.Change{Table: source.Table, Layout: layout, Kind: binlog.Insert, After: row, Time: start.Taken, At: binlog.Checkpoint{Rows: rows}}
		if rows++; rows <= start.Rows {
			return nil
		} else if batch.Changes, batch.Size = append(batch.Changes, c), batch.Size+c.Size(); len(batch.Changes) < statementRows && batch.Size < batchSize {
			return nil
		}
		return send()
	}); err != nil {
		return err
	}
	return send()
}
