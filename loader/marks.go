package loader

import (
	"context"
	"strings"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/schema"
)

// Reading a graph takes many times as long as writing it. Two marks can prove that a read would find nothing new.
// Each is empty if Cassandra does not give what it needs, as a managed service may not, and the graph is then read.

// writeMark stays the same while nobody writes over CQL, which is how applications do.
func (j *job) writeMark(ctx context.Context) string {
	if j.session == nil {
		return ""
	}
	mark, _ := j.session.WriteMark(ctx, janus.EdgeStore.String())
	return mark
}

// tableMark also changes when SSTables are imported or streamed.
func (j *job) tableMark(ctx context.Context) string {
	if j.session == nil {
		return ""
	}
	mark, _ := j.session.TableMark(ctx, janus.EdgeStore.String())
	return mark
}

// markToStartFrom is taken before the job first looks at the graph. Only SSTables leave it as it is.
func (j *job) markToStartFrom(ctx context.Context) string {
	if j.offline || j.opt.DryRun || j.route.engine != engineSSTable {
		return ""
	}
	return j.writeMark(ctx)
}

// isUndisturbed reports whether it is certain that no application has written since the job first looked at the graph.
// A job that deletes cells moves the mark itself, and cannot tell.
func (j *job) isUndisturbed(ctx context.Context) bool {
	return j.mark != "" && j.mark == j.writeMark(ctx)
}

// allowForSchema keeps the job's own definitions from counting as somebody's writes.
func (j *job) allowForSchema(ctx context.Context, created *schema.Schema) {
	if j.mark == "" || j.entry.Began {
		return
	}
	if j.found.graph != nil {
		// Each definition is a row of its own, so if there were no more writes than that, there were no others.
		j.mark = cassandra.MarkAfter(j.mark, len(created.PropertyKeys)+len(created.VertexLabels)+len(created.EdgeLabels))
		return
	}
	// A vertex that was added to the empty graph shows either now or in the new mark.
	j.mark = j.writeMark(ctx)
	if vertices, err := j.before(j.entry).EstimateVertices(ctx); err != nil || vertices > 0 {
		j.mark = ""
	}
}

// noteEnd lets later jobs trust the ledger, for as long as the graph stays as this one leaves it.
func (w *writer) noteEnd(ctx context.Context) {
	if !w.undisturbed {
		return
	}
	// The write mark begins the table mark, so this shows that nobody wrote in between either.
	if mark := w.tableMark(ctx); strings.HasPrefix(mark, w.mark) {
		w.entry.EndMark, w.entry.Keys = mark, w.keyList
	}
}
