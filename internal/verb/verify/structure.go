package verify

import (
	"fmt"
	"strings"

	"jgload/internal/janus"
)

// fault reports what is wrong with a vertex or an edge. With an input, it goes by way of the element's facts, to get a line.
func (r *Run) fault(lane int, subject []byte, kind Kind, text string) {
	if r.input == nil {
		r.Add(kind, "%s", text)
	} else {
		r.elements.addNote(lane, subject, append([]byte{byte(kind)}, text...))
	}
}

func (r *Run) vertexFault(lane int, vertex uint64, kind Kind, format string, args ...any) {
	r.fault(lane, appendSubject(nil, vertexSubject, vertex), kind, fmt.Sprintf("the vertex %d ", vertex)+fmt.Sprintf(format, args...))
}

func (r *Run) typeName(id uint64) string {
	if t := r.types[id]; t != nil {
		return t.Name
	}
	return fmt.Sprint(id)
}

func (r *Run) describeEdge(ids [6]uint64) string {
	return fmt.Sprintf("the %q edge from the vertex %d to %d", r.typeName(ids[2]), ids[0], ids[1])
}

// structureJudge names the ways in which a graph contradicts itself.
type structureJudge struct {
	*Run
	lane    int
	decoder *janus.Decoder
}

// blame takes the subject of a vertex, a half or a copy.
func (j *structureJudge) blame(subject []byte, kind Kind, format string, args ...any) {
	if ids := numbersOf(subject); ids[1] == 0 {
		j.vertexFault(j.lane, ids[0], kind, format, args...)
	} else {
		j.fault(j.lane, appendSubject(nil, edgeSubject, ids[:3]...), kind, j.describeEdge(ids)+" "+fmt.Sprintf(format, args...))
	}
}

func (j *structureJudge) place([]byte, *fact) {}

func (j *structureJudge) differ(subject []byte, want, got *fact) {
	switch {
	case subject[0] == entrySubject:
		j.differInIndex(subject, want, got)
	case subject[0] == documentSubject:
		j.differInDocument(subject, want)
	case subject[0] == copySubject:
		j.differInCopy(subject, want, got)
	case got == nil:
		j.blame(subject, HalfEdge, "is stored only at its source")
	case want == nil:
		j.blame(subject, HalfEdge, "is stored only at its target")
	default:
		j.blame(subject, HalfEdge, "has other properties at its target than at its source")
	}
}

func (j *structureJudge) differInCopy(subject []byte, want, got *fact) {
	ids := numbersOf(subject)
	_, name, _ := strings.Cut(j.typeName(ids[4]), ":") // after the id of its label or key
	where := fmt.Sprintf("the vertex-centric index %q", name)
	if ids[1] != 0 {
		where += [...]string{" of its source", " of its target"}[ids[5]]
	}
	switch {
	case got == nil:
		j.blame(subject, MissingEntry, "has no entry in %s", where)
	case want == nil:
		j.blame(subject, StaleEntry, "has an entry too many in %s", where)
	case len(want.content) > 0:
		j.blame(subject, StaleEntry, "has other properties in %s", where)
	}
}

func (j *structureJudge) differInIndex(subject []byte, want, got *fact) {
	key, _ := janus.NextField(subject[1:])
	e, _ := j.decoder.Entry(key, nil) // the key alone names the index
	if want != nil {
		j.blame(want.content, MissingEntry, "has no entry for %s in the index %q", e.Index.Text(key), e.Index.Name)
	}
	switch {
	case got == nil:
	case e.Index.On == janus.OnEdge && j.opaqueLabels[numbersOf(got.content)[2]]:
		j.mu.Lock()
		j.Census.Unchecked++
		j.mu.Unlock()
	default:
		j.blame(got.content, StaleEntry, "is listed for %s in the index %q, but is gone or lacks that value", e.Index.Text(key), e.Index.Name)
	}
}
