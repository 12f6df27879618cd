package sync

import (
	"context"
	"os"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/rules"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/step/input"
	"jgload/internal/verb/load"
	"jgload/internal/verb/sync/claims"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/position"
	"jgload/internal/verb/sync/reconcile"
	"jgload/internal/work"
	"jgload/parsers"
)

// snapshotLoader takes the copy of a snapshot into the graph.
type snapshotLoader struct {
	task
	graph    *graph.Graph
	own      *position.Own
	claims   *claims.Own
	changes  changeWriter
	comparer comparer
}

// load takes the steps that are left of the position's snapshot, if it has one.
func (l snapshotLoader) load(ctx context.Context) error {
	own := l.own
	defer removeOldCopies(l.run, own)
	if own.Snapshot == nil {
		return nil
	}
	w := waysOf(l.tables.sources, own.Snapshot.Reconcile)
	if _, err := os.Stat(own.Snapshot.Dir); err != nil || w.digest() != own.Snapshot.Sources {
		return work.Refuse("the snapshot is half loaded, and since then the job has changed, or its copy in %s has gone; "+
			"take out any half-written job with `jgload jobs undo`, and %s", own.Snapshot.Dir, binlog.Resnapshot)
	}
	for own.Snapshot != nil {
		snapshot := *own.Snapshot
		if err := l.takeStep(ctx, snapshot, w); err != nil {
			return err
		}
		if err := own.SaveSnapshotStep(ctx, snapshot, len(w.oneByOne)); err != nil {
			return err
		}
	}
	return nil
}

func (l snapshotLoader) takeStep(ctx context.Context, snapshot position.Snapshot, w ways) error {
	switch {
	case snapshot.Step > 0:
		return l.loadOneByOne(ctx, snapshot, w.oneByOne[snapshot.Step-1])
	case snapshot.Reconcile:
		rows := func(source *facts.Source) facts.Stream {
			return func(each binlog.EachRow) error { return binlog.ReadSpool(copyOf(&snapshot, source), each) }
		}
		_, err := l.comparer.compareAll(ctx, reconcile.Terms{Purpose: reconcile.Snapshot}, rows, func() {})
		return err
	case len(w.bulk) > 0:
		result, err := l.loadInBulk(ctx, &snapshot, w.bulk)
		if err != nil {
			return err
		}
		return l.recordLoad(ctx, &snapshot, result)
	}
	return nil
}

func (l snapshotLoader) loadInBulk(ctx context.Context, snapshot *position.Snapshot, sources []*facts.Source) (*load.Result, error) {
	o := l.Input
	o.Inputs = nil
	o.Policies = input.Policies{OnMissingVertex: o.OnMissingVertex, OnExistingVertex: rules.Update, OnExistingEdge: rules.Add}
	o.MaxErrors = l.changes.out.rejects.room()
	o.Snapshot = snapshot.ID
	for _, source := range sources {
		file, err := os.Open(copyOf(snapshot, source))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in := parsers.Input{
			Path: source.Name, Format: parsers.Mapped, Mapping: source.Mapping, Options: &source.Options, Content: file, Followed: true,
		}
		o.Inputs = append(o.Inputs, in)
	}
	l.run.EndPhase()
	return load.Run(ctx, load.Options{Graph: l.Graph, Resources: l.Resources, Input: o, Route: l.Route, Rescan: l.Rescan})
}

// recordLoad makes what a bulk load has written the sync's.
func (l snapshotLoader) recordLoad(ctx context.Context, snapshot *position.Snapshot, result *load.Result) error {
	vertices, edges := result.Totals.Vertices, result.Totals.Edges
	l.own.LoadedSnapshot(result.Job, vertices.Created, vertices.Rejected != 0, edges.Rejected+edges.Skipped > 0)
	l.status.update(func(s *Status) {
		s.Snapshot = result
		s.RejectsFile = result.RejectsFile
		s.Rejected += vertices.Rejected + edges.Rejected
		s.Skipped += edges.Skipped
	})
	if err := l.graph.Ledger.Refresh(ctx); err != nil {
		return err
	}
	l.own.SawLoad(lastLoad(l.graph.Ledger))
	return l.claims.AddJobs(ctx, func(entry *ledger.Job) bool { return entry.ID == result.Job || isJobOf(snapshot, l.tables, entry) })
}

// loadOneByOne writes the rows as inserts, from where the snapshot has come to.
func (l snapshotLoader) loadOneByOne(ctx context.Context, snapshot position.Snapshot, source *facts.Source) error {
	l.run.Begin("statements", 0)
	after := func(rows int64) position.Progress {
		next := snapshot
		next.Rows = rows
		return position.Progress{At: l.own.At, Snapshot: &next}
	}
	var batch binlog.Piece
	var rows int64
	send := func() error {
		full := batch.Changes
		batch = binlog.Piece{}
		return l.changes.write(ctx, stretch{
			changes: full, Selection: facts.Selection{Only: source, Snapshot: true, StatementsOnly: snapshot.Reconcile},
			end: after(rows), before: func(c *binlog.Change) position.Progress { return after(c.At.Rows) },
		})
	}
	add := func(layout *binlog.Layout, row mysql.Row) error {
		c := binlog.Change{Table: source.Table, Layout: layout, Kind: binlog.Insert, After: row, Time: snapshot.Taken}
		c.At.Rows = rows
		rows++
		if rows <= snapshot.Rows {
			return nil
		}
		batch.Changes = append(batch.Changes, c)
		batch.Size += c.Size()
		if len(batch.Changes) < statementRows && batch.Size < batchSize {
			return nil
		}
		return send()
	}
	if err := binlog.ReadSpool(copyOf(&snapshot, source), add); err != nil {
		return err
	}
	return send()
}
