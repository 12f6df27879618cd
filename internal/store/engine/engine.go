// Package engine is what the loader asks of a way to get sorted cells into Cassandra.
package engine

import (
	"context"

	"jgload/internal/stage/shuffle"
	"jgload/internal/store/sample"
)

// Engine writes parts, several at once. Whatever a killed process leaves of a part, writing it again is harmless, since
// the cells and their timestamp are the same.
type Engine interface {
	// Write takes a part from the source. It may write to Cassandra, or only prepare to.
	Write(ctx context.Context, source Source) (*Written, error)
}

// Source is one part's cells.
type Source struct {
	Part shuffle.Part
	// MaxPartitions is an estimate of the part's partitions that is seldom too low.
	MaxPartitions int64
	// Drain sends the cells to a sink. It may be called once.
	Drain func(sink shuffle.Sink) error
}

// Written is a part that an engine has taken.
type Written struct {
	Part              shuffle.Part
	Samples           []sample.Cell // some from every file
	Bytes, PlainBytes int64
	// Deliver, if set, must succeed before the part is in Cassandra.
	Deliver func(ctx context.Context) error
}
