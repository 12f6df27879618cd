package sstable

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Token returns the position of a partition key on the ring, as CQL's token() does.
func Token(key []byte) int64 {
	h1, _ := murmur3(key)
	return tokenOf(h1)
}

// TokenOfNumber is Token for the eight bytes of a number, the highest first.
func TokenOfNumber(key uint64) int64 {
	h1, _ := murmur3OfWord(bits.ReverseBytes64(key))
	return tokenOf(h1)
}

// tokenOf avoids the smallest token, which stands for the ring's start.
func tokenOf(h1 uint64) int64 {
	if int64(h1) == math.MinInt64 {
		return math.MaxInt64
	}
	return int64(h1)
}

// murmur3 is MurmurHash3 x64-128 with Cassandra's quirk: the bytes of the tail are sign-extended.
func murmur3(key []byte) (h1, h2 uint64) {
	if len(key) == 8 {
		return murmur3OfWord(binary.LittleEndian.Uint64(key))
	}
	size := uint64(len(key))
	for ; len(key) >= 16; key = key[16:] {
		h1 ^= mix1(binary.LittleEndian.Uint64(key))
		h1 = (bits.RotateLeft64(h1, 27)+h2)*5 + 0x52dce729
		h2 ^= mix2(binary.LittleEndian.Uint64(key[8:]))
		h2 = (bits.RotateLeft64(h2, 31)+h1)*5 + 0x38495ab5
	}
	if len(key) >= 8 {
		h1 ^= mix1(signExtend(binary.LittleEndian.Uint64(key)))
		h2 ^= mix2(signExtend(shortWord(key[8:])))
	} else {
		h1 ^= mix1(signExtend(shortWord(key)))
	}
	return finish(h1^size, h2^size)
}

func murmur3OfWord(word uint64) (h1, h2 uint64) { return finish(mix1(signExtend(word))^8, 8) }

const murmurC1, murmurC2 = 0x87c37b91114253d5, 0x4cf5ad432745937f

func mix1(k uint64) uint64 { return bits.RotateLeft64(k*murmurC1, 31) * murmurC2 }
func mix2(k uint64) uint64 { return bits.RotateLeft64(k*murmurC2, 33) * murmurC1 }

func finish(h1, h2 uint64) (uint64, uint64) {
	h1 += h2
	h2 += h1
	h1, h2 = avalanche(h1), avalanche(h2)
	h1 += h2
	return h1, h1 + h2
}

func avalanche(k uint64) uint64 {
	k = (k ^ k>>33) * 0xff51afd7ed558ccd
	k = (k ^ k>>33) * 0xc4ceb9fe1a85ec53
	return k ^ k>>33
}

// signExtend gives what Java gets by XORing a word together from signed bytes: each byte with its
// top bit set inverts all the bytes above it.
func signExtend(word uint64) uint64 {
	negativeBelow := (word >> 7 & 0x0101010101010101) * 0x0101010101010100
	return word ^ (negativeBelow&0x0101010101010101)*0xff
}

// shortWord reads fewer than 8 bytes as a little-endian word.
func shortWord(b []byte) uint64 {
	n := uint(len(b))
	switch {
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<((n-4)*8&63)
	case n > 0:
		return uint64(b[0]) | uint64(b[n/2])<<(n/2*8&63) | uint64(b[n-1])<<((n-1)*8&63)
	}
	return 0
}

// murmur2 is MurmurHash64A with the same quirk. Cassandra counts distinct keys by it.
func murmur2(key []byte) uint64 {
	const m = 0xc6a4a7935bd1e995
	h := m * uint64(len(key))
	for ; len(key) >= 8; key = key[8:] {
		k := binary.LittleEndian.Uint64(key) * m
		h = (h ^ (k^k>>47)*m) * m
	}
	if len(key) > 0 {
		h = (h ^ signExtend(shortWord(key))) * m
	}
	h = (h ^ h>>47) * m
	return h ^ h>>47
}
