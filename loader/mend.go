package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/retry"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/mend"
	"jgload/internal/stage/shuffle"
	"jgload/internal/store/cqlengine"
	"jgload/internal/store/engine"
	"jgload/internal/store/gremlinengine"
	"jgload/internal/work"
)

const (
	// settleTime lets the commits that applications began before a survey's timestamp arrive in both tables.
	settleTime = time.Second
	// maxMendPasses is one to withdraw vertices, one for what they leave, and one for a unique value that this frees.
	maxMendPasses = 3
)

// clash is the error of a graph that is whole but for a value that two vertices have in a unique index.
type clash string

func (c clash) Error() string { return string(c) }

// mend makes the graph whole after the job's entry, which from then on cannot be written as it was planned.
func (j *job) mend(ctx context.Context) error {
	failure := j.mendCells(ctx)
	if _, isClash := errors.AsType[clash](failure); failure != nil && !isClash {
		return failure
	}
	return cmp.Or(j.refillMixedIndexes(ctx), failure)
}

// mendCells is all of that but the mixed indexes.
func (j *job) mendCells(ctx context.Context) error {
	e := j.entry
	if e.Engine != engineGremlin && j.session == nil {
		return work.Refuse("the job %s wrote to Cassandra itself, and only so can be put right; leave out --engine and --server-only", e.ID)
	}
	state := ledger.Writing
	if e.State == ledger.Undoing {
		state = ledger.Undoing
	}
	e.Outdated = true
	if err := j.ledger.Save(ctx, e, state); err != nil {
		return err
	}
	if err := retry.Sleep(ctx, ledger.Handover); err != nil {
		return err
	}
	if err := j.readCatalog(ctx); err != nil { // it may have an index that the job did not know
		return err
	}
	if held, err := j.holdsIDs(ctx, e); !held || err != nil {
		return err // the graph was cleared, and the ids may be another's by now
	}
	if e.Engine == engineGremlin {
		return j.removeGhosts(ctx)
	}
	var lease ledger.Lease
	lease.Bind(j.ledger.Holder())
	writes, closeWrites, err := j.leased(ctx, &lease)
	if err != nil {
		return err
	}
	defer closeWrites()
	var found mend.Findings
	for range maxMendPasses {
		if err := lease.While(ctx, func(ctx context.Context) (err error) {
			found, err = j.mendOnce(ctx, writes)
			return err
		}); err != nil {
			return err
		}
		if found.Withdrawn == 0 && (found.Clash == "" || found.Deleted == 0) {
			break
		}
	}
	if err := j.info.ClearCache(ctx, j.server); err != nil {
		return err
	}
	if found.Clash != "" {
		return clash(fmt.Sprintf("%s, so it finds only the second; somebody wrote that value while the job %s was unfinished; "+
			"change it on one of them, and run the same command again", found.Clash, e.ID))
	}
	return nil
}

// mendOnce surveys the graph, and makes the repairs through a session.
func (j *job) mendOnce(ctx context.Context, writes *cassandra.Session) (mend.Findings, error) {
	e, graph := j.entry, j.before(&ledger.Job{})
	vertices, err := graph.EstimateVertices(ctx)
	if err != nil {
		return mend.Findings{}, err
	}
	ranges := graph.Ranges(vertices + e.Vertices.Created)
	parts := []shuffle.Part{{Table: janus.EdgeStore, Of: 1}, {Table: janus.GraphIndex, Of: 1}}
	rows := shuffle.New(j.space, parts, [janus.Tables]int64{janus.GraphIndex: indexEntrySize * (e.Vertices.Created + e.Updates)})
	repairs := mend.Repairs{
		Time: j.info.Settings.WriteTime(time.Now()), Deletions: erase.NewPlan(j.space, writes),
		Write: func(lane int, table janus.Table, row []byte) { rows.Emitter(lane)(table, row) },
	}
	if err := retry.Sleep(ctx, settleTime); err != nil {
		return mend.Findings{}, err
	}

	j.begin(Progress{Phase: "survey", Total: int64(janus.Tables * len(ranges))})
	interrupted := &mend.Job{
		Cells: j.cells(), Catalog: j.info.Catalog, Owned: j.owned(e), Timestamp: e.Timestamp,
		Keys: j.keysNamed(e.KeyProperties), Properties: j.keysNamed(e.Properties),
		UpdatesVertices: e.Updates > 0 && e.Vertices.Existing > 0, UpdatesEdges: e.Updates > 0 && e.Edges.Existing > 0,
	}
	scan := func(ctx context.Context, table janus.Table, tokens cassandra.TokenRange, yield func(*cassandra.Cell) bool) error {
		return j.session.Scan(ctx, table.String(), tokens, nil, yield)
	}
	found, err := interrupted.Survey(ctx, j.space, scan, ranges, repairs)
	if err != nil {
		return found, err
	}

	if err := j.keepReadable(ctx, repairs.Deletions, repairs.Time-1); err != nil {
		return found, err
	}
	j.begin(Progress{Phase: "mend", Total: repairs.Deletions.Len()})
	if err := repairs.Deletions.Apply(ctx); err != nil {
		return found, err
	}
	if found.Written+found.Deleted > 0 {
		j.notice(fmt.Sprintf("to make the graph whole, %d cells of the job %s are deleted, and %d written", found.Deleted, e.ID, found.Written))
	}
	return found, writeParts(ctx, cqlengine.New(writes, repairs.Time), rows, parts)
}

func writeParts(ctx context.Context, cql engine.Engine, rows *shuffle.Shuffle, parts []shuffle.Part) error {
	for _, part := range parts {
		drain := func(sink shuffle.Sink) error { return rows.Drain(ctx, 0, part, sink) }
		written, err := cql.Write(ctx, engine.Source{Part: part, Drain: drain})
		if err == nil && written.Deliver != nil {
			err = written.Deliver(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeGhosts mends a job of the gremlin engine. The server wrote each of its elements whole, but perhaps to a vertex
// that had just been dropped.
func (j *job) removeGhosts(ctx context.Context) error {
	if j.entry.Edges.Created == 0 {
		return nil
	}
	j.begin(Progress{Phase: "survey"})
	return gremlinengine.RemoveGhostEnds(ctx, j.space, j.server, j.before(&ledger.Job{}), j.owned(j.entry))
}

// keysNamed leaves out the names that the graph has no property key for.
func (g *graph) keysNamed(names []string) (keys []*janus.RelationType) {
	for _, name := range names {
		if key := g.info.Catalog.Key(name); key != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// keyProperties names the properties by which the job finds vertices.
func (j *job) keyProperties() (names []string) {
	for _, slot := range j.mapping.Keys {
		names = append(names, j.mapping.Slots[slot].Name)
	}
	return names
}
