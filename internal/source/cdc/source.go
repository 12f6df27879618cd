// Package cdc follows tables of MySQL or MariaDB: it checks the server, takes a snapshot at a known place in the binlog,
// and turns the binlog from there into changes, whose rows have the text that a query would give.
//
// Some changes leave no rows in the binlog: those of a cascading foreign key, and of some statements. Follow reports them as
// Hidden, and a View then shows what the rows have become.
//
// A Source belongs to one goroutine, but Follow may run beside its other methods.
package cdc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/source/sqlsource"
	"jgload/internal/work"
)

// Table is a table that is followed, as it is now.
type Table struct {
	Database, Name string
	// Used names the columns that must be there. With All, the others are wanted too.
	Used []string
	All  bool

	Layout  *Layout
	details map[string]detail // by the column's name in lower case
}

// detail is what only the server's catalog says of a column.
type detail struct {
	dataType, charset, collation string
	indexed, unique, generated   bool
}

func (t *Table) String() string { return t.Database + "." + t.Name }

// Quoted is the table's name in SQL.
func (t *Table) Quoted() string { return sqlsource.Quote(t.Database) + "." + sqlsource.Quote(t.Name) }

// Indexed reports whether an index starts with the column.
func (t *Table) Indexed(column string) bool { return t.details[strings.ToLower(column)].indexed }

// Unique reports whether a unique index has just the column.
func (t *Table) Unique(column string) bool { return t.details[strings.ToLower(column)].unique }

// IsWhole reports whether a column holds whole numbers.
func (t *Table) IsWhole(column string) bool {
	return slices.Contains([]string{"tinyint", "smallint", "mediumint", "int", "bigint"}, t.details[strings.ToLower(column)].dataType)
}

// IsText reports whether a column holds strings of characters.
func (t *Table) IsText(column string) bool { return t.details[strings.ToLower(column)].charset != "" }

func (t *Table) uses(column string) bool { return containsName(t.Used, column) }

// UsesGenerated reports whether a mapped column follows from others.
func (t *Table) UsesGenerated() bool {
	return slices.ContainsFunc(t.Used, func(column string) bool { return t.details[strings.ToLower(column)].generated })
}

// Layout is the columns that some rows of a table have.
type Layout struct {
	Columns []sqlsource.Column
	Key     []int // the primary key's columns, if it has one
}

// Stop is the error of a binlog that cannot be followed further.
type Stop struct{ Reason string }

func (s *Stop) Error() string { return s.Reason }

func stopf(format string, args ...any) error {
	return &Stop{fmt.Sprintf(format, args...) + "; run the command once with --resnapshot, which makes the graph match the tables again"}
}

// Source is a server whose settings are fit, with the tables to follow.
type Source struct {
	// ID is the server's in GTIDs, which many MariaDB servers share. Home differs between them, and may when one is moved.
	ID, Home string
	Tables   []*Table

	server   sqlsource.Server
	session  *sqlsource.Session
	settings map[string]string
	flavor   string
	watch    *watch // as it was at the start
}

func (s *Source) isMariaDB() bool { return s.flavor == mysql.MariaDBFlavor }

// Open connects, checks the settings, and completes the tables.
func Open(ctx context.Context, server sqlsource.Server, tables []*Table) (_ *Source, err error) {
	s := &Source{server: server, Tables: tables, flavor: mysql.MySQLFlavor}
	if s.session, err = server.Connect(ctx); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{s.checkSettings, s.describeTables} {
		if err := step(ctx); err != nil {
			s.Close()
			return nil, s.explain(err)
		}
	}
	return s, nil
}

// Close ends the session.
func (s *Source) Close() { s.session.Close() }

func (s *Source) explain(err error) error {
	if err == nil {
		return nil
	}
	return sqlsource.Explain("MySQL at "+s.server.Address(), err)
}

func hasCode(err error, codes ...uint16) bool {
	if e, ok := errors.AsType[*mysql.MyError](err); ok {
		return slices.Contains(codes, e.Code)
	}
	e, ok := errors.AsType[*driver.MySQLError](err)
	return ok && slices.Contains(codes, e.Number)
}

