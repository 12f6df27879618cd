package direct

import (
	"context"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
)

// marks implements store.Marks.
type marks struct{ session *cassandra.Session }

func (m marks) WriteMark(ctx context.Context) string {
	mark, _ := m.session.WriteMark(ctx, janus.EdgeStore.String())
	return mark
}

func (m marks) MarkAfter(writeMark string, writes int) string {
	return cassandra.MarkAfter(writeMark, writes)
}

func (m marks) TableMark(ctx context.Context) string {
	mark, _ := m.session.TableMark(ctx, janus.EdgeStore.String())
	return mark
}

func (m marks) MayHavePurged(ctx context.Context, since time.Time) (purged string, err error) {
	const query = `SELECT table_name, gc_grace_seconds FROM system_schema.tables WHERE keyspace_name = ? AND table_name IN ?`
	values := []any{m.session.Config.Keyspace, []string{janus.EdgeStore.String(), janus.GraphIndex.String()}}
	var table string
	var grace int
	err = m.session.Each(ctx, query, values, []any{&table, &grace}, func() bool {
		if time.Since(since) > time.Duration(grace)*time.Second {
			purged = table
		}
		return true
	})
	return purged, err
}
