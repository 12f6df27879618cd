package compare

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/walk"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

const (
	sampleSize = 64
	// maxSampleLines keeps the server from being asked for a large row.
	maxSampleLines = 500
)

// sample is a vertex as the scan read it, with the lines of a store.VertexText.
type sample struct {
	id    uint64
	label string
	lines []string
}

// sampler takes one worker's samples: the first small and ordinary vertices of each range.
type sampler struct {
	due   int
	open  *sample // nil unless the open row may become one
	taken []*sample
}

// beginRange spreads the samples evenly over all ranges.
func (s *sampler) beginRange(i, ranges int) { s.due = (i+1)*sampleSize/ranges - i*sampleSize/ranges }

func (s *sampler) beginRow(vertex uint64) {
	s.open = nil
	if s.due > 0 && janus.IsOrdinary(vertex) {
		s.open = &sample{id: vertex}
	}
}

// passOver gives up the open row.
func (s *sampler) passOver() { s.open = nil }

// add takes a property or an end of an edge.
func (s *sampler) add(r *janus.Relation) {
	if s.open == nil {
		return
	}
	// JanusGraph shows a partitioned vertex by another of its ids.
	if len(s.open.lines) == maxSampleLines || janus.IsPartitioned(r.Other) {
		s.passOver()
		return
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
	s.open.lines = append(s.open.lines, line)
}

func (s *sampler) addVertex(v *walk.Vertex) {
	if s.open != nil {
		s.open.label = labelName(v.Label)
		s.taken = append(s.taken, s.open)
		s.due--
	}
}

// CompareSamples has JanusGraph read some of the scanned vertices, so that our decoder is not the only judge. It returns how many.
func (s *Scanned) CompareSamples(ctx context.Context, reference store.Reference) (int, error) {
	var ids []uint64
	for _, want := range s.samples {
		ids = append(ids, want.id)
	}
	seen, err := reference.ReadVertices(ctx, ids)
	if err != nil {
		return 0, err
	}
	findings := s.faults.findings
	for _, want := range s.samples {
		report := findings.about(aVertex(want.id))
		got, found := seen[want.id]
		slices.Sort(want.lines)
		slices.Sort(got.Lines)
		switch {
		case !found:
			report(Unreadable, "is stored, but JanusGraph cannot read it")
		case got.Label != want.label || !slices.Equal(got.Lines, want.lines):
			report(Unreadable, "is read by JanusGraph as %s %.60q, but its cells say %s %.60q", got.Label, got.Lines, want.label, want.lines)
		case len(got.Unlisted) > 0 && findings.Counts[MissingEntry] == 0:
			report(MissingEntry, "is not found by JanusGraph in the indexes %q", got.Unlisted)
		}
	}
	return len(s.samples), nil
}
