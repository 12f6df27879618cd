package loader

import (
	"cmp"
	"context"
	"errors"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// resolve decides what each record comes to, given the others and the graph. After it, nothing can be rejected.
func (j *job) resolve(ctx context.Context) error {
	j.claimEarly(ctx)
	j.mark = j.entry.Mark
	if j.entry.State != ledger.Writing {
		j.mark = j.markToStartFrom(ctx)
	}
	err := j.match(ctx)
	clash, clashes := errors.AsType[*edges.Clash](err)
	switch {
	case j.entry.State == ledger.Writing && (clashes || err == nil && j.plan() != j.entry.Plan):
		return outdated{reason: "the schema, or the vertices and edges that it builds on, have changed"}
	case (clashes || err == nil && j.log.Doomed()) && j.isOvertaken(ctx):
		return ledger.ErrOvertaken // what is in the way may be half of a job with the same input
	case clashes:
		return j.refuseClash(ctx, clash)
	case err != nil:
		return err
	case j.earlier.last != nil && !j.earlier.unfinished() && j.elements() == 0 && !j.log.TooMany():
		j.endAsLoaded(j.earlier.last, j.result.Vertices, j.result.Edges)
		return j.writeRejects(ctx)
	}
	if err := j.checkCoverage(); err != nil {
		return err
	}
	if j.log.Doomed() {
		return j.failOnRejects(ctx)
	}
	return j.takeCensus(ctx)
}

// isOvertaken reports whether another job is seen to have begun or ended since this one read the ledger.
func (j *job) isOvertaken(ctx context.Context) bool {
	if j.offline || j.opt.DryRun || j.ledgerReady() != nil {
		return false
	}
	return j.ledger.Holder()(ctx) == ledger.ErrOvertaken
}

// claimEarly lets the wait for ids pass beside the next steps, unless there may be nothing to write. The spool's totals
// are enough for all but the vertices that edges create.
func (j *job) claimEarly(ctx context.Context) {
	j.earlyClaim = func() error { return nil }
	if j.entry.State != "" || j.opt.DryRun || j.earlier.last != nil {
		return
	}
	s := j.spool
	needs := [janus.Namespaces]uint64{
		janus.VertexIDs:   uint64(s.VertexRecords),
		janus.RelationIDs: uint64(s.EdgeRecords + 2*s.VertexRecords + s.VertexProperties),
	}
	j.earlyClaim = j.start(func() error { return j.claimIDs(ctx, needs) })
}

// match joins the records with each other and with the graph, by the policies, and counts the outcomes.
func (j *job) match(ctx context.Context) (err error) {
	if !j.offline {
		if j.found, err = j.findStoredKeys(ctx); err != nil {
			return err
		}
	}
	if err := j.matchRows(ctx, j.found.all); err != nil {
		return err
	}
	onMissing := work.Policy(j.opt.OnMissingVertex)
	j.begin(Progress{Phase: "resolve", Total: j.spool.VertexRecords + j.spool.Mentions.Records()})
	if j.keys, err = keymap.Build(ctx, j.space, j.mapping, j.spool, j.log, keymap.Options{
		OnDuplicate: work.Policy(j.opt.OnDuplicateVertex), OnExisting: cmp.Or(work.Policy(j.opt.OnExistingVertex), work.Check),
		Creates: onMissing == work.Create, Earlier: j.earlier.ids, EditsStand: j.earlier.unfinished(),
		Graph: j.found.graph, Stored: j.found.all, Matched: j.findings.matched(),
	}); err != nil {
		return err
	}
	if j.edges, err = edges.Check(ctx, j.space, j.mapping, j.spool, j.keys, j.log, edges.Options{
		OnMissing: onMissing, OnExisting: cmp.Or(work.Policy(j.opt.OnExistingEdge), work.Check), EdgeKey: j.edgeKey,
		Earlier: j.earlier.ids, EditsStand: j.earlier.unfinished(), Graph: j.found.graph, HasNone: j.found.hasNoEdges,
	}); err != nil {
		return err
	}
	vertices := j.keys.Counts
	vertices.Skipped += j.edges.LoneSkipped
	j.result.Vertices = tally(vertices, j.log.Count(rejects.Vertex))
	j.result.Edges = tally(j.edges.Counts, j.log.Count(rejects.Edge))
	j.result.Updates = j.keys.Updates + j.edges.Updates
	return nil
}

// refuseClash names the edge, since only the user knows whether it is the stored one again, or another beside it.
func (j *job) refuseClash(ctx context.Context, clash *edges.Clash) error {
	edge, err := rejects.Find(ctx, j.mapping.Files, clash.Position, rejects.Ends)
	if err != nil {
		return err
	}
	return work.Refuse("%s:%d: %shas the source, label and target of one in the graph, and nothing was loaded; give --on-existing-edge "+
		"keep to load only the new edges, update to give the stored ones their values too, or add to load them all", edge.File, edge.Line, edge.Reason)
}

// elements is the number of vertices and edges that the job creates or updates.
func (j *job) elements() int64 {
	return j.result.Vertices.Created + j.result.Edges.Created + j.result.Updates
}

func tally(c work.Counts, rejected int64) Counts {
	return Counts{
		Read: c.Created + c.Existing + c.Skipped + rejected, Created: c.Created, Existing: c.Existing, Skipped: c.Skipped, Rejected: rejected,
	}
}
