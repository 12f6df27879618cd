// Package bloom is a set of hashes that may hold more than it was given. A join asks it which records are worth keeping.
package bloom

import (
	"math/bits"
	"sync/atomic"

	"jgload/internal/work"
)

// hashesPerWord lets at most about one in 200 other hashes pass.
const hashesPerWord = 4

// Filter is safe for concurrent use. The top bits of a hash pick one word, so a bin of hashes has a stretch to itself.
type Filter struct {
	words []atomic.Uint64
	shift int
}

// New returns a filter for so many hashes. If they need more than so much memory, it lets more of the others pass.
func New(hashes, memory int64) *Filter {
	words := min(work.PowerOfTwo(hashes/hashesPerWord), work.PowerOfTwo(memory/16))
	return &Filter{words: make([]atomic.Uint64, words), shift: 64 - bits.TrailingZeros(uint(words))}
}

func bitsOf(hash uint64) uint64 {
	return 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

// Add adds a uniform hash.
func (f *Filter) Add(hash uint64) {
	if !f.MayHave(hash) {
		f.words[hash>>f.shift].Or(bitsOf(hash))
	}
}

// MayHave is true for each hash that was added.
func (f *Filter) MayHave(hash uint64) bool { return bitsOf(hash)&^f.words[hash>>f.shift].Load() == 0 }
