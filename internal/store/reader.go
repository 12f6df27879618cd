package store

import (
	"context"
	"time"

	"jgload/internal/janus"
)

// Reader reads cells past any cache. JanusGraph's cells are the same on every backend. A read sees each write and deletion
// that has returned, and is no snapshot: of what others write meanwhile, it may see any part.
type Reader interface {
	// Read yields the cells of distinct rows, one at a time, each with the index of its row. Those of one row are in order,
	// and those of different rows may mix. Only a direct store gives their times.
	Read(ctx context.Context, table janus.Table, rows [][]byte, slice Slice, yield func(row int, c *Cell)) error
	// Scan yields cells row by row, and in order of column, until yield returns false.
	Scan(ctx context.Context, scan Scan, yield func(*Cell) bool) error
	// Ranges cuts the tokens for scans of a table with about so many rows, live or deleted.
	Ranges(rows int64) []TokenRange
	// ScansFiles reports whether scans read SSTables, and so cost little beside look-ups.
	ScansFiles() bool
	// EstimateVertices returns 0 if edgestore has no vertex, and otherwise a guess. The table has about so many deleted rows.
	EstimateVertices(ctx context.Context, layout janus.IDLayout, deletedRows int64) (int64, error)
}

// Scan chooses cells from a range of rows. A direct store takes any range, and yields the rows in order of token. The
// server scans only edgestore, and only whole; on Cassandra it leaves out the rows of vertices that do not exist.
type Scan struct {
	Table  janus.Table
	Tokens TokenRange
	// Of each row it reads the Columns, or else those before Until, or else all.
	Columns [][]byte
	Until   []byte
	Detail  Detail
}

// Detail is how much a scan tells of each cell. Cassandra pays for each step.
type Detail int

// The server has no times. It has TTLs only if the graph has storage.meta.edgestore.ttl=true.
const (
	ValuesOnly Detail = iota
	WithTimes
	WithTTLs // and times
)

// Tombstones tells of deleted cells, of which Cassandra lets one page of a read pass only so many.
type Tombstones interface {
	// TombstoneLimit returns that number.
	TombstoneLimit(ctx context.Context) (int, error)
	// ReadStretch reads up to n cells of a row, from a column on.
	ReadStretch(ctx context.Context, table janus.Table, key, from []byte, n int) (Stretch, error)
	// ColumnBefore returns the column of the nth cell before a column of a row. It returns nothing if there are fewer, or if
	// it cannot tell.
	ColumnBefore(ctx context.Context, table janus.Table, key, column []byte, n int) ([]byte, error)
}

// Stretch is some consecutive cells of a row, without their values.
type Stretch struct {
	Cells []Cell
	// Tombstones is how many lie before the last cell, or to the row's end if the cells are fewer than was asked for.
	// Cassandra tells only of more than its tombstone_warn_threshold, and only if the node that was asked has read them itself.
	Tombstones int
	// Unreadable says that they are more than one page may pass.
	Unreadable bool
}

// Marks can prove that edgestore has not changed, which spares a read of it. A mark is empty if the store does not give
// what it needs, as a managed service may not, and then proves nothing.
type Marks interface {
	// WriteMark stays the same while nobody writes cells one by one, which is how applications do. SSTables do not show in it.
	WriteMark(ctx context.Context) string
	// MarkAfter is what a WriteMark becomes by so many writes of one row each.
	MarkAfter(writeMark string, writes int) string
	// TableMark is the WriteMark, followed by what changes when SSTables arrive.
	TableMark(ctx context.Context) string
	// MayHavePurged names a table that may have forgotten deletions made since some time, or nothing.
	MayHavePurged(ctx context.Context, since time.Time) (string, error)
}
