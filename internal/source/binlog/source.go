// Package binlog follows tables of MySQL or MariaDB: it checks the server, takes a snapshot at a known place in the binlog,
// and turns the binlog from there into changes, whose rows have the text that a query would give.
//
// Some changes leave no rows in the binlog: those of a cascading foreign key, and of some statements. Follow reports them as
// Hidden, and a View then shows what the rows have become.
//
// A Source belongs to one goroutine, but Follow may run beside its other methods.
package binlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	driver "github.com/go-sql-driver/mysql"

	protocol "github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/source/mysql"
	"jgload/internal/work"
)

// Stop is the error of a binlog that cannot be followed further.
type Stop struct{ Reason string }

func (s *Stop) Error() string { return s.Reason }

// Resnapshot is the advice for most reasons to stop.
const Resnapshot = "run the command once with --resnapshot, which makes the graph match the tables again"

func stopf(format string, args ...any) error {
	return &Stop{fmt.Sprintf(format, args...) + "; " + Resnapshot}
}

// Source is a server whose settings are fit, with the tables to follow.
type Source struct {
	Tables []*Table

	server   mysql.Server
	session  *mysql.Session
	settings map[string]string
	flavor   string
	identity Identity
	watch    *watch // as it was at the start
}

// Identity tells servers apart. ID is the one in GTIDs, which many MariaDB servers share. Home differs between those, and
// may change when one is moved.
type Identity struct{ ID, Home string }

func (s *Source) Identity() Identity { return s.identity }

func (s *Source) isMariaDB() bool { return s.flavor == protocol.MariaDBFlavor }

// Open connects, checks the settings, and completes the tables.
func Open(ctx context.Context, server mysql.Server, tables []*Table) (_ *Source, err error) {
	s := &Source{server: server, Tables: tables, flavor: protocol.MySQLFlavor}
	s.session, err = server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{s.readSettings, s.checkSettings, s.describeTables} {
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
	return mysql.Explain("MySQL at "+s.server.Address(), err)
}

func hasCode(err error, codes ...uint16) bool {
	if e, ok := errors.AsType[*protocol.MyError](err); ok {
		return slices.Contains(codes, e.Code)
	}
	e, ok := errors.AsType[*driver.MySQLError](err)
	return ok && slices.Contains(codes, e.Number)
}

// needsGrant turns the lack of a privilege into the statement that gives it.
func (s *Source) needsGrant(err error, purpose, privileges string) error {
	if !hasCode(err, protocol.ER_SPECIFIC_ACCESS_DENIED_ERROR, protocol.ER_DBACCESS_DENIED_ERROR, protocol.ER_ACCESS_DENIED_ERROR) {
		return err
	}
	return work.Refuse("the login may not %s; as an administrator, run:\n  GRANT %s ON *.* TO %s;", purpose, privileges, s.settings["login"])
}

// Lock takes a lock of the server's, on a connection of its own. It waits a little for one whose holder is just ending.
// The server frees it within half a minute if this machine is lost. Unlock is nil if another holds it.
func (s *Source) Lock(ctx context.Context, name string) (unlock func(), err error) {
	session, err := s.server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	var got [][]string
	err = session.Exec(ctx, "SET SESSION wait_timeout = 30")
	if err == nil {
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
