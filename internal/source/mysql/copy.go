package mysql

import (
	"context"
	"fmt"
	"io"
	"strings"

	"jgload/parsers"
)

// Source is the rows and columns to copy.
type Source struct {
	parsers.SQL
	Name    string // for messages
	Columns []string
}

// Copied is the outcome of a copy.
type Copied struct {
	Rows     int64
	BadDates int64 // zero or impossible, and so left out
}

// relation closes a query on a new line, as it may end with a comment.
func (s Source) relation() string {
	if s.Table == "" {
		return "(" + strings.TrimRight(s.Query, "; \t\r\n") + "\n) AS source"
	}
	if database, table, ok := strings.Cut(s.Table, "."); ok {
		return Quote(database) + "." + Quote(table)
	}
	return Quote(s.Table)
}

func (s Source) selects(columns []string) string {
	var names []string
	for _, name := range columns {
		names = append(names, Quote(name))
	}
	return "SELECT " + strings.Join(names, ", ") + " FROM " + s.relation()
}

func (s Source) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case s.Query != "":
		return Explain(fmt.Sprintf("%s (%.60s)", s.Name, strings.Join(strings.Fields(s.Query), " ")), err)
	}
	return Explain(s.Name, err)
}

// Copy streams all of a source's rows into a Parquet file.
func (s *Session) Copy(ctx context.Context, source Source, to io.Writer) (copied Copied, err error) {
	var out *ParquetWriter
	err = s.Rows(ctx, source.selects(source.Columns), nil, func(columns []Column) error {
		out = NewParquetWriter(to, source.Columns, columns)
		return nil
	}, func(row Row) error {
		copied.Rows++
		return out.Add(row)
	})
	if err != nil {
		return copied, source.explain(err)
	}
	copied.BadDates = out.badDates
	return copied, source.explain(out.Close())
}
