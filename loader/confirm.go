package loader

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/update"
	"jgload/internal/store/gremlinengine"
)

// confirm takes a last look at what the job built on, since it holds no lock. It returns outdated if somebody was in its way.
func (w *writer) confirm(ctx context.Context) error {
	if w.unread != "" && !w.byGremlin() {
		return outdated{reason: string(w.unread)}
	}
	w.undisturbed = w.isUndisturbed(ctx)
	if !w.undisturbed {
		if err := w.confirmVertices(ctx); err != nil {
			return err
		}
	}
	if err := w.confirmUpdates(ctx); err != nil {
		return err
	}
	switch {
	case w.unread != "":
		return outdated{reason: string(w.unread), harmless: true}
	case w.undisturbed || !w.resumed && !w.sharded():
		return nil
	case w.restoring != "":
		return w.confirmRestored(ctx)
	case !w.byGremlin() && w.joinsKeysInIndex():
		// Whoever changed one of an entry's values while the job was down may have seen the others as they were.
		if err := w.mendCells(ctx); err != nil {
			return err
		}
		w.held = w.ledger.Holder()
	}
	return w.confirmInput(ctx)
}

// confirmVertices looks for the vertices that the job's edges and values may have reached after they were dropped.
func (w *writer) confirmVertices(ctx context.Context) error {
	vertices := w.keys.Matches
	if w.result.Edges.Created > 0 && !w.hasAllNewVertices(ctx) {
		vertices = slices.Concat(vertices, w.expected.NewVertices())
	}
	total := update.CountIDs(vertices)
	if total == 0 {
		return nil
	}
	w.begin(Progress{Phase: "confirm vertices", Total: total})
	dropped, err := update.Dropped(ctx, w.space, w.before(&ledger.Job{}), vertices, func(ctx context.Context, ghosts []uint64) error {
		if !w.byGremlin() {
			return nil
		}
		return gremlinengine.RemoveGhosts(ctx, w.server, ghosts)
	})
	if err != nil || dropped == 0 {
		return err
	}
	return outdated{reason: fmt.Sprintf("%d of the vertices that it names were dropped while it wrote", dropped), harmless: w.byGremlin()}
}

// hasAllNewVertices counts them if the graph has few others, since a scan passes a vertex much sooner than a look-up finds it.
// If the scan fails, the look-ups decide.
func (w *writer) hasAllNewVertices(ctx context.Context) bool {
	created := update.CountIDs(w.expected.NewVertices())
	if created == 0 || !w.entry.StartedEmpty {
		return false
	}
	w.begin(Progress{Phase: "count vertices"})
	found, err := w.before(&ledger.Job{}).CountOrdinary(ctx, w.owned(w.entry), created)
	return err == nil && found == created
}

func (w *writer) confirmUpdates(ctx context.Context) error {
	if w.expected.Len() == 0 || w.undisturbed && !w.resumed && !w.expected.Doubted() {
		return nil
	}
	w.begin(Progress{Phase: "confirm updates", Total: w.expected.Len()})
	unmet, err := w.expected.Unmet(ctx, w.before(&ledger.Job{}), w.info.Catalog)
	if err != nil || unmet == 0 {
		return err
	}
	return outdated{
		reason:   fmt.Sprintf("%d of the elements that it updated have other values", unmet),
		harmless: w.byGremlin() || !w.resumed && !w.expected.Indexed(),
	}
}

// joinsKeysInIndex reports whether the job may leave a vertex with a part of the values that make up one index entry.
func (w *writer) joinsKeysInIndex() bool {
	if w.entry.Updates == 0 && w.entry.Mark != "" {
		return false // it has only ever delivered SSTables, which bring all of a new vertex at once
	}
	return slices.ContainsFunc(w.keysNamed(w.entry.Properties), func(key *janus.RelationType) bool {
		return len(w.info.Catalog.IndexedWith([]*janus.RelationType{key})) > 1
	})
}

// confirmInput compares the input with the graph, as running the finished job again would.
func (w *writer) confirmInput(ctx context.Context) error {
	// The probe has the job's verdicts on unique values, but no ids, so it takes the job's elements for stored ones.
	entry := &ledger.Job{ID: w.entry.ID, State: ledger.Writing, Updates: w.entry.Updates, Vertices: w.entry.Vertices}
	probe := &job{
		opt: w.opt, reporter: w.reporter, space: w.space, graph: w.graph, declared: w.declared, mapping: w.mapping, entry: entry,
		earlier: earlierJobs{last: w.entry, ids: append(slices.Clip(w.earlier.ids), w.owned(w.entry))},
	}
	probe.opt.MaxErrors = -1
	defer probe.discard()
	w.discard()
	if err := probe.runSteps(ctx, probe.readAgain, probe.match); err != nil {
		return err
	}
	rejected := probe.log.Count(rejects.Vertex) + probe.log.Count(rejects.Edge)
	if probe.elements()+probe.keys.Edited+probe.edges.Edited > 0 || rejected != w.result.Vertices.Rejected+w.result.Edges.Rejected {
		return outdated{reason: "somebody changed its elements while it was interrupted"}
	}
	return nil
}
