package census

import (
	"cmp"
	"math/bits"
	"slices"

	"jgload/internal/report"
	"jgload/internal/stage/mapping"
)

const listedVertices = 20

// sums is what a worker has found of vertices.
type sums struct {
	labels  []report.Label // by number
	degrees [64]report.Degrees
	heavy   int64
	largest top[report.Vertex]
}

func newSums(labels int) sums {
	return sums{labels: make([]report.Label, labels), largest: top[report.Vertex]{
		limit: listedVertices, size: report.Vertex.Degree,
		tie: func(a, b report.Vertex) int { return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Key, b.Key)) },
	}}
}

func (s *sums) count(v *vertex) {
	if v.handle.isNew() {
		s.labels[v.label].New++
	} else {
		s.labels[v.label].Stored++
	}
	s.degrees[bits.Len64(uint64(v.out+v.in))].Both++
	s.degrees[bits.Len64(uint64(v.out))].Out++
	s.degrees[bits.Len64(uint64(v.in))].In++
	if v.out+v.in >= report.Heavy {
		s.heavy++
	}
}

func (s *sums) add(other *sums) {
	for i, label := range other.labels {
		s.labels[i].New += label.New
		s.labels[i].Stored += label.Stored
	}
	for i, d := range other.degrees {
		s.degrees[i].Both += d.Both
		s.degrees[i].Out += d.Out
		s.degrees[i].In += d.In
	}
	s.heavy += other.heavy
	s.largest.add(other.largest.list...)
}

// shape leaves out the labels without a vertex, and the degrees beyond the highest.
func (s *sums) shape(labels *mapping.Labels) *report.Shape {
	shape := &report.Shape{Largest: s.largest.list, Heavy: s.heavy, Degrees: s.degrees[:]}
	for len(shape.Degrees) > 0 && shape.Degrees[len(shape.Degrees)-1] == (report.Degrees{}) {
		shape.Degrees = shape.Degrees[:len(shape.Degrees)-1]
	}
	for i, label := range s.labels {
		label.Name = labels.List[i].Name
		if label.Vertices() > 0 {
			shape.Labels = append(shape.Labels, label)
		}
	}
	slices.SortFunc(shape.Labels, func(a, b report.Label) int {
		return cmp.Or(cmp.Compare(b.Vertices(), a.Vertices()), cmp.Compare(a.Name, b.Name))
	})
	return shape
}

// top keeps the largest few items, in an order that does not depend on the workers.
type top[T any] struct {
	limit int
	size  func(T) int64
	tie   func(a, b T) int
	list  []T
}

// mayTake spares making an item that is too small.
func (t *top[T]) mayTake(size int64) bool {
	return len(t.list) < t.limit || size >= t.size(t.list[t.limit-1])
}

func (t *top[T]) add(items ...T) {
	for _, item := range items {
		i, _ := slices.BinarySearchFunc(t.list, item, func(a, b T) int {
			if order := cmp.Compare(t.size(b), t.size(a)); order != 0 {
				return order
			}
			return t.tie(a, b)
		})
		if i < t.limit {
			t.list = slices.Insert(t.list, i, item)[:min(len(t.list)+1, t.limit)]
		}
	}
}
