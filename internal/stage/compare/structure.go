package compare

import (
	"context"
	"fmt"
	"sync/atomic"

	"jgload/internal/definitions"
	"jgload/internal/janus"
)

// Steps is the progress that Compare counts.
func (s *Scanned) Steps() int64 { return int64(s.structure.bins.Len()) }

// Compare finds how the graph contradicts itself. It comes before Input.Compare, which gives each fault its line.
func (s *Scanned) Compare(ctx context.Context) error {
	var unchecked atomic.Int64
	all := s.catalog.TypesByID()
	err := s.structure.match(ctx, func(lane int) judge {
		return &structureJudge{
			faults: s.faults.in(lane), decoder: janus.NewDecoder(s.catalog), types: all,
			mixedIndexes: s.mixedIndexes, opaqueLabels: s.opaqueLabels, unchecked: &unchecked,
		}
	})
	s.Census.Unchecked += unchecked.Load()
	return err
}

// structureJudge names the ways in which a graph contradicts itself.
type structureJudge struct {
	faults       faults
	decoder      *janus.Decoder
	types        types
	mixedIndexes []*mixedIndex
	opaqueLabels map[uint64]bool
	unchecked    *atomic.Int64
}

func (j *structureJudge) place([]byte, *fact) {}

func (j *structureJudge) differ(subject []byte, want, got *fact) {
	switch subject[0] {
	case halfSubject:
		j.differInHalves(elementOf(subject), want, got)
	case entrySubject:
		j.differInEntry(subject, want, got)
	case copySubject:
		j.differInCopy(subject, want, got)
	case documentSubject:
		j.differInDocument(subject, want)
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
	key, _ := janus.NextField(subject[1:])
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
	j.faults.add(listed, StaleEntry, "is listed for %s in the index %q, but is gone or lacks that value", ix.Text(key), ix.Name)
}

func (j *structureJudge) differInCopy(subject []byte, want, got *fact) {
	of := elementOf(subject)
	ids := numbersOf(subject)
	name := definitions.VertexCentricName(j.types.name(ids[4]))
	where := fmt.Sprintf("the vertex-centric index %q", name)
	if of.letter == edgeSubject {
		where += [...]string{" of its source", " of its target"}[ids[5]]
	}
	switch {
	case got == nil:
		j.faults.add(of, MissingEntry, "has no entry in %s", where)
	case want == nil:
		j.faults.add(of, StaleEntry, "has an entry too many in %s", where)
	case len(want.content) > 0:
		j.faults.add(of, StaleEntry, "has other properties in %s", where)
	}
}

// differInDocument passes a document that no element wants, since JanusGraph keeps one whose last value was removed.
func (j *structureJudge) differInDocument(subject []byte, want *fact) {
	if want != nil {
		j.faults.add(elementOf(want.payload), MissingEntry, "is not in the mixed index %q", j.mixedIndexes[numbersOf(subject)[0]].Name)
	}
}
