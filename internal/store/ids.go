package store

import (
	"context"

	"jgload/internal/janus"
)

// ClaimTable is JanusGraph's table of claims on blocks of ids. Package ids has the protocol.
type ClaimTable interface {
	// ReadClaims yields some columns of a row, in order.
	ReadClaims(ctx context.Context, row []byte, slice Slice, yield func(column []byte)) error
	// AddClaims writes columns of a row in one request.
	AddClaims(ctx context.Context, row []byte, columns [][]byte, time int64) error
	DeleteClaim(ctx context.Context, row, column []byte, time int64) error
}

// BlockSource is the id authority of the server.
type BlockSource interface {
	// ClaimBlock takes a block in the usual partition, or in the spread one where the backend places rows by their partition.
	// It waits out ids.authority.wait-time.
	ClaimBlock(ctx context.Context, space janus.Namespace, usual, spread uint64) (Block, error)
}

// Block is consecutive ids. First is a counter followed by the bits of its tag.
type Block struct{ First, Size, Partition uint64 }
