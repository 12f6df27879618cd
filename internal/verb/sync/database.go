package sync

import (
	"context"
	"io"

	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/verb/sync/facts"
)

// database is a connection to MySQL. binlog.Source describes the methods.
type database interface {
	facts.Tables
	Identity() binlog.Identity
	Cascades() []*binlog.ForeignKey
	Lock(ctx context.Context, name string) (unlock func(), err error)
	Close()

	Latest(context.Context) (binlog.Position, error)
	ParsePosition(string) (binlog.Position, error)
	Anchored(context.Context, binlog.Position) (binlog.Position, error)
	Prove(context.Context, binlog.Position) (bool, error)
	Reached(at, target binlog.Position) bool
	Follow(ctx context.Context, from binlog.Checkpoint, notice func(string), yield func(binlog.Piece) error) error

	Snapshot(context.Context) (view, error)
	Unplaced(context.Context) (view, error)
	ViewAfter(ctx context.Context, at binlog.Position, exact bool, last ...*binlog.Change) (view, error)
}

// view is the tables at one place in the binlog. binlog.View describes the methods.
type view interface {
	facts.View
	End() binlog.Position
	IsExact() bool
	Note([]binlog.Change) error
	Copy(ctx context.Context, source mysql.Source, to io.Writer) (rows int64, err error)
	Spool(ctx context.Context, t *binlog.Table, to io.Writer) (rows int64, err error)
	Close()
}

// connector opens a database, and completes the descriptions of the tables.
type connector func(context.Context, mysql.Server, []*binlog.Table) (database, error)

func connectToMySQL(ctx context.Context, server mysql.Server, tables []*binlog.Table) (database, error) {
	source, err := binlog.Open(ctx, server, tables)
	return liveDatabase{source}, err
}

// liveDatabase only gives the views of a binlog.Source the type that database wants.
type liveDatabase struct{ *binlog.Source }

func (d liveDatabase) Snapshot(ctx context.Context) (view, error) { return d.Source.Snapshot(ctx) }

func (d liveDatabase) Unplaced(ctx context.Context) (view, error) { return d.Source.Unplaced(ctx) }

func (d liveDatabase) ViewAfter(ctx context.Context, at binlog.Position, exact bool, last ...*binlog.Change) (view, error) {
	return d.Source.ViewAfter(ctx, at, exact, last...)
}
