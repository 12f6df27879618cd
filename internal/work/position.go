package work

// Position is the place of a record in the input: a file, a chunk of it, and a record of that. Positions compare as
// the input is ordered.
type Position uint64

// The limits that the fields of a Position set.
const (
	MaxFiles   = 1 << 19
	MaxChunks  = 1 << 22
	MaxRecords = 1 << 23
)

// ChunkAt is the position of a chunk's first record. Those of the others follow by addition.
func ChunkAt(file, chunk int) Position {
	return (Position(file)*MaxChunks + Position(chunk)) * MaxRecords
}

// File is the number of the record's file.
func (p Position) File() int { return int(p / MaxRecords / MaxChunks) }

// Chunk is the number of the record's chunk in its file.
func (p Position) Chunk() int { return int(p / MaxRecords % MaxChunks) }

// Record is the number of the record in its chunk.
func (p Position) Record() int { return int(p % MaxRecords) }
