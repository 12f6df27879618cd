package direct

import (
	"context"

	"github.com/gocql/gocql"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// claimTable implements store.ClaimTable.
type claimTable struct {
	cluster *Cluster
	name    string
}

// Claims returns the table in which a graph with these settings claims ids.
func (c *Cluster) Claims(settings janus.Settings) store.ClaimTable {
	return claimTable{c, settings.IDTable}
}

func (t claimTable) ReadClaims(ctx context.Context, row []byte, slice store.Slice, yield func(column []byte)) error {
	return t.cluster.Rows(ctx, t.name, [][]byte{row}, slice, func(c *store.Cell) bool {
		yield(c.Column)
		return true
	})
}

func (t claimTable) AddClaims(ctx context.Context, row []byte, columns [][]byte, time int64) error {
	session := t.cluster.Session
	batch := session.NewBatch(gocql.UnloggedBatch).WithContext(ctx).WithTimestamp(time)
	for _, column := range columns {
		batch.Query(`INSERT INTO `+session.Table(t.name)+` (key, column1, value) VALUES (?, ?, 0x)`, row, column)
	}
	return session.Retry(ctx, func() error { return session.ExecuteBatch(batch) })
}

func (t claimTable) DeleteClaim(ctx context.Context, row, column []byte, time int64) error {
	session := t.cluster.Session
	return session.Exec(ctx, `DELETE FROM `+session.Table(t.name)+` USING TIMESTAMP ? WHERE key = ? AND column1 = ?`, time, row, column)
}
