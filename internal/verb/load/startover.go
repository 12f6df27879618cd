package load

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/documents"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/step/input"
	"jgload/internal/step/mend"
	"jgload/internal/step/resolve"
)

// maxAttempts is for a writer that keeps changing the very elements that a job writes. Each attempt writes only what the
// last one lost, and so is shorter.
const maxAttempts = 4

// writeAll takes records into the graph. A job that turns out to be outdated is mended, and another writes what the graph
// then lacks. The outdated one stays half written, and so in the way of all others, until its successor is recorded.
func writeAll(ctx context.Context, t step.Target, records *input.Records, reading input.Reading, way way) (Result, error) {
	way.recheck = func(ctx context.Context, plan *resolve.Plan, id identify.Job) error {
		return recheckInput(ctx, t, plan, id, way.Options)
	}
	result := Result{Engine: t.Route.Engine}
	id, err := identify.Run(ctx, t, records, way.Options)
	entry := id.Entry
	if err == nil {
		result, entry, err = attempt(ctx, t, records, id, way)
	}
	for attempts := 1; ; attempts++ {
		cause, isOutdated := step.AsOutdated(err)
		if !isOutdated {
			return result, err
		}
		if attempts == maxAttempts {
			return result, giveUp(ctx, t, entry, cause)
		}
		t.Run.Notice(fmt.Sprintf("the job %s goes on against the graph as it now is, since %s", entry.ID, cause))
		records, err = startOver(ctx, t, records, reading, entry, cause)
		if err != nil {
			return result, err
		}
		id, err = identify.Successor(ctx, t.Graph, records, entry)
		if err != nil {
			return result, err
		}
		written := result.Volume
		result, entry, err = attempt(ctx, t, records, id, way)
		result.Volume.Add(written)
	}
}

// startOver makes the graph whole, and reads the input again, since resolving has used it up.
func startOver(
	ctx context.Context, t step.Target, used *input.Records, reading input.Reading, outdated *ledger.Job, cause step.Outdated,
) (*input.Records, error) {
	t.Shard.TakeAll()
	outdated.KeyProperties = used.KeyProperties()
	used.Discard()
	if !t.DryRun && !cause.Harmless {
		if err := mend.Run(ctx, t.Run, t.Graph, outdated); err != nil {
			return nil, documents.Advise(err, "the same command again")
		}
	}
	return readAgain(ctx, t, used, reading)
}

// readAgain reads the input of discarded records against the schema as it now is.
func readAgain(ctx context.Context, t step.Target, used *input.Records, reading input.Reading) (*input.Records, error) {
	if err := t.Graph.ReadCatalog(ctx); err != nil {
		return nil, err
	}
	reading.Catalog = t.Graph.Info.Catalog
	reading.Again = true
	return used.Read(ctx, t.Run, reading)
}

func giveUp(ctx context.Context, t step.Target, entry *ledger.Job, cause step.Outdated) error {
	if err := mend.Run(ctx, t.Run, t.Graph, entry); err != nil {
		return documents.Advise(err, "the same command again")
	}
	if err := t.Graph.EndJob(ctx, entry, ledger.Abandoned, t.Route.Dir); err != nil {
		return err
	}
	return fmt.Errorf("after %d attempts the graph still lacks some of the input, since %s; another writer keeps changing it, or has "+
		"written it with a timestamp in the future; stop that writer or wait for that time, and run the same command again", maxAttempts, cause)
}

// recheckInput compares the input with the graph, as running the finished job again would.
func recheckInput(ctx context.Context, t step.Target, plan *resolve.Plan, id identify.Job, opt identify.Options) error {
	entry := id.Entry
	if !t.Route.ByServer() && mayHaveSplitAnEntry(t, entry) {
		// Whoever changed one of an entry's values while the job was down may have seen the others as they were.
		if err := mend.Cells(ctx, t.Run, t.Graph, entry); err != nil {
			return err
		}
	}
	plan.Discard()
	records, err := plan.Read(ctx, t.Run, input.Reading{Catalog: t.Graph.Info.Catalog, AllowAll: true, Again: true})
	if err != nil {
		return err
	}
	// This has the job's verdicts on unique values, but no ids, so it takes the job's elements for stored ones.
	repeat := identify.Job{
		Entry:   &ledger.Job{ID: entry.ID, State: ledger.Writing, Updates: entry.Updates, Vertices: entry.Vertices},
		Earlier: identify.Earlier{Last: entry, IDs: append(slices.Clip(id.Earlier.IDs), t.Graph.IDsOf(entry))},
	}
	again, err := resolve.WithGraph(ctx, t, records, repeat, "", resolve.Options{Options: opt})
	if err != nil {
		return err
	}
	defer again.Discard()
	if again.Totals.Elements()+again.Keys.Edited+again.Edges.Edited > 0 || again.Removes() || again.Rejected() != plan.Rejected() {
		return step.Outdated{Reason: "somebody changed its elements while it was interrupted"}
	}
	return nil
}

// mayHaveSplitAnEntry reports whether a job may have left a vertex with a part of the values that make up one index entry.
func mayHaveSplitAnEntry(t step.Target, entry *ledger.Job) bool {
	if entry.Updates == 0 && entry.Mark != "" {
		return false // it has only ever delivered SSTables, which bring all of a new vertex at once
	}
	return slices.ContainsFunc(t.Graph.KeysNamed(entry.Properties), func(key *janus.RelationType) bool {
		return len(t.Graph.Info.Catalog.IndexedWith([]*janus.RelationType{key})) > 1
	})
}
