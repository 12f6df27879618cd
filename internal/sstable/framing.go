package sstable

import (
	"encoding/binary"
	"math/bits"
)

// Most of what repeats in a graph's rows is their framing: flags, lengths, the head of a column, and that of a partition. LZ4
// looks for repeats at every byte, which takes longer than writing the rows does. Looking only where a row starts finds most
// of them, for little more than the cost of a copy.
//
// An LZ4 block is a list of sequences, of which the last has no match:
//
//	u4 count of literals | u4 match size - 4 | more of that count | literals | LE u16 distance back | more of that size
const (
	// reach is how far a match may extend to either side of a row's start.
	reach = 16
	// minMatch is the least that saves more than its sequence takes.
	minMatch = 4
	// shortLiterals are copied as one block. That much also lies between the last row that is matched and the chunk's end, near
	// which LZ4 allows no match.
	shortLiterals = 32
	// nibbleFull in a sequence's first byte says that more of the number follows.
	nibbleFull = 15
)

var le = binary.LittleEndian

// appendFramingBlock appends an LZ4 block of a chunk. It is valid whatever the rows' starts are, of which only the offset in
// a chunk counts.
func appendFramingBlock(b, plain []byte, rowStarts []uint32) []byte {
	var latest [256]uint16 // the start of a row, by the hash of its first five bytes
	done := 0
	for _, start := range rowStarts {
		at := int(start % chunkSize)
		if at < max(done, reach) || at+shortLiterals > len(plain) {
			continue
		}
		here := (*[2 * reach]byte)(plain[at-reach:])
		slot := &latest[le.Uint64(here[reach:])<<24*0x9e3779b97f4a7c15>>56]
		earlier := int(*slot)
		*slot = uint16(at)
		if earlier == 0 || earlier >= at {
			continue
		}
		before, after := equalAround(here, (*[2 * reach]byte)(plain[earlier-reach:]))
		before = min(before, at-done)
		if before+after >= minMatch {
			b = appendSequence(b, plain[done:], at-before-done, at-earlier, before+after)
			done = at + after
		}
	}
	return appendLiterals(b, plain[done:], 0)
}

// equalAround counts the equal bytes on each side of the middle.
func equalAround(a, b *[2 * reach]byte) (before, after int) {
	before = bits.LeadingZeros64(le.Uint64(a[8:])^le.Uint64(b[8:])) / 8
	if before == 8 {
		before += bits.LeadingZeros64(le.Uint64(a[0:])^le.Uint64(b[0:])) / 8
	}
	after = bits.TrailingZeros64(le.Uint64(a[16:])^le.Uint64(b[16:])) / 8
	if after == 8 {
		after += bits.TrailingZeros64(le.Uint64(a[24:])^le.Uint64(b[24:])) / 8
	}
	return before, after
}

// appendSequence takes its literals from the start of rest, which has at least shortLiterals bytes.
func appendSequence(b, rest []byte, literals, distance, size int) []byte {
	size -= minMatch
	sizeNibble := byte(min(size, nibbleFull))
	if literals <= shortLiterals && cap(b)-len(b) >= 2+shortLiterals {
		to := (*[2 + shortLiterals]byte)(b[len(b):cap(b)])
		to[0] = byte(min(literals, nibbleFull))<<4 | sizeNibble
		to[1] = byte(literals - nibbleFull)
		head := 1
		if literals >= nibbleFull {
			head = 2
		}
		*(*[shortLiterals]byte)(to[head:]) = [shortLiterals]byte(rest)
		b = b[:len(b)+head+literals]
	} else {
		b = appendLiterals(b, rest[:literals], sizeNibble)
	}
	b = le.AppendUint16(b, uint16(distance))
	if size >= nibbleFull {
		b = append(b, byte(size-nibbleFull))
	}
	return b
}

// appendLiterals appends a sequence up to its match.
func appendLiterals(b, literals []byte, sizeNibble byte) []byte {
	b = append(b, byte(min(len(literals), nibbleFull)<<4)|sizeNibble)
	for rest := len(literals) - nibbleFull; rest >= 0; rest -= 255 {
		b = append(b, byte(min(rest, 255)))
	}
	return append(b, literals...)
}
