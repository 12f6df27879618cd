package sstable

import (
	"encoding/binary"
	"math/bits"
)

const (
	live           = "\x7f\xff\xff\xff\x80\x00\x00\x00\x00\x00\x00\x00"
	endOfPartition = 0x01
	rowFlags       = 0x24 // has a timestamp and all columns
	fullColumn     = 0x00
	emptyColumn    = 0x01
	fullCell       = 0x08 // uses the row's timestamp
	emptyCell      = 0x0c
	clusteringKind = 0x04
)

var be = binary.BigEndian

func vintSize(v uint64) int { return (639 - bits.LeadingZeros64(v|1)*9) >> 6 }

func appendVint(b []byte, v uint64) []byte {
	size := vintSize(v)
	if size == 9 {
		return be.AppendUint64(append(b, 0xff), v)
	}
	marker := ^(^uint64(0) >> (uint(size-1) & 63))
	return be.AppendUint64(b, marker|v<<(uint(64-8*size)&63))[:len(b)+size]
}

func appendVintBytes(b, value []byte) []byte {
	return append(appendVint(b, uint64(len(value))), value...)
}

func appendShortBytes(b, value []byte) []byte {
	return append(be.AppendUint16(b, uint16(len(value))), value...)
}

func appendClustering(b, column []byte) []byte {
	if len(column) == 0 {
		return append(b, emptyColumn)
	}
	return appendVintBytes(append(b, fullColumn), column)
}

func zigzag(v int64) uint64 { return uint64(v<<1 ^ v>>63) }
