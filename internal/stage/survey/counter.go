package survey

import (
	"slices"

	"jgload/internal/janus"
)

// counter counts the cells of one vertex after another. It belongs to one worker, and allocates nothing for a cell.
type counter struct {
	sums
	skimmer *janus.Skimmer
	labels  *labels
	layout  janus.IDLayout
	ends    endWriter
	// merits says of each key how well it names a vertex. With 0, it does not.
	merits []int

	// These describe the open vertex. Its cells say first that it exists, then its label, and then its values, key by key.
	open    vertex
	exists  bool
	label   uint64
	merit   int // of its key
	lastKey *janus.Head
}

func newCounter(from Source, l *labels, ends endWriter) *counter {
	catalog := from.Info.Catalog
	c := &counter{
		sums: newSums(catalog, l), skimmer: janus.NewSkimmer(catalog), labels: l, layout: from.Info.Settings.IDLayout(), ends: ends,
		merits: make([]int, len(catalog.Keys)),
	}
	for i, key := range from.Keys {
		c.merits[slices.Index(catalog.Keys, key)] = len(from.Keys) - i
	}
	return c
}

// begin borrows the id until the end.
func (c *counter) begin(id janus.VertexID) {
	c.open = vertex{id: id, value: c.open.value[:0]}
	c.exists = false
	c.label = defaultLabel
	c.merit = 0
	c.lastKey = nil
}

func (c *counter) add(column, value []byte) {
	head, err := c.skimmer.Head(column)
	switch {
	case err == janus.ErrUncovered: // left by an index that was dropped
	case err != nil:
		c.unreadable++
	case head.Kind == janus.ExistsCell:
		c.exists = true
	case !c.exists:
	case head.Copy != nil:
		c.copies[head.Place].entries++
		c.copies[head.Place].bytes += int64(len(column) + len(value))
	case head.Incoming:
		c.open.in++
	case head.Kind == janus.EdgeCell:
		c.addEdge(head, column, value)
	case head.Kind == janus.PropertyCell:
		c.addProperty(head, column, value)
	default:
		c.label = c.labels.number(janus.LabelID(value))
		if c.label == unknownLabel {
			c.unreadable++
		}
	}
}

// skim returns nil for a damaged cell.
func (c *counter) skim(head *janus.Head, column, value []byte) *janus.Skimmed {
	skimmed, err := c.skimmer.Skim(head, column, value)
	switch err {
	case nil:
	case janus.ErrUncovered:
		c.opaque++
	default:
		c.unreadable++
		return nil
	}
	return skimmed
}

func (c *counter) addEdge(head *janus.Head, column, value []byte) {
	edge := c.skim(head, column, value)
	if edge == nil {
		return
	}
	c.open.out++
	c.edges[head.Place]++
	for _, key := range edge.Keys {
		c.keys[key].edges++
	}
	c.ends.addEdge(c.whole(edge.Other), c.label, uint64(head.Place))
}

func (c *counter) addProperty(head *janus.Head, column, value []byte) {
	property := c.skim(head, column, value)
	if property == nil || property.IsNull {
		return
	}
	c.keys[head.Place].values++
	if head != c.lastKey {
		c.keys[head.Place].vertices++
		c.lastKey = head
	}
	for _, key := range property.Keys {
		c.keys[key].meta++
	}
	if merit := c.merits[head.Place]; merit > c.merit && len(property.Value) <= janus.MaxKeySize {
		c.merit = merit
		c.open.key = head.Type
		c.open.value = append(c.open.value[:0], property.Value...)
	}
}

func (c *counter) end() {
	if !c.exists {
		c.ghosts++
		return
	}
	v := &c.open
	c.vertices.Count(c.label, v.out, v.in)
	c.ends.addVertex(c.whole(v.id), c.label)
	if v.degree() > 0 && c.largest.MayTake(v.degree()) {
		v.label = c.labels.names[c.label]
		if c.largest.Takes(*v) {
			c.largest.Add(v.clone())
		}
	}
}

// whole gives all pieces of a partitioned vertex one id, since an edge may lead to any of them.
func (c *counter) whole(id janus.VertexID) janus.VertexID {
	id.Number = c.layout.Whole(id.Number)
	return id
}
