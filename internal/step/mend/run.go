package mend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/retry"
	"jgload/internal/stage/documents"
	"jgload/internal/stage/elements"
	"jgload/internal/step"
	"jgload/internal/step/amend"
	"jgload/internal/step/remove"
	"jgload/internal/store"
	"jgload/internal/work"
)

const (
	// settleTime lets the commits that applications began before a survey's timestamp arrive in both tables.
	settleTime = time.Second
	// maxPasses is one to withdraw vertices, one for what they leave, and one for a unique value that this frees.
	maxPasses = 3
	// sizePerRange is about the bytes that a survey gathers from one.
	sizePerRange = 4 << 20
)

// clash is the error of a graph that is whole but for a value that two vertices have in a unique index.
type clash string

func (c clash) Error() string { return string(c) }

// IsWhole reports whether the graph is whole after an error of Run, or would be but for values that only a user can choose anew:
// a unique one that two vertices have, or one that a search server refuses. Nor does a mixed index count that the server has lost,
// since that cannot be made anew while a job is unfinished.
func IsWhole(err error) bool {
	_, isClash := errors.AsType[clash](err)
	_, isRefused := errors.AsType[*documents.Incomplete](err)
	return err == nil || isClash || isRefused || errors.Is(err, store.ErrIndexMissing)
}

// Run makes the graph whole after a job, which from then on cannot be written as it was planned.
func Run(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	w, err := takeOver(ctx, run, g, entry)
	if err != nil {
		return err
	}
	failure := mendCells(ctx, w, entry)
	if !IsWhole(failure) {
		return failure
	}
	return cmp.Or(refillMixedIndexes(ctx, w, entry), failure)
}

// Cells is all of Run but the mixed indexes.
func Cells(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	w, err := takeOver(ctx, run, g, entry)
	if err != nil {
		return err
	}
	return mendCells(ctx, w, entry)
}

func mendCells(ctx context.Context, w *amend.Writer, entry *ledger.Job) error {
	run, g := w.Run, w.Graph
	if err := g.ReadCatalog(ctx); err != nil { // it may have an index that the job did not know
		return err
	}
	if held, err := g.HoldsIDs(ctx, entry); !held || err != nil {
		return err // the graph was cleared, and the ids may be another's by now
	}
	if entry.IsRemoving() {
		err := finishRemoval(ctx, run, g, entry)
		w.Lease().Bind(g.Ledger.Holder()) // The removal has saved the entry, which ends a lease.
		return err
	}
	if entry.ByServer() {
		return removeGhosts(ctx, run, g, entry)
	}
	found, err := repairUntilWhole(ctx, w, entry)
	if err != nil {
		return err
	}
	if err := g.ClearCache(ctx); err != nil {
		return err
	}
	if found.clash != "" {
		return clash(fmt.Sprintf("%s, so it finds only the second; somebody wrote that value while the job %s was unfinished; "+
			"change it on one of them, and run the same command again", found.clash, entry.ID))
	}
	return nil
}

// finishRemoval is all that a job needs which has yet to write.
func finishRemoval(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	var asked route.Options
	if g.IsDirect() {
		asked.Engine = route.CQL
	}
	t, err := amend.TargetOf(run, g, asked, false)
	if err != nil {
		return err
	}
	return remove.FinishLoad(ctx, t, entry)
}

// takeOver marks the job as outdated, and returns its writer once no other process can still be writing it.
func takeOver(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) (*amend.Writer, error) {
	if !entry.ByServer() && !g.IsDirect() {
		return nil, work.Refuse("the job %s wrote to Cassandra itself, and only so can be put right; leave out --engine and --server-only",
			entry.ID)
	}
	// CQL needs no tool, and the repairs are few beside the job.
	w := amend.New(step.Target{Run: run, Graph: g, Route: &route.Route{Engine: route.CQL}}, entry)
	state := ledger.Writing
	if entry.State == ledger.Undoing {
		state = ledger.Undoing
	}
	entry.Outdated = true
	if err := w.TakeAs(ctx, state); err != nil {
		return nil, err
	}
	return w, retry.Sleep(ctx, ledger.Handover)
}

func repairUntilWhole(ctx context.Context, w *amend.Writer, entry *ledger.Job) (found Counts, err error) {
	for range maxPasses {
		found, err = repair(ctx, w, entry)
		if err != nil || found.withdrawn == 0 && (found.clash == "" || found.Deleted == 0) {
			break
		}
	}
	return found, err
}

// repair surveys the graph, and makes the repairs.
func repair(ctx context.Context, w *amend.Writer, entry *ledger.Job) (Counts, error) {
	run, g := w.Run, w.Graph
	vertices, err := g.Elements().EstimateVertices(ctx)
	if err != nil {
		return Counts{}, err
	}
	ranges := g.Elements().Ranges(vertices + entry.Vertices.Created)
	survey := newSurvey(run.Space, g, g.Info.Settings.WriteTime(time.Now()), step.IndexEntrySize*(entry.Vertices.Created+entry.Updates))
	survey.job = &stoppedJob{
		Owned: g.IDsOf(entry), Timestamp: entry.Timestamp, Keys: g.KeysNamed(entry.KeyProperties), Properties: g.KeysNamed(entry.Properties),
		UpdatesVertices: entry.Updates > 0 && entry.Vertices.Existing > 0, UpdatesEdges: entry.Updates > 0 && entry.Edges.Existing > 0,
	}
	if err := retry.Sleep(ctx, settleTime); err != nil {
		return Counts{}, err
	}
	run.BeginSteps("survey", int64(janus.Tables*len(ranges)))
	gathered, err := survey.scan(ctx, ranges, sizePerRange*int64(len(ranges)), survey.job.mayHaveTouched)
	if err != nil {
		return Counts{}, err
	}
	if err := survey.judge(ctx, gathered); err != nil {
		return Counts{}, err
	}
	if err := w.Check(ctx, survey.Edits); err != nil {
		return Counts{}, err
	}
	if survey.HasEdits() {
		run.Notice(fmt.Sprintf("to make the graph whole, %d cells of the job %s are deleted, and %d written",
			survey.Deleted, entry.ID, survey.Written))
	}
	return survey.Counts, w.Apply(ctx, survey.Edits)
}

// removeGhosts mends a job of the gremlin engine. The server wrote each of its elements whole, but perhaps to a vertex
// that had just been dropped.
func removeGhosts(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	if entry.Edges.Created == 0 {
		return nil
	}
	run.Begin("survey", 0)
	return elements.RemoveGhostEnds(ctx, run.Space, g.Transactions, g.Elements(), g.IDsOf(entry))
}
