package route

import (
	"testing"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
)

// The cells of a long job over CQL look old, although the last of them may be in no more than a commit log.
func TestAnUpdateWaitsForTheLastWritesOfAJobOverCQL(t *testing.T) {
	const jobAt = 900
	for _, c := range []struct {
		last          Engine
		updates, want int64
	}{{CQL, 1, jobAt}, {CQL, 0, 0}, {SSTable, 1, 0}} {
		entry := &ledger.Job{ID: "new", Engine: string(SSTable), Timestamp: jobAt, Updates: c.updates}
		jobs := &ledger.Ledger{Jobs: []*ledger.Job{{ID: "old", Engine: string(c.last), Timestamp: 100, Began: true}, entry}}
		route := &Route{tools: &tools{site: &site{graph: &graph.Graph{Ledger: jobs}}}}
		if got := route.Courier(Job{Entry: entry}).newest.Load(); got != c.want {
			t.Errorf("%d updates after a job by %s build on the time %d, want %d", c.updates, c.last, got, c.want)
		}
	}
}
