package graph

import (
	"context"
	"strings"
)

// Reading a graph takes many times as long as writing it. The store.Marks can prove that a read would find nothing new.

// IsUndisturbed reports whether it is certain that no application has written since a WriteMark.
// A job that deletes cells moves the mark itself, and cannot tell.
func (g *Graph) IsUndisturbed(ctx context.Context, writeMark string) bool {
	return writeMark != "" && writeMark == g.Marks.WriteMark(ctx)
}

// EndMark returns a mark for IsUnchanged, or nothing unless the graph is undisturbed since a WriteMark.
func (g *Graph) EndMark(ctx context.Context, writeMark string) string {
	if mark := g.Marks.TableMark(ctx); strings.HasPrefix(mark, writeMark) {
		return mark
	}
	return ""
}

// IsUnchanged reports whether it is certain that nobody has written in any way since an EndMark or a TableMark.
func (g *Graph) IsUnchanged(ctx context.Context, endMark string) bool {
	return endMark != "" && endMark == g.Marks.TableMark(ctx)
}
