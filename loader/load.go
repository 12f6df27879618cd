// Package loader runs a job: it reads graph files and writes them to JanusGraph's tables in Cassandra.
//
// All input is read and checked before the first write. Every cell, id and timestamp then follows from the input and
// from the job's entry in the graph's ledger, so running the same job again writes what the graph lacks of it, and no more.
package loader

import (
	"context"
	"os"
	"sync"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
	"jgload/schema"
)

// job is one run of Load. Each step fills the fields under its name.
type job struct {
	opt Options
	*reporter
	space *work.Space
	log   *rejects.Log
	// background runs what overlaps the steps, and is waited for at the end.
	background sync.WaitGroup
	result     Result
	restoring  string    // the fingerprint, if the job is a restore
	findings   *findings // nil unless there is to be a report

	// prepare
	*graph
	whyServer   string // why the graph is reached through its server alone, if the options did not ask for that
	offline     bool   // the graph is only a catalog
	pipes       []pipeCopy
	sql         []*sqlInput
	allRows     bool // watermarks are ignored
	noNewRows   bool
	declared    *schema.Schema
	mapping     *mapping.Mapping
	edgeKey     int // its slot, or 0
	route       *route
	ledgerReady func() error

	// read
	spool *scan.Spool

	// identify
	entry   *ledger.Job // new, or as an earlier command left it
	earlier earlierJobs
	endTurn func() // lets the next shard identify the job

	// resolve
	mark       string // see isUndisturbed
	found      storedKeys
	earlyClaim func() error
	keys       *keymap.Map
	edges      *edges.Set
}

// Load runs a job. Its error is a *parsers.Error for bad input; a *Refusal, *parsers.UsageError, *schema.FileError or
// *schema.ConflictError if the job cannot run as asked; and after any other, the same call resumes the job.
// Bad records within Options.MaxErrors are no error: the Result counts them.
// A dry run that finds too many returns its Result with the error.
func Load(ctx context.Context, opt Options) (*Result, error) {
	if len(opt.Inputs) == 0 {
		return nil, errNoInput
	} else if opt.ReportFile != "" {
		return loadAndReport(ctx, opt)
	}
	return runJob(ctx, opt, (*job).run)
}

// runJob sets a job up, runs steps on it, and frees what it held.
func runJob(ctx context.Context, opt Options, run func(*job, context.Context) error) (*Result, error) {
	began := time.Now()
	if err := opt.complete(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(opt.TempDir, 0o700); err != nil {
		return nil, work.Refuse("--temp-dir: %v", err)
	}
	j := &job{opt: opt, space: work.NewSpace(opt.TempDir, opt.Memory, opt.Workers), endTurn: func() {}}
	j.reporter = &reporter{opt: &j.opt, space: j.space}
	j.log = rejects.New(j.space, opt.MaxErrors)

	ctx, cancel := context.WithCancel(ctx)
	j.background.Go(func() { j.tickUntil(ctx.Done()) })
	err := run(j, ctx)
	j.begin(Progress{})
	cancel()
	j.background.Wait()
	j.close()
	if err != nil && j.result.State != DryRun {
		return nil, err
	}
	j.result.Phases, j.result.Seconds = j.phases, time.Since(began).Seconds()
	return &j.result, err
}

func (j *job) run(ctx context.Context) error {
	if j.opt.DryRun {
		j.log.CountKinds()
	}
	return j.runSteps(ctx, j.prepare, j.read, j.writeAll)
}

// runSteps stops at the first step that fails, or that gives the job its outcome.
func (j *job) runSteps(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil || j.result.State != "" {
			return err
		}
	}
	return nil
}

func (j *job) close() {
	j.endTurn()
	if j.route != nil {
		j.route.close()
	}
	if j.graph != nil && !j.offline {
		j.graph.close()
	}
	j.closePipes()
	j.space.Close()
}

// start runs a task beside the steps, and returns a function that waits for it.
func (j *job) start(task func() error) (wait func() error) {
	wait = sync.OnceValue(task)
	j.background.Go(func() { wait() })
	return wait
}
