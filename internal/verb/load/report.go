package load

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"jgload/internal/job"
	"jgload/internal/report"
	"jgload/internal/step"
	"jgload/internal/step/reportfile"
	"jgload/internal/work"
)

// runAndReport is Run with a report, which is written however the job ends.
func runAndReport(ctx context.Context, opt Options, shard *step.Shard) (*Result, error) {
	if err := checkReportFile(opt); err != nil {
		return nil, err
	}
	page := &report.Page{Began: time.Now(), Graph: opt.GraphName}
	resources := opt.Resources
	resources.Progress = func(p job.Progress) {
		page.Timeline.Note(p.Phase, p.Bytes, time.Since(page.Began), p.Done)
		if opt.Resources.Progress != nil {
			opt.Resources.Progress(p)
		}
	}
	var found *findings
	result, err := do(ctx, resources, func(ctx context.Context, run *job.Run) (Result, error) {
		found = &findings{}
		return load(ctx, run, opt, shard, found)
	})
	if found == nil {
		return nil, err
	}
	page.Took = time.Since(page.Began)
	ending{opt: opt, result: result, found: found, failure: err, interrupted: ctx.Err() != nil}.describe(page)
	if failure := reportfile.Write(opt.ReportFile, page); failure != nil {
		kept, _ := result.unlessFailed(err)
		return kept, errors.Join(err, fmt.Errorf("--report: %w; the job itself is not affected", failure))
	}
	result.ReportFile = opt.ReportFile
	kept, err := result.unlessFailed(err)
	if kept == nil && opt.Resources.Notice != nil {
		opt.Resources.Notice("report: " + opt.ReportFile)
	}
	return kept, err
}

func checkReportFile(opt Options) error {
	path := opt.ReportFile
	if opt.Input.RejectsFile != "" && isSamePath(opt.Input.RejectsFile, path) {
		return work.Refuse("--rejects and --report both name %s", path)
	}
	return reportfile.Check(path)
}

func isSamePath(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// ending is how a load ended.
type ending struct {
	opt         Options
	result      Result
	found       *findings
	failure     error
	interrupted bool
}

func (e ending) describe(page *report.Page) {
	counted := e.found.counted
	page.Job = e.result.Job
	page.Engine = string(e.result.Engine)
	page.Inputs = e.found.inputs
	page.Totals = e.found.totals
	page.Shape = counted.shape
	page.Outcome, page.Scope = e.outcome()
	if e.failure != nil && !e.interrupted {
		page.Error = e.failure.Error()
	}
	page.RejectsFile = e.result.RejectsFile
	if counted.shape != nil && counted.hasTooMany && e.failure != nil {
		page.RejectsFile = e.opt.Input.RejectsFile
	}
	for _, problem := range counted.problems {
		cause := report.Cause{Kind: problem.Kind, Count: problem.Count}
		for _, example := range problem.Examples {
			cause.Examples = append(cause.Examples, report.Reject(example))
		}
		page.Causes = append(page.Causes, cause)
	}
}

// outcome says in a few words how the job ended, and in sentences what the page's figures therefore cover.
func (e ending) outcome() (outcome string, scope []string) {
	const wouldCreate = "The figures are what the good records would create."
	const finished = "An earlier command finished this job, and this one wrote nothing. "
	state := e.result.State
	isCounted := e.found.counted.shape != nil
	switch {
	case state == AlreadyLoaded && !isCounted:
		return "Already loaded", []string{finished + "The totals are what the job did then. Its other figures could not be counted again, " +
			"as happens when the vertices and edges that it built on have changed."}
	case state == AlreadyLoaded:
		return "Already loaded", []string{finished + "The figures are what the job did then, and the throughput is only this command's."}
	case state == NoNewRows:
		return "No new rows", []string{"The sources have no rows beyond their watermarks, so there was nothing to load."}
	case !isCounted && e.interrupted:
		return "Interrupted", []string{"The command was stopped before the input was checked, so there are no figures. It wrote no data."}
	case !isCounted:
		return "Failed", []string{"The command failed before the input was checked, so there are no figures. It wrote no data."}
	case e.found.isOffline:
		return "Dry run", []string{
			"Nothing was written. " + wouldCreate,
			"No server answered, so the input was checked against the schema file and an empty graph.",
		}
	case e.opt.DryRun:
		return "Dry run", []string{"Nothing was written. " + wouldCreate}
	case e.found.counted.hasTooMany:
		return "Too many bad records", []string{"Nothing was written. All input was read, so every bad record is counted. " + wouldCreate}
	}
	outcome, scope = e.outcomeOfWriting()
	switch {
	case e.found.isShard:
		const format = "This is shard %d/%d. The figures cover the whole job, and the throughput only this shard."
		scope = append(scope, fmt.Sprintf(format, e.opt.Shard, e.opt.Shards))
	case e.result.Job != "" && e.result.Job == e.found.counted.unfinished:
		scope = append(scope, "This command resumed the job. The figures cover the whole job, and the throughput only this command.")
	}
	return outcome, scope
}

func (e ending) outcomeOfWriting() (outcome string, scope []string) {
	const unfinished = "The job is unfinished. The figures are what it creates in all; the graph may hold only part of that, or none."
	switch {
	case e.failure != nil && e.interrupted:
		return "Interrupted", []string{unfinished}
	case e.failure != nil:
		return "Failed", []string{unfinished}
	case e.result.State == Undelivered:
		return "Not yet delivered", []string{"The job's SSTables wait in " + e.result.WaitingIn + ". The figures are what they hold."}
	case e.result.State == ShardDone:
		return "Shard done", []string{"Unfinished shards: " + strings.Trim(fmt.Sprint(e.result.ShardsLeft), "[]") + "."}
	}
	return "Loaded", nil
}
