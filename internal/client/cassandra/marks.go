package cassandra

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/retry"
)

// WriteMark returns a text that stays the same only while nobody writes to a table over CQL, or truncates or recreates
// it: it holds each node's count of writes, and when the node began counting. SSTables that are imported or streamed do
// not show in it.
func (s *Session) WriteMark(ctx context.Context, table string) (string, error) {
	var mark strings.Builder
	for _, node := range s.Ring.Nodes {
		var tableID, nodeID gocql.UUID
		var writes int64
		var started int
		var truncated map[gocql.UUID][]byte
		if err := s.lines[node.ID].use(ctx, s.Config, func(session *gocql.Session) error {
			for _, read := range []struct {
				query *gocql.Query
				into  []any
			}{
				{session.Query(`SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?`,
					s.Config.Keyspace, table), []any{&tableID}},
				{session.Query(`SELECT count FROM system_views.local_write_latency WHERE keyspace_name = ? AND table_name = ?`,
					s.Config.Keyspace, table), []any{&writes}},
				{session.Query(`SELECT host_id, gossip_generation, truncated_at FROM system.local`), []any{&nodeID, &started, &truncated}},
			} {
				if err := read.query.WithContext(ctx).Scan(read.into...); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return "", err
		}
		if nodeID.String() != node.ID {
			return "", fmt.Errorf("asked node %s for its write count, but %s answered", node.ID, nodeID)
		}
		fmt.Fprintf(&mark, "%s/%d/%s/%x/%d ", node.ID, started, tableID, truncated[tableID], writes)
	}
	return mark.String(), nil
}

// MarkAfter returns what the WriteMark of a single node becomes by so many writes of one row each. It is empty for several nodes.
func MarkAfter(mark string, writes int) string {
	nodes := strings.Fields(mark)
	if len(nodes) != 1 {
		return ""
	}
	count := strings.LastIndexByte(nodes[0], '/') + 1
	before, _ := strconv.Atoi(nodes[0][count:])
	return fmt.Sprintf("%s%d ", nodes[0][:count], before+writes)
}

// markTimeout is ample for a table that is quick to read. No mark is worth a longer wait.
const markTimeout = 5 * time.Second

// TableMark returns a text that stays the same only while a table does: it is WriteMark, the number of the table's
// SSTables, and its compactions, which alone can lower that. Only a ring of one node has such a mark.
func (s *Session) TableMark(ctx context.Context, table string) (string, error) {
	if len(s.Ring.Nodes) != 1 {
		return "", errors.New("only a single node tells how many SSTables it has")
	}
	ctx, cancel := context.WithTimeout(ctx, markTimeout)
	defer cancel()
	files, err := s.describeFiles(ctx, table)
	if err != nil {
		return "", err
	}
	var lastCompaction time.Time
	const query = `SELECT max(compacted_at) FROM system.compaction_history ` +
		`WHERE keyspace_name = ? AND columnfamily_name = ? ALLOW FILTERING`
	if err := s.Each(ctx, query, []any{s.Config.Keyspace, table}, []any{&lastCompaction}, func() bool { return false }); err != nil {
		return "", err
	}
	writes, err := s.WriteMark(ctx, table)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s%s %d", writes, files, lastCompaction.UnixMilli()), nil
}

// traceID is the tracer of a query whose trace is read later.
type traceID []byte

func (id *traceID) Trace(found []byte) { *id = found }

// describeFiles returns the number of a table's SSTables. Over CQL a node tells it only in the trace of a scan.
func (s *Session) describeFiles(ctx context.Context, table string) (string, error) {
	const wholeRing = " sstables for (min(-9223372036854775808), min(-9223372036854775808)]"
	var trace traceID
	if err := s.Query(`SELECT key FROM ` + s.Table(table) + ` LIMIT 1`).WithContext(ctx).Trace(&trace).Exec(); err != nil {
		return "", err
	}
	for ended := false; !ended; {
		// A node writes a trace in the background, and its duration last.
		var duration int
		err := s.Query(`SELECT duration FROM system_traces.sessions WHERE session_id = ?`, []byte(trace)).
			Consistency(gocql.One).WithContext(ctx).Scan(&duration)
		if err != nil && err != gocql.ErrNotFound {
			return "", err
		}
		ended = duration > 0
		events := s.Query(`SELECT activity FROM system_traces.events WHERE session_id = ?`, []byte(trace)).
			Consistency(gocql.One).WithContext(ctx).Iter()
		for activity := ""; events.Scan(&activity); {
			count, isScan := strings.CutPrefix(activity, "Executing seq scan across ")
			if count, isWhole := strings.CutSuffix(count, wholeRing); isScan && isWhole {
				return count, events.Close()
			}
		}
		if err := errors.Join(events.Close(), retry.Sleep(ctx, 5*time.Millisecond)); err != nil {
			return "", err
		}
	}
	return "", errors.New("the trace of a scan does not count the SSTables")
}
