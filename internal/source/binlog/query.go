package binlog

import (
	"context"
	"fmt"
	"strings"

	"jgload/internal/source/mysql"
)

// parameter stands for a value that is compared with a column. Text from another column may not fit its character set.
func (t *Table) parameter(column string) string {
	if d := t.detail(column); d.Charset != "" {
		return fmt.Sprintf("CONVERT(? USING %s) COLLATE %s", mysql.Quote(d.Charset), mysql.Quote(d.Collation))
	}
	return "?"
}

// AwaitVisible returns once queries see a change, and so all before it. The binlog is sent before the tables show a
// commit, but its rows stay locked until they do.
func (s *Source) AwaitVisible(ctx context.Context, c *Change) error {
	row, places := c.Row(), c.Layout.Key
	for i := 0; len(places) == 0 && i < len(row); i++ {
		if row[i] != nil {
			places = []int{i}
		}
	}
	conditions := []string{"TRUE"}
	var args []any
	for _, i := range places {
		column := c.Layout.Columns[i]
		if _, exists := c.Table.Details[strings.ToLower(column.Name)]; exists {
			conditions = append(conditions, mysql.Quote(column.Name)+" = "+c.Table.parameter(column.Name))
			args = append(args, column.Argument(row[i]))
		}
	}
	if err := s.session.Exec(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"); err != nil {
		return s.explain(err)
	}
	_, err := s.session.Texts(ctx, c.Table.selectAll(nil)+" WHERE "+strings.Join(conditions, " AND ")+" LIMIT 1 LOCK IN SHARE MODE", args...)
	return s.explain(err)
}
