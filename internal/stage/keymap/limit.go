package keymap

import (
	"github.com/dustin/go-humanize"

	"jgload/internal/rules"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// maxMerged is the mapping.Merger.Size that a vertex may reach. It is held whole, in several forms, until it is written.
func (j *job) maxMerged() int64 { return min(j.space.Area/3, rules.MaxVertexSize) }

// refuseTooLarge makes no bad record, since the outcome of a record must not depend on --memory.
func (j *job) refuseTooLarge(first, repeat *scan.Vertex) error {
	advice := "spread them over several vertices"
	if j.maxMerged() < rules.MaxVertexSize {
		advice += ", or give more --memory or fewer --workers, which raises the limit up to " + humanize.IBytes(rules.MaxVertexSize)
	}
	return work.Refuse("%s: this record brings the values of the vertex that begins at %s to over %s, and nothing was loaded; %s",
		j.place(repeat.Position, repeat.Line), j.place(first.Position, first.Line), humanize.IBytes(uint64(j.maxMerged())), advice)
}
