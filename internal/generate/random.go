package generate

import (
	"math/big"
	"math/bits"
)

// A stream is one use of randomness. Each has its own salt, so that no two are correlated.
type stream int

const (
	labelStream stream = iota
	keyStream
	valueStream
	degreeStream
	edgeStream
	streamCount
)

// random is a SplitMix64 generator. Unlike those of math/rand it costs nothing to seed, once for each element.
type random uint64

func (g *Graph) random(s stream, position int64) random {
	return random(mix(g.salts[s] + uint64(position)))
}

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	return mix(uint64(*r))
}

// below returns a number from 0 to n-1.
func (r *random) below(n uint64) uint64 { return scale(r.next(), n) }

// mix is a bijection, which is what keeps string keys unique.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// scale multiplies n by a fraction of 2^64.
func scale(fraction, n uint64) uint64 {
	high, _ := bits.Mul64(fraction, n)
	return high
}

// permutation shuffles 0 to n-1 without a table. With n below 2^31 nothing overflows.
type permutation struct{ n, step, shift uint64 }

func newPermutation(n uint64, r *random) permutation {
	for {
		step := 1 + r.below(n)
		if new(big.Int).GCD(nil, nil, big.NewInt(int64(step)), big.NewInt(int64(n))).Int64() == 1 {
			return permutation{n, step, r.below(n)}
		}
	}
}

func (p permutation) at(i uint64) uint64 { return (i*p.step + p.shift) % p.n }

// scrambler shuffles the numbers of so many bits without a table. Unlike a permutation, it leaves no pattern in their bits.
type scrambler struct {
	bits   int
	rounds [3]struct{ add, factor uint64 }
}

func newScrambler(bits int, r *random) scrambler {
	s := scrambler{bits: bits}
	for i := range s.rounds {
		s.rounds[i].add = r.next()
		s.rounds[i].factor = r.next() | 1
	}
	return s
}

// at is a bijection, as each of its steps is one.
func (s *scrambler) at(x uint64) uint64 {
	mask := uint64(1)<<s.bits - 1
	half := (s.bits + 1) / 2
	for _, round := range &s.rounds {
		x = (x + round.add) * round.factor & mask
		x ^= x >> half
	}
	return x
}
