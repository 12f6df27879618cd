package survey

import (
	"bytes"
	"cmp"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/report"
	"jgload/internal/stage/figures"
)

// The numbers of the vertex labels that no catalog has.
const (
	defaultLabel = iota
	unknownLabel // that of a vertex whose label is damaged, or newer than the catalog
)

// labels numbers the vertex labels. The last name is empty, and stands for a vertex that does not exist.
type labels struct {
	names   []string
	numbers figures.Table // by id
}

func newLabels(catalog *janus.Catalog) *labels {
	l := &labels{names: []string{defaultLabel: janus.DefaultLabel, unknownLabel: "(unknown)"}}
	l.numbers.Reset(len(catalog.VertexLabels))
	for _, label := range catalog.VertexLabels {
		l.numbers.Add(label.ID, uint64(len(l.names)))
		l.names = append(l.names, label.Name)
	}
	l.names = append(l.names, "")
	return l
}

func (l *labels) number(id uint64) uint64 { return cmp.Or(l.numbers.Get(id), unknownLabel) }
func (l *labels) missing() uint64         { return uint64(len(l.names) - 1) }

// sums is what a worker has found in edgestore. Its lists are in the order of the catalog's.
type sums struct {
	vertices *figures.Vertices
	largest  figures.Top[vertex]
	edges    []int64
	keys     []keyUses
	copies   []copySize

	ghosts, unreadable, opaque int64
}

type keyUses struct{ vertices, values, edges, meta int64 }

// copySize is that of a vertex-centric index.
type copySize struct{ entries, bytes int64 }

func newSums(catalog *janus.Catalog, l *labels) sums {
	return sums{
		vertices: figures.NewVertices(len(l.names)),
		largest:  figures.Top[vertex]{Limit: figures.ListedVertices, Size: vertex.degree, Tie: vertex.compare},
		edges:    make([]int64, len(catalog.EdgeLabels)),
		keys:     make([]keyUses, len(catalog.Keys)),
		copies:   make([]copySize, len(catalog.Copies())),
	}
}

func (s *sums) add(other *sums) {
	s.vertices.Add(other.vertices)
	s.largest.Add(other.largest.List...)
	for i, edges := range other.edges {
		s.edges[i] += edges
	}
	for i, uses := range other.keys {
		s.keys[i].vertices += uses.vertices
		s.keys[i].values += uses.values
		s.keys[i].edges += uses.edges
		s.keys[i].meta += uses.meta
	}
	for i, size := range other.copies {
		s.copies[i].entries += size.entries
		s.copies[i].bytes += size.bytes
	}
	s.ghosts += other.ghosts
	s.unreadable += other.unreadable
	s.opaque += other.opaque
}

// vertex is one that may be among the largest.
type vertex struct {
	id      janus.VertexID
	label   string
	key     *janus.RelationType // that names it, or nil
	value   []byte              // bare
	out, in int64
}

func (v vertex) degree() int64 { return v.out + v.in }

// compare goes by ids only last, so that two loads of one input list the same vertices.
func (v vertex) compare(other vertex) int {
	return cmp.Or(
		cmp.Compare(v.label, other.label), bytes.Compare(v.value, other.value),
		cmp.Compare(v.id.Number, other.id.Number), bytes.Compare(v.id.Text, other.id.Text),
	)
}

func (v vertex) clone() vertex {
	v.id.Text = slices.Clone(v.id.Text)
	v.value = slices.Clone(v.value)
	return v
}

func (v vertex) describe() report.Vertex {
	described := report.Vertex{ID: v.id.String(), Label: v.label, Out: v.out, In: v.in}
	if v.key != nil {
		described.Property = v.key.Name
		described.Key = figures.ValueText(v.key.Type, v.value)
		described.Value = stored.Name{Key: v.key.Name, Type: v.key.Type, Value: v.value}.PlainValue()
	}
	return described
}
