package subgraph

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/store"
)

// One read should take about bytesPerRead of memory.
const (
	bytesPerRead, cellOverhead       = 4 << 20, 100
	firstRowsPerRead, maxRowsPerRead = 4, 256
)

// rowReader scans a graph as if it had only some rows, which it reads by their keys.
type rowReader struct {
	store.Reader
	rows [][]byte // in order of token
}

func newRowReader(cells store.Reader, rows [][]byte) rowReader {
	slices.SortStableFunc(rows, func(a, b []byte) int { return cmp.Compare(sstable.Token(a), sstable.Token(b)) })
	return rowReader{cells, rows}
}

func (rowReader) ScansFiles() bool { return false }

func (r rowReader) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	first := sort.Search(len(r.rows), func(i int) bool { return sstable.Token(r.rows[i]) >= scan.Tokens.First })
	end := sort.Search(len(r.rows), func(i int) bool { return sstable.Token(r.rows[i]) > scan.Tokens.Last })
	slice := store.Slice{From: janus.ExistsColumn, Until: stored.AllEdges.Until, Limit: stored.EdgesPerPage, Detail: scan.Detail}
	if scan.Until != nil {
		slice.Until = scan.Until
	}
	atOnce := firstRowsPerRead
	for rows := r.rows[first:end]; len(rows) > 0; {
		batch := rows[:min(atOnce, len(rows))]
		rows = rows[len(batch):]
		pages, size, err := r.readPages(ctx, batch, slice)
		if err != nil {
			return err
		}
		for _, page := range pages {
			if more, err := r.yieldRow(ctx, page, slice, yield); !more {
				return err
			}
		}
		atOnce = min(max(bytesPerRead*len(batch)/(size+1), 1), 2*atOnce, maxRowsPerRead)
	}
	return nil
}

// readPages returns the cells of each row, which a read may mix, and the memory that they take.
func (r rowReader) readPages(ctx context.Context, rows [][]byte, slice store.Slice) (pages [][]store.Cell, size int, err error) {
	pages = make([][]store.Cell, len(rows))
	err = r.Read(ctx, janus.EdgeStore, rows, slice, func(row int, c *store.Cell) {
		var kept store.Cell
		copyCell(&kept, c)
		pages[row] = append(pages[row], kept)
		size += len(c.Column) + len(c.Value) + cellOverhead
	})
	return pages, size, err
}

// yieldRow yields the first page of a row, and reads the others.
func (r rowReader) yieldRow(ctx context.Context, page []store.Cell, slice store.Slice, yield func(*store.Cell) bool) (more bool, _ error) {
	for {
		for i := range page {
			if !yield(&page[i]) {
				return false, nil
			}
		}
		if len(page) < slice.Limit {
			return true, nil
		}
		last := page[len(page)-1]
		slice.From = store.Next(last.Column)
		next, _, err := r.readPages(ctx, [][]byte{last.Key}, slice)
		if err != nil {
			return false, err
		}
		page = next[0]
	}
}
