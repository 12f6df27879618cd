package compare

import (
	"context"
	"fmt"
	"sync/atomic"

	"jgload/internal/change"
	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/internal/spill"
)

// Steps is the progress that Compare counts.
func (s *Scanned) Steps() int64 { return int64(s.structure.bins.Len()) }

// Compare finds how the graph contradicts itself. It comes before Input.Compare, which gives each fault its line.
func (s *Scanned) Compare(ctx context.Context) error {
	var unchecked atomic.Int64
	all := s.graph.Catalog.TypesByID()
	unwanted := s.structure.space.NewBins(s.structure.space.Workers, 1)
	err := s.structure.match(ctx, func(lane int) judge {
		return &structureJudge{
			faults: s.faults.in(lane), decoder: janus.NewDecoder(s.graph.Catalog), types: all, layout: s.graph.Layout,
			mixedIndexes: s.mixedIndexes, opaqueLabels: s.opaqueLabels, unchecked: &unchecked, unwanted: &unwanted.Lane(lane)[0],
		}
	})
	s.Census.Unchecked += unchecked.Load()
	if err != nil {
		return err
	}
	return s.findOrphans(ctx, unwanted.Bin(0))
}

// structureJudge names the ways in which a graph contradicts itself.
type structureJudge struct {
	faults       faults
	decoder      *janus.Decoder
	types        types
	mixedIndexes []*mixedIndex
	opaqueLabels map[uint64]bool
	unchecked    *atomic.Int64
	layout       janus.IDLayout
	unwanted     *spill.Stream // documents, for findOrphans
}

func (j *structureJudge) place([]byte, *fact) {}

func (j *structureJudge) differ(subject []byte, want, got *fact) {
	switch subject[0] {
	case vertexSubject:
		j.faults.add(elementOf(subject), GhostVertex, "does not exist, yet has cells in some partitions")
	case halfSubject:
		j.differInHalves(elementOf(subject), want, got)
	case entrySubject:
		j.differInEntry(subject, want, got)
	case copySubject:
		j.differInCopy(subject, want, got)
	case documentSubject:
		j.differInDocument(subject, want, got)
	}
}

func (j *structureJudge) differInHalves(edge element, atSource, atTarget *fact) {
	switch {
	case atTarget == nil:
		j.faults.add(edge, HalfEdge, "is stored only at its source")
	case atSource == nil:
		j.faults.add(edge, HalfEdge, "is stored only at its target")
	default:
		j.faults.add(edge, HalfEdge, "has other properties at its target than at its source")
	}
}

func (j *structureJudge) differInEntry(subject []byte, want, got *fact) {
	key, column := janus.NextField(subject[1:])
	entry, _ := j.decoder.Entry(key, nil) // the key alone names the index
	ix := entry.Index
	if want != nil {
		j.faults.add(elementOf(want.content), MissingEntry, "has no entry for %s in the index %q", ix.Text(key), ix.Name)
	}
	if got == nil {
		return
	}
	listed := elementOf(got.content)
	if ix.On == janus.OnEdge && j.opaqueLabels[listed.label] {
		j.unchecked.Add(1)
		return
	}
	stale := Suspect{Element: listed.ids(), Kind: StaleEntry, Stale: change.Cell{Table: janus.GraphIndex, Key: key, Column: column}}
	j.faults.addSuspect(stale, "is listed for %s in the index %q, but is gone or lacks that value", ix.Text(key), ix.Name)
}

func (j *structureJudge) differInCopy(subject []byte, want, got *fact) {
	of := elementOf(subject)
	ids := numbersOf(subject)
	name := definitions.VertexCentricName(j.types.name(ids[4]))
	where := fmt.Sprintf("the vertex-centric index %q", name)
	if of.letter == edgeSubject {
		where += [...]string{" of its source", " of its target"}[ids[5]]
	}
	if got == nil {
		j.faults.add(of, MissingEntry, "has no entry in %s", where)
		return
	}
	stale := Suspect{Element: of.ids(), Kind: StaleEntry}
	stale.Stale.Key = j.layout.AppendRowKey(nil, ids[ids[5]]) // the source's row, or the target's
	stale.Stale.Column, _ = janus.NextField(got.content)
	switch {
	case want == nil:
		j.faults.addSuspect(stale, "has an entry too many in %s", where)
	case len(want.content) > 0:
		j.faults.addSuspect(stale, "has other properties in %s", where)
	}
}
