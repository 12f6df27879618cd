package loader

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/report"
	"jgload/internal/stage/census"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// findings is what a job gathers only for its report.
type findings struct {
	census   *census.Census
	totals   *report.Totals // nil, as is shape, unless the job got that far
	shape    *report.Shape
	problems []rejects.Problem
	earlier  string // the id of the unfinished job that this command found
}

// loadAndReport is Load with a report, which is written however the job ends.
func loadAndReport(ctx context.Context, opt Options) (*Result, error) {
	if err := checkReportFile(opt.ReportFile); err != nil {
		return nil, err
	}
	page := &report.Page{Began: time.Now(), Graph: opt.Graph}
	show := opt.Progress
	opt.Progress = func(p Progress) {
		page.Timeline.Note(p.Phase, p.Bytes, time.Since(page.Began), p.Done)
		if show != nil {
			show(p)
		}
	}
	var ran *job
	result, err := runJob(ctx, opt, func(j *job, ctx context.Context) error {
		ran, j.findings = j, &findings{census: census.New(j.space)}
		j.log.CountKinds() // so all input is read, however much of it is bad
		if err := j.run(ctx); err != nil || j.result.State != AlreadyLoaded {
			return err
		}
		return j.recount(ctx)
	})
	if ran == nil {
		return nil, err
	}
	page.Took = time.Since(page.Began)
	ran.describe(page, err, ctx.Err() != nil)
	var html bytes.Buffer
	if failure := cmp.Or(page.Write(&html), writePrivate(opt.ReportFile, html.Bytes())); failure != nil {
		return result, errors.Join(err, fmt.Errorf("--report: %w; the job itself is not affected", failure))
	}
	if result != nil {
		result.ReportFile = opt.ReportFile
	} else {
		ran.notice("report: " + opt.ReportFile)
	}
	return result, err
}

// checkReportFile tries the path now, rather than after hours of loading, and leaves it as it was.
func checkReportFile(path string) error {
	flags := os.O_WRONLY
	if _, err := os.Stat(path); err != nil {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return work.Refuse("--report: %v; choose a file in a folder that you can write to", err)
	}
	if file.Close(); flags&os.O_CREATE != 0 {
		return os.Remove(path)
	}
	return nil
}

// matched is the key map's way to tell the census of stored vertices, if there is one.
func (f *findings) matched() func(lane int, ref keymap.Ref, label uint32, slot int, key []byte) {
	if f == nil {
		return nil
	}
	return f.census.AddStored
}

// takeCensus counts the job as resolved, before any engine has it. It also stops a job that was read to its end only
// for the report's sake.
func (j *job) takeCensus(ctx context.Context) (err error) {
	f := j.findings
	if f == nil {
		return nil
	}
	if j.entry.State != "" {
		f.earlier = j.entry.ID
	}
	j.begin(Progress{Phase: "census", Total: census.Steps(j.keys, j.edges)})
	if f.problems, err = j.log.Excerpts(ctx, j.mapping.Files); err != nil {
		return err
	}
	if f.shape, err = f.census.Take(ctx, j.mapping, j.keys, j.edges); err != nil {
		return err
	}
	f.totals = &report.Totals{Vertices: report.Counts(j.result.Vertices), Edges: report.Counts(j.result.Edges), Updates: j.result.Updates}
	if j.log.TooMany() && !j.opt.DryRun && j.result.State != AlreadyLoaded {
		return j.failOnRejects(ctx)
	}
	return nil
}

// recount takes the census of a finished job. Resolved as if it were resumed, the job sees the graph as it first did,
// unless that has changed since; then its totals differ from the ledger's, and the census is dropped.
func (j *job) recount(ctx context.Context) error {
	j.endTurn()
	result, entry := j.result, *j.ledger.Find(j.result.Job)
	entry.State, j.entry = ledger.Writing, &entry
	j.mark, j.earlier, j.result.State = "", earlierJobs{}, ""
	err := j.runSteps(ctx, j.readAgain, j.match)
	if j.result.State = AlreadyLoaded; err == nil {
		err = j.takeCensus(ctx)
	}
	if err != nil || ledger.Tally(j.result.Vertices) != entry.Vertices || ledger.Tally(j.result.Edges) != entry.Edges {
		j.findings = &findings{}
	}
	j.findings.totals = &report.Totals{Vertices: report.Counts(entry.Vertices), Edges: report.Counts(entry.Edges), Updates: entry.Updates}
	if j.result = result; err != nil && ctx.Err() == nil {
		j.notice("the report has only the job's totals: " + err.Error())
	}
	return context.Cause(ctx)
}
