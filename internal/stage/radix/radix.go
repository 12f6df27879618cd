// Package radix sorts items by a number, by counting rather than by comparing. It is for as many as fit a core's cache.
package radix

import (
	"math/bits"
	"slices"
)

// Item is a value, with the number that orders it.
type Item[T any] struct {
	Key   uint64
	Value T
}

const (
	// maxInsertionSort is the length up to which insertion beats counting.
	maxInsertionSort = 48
	// spareBits is how many more bits are counted than could tell the items apart, so that few are left out of order.
	spareBits = 3
)

// Sorter holds the space in which to sort. The zero value is ready.
type Sorter[T any] struct{ spare []Item[T] }

// Sort orders items by key. It counts on the highest bits in which the keys differ, and then mends the short runs that are equal
// in those.
func (s *Sorter[T]) Sort(items []Item[T]) {
	if len(items) <= maxInsertionSort {
		insertionSort(items)
		return
	}
	var room [8]uint
	shifts := digitsToCount(room[:0], items)
	if len(shifts) == 0 {
		return
	}
	s.spare = slices.Grow(s.spare[:0], len(items))[:len(items)]
	from, to := items, s.spare
	for _, shift := range slices.Backward(shifts) {
		distribute(to, from, shift)
		from, to = to, from
	}
	if &from[0] != &items[0] {
		copy(items, from)
	}
	s.mend(items, shifts[len(shifts)-1])
}

// digitsToCount appends the lowest bit of each byte-sized digit, the highest digit first.
func digitsToCount[T any](shifts []uint, items []Item[T]) []uint {
	var differing uint64
	for i := range items {
		differing |= items[i].Key ^ items[0].Key
	}
	wanted := bits.Len(uint(len(items))) + spareBits
	for wanted > 0 && differing != 0 {
		shift := uint(max(bits.Len64(differing)-8, 0))
		shifts = append(shifts, shift)
		wanted -= bits.OnesCount64(differing >> shift)
		differing &= 1<<shift - 1
	}
	return shifts
}

// distribute copies items in order of one digit, and keeps the order of those that share it.
func distribute[T any](to, from []Item[T], shift uint) {
	var starts [256]uint32
	for i := range from {
		starts[byte(from[i].Key>>(shift&63))]++
	}
	sum := uint32(0)
	for digit, count := range starts {
		starts[digit] = sum
		sum += count
	}
	for _, item := range from {
		next := &starts[byte(item.Key>>(shift&63))]
		to[*next] = item
		*next++
	}
}

// mend sorts items that are in order but for their bits below a given one.
func (s *Sorter[T]) mend(items []Item[T], lowBit uint) {
	for i := 1; i < len(items); i++ {
		if items[i].Key >= items[i-1].Key {
			continue
		}
		first, counted := i-1, items[i].Key>>lowBit
		for first > 0 && items[first-1].Key>>lowBit == counted {
			first--
		}
		for i+1 < len(items) && items[i+1].Key>>lowBit == counted {
			i++
		}
		s.Sort(items[first : i+1])
	}
}

func insertionSort[T any](items []Item[T]) {
	for i := 1; i < len(items); i++ {
		item, j := items[i], i
		for ; j > 0 && items[j-1].Key > item.Key; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
	}
}

// Tied is the number of items, from the first on, that have its key.
func Tied[T any](items []Item[T]) int {
	n := 1
	for n < len(items) && items[n].Key == items[0].Key {
		n++
	}
	return n
}
