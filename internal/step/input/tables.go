package input

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/source/mysql"
	"jgload/internal/work"
	"jgload/parsers"
)

// table is an input that is copied from MySQL, and then treated as the copy of a pipe is.
type table struct {
	mysql.Source
	input *parsers.Input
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

func newTable(server mysql.Server, in *parsers.Input) (*table, error) {
	if in.Mapping == nil || (in.SQL.Table == "") == (in.SQL.Query == "") {
		return nil, work.Refuse("an SQL source needs a mapping, and either a table or a query")
	}
	if err := in.Mapping.ValidateSQL(); err != nil {
		return nil, work.Refuse("an SQL source: %v", err)
	}
	in.Path = ledger.TablePath(server.Database(), cmp.Or(in.SQL.Table, "query-"+job.Digest(in.SQL.Query)[:6]))
	return &table{
		Source: mysql.Source{SQL: *in.SQL, Name: in.Path, Columns: in.Mapping.UsedColumns()},
		input:  in,
		key:    job.Digest(server.Address(), in.Path, in.SQL, in.Mapping),
	}, nil
}

func (t *table) keptName() string    { return "sql-" + t.key }
func (t *table) updatedName() string { return "updated-" + t.key }

// copyTables returns the job's inputs, with a copy for each SQL source.
func (in *Input) copyTables(ctx context.Context, run *job.Run, history History) ([]parsers.Input, error) {
	inputs := slices.Clone(in.Options.Inputs)
	if !slices.ContainsFunc(inputs, func(given parsers.Input) bool { return given.SQL != nil }) {
		return inputs, nil
	}
	server, err := mysql.ParseDSN(in.Options.MySQL)
	if err != nil {
		return nil, err
	}
	for i := range inputs {
		if inputs[i].SQL == nil {
			continue
		}
		t, err := newTable(server, &inputs[i])
		if err != nil {
			return nil, err
		}
		in.tables = append(in.tables, t)
	}
	g, err := history.open(ctx, in.Declared != nil)
	if err != nil {
		return nil, err
	}
	if g != nil {
		defer g.Close()
		for _, t := range in.tables {
			t.start = lastMark(g.Ledger, t.key)
		}
	}
	if g == nil || !in.takeUpKept(run, g.Ledger.Resumable()) {
		err = in.query(ctx, run, server, g)
	}
	return append(inputs, updatedInputs(in.tables)...), err
}

// open returns nil if all rows are to be read.
func (h History) open(ctx context.Context, hasSchemaFile bool) (*graph.Graph, error) {
	if h.Graph == nil {
		return nil, nil
	}
	g, err := h.Graph.Open(ctx, graph.ToRead, func(string) {})
	if errors.Is(err, graph.ErrNoServer) && h.DryRun && hasSchemaFile {
		return nil, nil
	}
	return g, err
}

// takeUpKept reads an unfinished job's copies in place of MySQL, if it has one of each table.
func (in *Input) takeUpKept(run *job.Run, unfinished *ledger.Job) bool {
	var kept []*os.File
	for _, t := range in.tables {
		if file := openKept(unfinished, t.keptName()); file != nil {
			kept = append(kept, file)
		}
	}
	if len(kept) < len(in.tables) {
		for _, file := range kept {
			file.Close()
		}
		return false
	}
	for i, t := range in.tables {
		t.updated = openKept(unfinished, t.updatedName())
		if t.updated != nil {
			in.copies.addKept(t.Name, t.updatedName(), t.updated)
		}
		t.input.Content = kept[i]
		t.end = unfinished.Watermarks[t.key]
		in.copies.addKept(t.Name, t.keptName(), kept[i])
	}
	run.Notice("the job " + unfinished.ID + " is unfinished, so its copy of the rows is read, and MySQL is not")
	return true
}

// query copies all tables from one snapshot of MySQL. The graph is nil if there is none to ask for watermarks.
func (in *Input) query(ctx context.Context, run *job.Run, server mysql.Server, g *graph.Graph) error {
	run.Begin("query", 0)
	defer run.Begin("inspect", 0)
	snapshot, err := server.Connect(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if err := snapshot.Begin(ctx); err != nil {
		return mysql.Explain("MySQL at "+server.Address(), err)
	}
	in.NoNewRows = len(in.tables) == len(in.Options.Inputs)
	for _, t := range in.tables {
		unprotected, err := snapshot.Unprotected(ctx, t.Source)
		if err != nil {
			return err
		}
		for _, name := range unprotected {
			run.Notice(fmt.Sprintf("%s: %s is not in InnoDB, so it is read as it is now, outside the snapshot", t.Name, name))
		}
		var copied mysql.Copied
		if t.Watermark == "" {
			copied, err = t.copyAllRows(ctx, snapshot, in.copies)
		} else {
			increment := mysql.Increment{Memory: run.Memory / 3, OnExistingEdge: in.Options.OnExistingEdge}
			copied, err = t.copyNewRows(ctx, snapshot, in.copies, g, increment)
		}
		if err != nil {
			return err
		}
		in.NoNewRows = in.NoNewRows && t.end != nil && !t.hasNews
		run.Notice(t.describe(copied))
	}
	return nil
}

func (t *table) copyAllRows(ctx context.Context, snapshot *mysql.Session, copies *copies) (_ mysql.Copied, err error) {
	t.input.Content, err = copies.add(t.Name, t.keptName())
	if err != nil {
		return mysql.Copied{}, err
	}
	return snapshot.Copy(ctx, t.Source, t.input.Content)
}

func (t *table) describe(copied mysql.Copied) string {
	text := fmt.Sprintf("%s: %s rows", t.Name, humanize.Comma(copied.Rows))
	if t.since != "" {
		text += fmt.Sprintf(" are new since %s %s", t.Watermark, t.since)
	}
	if t.Query != "" {
		text += fmt.Sprintf(", from %.60q", t.Query)
	}
	if copied.BadDates > 0 {
		text += fmt.Sprintf("; %s zero or impossible dates count as NULL", humanize.Comma(copied.BadDates))
	}
	return text
}
