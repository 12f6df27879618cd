package cassandra

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

const (
	// DefaultTombstoneLimit is Cassandra's tombstone_failure_threshold, unless its owner has set another.
	DefaultTombstoneLimit = 100_000
	// TombstoneLimitQuery asks a node for it.
	TombstoneLimitQuery = `SELECT value FROM system_views.settings WHERE name = 'tombstone_failure_threshold'`
)

// TombstoneLimit returns how many tombstones a page of a read may pass, by the node that answers.
func (s *Session) TombstoneLimit(ctx context.Context) (int, error) {
	return s.setting(ctx, "tombstone_failure_threshold", DefaultTombstoneLimit)
}

// tombstoneWarning matches both wordings: a replica's own, and that of a coordinator with read_thresholds_enabled.
var tombstoneWarning = regexp.MustCompile(`^(?:Read \d+ live rows and|\d+ nodes scanned up to) (\d+) tombstone`)

// TombstonesIn returns how many a warning of Cassandra's tells of.
func TombstonesIn(warning string) int {
	match := tombstoneWarning.FindStringSubmatch(warning)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1])
	return n
}

// TooManyTombstones reports whether Cassandra gave up on a read for the deleted cells that it had to pass.
// The protocol has a code for that only from version 5.
func TooManyTombstones(err error) bool {
	return err != nil && strings.Contains(err.Error(), "READ_TOO_MANY_TOMBSTONES")
}
