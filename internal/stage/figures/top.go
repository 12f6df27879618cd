package figures

import (
	"cmp"
	"slices"
)

// The lengths of a report's lists.
const (
	ListedVertices = 20
	ListedValues   = 5 // of each index
	listedRoutes   = 1000
)

// Top keeps the largest few items, in an order that does not depend on the workers.
type Top[T any] struct {
	Limit int
	Size  func(T) int64
	Tie   func(a, b T) int
	List  []T
}

// MayTake spares making an item that is too small.
func (t *Top[T]) MayTake(size int64) bool {
	return len(t.List) < t.Limit || size >= t.Size(t.List[t.Limit-1])
}

// Takes spares copying what an item borrows, if Add would drop it.
func (t *Top[T]) Takes(item T) bool {
	return len(t.List) < t.Limit || t.compare(item, t.List[t.Limit-1]) < 0
}

func (t *Top[T]) Add(items ...T) {
	for _, item := range items {
		i, _ := slices.BinarySearchFunc(t.List, item, t.compare)
		if i < t.Limit {
			t.List = slices.Insert(t.List, i, item)[:min(len(t.List)+1, t.Limit)]
		}
	}
}

func (t *Top[T]) compare(a, b T) int {
	if order := cmp.Compare(t.Size(b), t.Size(a)); order != 0 {
		return order
	}
	return t.Tie(a, b)
}
