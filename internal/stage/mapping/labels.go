package mapping

import (
	"cmp"
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/janus"
)

// DefaultLabel is the number of the label of a vertex, or of an edge, that has none.
const DefaultLabel = 0

const (
	defaultEdgeLabel = format.DefaultEdgeLabel
	maxNewLabels     = 1000
	maxLabelSize     = 1000
)

// ErrTooManyLabels stops a job whose label column seems to hold data.
var ErrTooManyLabels = fmt.Errorf("the input has more than %d labels that the graph lacks; "+
	"check the order of the columns, give --label-column none, or declare the labels in a --schema file", maxNewLabels)

// Labels numbers the vertex labels, or the edge labels, of the graph and the input.
type Labels struct {
	List []*Label // by number

	kind     string
	names    namer
	infer    bool              // labels that the graph lacks are numbered, rather than bad records
	known    []string          // the graph's own
	taken    func(string) bool // names that a label cannot have
	fallback string            // the name of the label of an element that has none
	inputs   []string          // the keys of byInput that were added here, in order
	byInput  map[string]uint32
	byName   map[string]uint32
}

// Label is a vertex label or an edge label. Its field for that kind is nil until the graph has it.
type Label struct {
	Name   string
	Vertex *janus.VertexLabel
	Edge   *janus.RelationType
	used   bool
}

// Use notes that the job writes an element with this label.
func (l *Label) Use() { l.used = true }

// Used reports whether the job writes an element with this label.
func (l *Label) Used() bool { return l.used }

// Multiplicity is that of an edge label, which is MULTI if it is to be inferred.
func (l *Label) Multiplicity() string {
	if l.Edge == nil {
		return "MULTI"
	}
	return l.Edge.Multiplicity
}

func newVertexLabels(catalog *janus.Catalog, names namer, infer bool) *Labels {
	l := &Labels{
		kind: "vertex label", fallback: janus.DefaultLabel, names: names, infer: infer, taken: func(string) bool { return false },
		byInput: map[string]uint32{}, byName: map[string]uint32{},
	}
	l.addKnown(&Label{Name: janus.DefaultLabel})
	for _, label := range catalog.VertexLabels {
		l.addKnown(&Label{Name: label.Name, Vertex: label})
	}
	return l
}

// newEdgeLabels keeps new labels from the names of the slots, since JanusGraph has one namespace for both.
func newEdgeLabels(catalog *janus.Catalog, names namer, infer bool, slots map[string]int) *Labels {
	taken := func(name string) bool {
		_, isColumn := slots[name]
		return isColumn || catalog.Key(name) != nil
	}
	l := &Labels{
		kind: "edge label", fallback: defaultEdgeLabel, names: names, infer: infer, taken: taken,
		byInput: map[string]uint32{}, byName: map[string]uint32{},
	}
	for _, label := range catalog.EdgeLabels {
		l.addKnown(&Label{Name: label.Name, Edge: label})
	}
	return l
}

func (l *Labels) addKnown(label *Label) {
	l.known = append(l.known, label.Name)
	l.add(label)
}

func (l *Labels) add(label *Label) uint32 {
	l.byName[label.Name] = uint32(len(l.List))
	l.List = append(l.List, label)
	return l.byName[label.Name]
}

// Uses reports whether the job writes an element with the label that the graph calls name.
func (l *Labels) Uses(name string) bool {
	n, ok := l.byName[name]
	return ok && l.List[n].Used()
}

// NameOf returns the graph's name for a label as the input spells it, which may be not at all.
// One that has no number keeps its spelling.
func (l *Labels) NameOf(input string) string {
	input = cmp.Or(input, l.fallback)
	if n, ok := l.byInput[input]; ok {
		return l.List[n].Name
	}
	return input
}

// number returns the number of a label as the input spells it.
func (l *Labels) number(input string) (uint32, error) {
	if n, ok := l.byInput[input]; ok {
		return n, nil
	}
	if len(input) > maxLabelSize {
		return 0, fmt.Errorf("the %s is %d bytes long; expected at most %d", l.kind, len(input), maxLabelSize)
	}
	name := cmp.Or(l.names.renames[input], input)
	notice := ""
	if !slices.Contains(l.known, name) {
		name, notice = l.names.rename(input, l.kind, l.taken)
	}
	n, ok := l.byName[name]
	switch {
	case ok:
	case !l.infer:
		return 0, unknownName(l.kind, name, l.known)
	case len(l.List)-len(l.known) == maxNewLabels:
		return 0, ErrTooManyLabels
	default:
		l.names.warnOfNearMiss(l.kind, name, l.known)
		n = l.add(&Label{Name: name})
	}
	l.names.notify(notice)
	l.byInput[input] = n
	l.inputs = append(l.inputs, input)
	return n, nil
}

// LabelCache finds the numbers of labels that have come before, with no allocation.
type LabelCache struct {
	labels *Labels
	recent [64]CachedLabel // by a cheap hash of the name
	all    map[string]CachedLabel
}

// CachedLabel is a label with its number.
type CachedLabel struct {
	*Label
	Number uint32
	input  string
}

// NewCache returns a cache for one goroutine.
func (l *Labels) NewCache() *LabelCache {
	return &LabelCache{labels: l, all: map[string]CachedLabel{}}
}

// Find returns a label as the input spells it, which may be not at all. The result is valid until the next call.
// Any error but ErrTooManyLabels makes a bad record.
func (c *LabelCache) Find(input []byte) (*CachedLabel, error) {
	hash := len(input)
	if hash > 0 {
		hash += 3*int(input[0]) + 7*int(input[hash-1])
	}
	cached := &c.recent[hash%len(c.recent)]
	if cached.Label != nil && cached.input == string(input) {
		return cached, nil
	}
	label, ok := c.all[string(input)]
	if !ok {
		n, err := c.labels.number(cmp.Or(string(input), c.labels.fallback))
		if err != nil {
			return nil, err
		}
		label = CachedLabel{c.labels.List[n], n, string(input)}
		c.all[label.input] = label
	}
	*cached = label
	return cached, nil
}
