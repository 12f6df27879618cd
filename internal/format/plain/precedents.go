package plain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"jgload/internal/format"
	"jgload/parsers"
)

// Precedents are what the graph and the schema file have already. They keep a few more rows of a table from being
// understood otherwise than the first ones.
type Precedents struct {
	VertexLabels, EdgeLabels map[string]bool
	HasCaption               bool
	// Earlier has what other jobs have Taken. It outranks the rest, so that a job is understood alike each time that it runs.
	Earlier map[string]bool
	// Taken gets a digest of each label column that this job takes for captions, up to maxTaken.
	Taken []string
}

const (
	maxTaken    = 100
	maxExamples = 4 * fewLabels
)

// question is a label column in which most values differ.
type question struct {
	kind     parsers.Kind
	examples []string // some of its different values
	fallback string   // the label that the rows get if these are captions
	// hasName and hasCaption say that another column could hold the captions, or does.
	hasName, hasCaption bool

	column string
	place  parsers.Error
	reason string // for taking them for captions
}

// newQuestion returns nil if most labels are repeats.
func newQuestion(src *format.Source, c *columns, label int, t *tally, kind parsers.Kind) *question {
	if !t.isMost(len(t.counts)) {
		return nil
	}
	values := slices.Sorted(maps.Keys(t.counts))
	q := &question{
		kind: kind, examples: slices.Clone(values[:min(len(values), maxExamples)]), fallback: src.Options.VertexLabel,
		hasName: len(c.named(captionNames...)) > 0, hasCaption: len(c.named(format.CaptionProperty)) > 0,
		column: showName(c.Names[label]), place: parsers.Error{File: src.Path, Line: c.Line},
	}
	if kind == parsers.Edge {
		q.fallback = cmp.Or(src.Options.EdgeLabel, format.DefaultEdgeLabel)
	}
	q.reason = "most values of " + q.column + " differ"
	return q
}

func (q *question) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q", q.kind, q.examples))
	return fmt.Sprintf("%x", sum[:8])
}

func (q *question) refuse(why string) error {
	err := q.place
	err.Err = fmt.Errorf("the column %s could hold labels or captions: %s\n"+
		"give --label-column %[1]s for labels, or --label-column none for captions", q.column, why)
	return &err
}

// judge takes the verdict of the rows alone, and returns whether they have captions.
func (p *Precedents) judge(q *question, seemCaptions bool) (captions bool, err error) {
	digest := q.digest()
	captions = p.Earlier[digest]
	if !captions {
		captions, err = p.weigh(q, seemCaptions)
	}
	if captions && !seemCaptions {
		q.reason = "the graph has captions, and " + q.column + " has none of its labels"
	}
	if captions && len(p.Taken) < maxTaken {
		p.Taken = append(p.Taken, digest)
	}
	return captions, err
}

func (p *Precedents) weigh(q *question, seemCaptions bool) (captions bool, err error) {
	labels := p.VertexLabels
	if q.kind == parsers.Edge {
		labels = p.EdgeLabels
	}
	known := slices.DeleteFunc(slices.Clone(q.examples), func(text string) bool { return !labels[text] })
	hasOwnLabels := len(labels) > 1 || len(labels) == 1 && !labels[q.fallback]
	switch {
	case 2*len(known) > len(q.examples):
		return false, nil
	case len(known) > 0 && seemCaptions && len(q.examples) <= fewLabels:
		return false, q.refuse("most of its values are new, but the graph has the label " + format.Show([]byte(known[0])))
	case len(known) > 0, seemCaptions, !p.HasCaption, q.hasCaption:
		return seemCaptions, nil
	case q.kind == parsers.Edge && !labels[q.fallback]: // so no edge has had a caption in place of a label
		return false, nil
	case q.kind == parsers.Vertex && !hasOwnLabels && !q.hasName:
		return true, nil
	}
	return false, q.refuse("the graph has the property caption, and no label " + format.Show([]byte(q.examples[0])))
}
