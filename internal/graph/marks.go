package graph

import (
	"context"
	"strings"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
)

// Reading a graph takes many times as long as writing it. Two marks can prove that a read would find nothing new.
// Each is empty if the store does not give what it needs, as a managed service may not, and then proves nothing.

// WriteMark stays the same while nobody writes over CQL, which is how applications do.
func (g *Graph) WriteMark(ctx context.Context) string {
	if g.Session == nil {
		return ""
	}
	mark, _ := g.Session.WriteMark(ctx, janus.EdgeStore.String())
	return mark
}

// IsUndisturbed reports whether it is certain that no application has written since a WriteMark.
// A job that deletes cells moves the mark itself, and cannot tell.
func (g *Graph) IsUndisturbed(ctx context.Context, writeMark string) bool {
	return writeMark != "" && writeMark == g.WriteMark(ctx)
}

// MarkAfter is what a WriteMark becomes by so many writes of one row each.
func (g *Graph) MarkAfter(writeMark string, writes int) string {
	return cassandra.MarkAfter(writeMark, writes)
}

// tableMark is the write mark, followed by what changes when SSTables are imported or streamed.
func (g *Graph) tableMark(ctx context.Context) string {
	if g.Session == nil {
		return ""
	}
	mark, _ := g.Session.TableMark(ctx, janus.EdgeStore.String())
	return mark
}

// EndMark returns a mark for IsUnchanged, or nothing unless the graph is undisturbed since a WriteMark.
func (g *Graph) EndMark(ctx context.Context, writeMark string) string {
	if mark := g.tableMark(ctx); strings.HasPrefix(mark, writeMark) {
		return mark
	}
	return ""
}

// IsUnchanged reports whether it is certain that nobody has written in any way since an EndMark.
func (g *Graph) IsUnchanged(ctx context.Context, endMark string) bool {
	return endMark != "" && endMark == g.tableMark(ctx)
}

// MayHavePurged names a table that may have forgotten deletions made since some time, or nothing.
func (g *Graph) MayHavePurged(ctx context.Context, since time.Time) (purged string, err error) {
	if g.Session == nil {
		return "", nil
	}
	const query = `SELECT table_name, gc_grace_seconds FROM system_schema.tables WHERE keyspace_name = ? AND table_name IN ?`
	values := []any{g.Session.Config.Keyspace, []string{janus.EdgeStore.String(), janus.GraphIndex.String()}}
	var table string
	var grace int
	err = g.Session.Each(ctx, query, values, []any{&table, &grace}, func() bool {
		if time.Since(since) > time.Duration(grace)*time.Second {
			purged = table
		}
		return true
	})
	return purged, err
}
