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
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/verb/sync/facts"
	"jgload/internal/verb/sync/position"
	"jgload/internal/work"
	"jgload/parsers"
)

// ways says how each source's rows get from a snapshot into the graph.
type ways struct{ bulk, reconciled, oneByOne []*facts.Source }

func waysOf(sources []*facts.Source, reconciles bool) (w ways) {
	hasStatements := func(s *facts.Source) bool { return len(s.Statements[binlog.Insert]) > 0 }
	// What looks up the vertices of a source with statements has to come after that.
	lookUpsWait := !reconciles && slices.ContainsFunc(sources, func(s *facts.Source) bool { return hasStatements(s) && s.Mapping != nil })
	var last []*facts.Source
	for _, s := range sources {
		switch {
		case lookUpsWait && s.LooksUp():
			last = append(last, s)
		case hasStatements(s):
			w.oneByOne = append(w.oneByOne, s)
		case s.Mapping != nil && !reconciles:
			w.bulk = append(w.bulk, s)
		}
		if s.Mapping != nil && reconciles {
			w.reconciled = append(w.reconciled, s)
		}
	}
	w.oneByOne = append(w.oneByOne, last...)
	return w
}

func (w ways) digest() string {
	var parts []any
	for way, sources := range [][]*facts.Source{w.bulk, w.reconciled, w.oneByOne} {
		for _, source := range sources {
			parts = append(parts, way, source.List, source.Mapping)
		}
	}
	return job.Digest(parts...)
}

// isJobOf reports whether a job has loaded some of a snapshot.
func isJobOf(snapshot *position.Snapshot, tables *tableSet, entry *ledger.Job) bool {
	return entry.Stands() && !entry.Created.Before(snapshot.Taken) && slices.ContainsFunc(entry.Files, tables.hasFile)
}

// hasBegun reports whether the graph may hold rows of a snapshot, which a new one would double.
func hasBegun(s *position.Snapshot, tables *tableSet, l *ledger.Ledger) bool {
	isItsJob := func(entry *ledger.Job) bool { return isJobOf(s, tables, entry) }
	return s.Step > 1 || s.Rows > 0 || s.Step > 0 && s.Reconcile || l.Latest(isItsJob) != nil
}

func copyOf(snapshot *position.Snapshot, source *facts.Source) string {
	return filepath.Join(snapshot.Dir, job.Digest(source.List)[:16])
}

func snapshotFolder(run *job.Run, syncID string) string {
	return filepath.Join(run.TempDir, "jgload-sync-"+syncID)
}

// removeOldCopies keeps only that of the snapshot which the position has.
func removeOldCopies(run *job.Run, own *position.Own) {
	folder := snapshotFolder(run, own.ID)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if dir := filepath.Join(folder, entry.Name()); own.Snapshot == nil || dir != own.Snapshot.Dir {
			os.RemoveAll(dir)
		}
	}
	os.Remove(folder)
}

// copyTables makes a snapshot of a view. The stored one stays whole until this one replaces it.
func copyTables(ctx context.Context, t task, own *position.Own, view view, reconciles bool) (*position.Snapshot, error) {
	w := waysOf(t.tables.sources, reconciles)
	snapshot := &position.Snapshot{Taken: time.Now().UTC(), Reconcile: reconciles, Sources: w.digest()}
	snapshot.ID = ledger.NewID(snapshot.Taken)
	snapshot.Dir = filepath.Join(snapshotFolder(t.run, own.ID), snapshot.ID)
	removeOldCopies(t.run, own)
	if err := os.MkdirAll(snapshot.Dir, 0o700); err != nil {
		return nil, work.Refuse("--temp-dir: %v", err)
	}
	for _, source := range t.tables.sources {
		if !slices.Contains(slices.Concat(w.bulk, w.reconciled, w.oneByOne), source) {
			continue
		}
		rows, err := copyTable(ctx, view, source, copyOf(snapshot, source), slices.Contains(w.bulk, source))
		if err != nil {
			return nil, err
		}
		t.run.Notice(fmt.Sprintf("%s: the snapshot has %s rows", source.Name, humanize.Comma(rows)))
	}
	return snapshot, nil
}

// copyTable writes Parquet for the bulk engines, and otherwise a spool of the rows as they are.
func copyTable(ctx context.Context, view view, source *facts.Source, path string, inBulk bool) (rows int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, fmt.Errorf("--temp-dir: %w", err)
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	if !inBulk {
		return view.Spool(ctx, source.Table, file)
	}
	from := mysql.Source{SQL: parsers.SQL{Table: source.Table.String()}, Name: source.Name, Columns: source.Mapping.UsedColumns()}
	return view.Copy(ctx, from, file)
}
