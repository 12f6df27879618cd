package verify

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

const (
	sampleSize = 64
	// maxSampleLines keeps the server from being asked for a large row.
	maxSampleLines = 500
)

// sample is a vertex as the scan read it, or as JanusGraph does. A line is a value or an end of an edge.
type sample struct {
	ID    uint64
	Label string
	Lines []string
	// Unlisted has the indexes that do not find it.
	Unlisted []string
}

// with adds a relation, and gives up a vertex that has too many.
func (s *sample) with(r *janus.Relation) *sample {
	if s == nil || len(s.Lines) == maxSampleLines {
		return nil
	}
	line := fmt.Sprint(r.ID, " ", r.Type.Name)
	switch {
	case r.Incoming:
		line += fmt.Sprint(" from ", r.Other)
	case r.Kind == janus.EdgeCell:
		line += fmt.Sprint(" to ", r.Other)
	case r.Type.Type >= schema.Boolean && r.Type.Type <= schema.Long:
		line += "=" + janus.Text(r.Type.Type, r.Value)
	}
	if janus.IsPartitioned(r.Other) {
		return nil // JanusGraph shows another of its ids.
	}
	s.Lines = append(s.Lines, line)
	return s
}

// AskServer has JanusGraph read some of the scanned vertices, so that our decoder is not the only judge. It returns how many.
func (r *Run) AskServer(ctx context.Context, server store.Reference) (int, error) {
	var ids []uint64
	for _, s := range r.samples {
		ids = append(ids, s.ID)
	}
	answers, err := server.ReadVertices(ctx, ids)
	if err != nil {
		return 0, err
	}
	for _, want := range r.samples {
		got, found := answers[want.ID]
		slices.Sort(want.Lines)
		slices.Sort(got.Lines)
		switch {
		case !found:
			r.Add(Unreadable, "the vertex %d is stored, but JanusGraph cannot read it", want.ID)
		case got.Label != want.Label || !slices.Equal(got.Lines, want.Lines):
			r.Add(Unreadable, "JanusGraph reads the vertex %d as %s %.60q, but its cells say %s %.60q", want.ID, got.Label, got.Lines, want.Label, want.Lines)
		case len(got.Unlisted) > 0 && r.Counts[MissingEntry] == 0:
			r.Add(MissingEntry, "JanusGraph does not find the vertex %d in the indexes %q", want.ID, got.Unlisted)
		}
	}
	return len(r.samples), nil
}
