package cassandra

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"
)

// setting returns a number from the configuration of the node that answers, or its stock value if the user may not read that.
func (s *Session) setting(ctx context.Context, name string, stock int) (int, error) {
	var text string
	err := s.Each(ctx, `SELECT value FROM system_views.settings WHERE name = ?`, []any{name}, []any{&text}, func() bool { return false })
	if IsTransient(err) || ctx.Err() != nil {
		return 0, err
	}
	value, err := strconv.Atoi(text)
	if err != nil {
		return stock, nil
	}
	return value, nil
}

// SyncPeriod returns how long a write that was acknowledged may wait for the disk. It is 0 unless commitlog_sync is periodic.
func (s *Session) SyncPeriod(ctx context.Context) (time.Duration, error) {
	millis, err := s.setting(ctx, "commitlog_sync_period_in_ms", 10_000)
	return time.Duration(millis) * time.Millisecond, err
}

// StreamLimit returns the bytes a second that a node streams at most, or 0 if there is no limit. That between data centers
// counts too, since most snitches put a stranger in none of them.
func (s *Session) StreamLimit(ctx context.Context) (limit int64, _ error) {
	const stock, bytesPerMegabit = 200, 125_000
	for _, name := range []string{"stream_throughput_outbound_megabits_per_sec", "inter_dc_stream_throughput_outbound_megabits_per_sec"} {
		megabits, err := s.setting(ctx, name, stock)
		if err != nil {
			return 0, err
		}
		if own := int64(megabits) * bytesPerMegabit; own > 0 && (limit == 0 || own < limit) {
			limit = own
		}
	}
	return limit, nil
}

// SizeOnNode returns about how many bytes one node has in the SSTables of a table, or 0 if the user may not read that.
func (s *Session) SizeOnNode(ctx context.Context, table string) (int64, error) {
	const query = `SELECT mebibytes FROM system_views.disk_usage WHERE keyspace_name = ? AND table_name = ?`
	var mebibytes int64
	err := s.Each(ctx, query, []any{s.Config.Keyspace, table}, []any{&mebibytes}, func() bool { return false })
	if IsTransient(err) || ctx.Err() != nil {
		return 0, err
	}
	return mebibytes << 20, nil
}

// Grace returns for how many seconds a table's replicas tell each other of a deletion.
func (s *Session) Grace(ctx context.Context, table string) (seconds int64, _ error) {
	const query = `SELECT gc_grace_seconds, compaction FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?`
	var compaction map[string]string
	err := s.Each(ctx, query, []any{s.Config.Keyspace, table}, []any{&seconds, &compaction}, func() bool { return false })
	if strings.EqualFold(compaction["only_purge_repaired_tombstones"], "true") {
		seconds = math.MaxUint32 // until all of them have it
	}
	return seconds, err
}
