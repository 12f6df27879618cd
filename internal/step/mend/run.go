package mend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/definitions"
	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/retry"
	"jgload/internal/stage/elements"
	"jgload/internal/stage/shuffle"
	"jgload/internal/step"
	"jgload/internal/store"
	"jgload/internal/work"
)

const (
	// settleTime lets the commits that applications began before a survey's timestamp arrive in both tables.
	settleTime = time.Second
	// maxPasses is one to withdraw vertices, one for what they leave, and one for a unique value that this frees.
	maxPasses = 3
)

// clash is the error of a graph that is whole but for a value that two vertices have in a unique index.
type clash string

func (c clash) Error() string { return string(c) }

// IsWhole reports whether the graph is whole after an error of Run, or would be but for a unique value that two vertices have.
func IsWhole(err error) bool {
	_, isClash := errors.AsType[clash](err)
	return err == nil || isClash
}

// Run makes the graph whole after a job, which from then on cannot be written as it was planned.
func Run(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	failure := Cells(ctx, run, g, entry)
	if !IsWhole(failure) {
		return failure
	}
	if err := refillMixedIndexes(ctx, run, g, entry); err != nil {
		return err
	}
	return failure
}

// Cells is all of Run but the mixed indexes.
func Cells(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	if !entry.ByServer() && !g.IsDirect() {
		return work.Refuse("the job %s wrote to Cassandra itself, and only so can be put right; leave out --engine and --server-only", entry.ID)
	}
	if err := takeOver(ctx, g.Ledger, entry); err != nil {
		return err
	}
	if err := g.ReadCatalog(ctx); err != nil { // it may have an index that the job did not know
		return err
	}
	if held, err := g.HoldsIDs(ctx, entry); !held || err != nil {
		return err // the graph was cleared, and the ids may be another's by now
	}
	if entry.ByServer() {
		return removeGhosts(ctx, run, g, entry)
	}
	found, err := repairUntilWhole(ctx, run, g, entry)
	if err != nil {
		return err
	}
	if err := g.ClearCache(ctx); err != nil {
		return err
	}
	if found.Clash != "" {
		return clash(fmt.Sprintf("%s, so it finds only the second; somebody wrote that value while the job %s was unfinished; "+
			"change it on one of them, and run the same command again", found.Clash, entry.ID))
	}
	return nil
}

// takeOver marks the job as outdated, and returns once no other process can still be writing it.
func takeOver(ctx context.Context, l *ledger.Ledger, entry *ledger.Job) error {
	state := ledger.Writing
	if entry.State == ledger.Undoing {
		state = ledger.Undoing
	}
	entry.Outdated = true
	if err := l.Save(ctx, entry, state); err != nil {
		return err
	}
	return retry.Sleep(ctx, ledger.Handover)
}

func repairUntilWhole(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) (found findings, _ error) {
	var lease ledger.Lease
	lease.Bind(g.Ledger.Holder())
	writes, closeWrites, err := g.Leased(ctx, &lease)
	if err != nil {
		return found, err
	}
	defer closeWrites()
	for range maxPasses {
		err := lease.While(ctx, func(ctx context.Context) (err error) {
			found, err = repair(ctx, run, g, entry, writes)
			return err
		})
		if err != nil || found.Withdrawn == 0 && (found.Clash == "" || found.Deleted == 0) {
			return found, err
		}
	}
	return found, nil
}

// repair surveys the graph, and makes the repairs through a writer.
func repair(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job, writes store.Writer) (findings, error) {
	elements := g.Elements()
	vertices, err := elements.EstimateVertices(ctx)
	if err != nil {
		return findings{}, err
	}
	ranges := elements.Ranges(vertices + entry.Vertices.Created)
	parts := []store.Part{{Table: janus.EdgeStore, Of: 1}, {Table: janus.GraphIndex, Of: 1}}
	indexSize := step.IndexEntrySize * (entry.Vertices.Created + entry.Updates)
	rows := shuffle.New(run.Space, parts, [janus.Tables]int64{janus.GraphIndex: indexSize})
	out := repairs{Time: g.Info.Settings.WriteTime(time.Now()), Rows: rows, Deletions: erase.NewPlan(run.Space)}
	if err := retry.Sleep(ctx, settleTime); err != nil {
		return findings{}, err
	}
	run.BeginSteps("survey", int64(janus.Tables*len(ranges)))
	interrupted := &stoppedJob{
		Cells: g.Cells, Catalog: g.Info.Catalog, Owned: g.IDsOf(entry), Timestamp: entry.Timestamp,
		Keys: g.KeysNamed(entry.KeyProperties), Properties: g.KeysNamed(entry.Properties),
		UpdatesVertices: entry.Updates > 0 && entry.Vertices.Existing > 0, UpdatesEdges: entry.Updates > 0 && entry.Edges.Existing > 0,
	}
	found, err := interrupted.survey(ctx, run.Space, ranges, out)
	if err != nil {
		return found, err
	}
	if err := g.KeepReadable(ctx, run, out.Deletions, graph.Deleter{Job: entry.ID, Until: out.Time - 1}); err != nil {
		return found, err
	}
	run.Begin("mend", out.Deletions.Len())
	if err := out.Deletions.Apply(ctx, writes); err != nil {
		return found, err
	}
	if found.Written+found.Deleted > 0 {
		run.Notice(fmt.Sprintf("to make the graph whole, %d cells of the job %s are deleted, and %d written",
			found.Deleted, entry.ID, found.Written))
	}
	return found, writeParts(ctx, writes, out.Time, rows, parts)
}

func writeParts(ctx context.Context, to store.PartWriter, timestamp int64, rows *shuffle.Shuffle, parts []store.Part) error {
	for _, part := range parts {
		drain := func(sink store.Sink) error { return rows.Drain(ctx, 0, part, sink) }
		written, err := to.Write(ctx, store.Source{Part: part, Time: timestamp, Drain: drain})
		if err == nil && written.Deliver != nil {
			err = written.Deliver(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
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

// refillMixedIndexes gives them what an unfinished job has written past the server.
func refillMixedIndexes(ctx context.Context, run *job.Run, g *graph.Graph, entry *ledger.Job) error {
	if entry.ByServer() {
		return nil
	}
	passed := slices.Clone(entry.MixedIndexes)
	for _, key := range g.KeysNamed(entry.Properties) {
		for _, ix := range key.Indexes {
			// Whoever has just made an index must still fill it, and cannot have begun.
			if !ix.Mixed || ix.Status == definitions.Installed || slices.Contains(passed, ix.Name) {
				continue
			}
			if _, err := g.FillMixedIndex(ctx, run, ix, entry.Vertices.Created); err != nil {
				return err
			}
			run.Notice(fmt.Sprintf("reindexed %q, for what the job %s has written", ix.Name, entry.ID))
			passed = append(passed, ix.Name)
		}
	}
	return nil
}
