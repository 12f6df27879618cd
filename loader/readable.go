package loader

import (
	"context"
	"errors"
	"fmt"

	"jgload/internal/janus"
	"jgload/loader/internal/erase"
	"jgload/loader/internal/ledger"
	"jgload/loader/internal/preflight"
	"jgload/loader/internal/stored"
	"jgload/loader/internal/work"
)

const raiseLimit = "raise tombstone_failure_threshold in the cassandra.yaml of each node"

// checkDeletions is keepReadable for what a job's updates replace.
func (w *writer) checkDeletions(ctx context.Context) error {
	return w.keepReadable(ctx, w.deletions, w.entry.Timestamp-1)
}

// keepReadable has a plan delete by range where it must, with a time of at most until. It refuses a plan that would
// still leave a row with more tombstones than JanusGraph can read past.
func (j *job) keepReadable(ctx context.Context, plan *erase.Plan, until int64) error {
	if plan.Len() == 0 {
		return nil
	}
	terms := erase.Terms{Rows: j.session, Settings: j.info.Settings, Until: until, Singly: j.byGremlin(), Notice: j.notice}
	if j.session == nil {
		terms.Rows = stored.ServerRows{Server: j.server}
	}
	remedy := raiseLimit
	for _, other := range j.ledger.Jobs {
		// The cells of a planned job may yet be delivered, with the time that they were given.
		if other.State == ledger.Planned && other.ID != j.entry.ID && other.Updates == 0 && other.Timestamp <= terms.Until {
			terms.Until, terms.Outdated = other.Timestamp-1, true
			remedy = fmt.Sprintf("a deletion by range could hide the cells of the job %s, which are not delivered yet; "+
				"finish that job first, or give it up with `jgload jobs abandon %[1]s`", other.ID)
		}
	}
	if terms.Singly {
		remedy = "JanusGraph deletes cell by cell; " + j.wayAroundTheServer()
	}

	j.begin(Progress{Phase: "check rows"})
	err := plan.Check(ctx, terms)
	if row, ok := errors.AsType[*erase.Unreadable](err); ok {
		return work.Refuse("this would leave %s unreadable, so it was not begun: %v; %s", j.describeRow(row.Table, row.Key), row, remedy)
	}
	return err
}

// wayAroundTheServer names a direct engine only if that can take the job.
func (j *job) wayAroundTheServer() string {
	switch {
	case j.entry.Began || j.info.Check() != nil || preflight.Obstacle(j.mapping, j.info.Catalog, true, j.keys.Partitioned, true) != "":
		return raiseLimit
	case len(preflight.MixedIndexes(j.mapping)) > 0:
		return "use --engine cql --reindex, which deletes by range"
	}
	return "use --engine cql, which deletes by range"
}

func (j *job) describeRow(table janus.Table, key []byte) string {
	if table == janus.EdgeStore {
		vertex, _ := j.info.Settings.IDLayout().VertexOf(key)
		return fmt.Sprintf("the edges of the vertex %d", vertex)
	}
	entry, _ := janus.NewDecoder(j.info.Catalog).Entry(key, nil) // the key alone names the index
	return fmt.Sprintf("the entries for %s in the index %q", entry.Index.Text(key), entry.Index.Name)
}
