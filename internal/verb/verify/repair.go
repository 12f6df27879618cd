package verify

import (
	"context"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/stage/compare"
	"jgload/internal/step/amend"
	"jgload/internal/step/mend"
	"jgload/internal/work"
)

// maxRounds is one for the damage, one for what its repair lays bare, and one for a writer that came in between.
const maxRounds = 3

// notHeld ends the sentence about a repair that is still due after the last round.
const notHeld = ", but that repair did not hold: something deletes or writes the same cells, or has done so with a timestamp in the future"

// RepairOptions describe a repair. loader.RepairOptions describes the fields.
type RepairOptions struct {
	Route    route.Options
	DryRun   bool
	SaveTo   string
	Repaired func(compare.Difference) bool
}

// Repair is what a repair has done, or would do. loader.Repairs describes the fields.
type Repair struct {
	Job, SavedTo               string
	Kinds                      map[string]int64
	RemovedCells, WrittenCells int64
	RemovedEdges, Documents    int64
}

// repairer mends what a comparison of the graph with itself suspects.
type repairer struct {
	*amend.Writer
	opt      RepairOptions
	entry    *ledger.Job
	suspects *mend.Suspects
	saved    *savedFile
	key      string // by which vertices are named
	isTaken  bool
	isHeard  bool // the caller still listens to Repaired

	done Repair
	left []listing
}

// openToRepair refuses a graph that cannot be repaired now.
func openToRepair(ctx context.Context, run *job.Run, way graph.Opener, opt RepairOptions) (*repairer, error) {
	saved, err := newSavedFile(opt.SaveTo, run.Notice)
	if err != nil {
		return nil, err
	}
	run.AtEnd(saved.close)
	t, err := amend.Open(ctx, run, way, opt.Route, opt.DryRun)
	if err != nil {
		return nil, err
	}
	if !t.Graph.IsDirect() {
		return nil, work.Refuse("--repair needs Cassandra itself, and this graph is reached through its server alone%s", t.Graph.WhyServer)
	}
	entry, err := amend.Identify(ctx, t, ledger.Repair, string(ledger.Repair))
	if err != nil {
		return nil, err
	}
	return &repairer{
		Writer: amend.New(t, entry), opt: opt, entry: entry, suspects: mend.NewSuspects(run.Space, t.Graph), saved: saved,
		isHeard: opt.Repaired != nil, done: Repair{Kinds: map[string]int64{}},
	}, nil
}

// repair lists the steps that follow the comparison. A graph with nothing to mend gets no job.
func (r *repairer) repair(ctx context.Context) (err error) {
	defer func() { r.End(err) }()
	for round, isDone := 1, !r.suspects.InCells(); !isDone; round++ {
		isDone, err = r.mendCells(ctx, round == maxRounds)
		if err != nil {
			return err
		}
	}
	if r.suspects.Documents.AreSuspect() {
		if err := r.mendDocuments(ctx); err != nil {
			return err
		}
	}
	if r.DryRun || r.entry.State == "" {
		return nil
	}
	if err := r.take(ctx); err != nil { // an earlier command may have done all but end the job
		return err
	}
	r.done.Job = r.entry.ID
	r.done.SavedTo = r.saved.path
	return r.Finish(ctx)
}

// settle returns a timestamp for repairs, once all that others have written up to it has arrived.
func (r *repairer) settle(ctx context.Context) (int64, error) {
	r.Run.Begin("settle", 0)
	now := time.Now()
	if err := r.Graph.AwaitCommits(ctx, r.Run, now); err != nil {
		return 0, err
	}
	if err := r.Graph.AwaitPlans(ctx, now, "which would look like damage"); err != nil {
		return 0, err
	}
	// The entries of an edge whose label is newer than the catalog would look stale.
	return r.Graph.Info.Settings.WriteTime(now), r.Graph.ReadCatalog(ctx)
}

