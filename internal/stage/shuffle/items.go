package shuffle

import (
	"cmp"
	"slices"
)

// item is the place of a row or a cell, with a number that orders it.
type item struct {
	key        uint64
	start, end uint32
}

const itemSize = 16

// maxInsertionSort is the length up to which insertion beats counting.
const maxInsertionSort = 64

// sortItems sorts by key. It counts on some bytes of the keys, from a low bit on, above which they must be equal, and
// then mends what the bits below have left out of order. It returns its scratch space for the next call.
func sortItems(items, spare []item, lowBit, digits int) []item {
	if len(items) <= maxInsertionSort {
		insertionSort(items)
		return spare
	}
	spare = slices.Grow(spare[:0], len(items))[:len(items)]
	from, to := items, spare
	for shift := uint(lowBit); shift < uint(lowBit+8*digits); shift += 8 {
		var starts [256]uint32
		for i := range from {
			starts[byte(from[i].key>>(shift&63))]++
		}
		if int(starts[byte(from[0].key>>(shift&63))]) == len(from) {
			continue
		}
		sum := uint32(0)
		for digit, count := range starts {
			starts[digit] = sum
			sum += count
		}
		for _, it := range from {
			next := &starts[byte(it.key>>(shift&63))]
			to[*next] = it
			*next++
		}
		from, to = to, from
	}
	if &from[0] != &items[0] {
		copy(items, from)
	}
	for i := 1; i < len(items); i++ {
		if items[i].key >= items[i-1].key {
			continue
		}
		first, counted := i-1, items[i].key>>lowBit
		for first > 0 && items[first-1].key>>lowBit == counted {
			first--
		}
		for i+1 < len(items) && items[i+1].key>>lowBit == counted {
			i++
		}
		if run := items[first : i+1]; len(run) <= maxInsertionSort {
			insertionSort(run)
		} else {
			slices.SortFunc(run, func(a, b item) int { return cmp.Compare(a.key, b.key) })
		}
	}
	return spare
}

func insertionSort(items []item) {
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0 && items[j-1].key > it.key; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}
