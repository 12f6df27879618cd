package loader

import (
	"context"
	"errors"
	"fmt"

	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store/preflight"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/work"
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
	// Jobs take turns, and one with updates is planned anew after another. So only undelivered SSTables can be late here.
	late := j.lateJobs(func(other *ledger.Job) bool {
		return other.State == ledger.Planned && other.Updates == 0 && other.ID != j.entry.ID
	})
	if j.ledger.Existed() {
		ofSyncs, err := j.lateSyncs(ctx, "")
		if err != nil {
			return err
		}
		late = append(late, ofSyncs...)
	}
	remedy := raiseLimit
	for _, cells := range late {
		if cells.Time <= terms.Until {
			terms.Until, terms.Outdated = cells.Time-1, true
			remedy = cells.Remedy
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

// lateJobs describes the chosen jobs, whose cells may yet be delivered with the time that they were given.
func (g *graph) lateJobs(isLate func(*ledger.Job) bool) (late []erase.LateCells) {
	for _, job := range g.ledger.Jobs {
		if isLate(job) {
			remedy := fmt.Sprintf("a deletion by range could hide the cells of the job %s, which are not delivered yet; "+
				"finish that job first, or give it up with `jgload jobs abandon %[1]s`", job.ID)
			late = append(late, erase.LateCells{Time: job.Timestamp, Remedy: remedy})
		}
	}
	return late
}

// lateSyncs lists the syncs but one that have stored a plan of cells, which they write with its own time when they go on.
func (g *graph) lateSyncs(ctx context.Context, except string) (late []erase.LateCells, err error) {
	syncs, err := g.ledger.Syncs(ctx)
	if err != nil {
		return nil, err
	}
	delete(syncs, except)
	for name := range syncs {
		row, err := g.ledger.ReadSync(ctx, name)
		if err != nil {
			return nil, err
		}
		if at, hasCells := mirror.TimeOfCells(row.Plan); hasCells {
			remedy := fmt.Sprintf("a deletion by range could hide the last changes of the sync %s, which may not be written yet; "+
				"run that sync with --until-caught-up first", name)
			late = append(late, erase.LateCells{Time: at, Remedy: remedy})
		}
	}
	return late, nil
}

// newSweeper returns nothing if the sync cannot reach Cassandra.
func (s *syncSession) newSweeper(ctx context.Context) (*erase.Sweeper, error) {
	if s.session == nil {
		return nil, nil
	}
	limit, err := s.session.TombstoneLimit(ctx)
	late := func(ctx context.Context) ([]erase.LateCells, error) {
		if err := s.ledger.Refresh(ctx); err != nil {
			return nil, err
		}
		// A sync runs beside any job.
		ofJobs := s.lateJobs(func(job *ledger.Job) bool { return job.State == ledger.Planned || job.State == ledger.Writing })
		ofSyncs, err := s.lateSyncs(ctx, s.result.Name)
		return append(ofJobs, ofSyncs...), err
	}
	return &erase.Sweeper{Session: s.session, Space: s.space, Settings: s.info.Settings, Limit: limit, Late: late, Notice: s.notice}, err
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
