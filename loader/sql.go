package loader

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"

	"jgload/internal/client/gremlin"
	"jgload/internal/graph/ledger"
	"jgload/internal/source/sqlsource"
	"jgload/internal/work"
)

// sqlInput is an input that is copied from MySQL, and then treated as the copy of a pipe is.
type sqlInput struct {
	sqlsource.Source
	input *Input
	// key names its watermark in the ledger, and its copy in the job's folder. With another server or mapping, the rows
	// that were taken before would count for nothing.
	key string

	// The rest is for a source with a watermark.
	start, end  json.RawMessage // its entries in the ledger, or nil
	since       string          // the value at the start
	hasNews     bool            // for the graph or for the ledger
	updated     *os.File        // nil unless rows have changed and kept their edges
	receipts    *os.File
	receiptBlob ledger.Blob
}

// copySQL returns the job's inputs, with a copy for each SQL source.
func (j *job) copySQL(ctx context.Context) ([]Input, error) {
	inputs := slices.Clone(j.opt.Inputs)
	if !slices.ContainsFunc(inputs, func(in Input) bool { return in.SQL != nil }) {
		return inputs, nil
	}
	server, err := sqlsource.ParseDSN(j.opt.MySQL)
	if err != nil {
		return nil, err
	}
	for i := range inputs {
		if in := &inputs[i]; in.SQL != nil {
			if in.Mapping == nil || (in.SQL.Table == "") == (in.SQL.Query == "") {
				return nil, work.Refuse("an SQL source needs a mapping, and either a table or a query")
			} else if err := in.Mapping.Validate(); err != nil {
				return nil, work.Refuse("an SQL source: %v", err)
			}
			in.Path = "mysql://" + server.Database() + "/" + cmp.Or(in.SQL.Table, "query-"+digestOf(in.SQL.Query)[:6])
			j.sql = append(j.sql, &sqlInput{
				input: in, key: digestOf(server.Address(), in.Path, in.SQL, in.Mapping),
				Source: sqlsource.Source{SQL: *in.SQL, Name: in.Path, Columns: in.Mapping.UsedColumns()},
			})
		}
	}
	g, err := j.openForWatermarks(ctx)
	if err != nil {
		return nil, err
	} else if g != nil {
		defer g.close()
	}
	if g == nil || !j.consultLedger(g.ledger) {
		err = j.takeSnapshot(ctx, server, g)
	}
	return append(inputs, j.updatedInputs()...), err
}

// openForWatermarks returns nil if all rows are to be read.
func (j *job) openForWatermarks(ctx context.Context) (*graph, error) {
	if j.offline || j.allRows {
		return nil, nil
	}
	g, err := j.opt.openToRead(ctx, func(string) {})
	if errors.Is(err, gremlin.ErrNoServer) && j.opt.DryRun && j.declared != nil {
		return nil, nil
	}
	return g, err
}

// consultLedger finds where each source starts, and takes up an unfinished job's copies if it has one of each.
func (j *job) consultLedger(l *ledger.Ledger) (resumed bool) {
	unfinished := unfinishedJob(l)
	var kept []pipeCopy
	for _, s := range j.sql {
		s.start = lastMark(l, s.key)
		if file := openKept(unfinished, s.keptName()); file != nil {
			kept = append(kept, pipeCopy{path: s.Name, name: s.keptName(), file: file, kept: true})
		}
	}
	if len(kept) < len(j.sql) {
		for _, c := range kept {
			c.file.Close()
		}
		return false
	}
	for i, s := range j.sql {
		s.input.Content, s.end = kept[i].file, unfinished.Watermarks[s.key]
		s.updated = openKept(unfinished, s.updatedName())
		if s.updated != nil {
			kept = append(kept, pipeCopy{path: s.Name, name: s.updatedName(), file: s.updated, kept: true})
		}
	}
	j.pipes = append(j.pipes, kept...)
	j.notice("the job " + unfinished.ID + " is unfinished, so its copy of the rows is read, and MySQL is not")
	return true
}

func (s *sqlInput) keptName() string    { return "sql-" + s.key }
func (s *sqlInput) updatedName() string { return "updated-" + s.key }

func (j *job) takeSnapshot(ctx context.Context, server sqlsource.Server, g *graph) error {
	j.begin(Progress{Phase: "query"})
	defer j.begin(Progress{Phase: "inspect"})
	snapshot, err := server.Connect(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if err := snapshot.Begin(ctx); err != nil {
		return sqlsource.Explain("MySQL at "+server.Address(), err)
	}
	j.noNewRows = len(j.sql) == len(j.opt.Inputs)
	for _, s := range j.sql {
		tables, err := snapshot.Unprotected(ctx, s.Source)
		if err != nil {
			return err
		}
		for _, table := range tables {
			j.notice(fmt.Sprintf("%s: %s is not in InnoDB, so it is read as it is now, outside the snapshot", s.Name, table))
		}
		copied, err := j.copyRows(ctx, snapshot, g, s)
		if err != nil {
			return err
		}
		j.noNewRows = j.noNewRows && s.end != nil && !s.hasNews
		j.notice(s.describe(copied))
	}
	return nil
}

func (j *job) copyRows(ctx context.Context, snapshot *sqlsource.Session, g *graph, s *sqlInput) (_ sqlsource.Copied, err error) {
	if s.Watermark != "" {
		return j.copyNewRows(ctx, snapshot, g, s)
	}
	s.input.Content, err = j.newCopy(s.Name, s.keptName())
	if err != nil {
		return sqlsource.Copied{}, err
	}
	return snapshot.Copy(ctx, s.Source, s.input.Content)
}

// dropCopy gives up a copy that has turned out to hold nothing.
func (j *job) dropCopy(file *os.File) {
	j.pipes = slices.DeleteFunc(j.pipes, func(p pipeCopy) bool { return p.file == file })
	os.Remove(file.Name())
	file.Close()
}

func (s *sqlInput) describe(copied sqlsource.Copied) string {
	text := fmt.Sprintf("%s: %s rows", s.Name, humanize.Comma(copied.Rows))
	if s.since != "" {
		text += fmt.Sprintf(" are new since %s %s", s.Watermark, s.since)
	}
	if s.Query != "" {
		text += fmt.Sprintf(", from %.60q", s.Query)
	}
	if copied.BadDates > 0 {
		text += fmt.Sprintf("; %s zero or impossible dates count as NULL", humanize.Comma(copied.BadDates))
	}
	return text
}
