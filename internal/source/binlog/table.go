package binlog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"jgload/internal/source/mysql"
	"jgload/internal/work"
)

// Table is a table that is followed, as it is now.
type Table struct {
	Database, Name string
	// Used names the columns that must be there. With All, the others are wanted too.
	Used []string
	All  bool

	Layout  *Layout
	Details map[string]Detail // by the column's name in lower case
}

// Detail is what only the server's catalog says of a column.
type Detail struct {
	DataType, Charset, Collation string
	Indexed, Unique, Generated   bool
}

func (t *Table) detail(column string) Detail { return t.Details[strings.ToLower(column)] }

func (t *Table) String() string { return t.Database + "." + t.Name }

// Quoted is the table's name in SQL.
func (t *Table) Quoted() string { return mysql.Quote(t.Database) + "." + mysql.Quote(t.Name) }

// Indexed reports whether an index starts with the column.
func (t *Table) Indexed(column string) bool { return t.detail(column).Indexed }

// Unique reports whether a unique index has just the column.
func (t *Table) Unique(column string) bool { return t.detail(column).Unique }

// IsWhole reports whether a column holds whole numbers.
func (t *Table) IsWhole(column string) bool {
	return slices.Contains([]string{"tinyint", "smallint", "mediumint", "int", "bigint"}, t.detail(column).DataType)
}

// IsText reports whether a column holds strings of characters.
func (t *Table) IsText(column string) bool { return t.detail(column).Charset != "" }

func (t *Table) uses(column string) bool { return containsName(t.Used, column) }

// UsesGenerated reports whether a mapped column follows from others.
func (t *Table) UsesGenerated() bool {
	return slices.ContainsFunc(t.Used, func(column string) bool { return t.detail(column).Generated })
}

// Layout is the columns that some rows of a table have.
type Layout struct {
	Columns []mysql.Column
	Key     []int // the primary key's columns, if it has one
}

func (s *Source) describeTables(ctx context.Context) (err error) {
	for _, t := range s.Tables {
		found, err := s.session.Texts(ctx, `SELECT table_type, engine FROM information_schema.tables
			WHERE table_schema = ? AND table_name = ?`, t.Database, t.Name)
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			return work.Refuse("there is no table %s, or the login lacks SELECT on it", t)
		case found[0][0] == "SYSTEM VERSIONED":
			return work.Refuse("%s is system-versioned, so the binlog shows its history as rows; sync follows only plain tables", t)
		case found[0][0] != "BASE TABLE":
			return work.Refuse("%s is a %s, whose changes the binlog does not show as those of a table; map a plain table",
				t, strings.ToLower(found[0][0]))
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

// describe first reads the table in a transaction. That holds any ALTER TABLE back, so that all answers fit one definition.
func describe(ctx context.Context, session *mysql.Session, t *Table) error {
	if err := session.Exec(ctx, "START TRANSACTION READ ONLY"); err != nil {
		return err
	}
	_, err := session.Texts(ctx, t.selectAll(nil)+" LIMIT 0")
	if err == nil {
		err = readLayout(ctx, session, t)
	}
	ended := session.Exec(ctx, "COMMIT AND NO CHAIN NO RELEASE")
	return cmp.Or(err, ended)
}

func readLayout(ctx context.Context, session *mysql.Session, t *Table) error {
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
	t.Layout = &Layout{}
	t.Details = map[string]Detail{}
	var names []string
	for i, c := range columns {
		t.Details[strings.ToLower(c[0])] = Detail{
			DataType: c[1], Charset: c[2], Collation: c[3],
			Indexed: slices.Contains(slices.Concat(leading...), c[0]), Unique: c[4] == "UNI", Generated: c[5] != "",
		}
		names = append(names, c[0])
		if c[4] == "PRI" {
			t.Layout.Key = append(t.Layout.Key, i)
		}
	}
	for _, name := range t.Used {
		if _, ok := t.Details[strings.ToLower(name)]; !ok {
			return work.Refuse("%s has no column %q, which the job maps; it has %s", t, name, strings.Join(names, ", "))
		}
	}
	return session.Rows(ctx, t.selectAll(names)+" LIMIT 0", nil, func(columns []mysql.Column) error {
		t.Layout.Columns = columns
		return nil
	}, nil)
}

// selectAll is the query for some columns of all rows.
func (t *Table) selectAll(columns []string) string {
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = mysql.Quote(name)
	}
	return "SELECT " + cmp.Or(strings.Join(quoted, ", "), "1") + " FROM " + t.Quoted()
}
