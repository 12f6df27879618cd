package edges

import (
	"jgload/internal/rules"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// Summary counts what became of some edges.
type Summary struct {
	Counts work.Counts
	// LoneSkipped is the number of skipped sources that stood alone, which count as vertices.
	LoneSkipped int64
	// Edited is the number of edges that passed by Options.EditsStand.
	Edited int64
	// Changed is the number of stored edges to which an update makes a difference, and ChangedValues that of the values that do.
	Changed, ChangedValues int64
}

func (s *Summary) add(other Summary) {
	s.Counts.Add(other.Counts)
	s.LoneSkipped += other.LoneSkipped
	s.Changed += other.Changed
	s.ChangedValues += other.ChangedValues
	s.Edited += other.Edited
}

// task takes the outcomes of one task's edges.
type task struct {
	plan          *plan
	kept, updates *exchange.Stream
	rejects       rejects.Sink
	summary       Summary

	merger                   *mapping.Merger // nil until it is needed
	buffer, subject, payload []byte
}

func (t *task) keep(e *Edge) {
	t.buffer = e.appendTo(t.buffer[:0])
	t.kept.Append(t.buffer)
}

// update takes one that changes so many values.
func (t *task) update(u Update, changed int) {
	u.Changes = changed > 0
	if u.Changes {
		t.summary.Changed++
		t.summary.ChangedValues += int64(changed)
	}
	t.buffer = u.AppendTo(t.buffer[:0])
	t.updates.Append(t.buffer)
}

func (t *task) reject(e *Edge, violation rules.Violation) {
	t.rejects(e.Position, rejects.Edge, rejects.Ends, string(violation))
}

// merge returns the packed values of two records of one edge, valid until the next call. Unless the first stand, two
// values of one key are an error.
func (t *task) merge(first, second []byte, firstStand bool) ([]byte, error) {
	if t.merger == nil {
		t.merger = t.plan.mapping.NewMerger() // for edges it does not change the mapping
	}
	t.merger.Reset(false)
	t.merger.FirstStands = firstStand
	t.merger.Add(first) // they passed it when they were packed
	err := t.merger.Add(second)
	return t.merger.Packed(), err
}

// unresolved skips or rejects a record with an end that is no vertex.
func (t *task) unresolved(e *Edge, lone bool) {
	end, ref := rejects.Source, e.From
	if ref.IsVertex() {
		end, ref = rejects.Target, e.To
	}
	kind := rejects.Edge
	skipped := &t.summary.Counts.Skipped
	if lone {
		kind = rejects.Vertex
		skipped = &t.summary.LoneSkipped
	}
	isMissing := ref.Kind() == keymap.Missing || ref.Kind() == keymap.WrongLabel
	if isMissing && t.plan.OnMissing.SkipsMissing() {
		*skipped++
		return
	}
	labels := t.plan.mapping.VertexLabels.List
	var violation rules.Violation
	switch ref.Kind() {
	case keymap.Missing:
		violation = missingEnd
	case keymap.WrongLabel:
		violation = rules.MislabelledEnd(labels[ref.Number()].Name)
	case keymap.OtherKind:
		violation = rules.EndOfOtherKind(labels[ref.Number()].Name)
	case keymap.Ambiguous:
		violation = rules.AmbiguousEnd
	default:
		violation = rules.StaticEnd
	}
	t.rejects(e.Position, kind, end, string(violation))
}

var missingEnd = rules.MissingEnd("the input") + "; load its vertex first, or choose --on-missing-vertex create or skip"
