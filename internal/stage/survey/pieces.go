package survey

import (
	"context"
	"encoding/binary"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/store"
	"jgload/internal/work"
)

// pieces puts partitioned vertices together. Each has its edges in many rows, of which only one says that it exists and what
// its label is. Sorted by their bytes, these records give each vertex as one row:
//
//	whole id (8 bytes), column, value, length of the column (2), id of the piece (8)
type pieces struct {
	space  *work.Space
	layout janus.IDLayout
	cells  *spill.Bins
}

func newPieces(space *work.Space, layout janus.IDLayout) *pieces {
	return &pieces{space: space, layout: layout, cells: space.NewBins(space.Workers, min(space.Workers, space.MaxBins/4))}
}

// add makes its record in a buffer, which it returns.
func (p *pieces) add(worker int, record []byte, piece uint64, c *store.Cell) []byte {
	whole := p.layout.Whole(piece)
	record = binary.BigEndian.AppendUint64(record[:0], whole)
	record = append(append(record, c.Column...), c.Value...)
	record = binary.BigEndian.AppendUint16(record, uint16(len(c.Column)))
	record = binary.BigEndian.AppendUint64(record, piece)
	p.cells.Lane(worker).For(hashID(janus.VertexID{Number: whole}, 0)).Append(record)
	return record
}

func parsePiece(record []byte) (whole, piece uint64, column, value []byte) {
	cell, end := record[8:len(record)-10], record[len(record)-10:]
	size := binary.BigEndian.Uint16(end)
	return binary.BigEndian.Uint64(record), binary.BigEndian.Uint64(end[2:]), cell[:size], cell[size:]
}

// count hands the vertices to the workers' counters, and frees them.
func (p *pieces) count(ctx context.Context, counters []*counter) error {
	p.cells.Finish()
	return p.space.Each(ctx, p.cells.Len(), func(ctx context.Context, worker, bin int) error {
		sorter := p.space.NewSorter(spill.ByBytes, p.space.Area/2)
		for record := range exchange.Bin(p.cells, bin).Drain {
			sorter.Add(record)
		}
		c := counters[worker]
		var open uint64
		for record := range sorter.Sorted {
			whole, piece, column, value := parsePiece(record)
			if whole != open {
				if open != 0 {
					c.end()
				}
				open = whole
				c.begin(janus.VertexID{Number: piece}) // JanusGraph's id is that of the piece which says that it exists
			}
			c.add(column, value)
		}
		if open != 0 {
			c.end()
		}
		return nil
	})
}
