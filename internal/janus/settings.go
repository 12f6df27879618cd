package janus

import (
	"math/bits"
	"time"
)

// Settings are those of a graph that decide where and how a load writes.
type Settings struct {
	MaxPartitions uint64 `json:"maxPartitions"`
	TagBits       uint   `json:"tagBits"`
	Tag           uint64 `json:"tag"`
	BlockSize     uint64 `json:"blockSize"`
	WaitMillis    int64  `json:"waitMillis"`
	CommitMillis  int64  `json:"commitMillis"`
	IDTable       string `json:"idTable"`
	TimeUnit      string `json:"timeUnit"` // NANO, MICRO or MILLI
}

// IDLayout is the layout of the ids that a load claims. On Cassandra they all lie in one partition: it places rows by
// hash, so more would not spread them further. It is not 0, where a server that has made the schema holds earlier relation ids;
// with those, the values that it later added to a LIST would come before the loaded ones.
func (s Settings) IDLayout() IDLayout {
	return IDLayout{PartitionBits: uint(bits.Len64(s.MaxPartitions - 1)), TagBits: s.TagBits, Partition: 1, Tag: s.Tag}
}

// BlockSizeOf is the number of ids in one block of a pool.
func (s Settings) BlockSizeOf(space Namespace) uint64 {
	if space == RelationIDs {
		return 8 * s.BlockSize
	}
	return s.BlockSize
}

// Wait is how long a claim on a block must stand.
func (s Settings) Wait() time.Duration { return time.Duration(s.WaitMillis) * time.Millisecond }

// CommitTime is how long JanusGraph goes on trying a commit, all the while with the timestamp of its start.
func (s Settings) CommitTime() time.Duration { return time.Duration(s.CommitMillis) * time.Millisecond }

// Time converts to the graph's unit.
func (s Settings) Time(t time.Time) int64 {
	switch s.TimeUnit {
	case "NANO":
		return t.UnixNano()
	case "MILLI":
		return t.UnixMilli()
	}
	return t.UnixMicro()
}

// WriteTime is the timestamp of cells added at t: odd, as the server's are, and never in the future.
func (s Settings) WriteTime(t time.Time) int64 { return (s.Time(t) - 1) | 1 }
