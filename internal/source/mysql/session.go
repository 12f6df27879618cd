// Package mysql copies tables and queries from one snapshot of MySQL to Parquet, which the parsers read.
package mysql

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"jgload/internal/work"
)

// Server is a database and a login.
type Server struct{ config *driver.Config }

// ParseDSN quotes nothing of a bad DSN, as any part of it may be the password.
func ParseDSN(dsn string) (_ Server, err error) {
	const form = "USER:PASSWORD@tcp(HOST:PORT)/DATABASE"
	if dsn == "" {
		return Server{}, work.Refuse("a source has sql or table, so give --mysql or JGLOAD_MYSQL as %s", form)
	}
	malformed := work.Refuse("--mysql is malformed; expected %s, with any of go-sql-driver's parameters after a ?", form)
	defer func() {
		if recover() != nil { // the driver's answer to a retired parameter
			err = malformed
		}
	}()
	c, err := driver.ParseDSN(dsn)
	if err != nil || !slices.Contains([]string{"tcp", "tcp4", "tcp6", "unix"}, c.Net) {
		return Server{}, malformed
	}
	c.ParseTime = false
	c.MultiStatements = false
	c.Logger = &driver.NopLogger{}
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	c.ColumnsWithAlias = false
	// As MySQL's own client does, encrypt if the server can. Its certificate is usually one that it made itself.
	if c.TLSConfig == "" && c.Net != "unix" {
		c.TLS = &tls.Config{InsecureSkipVerify: true}
		c.AllowFallbackToPlaintext = true
	}
	return Server{c}, nil
}

// Address and Database hold no secret.
func (s Server) Address() string  { return s.config.Addr }
func (s Server) Database() string { return s.config.DBName }

// Config is for a client that is not the driver. It holds the password.
func (s Server) Config() *driver.Config { return s.config }

// Session is one connection, in UTF-8 and UTC. It belongs to one goroutine.
type Session struct {
	db   *sql.DB
	conn *sql.Conn
}

// Connect opens a session.
func (s Server) Connect(ctx context.Context) (_ *Session, err error) {
	connector, err := driver.NewConnector(s.config)
	if err != nil {
		return nil, work.Refuse("--mysql: %v", err)
	}
	session := &Session{db: sql.OpenDB(connector)}
	session.conn, err = session.db.Conn(ctx)
	if err == nil {
		err = session.Exec(ctx, "SET NAMES utf8mb4, time_zone = '+00:00'")
	}
	if err != nil {
		session.Close()
		if s.config.AllowFallbackToPlaintext && strings.Contains(err.Error(), "tls: ") {
			return nil, work.Refuse("MySQL at %s offers a TLS that cannot be used (%v); tls=false in the DSN reads in clear text",
				s.Address(), err)
		}
		return nil, Explain("MySQL at "+s.Address(), err)
	}
	return session, nil
}

// Begin makes all later reads those of one snapshot.
func (s *Session) Begin(ctx context.Context) error {
	return s.Exec(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
}

// Exec runs statements until one fails.
func (s *Session) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Texts returns a small result, in which NULL is empty.
func (s *Session) Texts(ctx context.Context, query string, args ...any) (texts [][]string, err error) {
	rows, err := s.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	err = scan(rows, func([]Column) error { return nil }, func(row Row) error {
		texts = append(texts, make([]string, len(row)))
		for i, cell := range row {
			texts[len(texts)-1][i] = string(cell)
		}
		return nil
	})
	return texts, err
}

// Rows streams a result: its columns, then each row, which is valid during the call. An error from either ends the session.
func (s *Session) Rows(ctx context.Context, query string, args []any, begin func([]Column) error, yield func(Row) error) error {
	// Without cancel, closing the rows after a failure would read them all.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Only the protocol of prepared statements gives a FLOAT with all its digits.
	statement, err := s.conn.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer statement.Close()
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	err = scan(rows, begin, yield)
	if err != nil {
		cancel()
	}
	return err
}

func scan(rows *sql.Rows, begin func([]Column) error, yield func(Row) error) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	columns := make([]Column, len(types))
	cells := make(Row, len(types))
	targets := make([]any, len(types))
	for i, t := range types {
		columns[i] = Column{Name: t.Name(), Type: t.DatabaseTypeName()}
		cells[i] = sql.RawBytes{}
		targets[i] = &cells[i]
		if digits, _, _ := t.DecimalSize(); strings.Contains(columns[i].Type, "TIME") {
			columns[i].Digits = int(digits)
		}
	}
	if err := begin(columns); err != nil {
		return err
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := yield(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Close ends the session, with its snapshot and its locks.
func (s *Session) Close() {
	if s.conn != nil {
		s.conn.Close()
	}
	s.db.Close()
}

// Explain makes a Refusal of an error that another try would meet again, going by the class of its SQLSTATE.
func Explain(what string, err error) error {
	finalClasses := []string{"21", "22", "25", "28", "3D", "42"}
	if e, ok := errors.AsType[*driver.MySQLError](err); ok && slices.Contains(finalClasses, string(e.SQLState[:2])) {
		return work.Refuse("%s: %v", what, err)
	}
	return fmt.Errorf("%s: %w", what, err)
}

// Unprotected returns the tables that a source names and that the snapshot does not cover, each with its engine.
func (s *Session) Unprotected(ctx context.Context, source Source) (tables []string, err error) {
	rows, err := s.conn.QueryContext(ctx, `SELECT table_schema, table_schema <=> DATABASE(), table_name, engine FROM information_schema.tables
		WHERE engine <> 'InnoDB' AND table_schema NOT IN ('mysql', 'information_schema', 'performance_schema')`)
	if err != nil {
		return nil, Explain("listing MySQL's tables", err)
	}
	defer rows.Close()
	named := func(name string) bool {
		return regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(name) + `($|\W)`).MatchString(source.Table + source.Query)
	}
	for rows.Next() {
		var database, table, engine string
		var current bool
		if err := rows.Scan(&database, &current, &table, &engine); err != nil {
			return nil, err
		}
		if named(table) && (current || named(database)) {
			tables = append(tables, fmt.Sprintf("%s.%s (%s)", database, table, engine))
		}
	}
	return tables, rows.Err()
}

// Quote makes an identifier of any text.
func Quote(identifier string) string { return "`" + strings.ReplaceAll(identifier, "`", "``") + "`" }
