package store

import (
	"context"
	"time"
)

// What a store knows of the ledger's layout. Package ledger has the rest.
const (
	LedgerTableName = "jgload_ledger"
	// HeadColumn is the column that SwapHead compares.
	HeadColumn = "head"
	// SyncRowPrefix begins the keys of the rows of syncs. A sync must hear of each outage, so the server's table repeats no request
	// for them.
	SyncRowPrefix = "sync/"
)

// LedgerTable keeps a ledger's cells. All but Name, Open and Create need the table to exist.
type LedgerTable interface {
	// Name is for messages.
	Name() string
	// Open calls read once the table can be read, unless it is missing. The server reads a missing one as empty, and reports false.
	Open(ctx context.Context, read func() error) (exists bool, _ error)
	// Create makes the table if it is missing, and returns once it can be written.
	Create(ctx context.Context) error

	// Row yields the cells of a row in order. A value is valid only during the call.
	Row(ctx context.Context, key string, yield func(column string, value []byte) error) error
	// Cell returns nil if there is none.
	Cell(ctx context.Context, key, column string) ([]byte, error)
	Put(ctx context.Context, key, column string, value []byte) error
	// Rows and PutAll are for many small rows.
	Rows(ctx context.Context, keys []string, yield func(TextCell)) error
	PutAll(ctx context.Context, cells []TextCell) error

	// SwapHead writes the head of a row and one more cell if the head is as expected, and returns the head as it is afterwards.
	// After an error, it may have written them all the same.
	SwapHead(ctx context.Context, key string, expected, head []byte, column string, value []byte) ([]byte, error)
	// DecidedRow is Row for one that has a head. It sees the outcome of a SwapHead whose process was killed, and its values may
	// be kept.
	DecidedRow(ctx context.Context, key string, yield func(column string, value []byte) error) error
}

// TextCell is one of a small row. Its column has neither a slash nor a space, and its key no space.
type TextCell struct{ Key, Column, Value string }

// ExpiringCells is what the LedgerTable of a direct store has besides, for locks and key lists.
type ExpiringCells interface {
	PutFor(ctx context.Context, key, column string, value []byte, life time.Duration) error
	// SwapFor changes a cell if it is as expected, and returns it as it is afterwards. Nil stands for none.
	SwapFor(ctx context.Context, key, column string, expected, next []byte, life time.Duration) ([]byte, error)
	DeleteRow(ctx context.Context, key string) error
}

// LedgerVariables is a ledger in the graph's variables, where backends other than Cassandra keep it.
type LedgerVariables interface {
	// ReadLedgerVariables returns the values by names of the form ROW/COLUMN.
	ReadLedgerVariables(ctx context.Context) (map[string]string, error)
	RemoveLedgerVariables(ctx context.Context) error
}
