package binlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	protocol "github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/source/mysql"
)

// Query asks for some columns of the rows that have one of some values in a column, or of all rows if there is no column.
// The answer may have further rows, such as those that MySQL's collation takes for equal.
type Query struct {
	Table   *Table
	Columns []string
	Column  string
	Values  []any
	Limit   int // 0 for none
}

// EachRow takes rows, which are valid during the call.
type EachRow func(*Layout, mysql.Row) error

// View reads the followed tables as they are at one place in the binlog.
//
// MySQL ties a transaction to such a place only under a lock that stops all writers. A view can do without: it begins
// somewhere before its End, and is told of each change up to there. The last change of a row then stands for that row.
type View struct {
	end     Position
	source  *Source
	session *mysql.Session
	// changed has the last change of each row by its primary key. It is nil if the session sees just End.
	changed map[*Table]map[string]*Change
	size    int
}

// maxViewSize bounds the changes that a view waits for.
const maxViewSize = 32 << 20

// Find answers a query with the latest rows, as View.Find does.
func (s *Source) Find(ctx context.Context, q Query, yield EachRow) (isWhole bool, err error) {
	now := View{source: s, session: s.session}
	return now.Find(ctx, q, yield)
}

// Unplaced returns a view of one moment whose place in the binlog is not known.
func (s *Source) Unplaced(ctx context.Context) (*View, error) {
	return s.openView(ctx, func(v *View) error { return v.session.Begin(ctx) })
}

// ViewAfter returns a view whose End is no earlier than a position. The last changes before that tell when the tables show it.
// With exact, MySQL is locked for a moment instead. It fails with ErrViewLost if it is worth trying again.
//
// It reads no table yet. If it did, an ALTER TABLE would wait for it, and the queries that bring the caller to End for that.
func (s *Source) ViewAfter(ctx context.Context, at Position, exact bool, last ...*Change) (*View, error) {
	if s.isMariaDB() {
		return s.openView(ctx, func(v *View) (err error) {
			v.end, err = beginOnMariaDB(ctx, v.session)
			// It sends a transaction just before it shows it.
			if err == nil && at.Anchor.File != "" && !s.Reached(v.end, Position{File: at.Anchor.File, Offset: at.Anchor.Offset + 1}) {
				return ErrViewLost
			}
			return err
		})
	}
	if exact {
		return s.openView(ctx, func(v *View) (err error) {
			v.end, err = s.beginOnMySQL(ctx, v.session)
			if hasCode(err, protocol.ER_LOCK_WAIT_TIMEOUT) {
				return ErrViewLost
			}
			return err
		})
	}
	for _, c := range last {
		if c == nil {
			continue
		}
		if err := s.AwaitVisible(ctx, c); err != nil {
			return nil, err
		}
	}
	return s.openView(ctx, func(v *View) (err error) {
		if err := v.session.Begin(ctx); err != nil {
			return err
		}
		v.changed = map[*Table]map[string]*Change{}
		v.end, err = s.endOfFile(ctx)
		return err
	})
}

func (s *Source) openView(ctx context.Context, begin func(*View) error) (*View, error) {
	session, err := s.server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	v := &View{source: s, session: session}
	if err := begin(v); err != nil {
		v.Close()
		return nil, s.explain(err)
	}
	return v, nil
}

// Close ends the view's transaction, and with it the locks that hold an ALTER TABLE back. It may be called again.
func (v *View) Close() { v.session.Close() }

// IsExact reports whether the view shows even the changes before End that are Hidden. Otherwise it is sure to show only
// those before it began.
func (v *View) IsExact() bool { return v.changed == nil }

// End is the view's place in the binlog.
func (v *View) End() Position { return v.end }

// Copy writes a table as Parquet. The view must have been told of no change.
func (v *View) Copy(ctx context.Context, source mysql.Source, to io.Writer) (rows int64, err error) {
	copied, err := v.session.Copy(ctx, source, to)
	return copied.Rows, err
}

// lacksPlainKey reports whether the table has no primary key that a query and the binlog are sure to spell alike.
func (t *Table) lacksPlainKey() bool {
	isOdd := func(place int) bool {
		return slices.Contains([]string{"FLOAT", "DOUBLE", "DECIMAL", "BIT", "YEAR"}, t.Layout.Columns[place].Type)
	}
	return len(t.Layout.Key) == 0 || slices.ContainsFunc(t.Layout.Key, isOdd)
}

func (l *Layout) keyNames() (names []string) {
	for _, place := range l.Key {
		names = append(names, l.Columns[place].Name)
	}
	return names
}

func keyOf(row mysql.Row, layout *Layout, names []string) string {
	var key strings.Builder
	for _, name := range names {
		cell := row[mysql.Find(layout.Columns, name)]
		fmt.Fprintf(&key, "%d:%s", len(cell), cell)
	}
	return key.String()
}

// ErrViewLost says that a view cannot be brought to its End, and that another may.
var ErrViewLost = errors.New("the tables cannot be read at a known place in the binlog just now")

// errKeyChanged says that the tables must be described again.
var errKeyChanged = errors.New("a table's primary key has changed")

// Note tells the view of the next changes, from where the caller was as it began.
func (v *View) Note(changes []Change) error {
	for _, c := range changes {
		v.size += c.Size()
		if v.size > maxViewSize {
			return ErrViewLost
		}
		if v.changed == nil {
			continue
		}
		if c.Table.lacksPlainKey() {
			return ErrViewLost
		}
		names := c.Table.Layout.keyNames()
		isNew := func(name string) bool { return !containsName(names, name) }
		if key := c.Layout.keyNames(); len(key) != len(names) || slices.ContainsFunc(key, isNew) {
			return errKeyChanged
		}
		if v.changed[c.Table] == nil {
			v.changed[c.Table] = map[string]*Change{}
		}
		if c.Before != nil {
			v.changed[c.Table][keyOf(c.Before, c.Layout, names)] = nil
		}
		if c.After != nil {
			v.changed[c.Table][keyOf(c.After, c.Layout, names)] = &c
		}
	}
	return nil
}

// Find yields the answer to a query, and reports whether that is whole.
func (v *View) Find(ctx context.Context, q Query, yield EachRow) (isWhole bool, err error) {
	changed := v.changed[q.Table]
	var key []string
	if len(changed) > 0 {
		key = q.Table.Layout.keyNames()
		q.Columns = slices.Concat(q.Columns, key)
	}
	layout := &Layout{}
	count := 0
	begin := func(columns []mysql.Column) error {
		layout.Columns = columns
		return nil
	}
	text, args := q.statement()
	err = v.session.Rows(ctx, text, args, begin, func(row mysql.Row) error {
		count++
		if _, isReplaced := changed[keyOf(row, layout, key)]; isReplaced {
			return nil
		}
		return yield(layout, row)
	})
	if err != nil {
		return false, v.source.explain(err)
	}
	for _, c := range changed {
		if c == nil {
			continue
		}
		if err := yield(c.Layout, c.After); err != nil {
			return false, err
		}
	}
	return q.Limit == 0 || count < q.Limit, nil
}

func (q Query) statement() (text string, args []any) {
	text = q.Table.selectAll(q.Columns)
	if q.Column != "" {
		parameters := slices.Repeat([]string{q.Table.parameter(q.Column)}, len(q.Values))
		text += " WHERE " + mysql.Quote(q.Column) + " IN (" + strings.Join(parameters, ", ") + ")"
		args = q.Values
	}
	if q.Limit > 0 {
		text += fmt.Sprint(" LIMIT ", q.Limit)
	}
	return text, args
}