// needsGrant turns the lack of a privilege into the statement that gives it.
func (s *Source) needsGrant(err error, purpose, privileges string) error {
	if !hasCode(err, mysql.ER_SPECIFIC_ACCESS_DENIED_ERROR, mysql.ER_DBACCESS_DENIED_ERROR, mysql.ER_ACCESS_DENIED_ERROR) {
		return err
	}
	return work.Refuse("the login may not %s; as an administrator, run:\n  GRANT %s ON *.* TO %s;", purpose, privileges, s.settings["login"])
}

func (s *Source) describeTables(ctx context.Context) (err error) {
	for _, t := range s.Tables {
		found, err := s.session.Texts(ctx, `SELECT table_type, engine FROM information_schema.tables WHERE table_schema = ? AND table_name = ?`, t.Database, t.Name)
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			return work.Refuse("there is no table %s, or the login lacks SELECT on it", t)
		case found[0][0] == "SYSTEM VERSIONED":
			return work.Refuse("%s is system-versioned, so the binlog shows its history as rows; sync follows only plain tables", t)
		case found[0][0] != "BASE TABLE":
			return work.Refuse("%s is a %s, whose changes the binlog does not show as those of a table; map a plain table", t, strings.ToLower(found[0][0]))
		case found[0][1] != "InnoDB":
			return work.Refuse("%s is in %s, which has no snapshots; run:\n  ALTER TABLE %s ENGINE = InnoDB;", t, found[0][1], t.Quoted())
		}
		if err := describe(ctx, s.session, t); err != nil {
			return err
		}
	}
	s.watch, err = s.readWatch(ctx, s.session)
	return err
}

func describe(ctx context.Context, session *sqlsource.Session, t *Table) error {
	columns, err := session.Texts(ctx, `SELECT column_name, data_type, character_set_name, collation_name, column_key, generation_expression
		FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`, t.Database, t.Name)
	if err != nil {
		return err
	}
	leading, err := session.Texts(ctx, `SELECT column_name FROM information_schema.statistics
		WHERE table_schema = ? AND table_name = ? AND seq_in_index = 1`, t.Database, t.Name)
	if err != nil {
		return err
	}
	t.Layout, t.details = &Layout{}, map[string]detail{}
	var names []string
	for i, c := range columns {
		t.details[strings.ToLower(c[0])] = detail{c[1], c[2], c[3], slices.Contains(slices.Concat(leading...), c[0]), c[4] == "UNI", c[5] != ""}
		if names = append(names, c[0]); c[4] == "PRI" {
			t.Layout.Key = append(t.Layout.Key, i)
		}
	}
	for _, name := range t.Used {
		if _, ok := t.details[strings.ToLower(name)]; !ok {
			return work.Refuse("%s has no column %q, which the job maps; it has %s", t, name, strings.Join(names, ", "))
		}
	}
	return session.Rows(ctx, t.Select(names)+" LIMIT 0", nil, func(columns []sqlsource.Column) error {
		t.Layout.Columns = columns
		return nil
	}, nil)
}

// Select is the query for some columns of all rows.
func (t *Table) Select(columns []string) string {
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = sqlsource.Quote(name)
	}
	return "SELECT " + cmp.Or(strings.Join(quoted, ", "), "1") + " FROM " + t.Quoted()
}

// Lock takes a lock of the server's, on a connection of its own. It waits a little for one whose holder is just ending.
// The server frees it within half a minute if this machine is lost. Unlock is nil if another holds it.
func (s *Source) Lock(ctx context.Context, name string) (unlock func(), err error) {
	session, err := s.server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	var got [][]string
	if err = session.Exec(ctx, "SET SESSION wait_timeout = 30"); err == nil {
		got, err = session.Texts(ctx, "SELECT GET_LOCK(?, 3)", name)
	}
	if err != nil || got[0][0] != "1" {
		session.Close()
		return nil, s.explain(err)
	}
	ctx, stop := context.WithCancel(ctx)
	var keeper sync.WaitGroup
	keeper.Go(func() {
		for session.Exec(ctx, "DO 1") == nil {
			select {
			case <-time.After(5 * time.Second):
			case <-ctx.Done():
			}
		}
	})
	return func() {
		stop()
		keeper.Wait()
		session.Close()
	}, nil
}
