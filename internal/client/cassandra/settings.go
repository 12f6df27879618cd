package cassandra

import (
	"context"
	"strconv"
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
