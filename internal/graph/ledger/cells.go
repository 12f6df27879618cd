package ledger

import (
	"context"
	"fmt"

	"jgload/internal/client/cassandra"
)

// TableName is that of the ledger's table in the graph's keyspace.
const TableName = tableName

// CellsOf yields the cells that a resumed job needs: the head, the job's entry, its list of files, and other blobs that it names.
// The ledger must have been read from Cassandra.
func (l *Ledger) CellsOf(ctx context.Context, job *Job, blobs []Blob, yield func(*cassandra.Cell)) error {
	read := func(key string, yield func(*cassandra.Cell), columns ...[]byte) error {
		err := l.session.Rows(ctx, tableName, [][]byte{[]byte(key)}, columns, nil, nil, 0, func(c *cassandra.Cell) bool {
			yield(c)
			return true
		})
		if err != nil {
			return fmt.Errorf("reading the ledger %s: %w", l.table, err)
		}
		return nil
	}
	var saved int64
	err := read(jobsKey, func(c *cassandra.Cell) {
		saved = c.Time
		yield(c)
	}, []byte(headName), []byte(jobPrefix+job.ID))
	if err != nil {
		return err
	}

	// A blob never changes, so its cells may have the entry's time, and all go into one file.
	asSaved := func(c *cassandra.Cell) {
		c.Time = saved
		yield(c)
	}
	if job.FileList != nil {
		blobs = append([]Blob{*job.FileList}, blobs...)
	}
	done := map[string]bool{}
	for _, b := range blobs {
		for cell := 0; cell < b.cells() && !done[b.Name]; cell++ {
			if err := read(b.key(cell), asSaved); err != nil {
				return err
			}
		}
		done[b.Name] = true
	}
	return nil
}
