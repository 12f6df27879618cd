package record

import (
	"context"
	"slices"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/folder"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/janus"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/step/resolve"
)

// enter saves a new job as planned, after all that its entry names.
func enter(ctx context.Context, t step.Target, plan *resolve.Plan, entry *ledger.Job, earlier identify.Earlier) error {
	g := t.Graph
	if err := plan.RefuseOverlap(g.Ledger); err != nil {
		return err
	}
	if err := g.ClaimerOf(entry).Claim(ctx, idsNeeded(plan)); err != nil {
		return err
	}
	if t.Route.Delivery == route.None && plan.SharesColumns() {
		entry.Mark = g.Marks.WriteMark(ctx)
	}
	entry.Timestamp = g.Info.Settings.WriteTime(time.Now())
	entry.PassedOver = plan.Options.OnExistingVertex.LetsEditsStand(earlier.Unfinished())
	describe(t, plan, entry)
	NoteFolders(t, plan, entry)

	if err := g.AwaitLedger(); err != nil {
		return err
	}
	if err := noteTaken(ctx, g.Ledger, plan, entry); err != nil {
		return err
	}
	if err := plan.StoreReceipts(ctx, g.Ledger); err != nil {
		return err
	}
	if plan.Removal != nil {
		if err := plan.Removal.Record(ctx); err != nil {
			return err
		}
	}
	if half := g.Ledger.HalfWritten(); half != nil && half.ID == entry.Continues {
		if err := g.Ledger.Save(ctx, half, ledger.Superseded); err != nil {
			return err
		}
	}
	return g.Ledger.Save(ctx, entry, ledger.Planned)
}

func idsNeeded(plan *resolve.Plan) (needs [janus.Namespaces]uint64) {
	needs[janus.RelationIDs] = uint64(plan.Spool.EdgeRecords) + plan.Keys.Relations
	for _, label := range plan.Mapping.VertexLabels.List {
		if label.Used() {
			needs[label.Vertex.Namespace()] = plan.Keys.Vertices
		}
	}
	return needs
}

// describe fills in what an entry says of its plan.
func describe(t step.Target, plan *resolve.Plan, entry *ledger.Job) {
	entry.Plan = plan.Digest(t)
	entry.Engine = string(t.Route.Engine)
	entry.StartedEmpty = plan.Stored.IsEmpty()
	entry.Vertices = plan.Totals.Vertices
	entry.Edges = plan.Totals.Edges
	entry.Updates = plan.Totals.Updates
	entry.Changes = plan.Totals.Changes
	entry.Parts = countParts(t, plan)
	entry.Shards = t.Shard.Count
	entry.KeyProperties = plan.KeyProperties()
	for _, slot := range plan.Mapping.Slots {
		if slot.Used() || slot.Emptied() && plan.Totals.Updates > 0 {
			entry.Properties = append(entry.Properties, slot.Name)
		}
	}
	isWritten := func(key *janus.RelationType) bool { return slices.Contains(entry.Properties, key.Name) }
	for _, ix := range t.Graph.Info.Catalog.Indexes {
		isCovering := slices.ContainsFunc(plan.Mixed, func(covering *graph.MixedIndex) bool { return covering.Index == ix })
		isBypassed := isCovering && !t.Route.ByServer()
		if ix.Mixed && slices.ContainsFunc(ix.Fields, isWritten) && !isBypassed {
			entry.MixedIndexes = append(entry.MixedIndexes, ix.Name)
		}
	}
}

// NoteFolders records in an entry where this command keeps the job's files.
func NoteFolders(t step.Target, plan *resolve.Plan, entry *ledger.Job) {
	plan.NoteCopies(entry)
	if t.Route.Engine == route.SSTable {
		folder.Note(entry, t.Route.Dir)
	}
}

// noteTaken keeps the job's verdicts on unique values, since its updates may free some before it is resumed.
func noteTaken(ctx context.Context, l *ledger.Ledger, plan *resolve.Plan, entry *ledger.Job) error {
	if plan.Keys.Updates == 0 {
		return nil
	}
	for _, taken := range plan.Keys.Taken {
		for row := range taken.Drain().All {
			if err := l.NoteTaken(ctx, entry, row); err != nil {
				return err
			}
		}
	}
	return nil
}
