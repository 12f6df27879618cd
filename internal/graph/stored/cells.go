package stored

import (
	"encoding/binary"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// Cells are some cells of one row, in order, in a form that can wait in a spill stream. Each is a varint of its time less that of
// the one before, and then its column and its value as fields.
type Cells []byte

// All yields the cells without their Key. Their slices point into the Cells.
func (cells Cells) All(yield func(store.Cell) bool) {
	var c store.Cell
	for rest := []byte(cells); len(rest) > 0; {
		later, size := binary.Varint(rest)
		c.Time += later
		c.Column, rest = janus.NextField(rest[size:])
		c.Value, rest = janus.NextField(rest)
		if !yield(c) {
			return
		}
	}
}

// Packer makes Cells. The zero value is ready.
type Packer struct {
	Cells Cells
	time  int64
}

// Add adds a copy of a cell.
func (p *Packer) Add(c *store.Cell) {
	p.Cells = janus.AppendField(janus.AppendField(binary.AppendVarint(p.Cells, c.Time-p.time), c.Column), c.Value)
	p.time = c.Time
}

// Reset starts anew in the same memory.
func (p *Packer) Reset() {
	p.Cells = p.Cells[:0]
	p.time = 0
}