// mendCells is one round. It reports whether no further one is needed.
func (r *repairer) mendCells(ctx context.Context, isLast bool) (isDone bool, _ error) {
	at, err := r.settle(ctx)
	if err != nil {
		return false, err
	}
	survey, err := r.suspects.Survey(ctx, r.Run, r.Graph, at)
	if err != nil {
		return false, err
	}
	if survey.HasEdits() {
		if err := r.check(ctx, survey); err != nil {
			return false, err
		}
		if r.DryRun {
			r.left = []listing{{findings: survey.Left}}
			return true, r.tell(ctx, survey)
		}
		survey, err = r.applyAndRecheck(ctx, survey)
		if err != nil {
			return false, err
		}
	}
	r.left = []listing{{findings: survey.Left}, {findings: survey.Mended, suffix: notHeld}}
	return isLast || !survey.HasEdits() && survey.Postponed == 0, nil
}

func (r *repairer) check(ctx context.Context, survey *mend.Survey) error {
	if err := mend.Probe(ctx, r.Graph); err != nil {
		return err
	}
	return r.Check(ctx, survey.Edits)
}

// applyAndRecheck returns what is still due. It tells of the first repairs beforehand, while a ghost still has its key,
// and of later ones only if they get anywhere, since they may be no more than another try.
func (r *repairer) applyAndRecheck(ctx context.Context, survey *mend.Survey) (*mend.Survey, error) {
	isFirst := !r.isTaken
	if isFirst {
		if err := r.tell(ctx, survey); err != nil {
			return nil, err
		}
	}
	if err := r.apply(ctx, survey); err != nil {
		return nil, err
	}
	due, err := r.suspects.Survey(ctx, r.Run, r.Graph, survey.Edits.Time)
	if err != nil || isFirst || due.Digest == survey.Digest {
		return due, err
	}
	return due, r.tell(ctx, survey)
}

func (r *repairer) tell(ctx context.Context, survey *mend.Survey) error {
	r.done.RemovedCells += survey.Deleted
	r.done.WrittenCells += survey.Written
	r.done.RemovedEdges += survey.RemovedEdges
	return r.announce(ctx, survey.Mended)
}

// apply saves all that goes before it changes anything.
func (r *repairer) apply(ctx context.Context, survey *mend.Survey) error {
	r.Run.Begin("save", 0)
	r.saved.addCells(r.Graph, r.entry.ID, survey.Record)
	if err := r.takeOnceSaved(ctx); err != nil {
		return err
	}
	survey.Edits.AreRechecked = true
	return r.Apply(ctx, survey.Edits)
}

// mendDocuments comes after the cells, from which the documents are made.
func (r *repairer) mendDocuments(ctx context.Context) error {
	if !r.suspects.InCells() {
		if _, err := r.settle(ctx); err != nil {
			return err
		}
	}
	r.Run.Begin("read again", 0)
	documents := r.suspects.Documents
	mended, left := compare.NewFindings(r.Run.Space, false), compare.NewFindings(r.Run.Space, false)
	if err := documents.Check(ctx, mended); err != nil {
		return err
	}
	if err := r.announce(ctx, mended); err != nil {
		return err
	}
	r.done.Documents = documents.Due()
	if r.DryRun || documents.Due() == 0 {
		return nil
	}
	r.saved.addDocuments(r.Graph, r.entry.ID, documents.Going)
	if err := r.takeOnceSaved(ctx); err != nil {
		return err
	}
	if err := r.Graph.ClearCache(ctx); err != nil {
		return err
	}
	r.left = append(r.left, listing{findings: left})
	return documents.Mend(ctx, r.Writer, left)
}

func (r *repairer) announce(ctx context.Context, mended *compare.Findings) error {
	addCounts(r.done.Kinds, mended.Counts)
	if !r.isHeard {
		return nil
	}
	return mended.List(ctx, sources(r.Graph, r.key, expected{}), func(d compare.Difference) bool {
		r.isHeard = r.opt.Repaired(d)
		return r.isHeard
	})
}

func (r *repairer) takeOnceSaved(ctx context.Context) error {
	if err := r.Run.Space.Check(ctx); err != nil { // or the file may lack some cells
		return err
	}
	if err := r.saved.sync(); err != nil {
		return err
	}
	return r.take(ctx)
}

// take fails if any other job has begun since the graph was opened, whose work the repairs may have taken for damage.
func (r *repairer) take(ctx context.Context) error {
	if r.isTaken {
		return nil
	}
	r.isTaken = true
	if err := r.Expect(ctx, 0); err != nil { // so that the job has an engine, even if it writes no cell
		return err
	}
	return r.Take(ctx)
}
