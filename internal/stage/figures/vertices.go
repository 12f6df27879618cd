package figures

import (
	"cmp"
	"math/bits"
	"slices"

	"jgload/internal/report"
)

// Vertices counts vertices by label and by degree.
type Vertices struct {
	// Labels are by number, and have no names.
	Labels  []report.Label
	degrees [64]report.Degrees
	heavy   int64
}

func NewVertices(labels int) *Vertices { return &Vertices{Labels: make([]report.Label, labels)} }

// Count takes a vertex with its numbers of edges.
func (v *Vertices) Count(label uint64, out, in int64) {
	v.Labels[label].Vertices++
	v.degrees[bits.Len64(uint64(out+in))].Both++
	v.degrees[bits.Len64(uint64(out))].Out++
	v.degrees[bits.Len64(uint64(in))].In++
	if out+in >= report.Heavy {
		v.heavy++
	}
}

// Add adds another worker's counts.
func (v *Vertices) Add(other *Vertices) {
	for i, label := range other.Labels {
		v.Labels[i].Vertices += label.Vertices
		v.Labels[i].Stored += label.Stored
	}
	for i, d := range other.degrees {
		v.degrees[i].Both += d.Both
		v.degrees[i].Out += d.Out
		v.degrees[i].In += d.In
	}
	v.heavy += other.heavy
}

// Shape leaves out the labels without a vertex, and the degrees beyond the highest.
func (v *Vertices) Shape(labels []string) *report.Shape {
	shape := &report.Shape{Heavy: v.heavy, Degrees: v.degrees[:]}
	for len(shape.Degrees) > 0 && shape.Degrees[len(shape.Degrees)-1] == (report.Degrees{}) {
		shape.Degrees = shape.Degrees[:len(shape.Degrees)-1]
	}
	for i, label := range v.Labels {
		label.Name = labels[i]
		if label.Vertices > 0 {
			shape.Labels = append(shape.Labels, label)
		}
	}
	slices.SortFunc(shape.Labels, func(a, b report.Label) int {
		return cmp.Or(cmp.Compare(b.Vertices, a.Vertices), cmp.Compare(a.Name, b.Name))
	})
	return shape
}
