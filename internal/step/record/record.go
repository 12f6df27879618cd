// Package record creates the inferred schema, claims the ids, and enters a job in the ledger with its one timestamp.
// Each cell of the job then follows from its input and its entry.
package record

import (
	"context"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/step/indexing"
	"jgload/internal/step/input"
	"jgload/internal/step/resolve"
	"jgload/schema"
)

// Job is a job that the ledger has.
type Job struct {
	Entry *ledger.Job
	// Mark is the graph's write mark from before the job looked at it, or empty.
	Mark string
	// Resumed says that an earlier command may have written some of the job.
	Resumed bool
	// Unchanged says that nobody has written between the reading of the elements to update and the job's timestamp.
	Unchanged bool
}

// ClaimEarly lets the wait for ids pass beside the next steps, unless there may be nothing to write. The spool's totals
// are enough for all but the vertices that edges create.
func ClaimEarly(ctx context.Context, t step.Target, records *input.Records, id identify.Job) (wait func() error) {
	if id.Entry.State != "" || t.DryRun || id.Earlier.Last != nil {
		return func() error { return nil }
	}
	spool := records.Spool
	needs := [janus.Namespaces]uint64{
		janus.VertexIDs:   uint64(spool.VertexRecords),
		janus.RelationIDs: uint64(spool.EdgeRecords + janus.OwnRelations*spool.VertexRecords + spool.VertexProperties),
	}
	claimer := t.Graph.ClaimerOf(id.Entry)
	return t.Run.Go(func() error { return claimer.Claim(ctx, needs) })
}

// Prepare checks the disk, and gives the graph the schema that the plan needs. It returns the write mark as that leaves it.
// This is all that a dry run does of the step.
func Prepare(ctx context.Context, t step.Target, plan *resolve.Plan, entry *ledger.Job, mark string) (string, error) {
	t.Run.Begin("record", 0)
	t.Run.Count(func(totals *job.Totals) {
		totals.Vertices = plan.Totals.Vertices
		totals.Edges = plan.Totals.Edges
		totals.Changes = plan.Totals.Changes
	})
	if err := checkDisk(t, plan, entry); err != nil {
		return "", err
	}
	inferred, err := plan.Mapping.Inferred()
	if err != nil || inferred == nil {
		return mark, err
	}
	if _, err := t.Graph.ApplySchema(ctx, t.Run, inferred, "inferred schema", t.DryRun, indexing.ForLoad(t)); err != nil {
		return "", err
	}
	if err := t.Graph.ReadCatalog(ctx); err != nil {
		return "", err
	}
	if mark == "" || entry.Began {
		return mark, nil
	}
	return markAfter(ctx, t, plan, mark, inferred), nil
}

// markAfter keeps the job's own definitions from counting as somebody's writes.
func markAfter(ctx context.Context, t step.Target, plan *resolve.Plan, mark string, created *schema.Schema) string {
	if !plan.Stored.IsEmpty() {
		// Each definition is a row of its own, so if there were no more writes than that, there were no others.
		return t.Graph.Marks.MarkAfter(mark, len(created.PropertyKeys)+len(created.VertexLabels)+len(created.EdgeLabels))
	}
	// A vertex that was added to the empty graph shows either now or in the new mark.
	mark = t.Graph.Marks.WriteMark(ctx)
	if hasVertices, err := t.Graph.HasVertices(ctx); err != nil || hasVertices {
		return ""
	}
	return mark
}

// Run returns the entry under which a prepared plan is written: the job's own if that still fits, or else a new one.
// It first waits for ClaimEarly.
func Run(ctx context.Context, t step.Target, plan *resolve.Plan, id identify.Job, claimed func() error) (*ledger.Job, error) {
	if err := plan.Mapping.Bind(t.Graph.Info.Catalog); err != nil {
		return nil, err
	}
	// The catalog was read again with the inferred schema, and may show more.
	if err := plan.FitEngine(ctx, t, id.Entry); err != nil {
		return nil, err
	}
	if err := claimed(); err != nil {
		return nil, err
	}
	entry := id.Entry
	if reason := whyStale(ctx, t, plan, entry); reason != "" {
		t.Run.Notice(reason + ", so this is a new job")
		entry = id.Fresh
	}
	if !entry.Began {
		entry.BuildsOn = plan.BuildsOn(t.Graph)
	}
	if entry.State == "" {
		if err := enter(ctx, t, plan, entry, id.Earlier); err != nil {
			return nil, err
		}
	}
	return entry, plan.KeepCopies(entry)
}

// whyStale says why a job that is only planned can no longer be written under its entry, or returns "".
func whyStale(ctx context.Context, t step.Target, plan *resolve.Plan, entry *ledger.Job) string {
	switch {
	case entry.State != ledger.Planned:
		return ""
	case plan.MayRenumberLists(entry):
		return "an earlier release planned the job " + entry.ID + " with ids that cannot be repeated"
	case entry.Plan != plan.Digest(t) || !timestampHolds(ctx, t, plan, entry):
		return "the graph has changed since the job " + entry.ID + " was planned"
	}
	return ""
}

// timestampHolds reports whether a planned job's cells can still be seen. Had somebody since written and deleted one of
// its columns, the later deletion would hide the job's cell. An undo or a delete removes whole rows, and so hides any.
// The mark does not show SSTables, so the ledger must show that no other job has written.
func timestampHolds(ctx context.Context, t step.Target, plan *resolve.Plan, entry *ledger.Job) bool {
	mayHide := func(other *ledger.Job) bool {
		return other.Serial > entry.Serial && (other.DeletesRows() || other.Began && plan.SharesColumns())
	}
	if t.Graph.Ledger.Latest(mayHide) != nil {
		return false
	}
	return !plan.SharesColumns() || t.Graph.IsUndisturbed(ctx, entry.Mark)
}
