package cassandra

import (
	"context"
	"regexp"
	"slices"
	"strconv"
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

// Stretch is some consecutive cells of a row, without their values.
type Stretch struct {
	Cells []Cell
	// Tombstones is how many lie before the last cell, or to the row's end if the cells are fewer than was asked for.
	// Cassandra tells only of more than its tombstone_warn_threshold, and only if the node that was asked has read them itself.
	Tombstones int
	// Unreadable says that they are more than one page may pass.
	Unreadable bool
}

// ReadStretch reads up to n cells of a row, from a column on.
func (s *Session) ReadStretch(ctx context.Context, table string, key, from []byte, n int) (Stretch, error) {
	var cells []Cell
	r := &reader{session: s, yield: func(c *Cell) bool {
		cells = append(cells, Cell{Key: key, Column: slices.Clone(c.Column), Time: c.Time})
		return len(cells) < n
	}}
	err := r.read(ctx, selection{table: table, keys: [][]byte{key}, from: from, perRow: n, pageSize: n})
	return Stretch{cells, r.tombstones, r.aborted}, err
}

// ColumnBefore returns the column of the nth cell before a column of a row. It returns nothing if there are fewer, or if too
// many tombstones lie in between.
func (s *Session) ColumnBefore(ctx context.Context, table string, key, column []byte, n int) ([]byte, error) {
	statement := `SELECT column1 FROM ` + s.Table(table) + ` WHERE key = ? AND column1 < ? ORDER BY column1 DESC LIMIT ?`
	var found []byte
	passed := 0
	err := s.eachPage(ctx, statement, []any{key, column, n}, []any{&found}, paging{size: n}, func() bool {
		passed++
		return passed < n
	})
	if TooManyTombstones(err) || err == nil && passed < n {
		return nil, nil
	}
	return found, err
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
