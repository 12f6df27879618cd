//go:build servers

package acceptance

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
)

// syncBesideAlter has a column that no mapping uses come and go while a sync starts. It drives the source itself, since
// a whole command would seldom meet those moments.
func syncBesideAlter(f follower) {
	f.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
	server, err := mysql.ParseDSN(f.SyncDSN)
	must(f.t, err)
	table := &binlog.Table{Database: server.Database(), Name: "t", Used: []string{"id"}, All: true}
	open := func() *binlog.Source {
		source, err := binlog.Open(f.t.Context(), server, []*binlog.Table{table})
		must(f.t, err)
		return source
	}

	stop := f.keepExecuting("ALTER TABLE t ADD spare INT FIRST; ALTER TABLE t DROP spare")
	defer stop()
	for range 50 {
		open().Close()
	}
	stop()

	f.sql("ALTER TABLE t ADD early INT")
	source := open()
	defer source.Close()
	f.sql("ALTER TABLE t DROP early, ADD late INT")
	sameLines(f.t, "the snapshot's columns", []string{"id", "late"}, f.spooledColumns(source, table))
}

// keepExecuting repeats some SQL until stop is called.
func (f follower) keepExecuting(statements string) (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			if _, err := f.DB.Exec(statements); err != nil {
				f.t.Error(err)
				return
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (f follower) spooledColumns(source *binlog.Source, table *binlog.Table) (names []string) {
	view, err := source.Snapshot(f.t.Context())
	must(f.t, err)
	defer view.Close()
	file, err := os.Create(filepath.Join(f.t.TempDir(), "spool"))
	must(f.t, err)
	defer file.Close()
	_, err = view.Spool(f.t.Context(), table, file)
	must(f.t, err)
	must(f.t, binlog.ReadSpool(file.Name(), func(layout *binlog.Layout, _ mysql.Row) error {
		for _, column := range layout.Columns {
			names = append(names, column.Name)
		}
		return nil
	}))
	return names
}
