package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/undo"
	"jgload/internal/work"
)

const (
	undoWorkers = 4
	undoMemory  = 256 << 20
	// elementsPerRange keeps a read short even where it finds nothing but deleted rows, which no page size bounds.
	elementsPerRange = 20_000
	// maxUndoPasses is for a process that goes on writing the job.
	maxUndoPasses = 5
	// manyDeletedRows take a noticeable part of the 10 s that Cassandra gives one page of a scan.
	manyDeletedRows = 200_000
)

// UndoOptions adjusts Undo. Each field means what it does in Options, and the zero value works.
type UndoOptions struct {
	TempDir  string
	Notice   func(string)
	Progress func(Progress)
}

// Undo deletes what an unfinished job, or the latest one, added to a graph; the schema stays. The id may be "last".
// After a *Refusal this call has deleted nothing. After any other error, the same call continues.
func Undo(ctx context.Context, c Connection, id string, opt UndoOptions) (undone Job, err error) {
	_, err = runJob(ctx, Options{
		Connection: c, TempDir: opt.TempDir, Notice: opt.Notice, Progress: opt.Progress, Workers: undoWorkers, Memory: undoMemory,
	}, func(j *job, ctx context.Context) (err error) {
		j.begin(Progress{Phase: "preflight"})
		if c.ServerOnly {
			return work.Refuse("undo deletes in Cassandra itself; leave out --server-only")
		}
		if j.graph, err = c.open(ctx, j.notice); err != nil {
			return err
		}
		if j.entry, err = j.findToChange(id); err != nil {
			return err
		}
		undone, err = j.undoWithSuperseded(ctx)
		return err
	})
	return undone, err
}

// undoWithSuperseded undoes a job, and those that it took the place of, since the user knows them as one.
func (j *job) undoWithSuperseded(ctx context.Context) (Job, error) {
	chain := []*ledger.Job{j.entry}
	for {
		earlier := j.ledger.Find(chain[len(chain)-1].Continues)
		if earlier == nil || earlier.State != ledger.Superseded {
			break
		}
		chain = append(chain, earlier)
	}
	for _, j.entry = range chain {
		if err := j.checkUndoable(ctx, chain); err != nil {
			return Job{}, err
		}
	}
	var undone []Job
	for _, j.entry = range chain {
		job, err := j.undo(ctx)
		if err != nil && len(undone) > 0 {
			return Job{}, fmt.Errorf("the job %s is undone, but not the one that it continued: %v; go on with `jgload jobs undo %s`",
				chain[0].ID, err, j.entry.ID)
		} else if err != nil {
			return Job{}, err
		}
		undone = append(undone, job)
	}
	return undone[0], nil
}

func (j *job) undo(ctx context.Context) (Job, error) {
	if err := j.deleteCells(ctx); err != nil {
		return Job{}, err
	}
	if j.entry.Buried && j.entry.Vertices.Created >= manyDeletedRows {
		j.notice(fmt.Sprintf("a full scan such as g.V() reads through the deleted rows, and can time out until they are compacted; "+
			"to do that now, run `nodetool flush %s` and `nodetool compact %[1]s edgestore` on each node", j.session.Config.Keyspace))
	}
	return j.endJob(ctx, j.entry, ledger.Undone, j.opt.TempDir)
}

// refuseUndo adds the way out for a job that blocks the graph.
func (j *job) refuseUndo(reason string) error {
	if j.entry == j.ledger.HalfWritten() {
		reason += fmt.Sprintf("; `jgload jobs abandon %s` unblocks the graph and keeps its whole elements", j.entry.ID)
	}
	return work.Refuse("the job %s cannot be undone, as %s", j.entry.ID, reason)
}

// checkUndoable refuses for what the ledger and the schema show. The cells may show more.
func (j *job) checkUndoable(ctx context.Context, along []*ledger.Job) error {
	e := j.entry
	switch {
	case e.Stands() && e.Updates > 0:
		return j.refuseUndo("it gave values to stored vertices or edges, and any old values are gone")
	case e.Stands() && e.Engine == engineGremlin:
		return j.refuseUndo("the gremlin engine wrote it, and its cells cannot be told from later changes")
	}
	// A record that a later job found in the graph left no cell of its own, so only the ledger knows that it counts on one.
	if later := j.ledger.Latest(func(other *ledger.Job) bool {
		return other.Serial > e.Serial && other.Stands() && !slices.Contains(along, other) &&
			(e.State == ledger.Done || other.Vertices.Existing+other.Edges.Existing > 0)
	}); later != nil && e.Stands() {
		return j.refuseUndo(fmt.Sprintf("the job %s came after it and may build on it; undo that first", later.ID))
	}
	if held, err := j.holdsIDs(ctx, e); err != nil {
		return err
	} else if !held {
		return j.refuseUndo("its claims on ids are gone from the graph, so elements with those ids may be another's")
	}
	for _, name := range e.Properties {
		if key := j.info.Catalog.Key(name); key != nil && e.Stands() {
			if i := slices.IndexFunc(key.Indexes, func(ix *janus.Index) bool { return ix.Mixed && !slices.Contains(e.MixedIndexes, ix.Name) }); i >= 0 {
				return j.refuseUndo(fmt.Sprintf("the mixed index %q covers its property %q, and would keep its elements", key.Indexes[i].Name, name))
			}
		}
	}
	return nil
}

// surveyOwnCells plans the deletion of the job's cells, through a session.
func (j *job) surveyOwnCells(ctx context.Context, session *cassandra.Session, phase string) (*erase.Plan, error) {
	cells := &undo.Job{Session: session, Catalog: j.info.Catalog, Owned: j.owned(j.entry), Timestamp: j.entry.Timestamp}
	var elements int64
	for _, other := range j.ledger.Jobs {
		elements += other.Vertices.Created + other.Edges.Created
		if other.Buried && other.ID != j.entry.ID {
			cells.LastUndone = max(cells.LastUndone, other.Timestamp)
		}
	}
	ranges := work.PowerOfTwo(max(elements/elementsPerRange, undoWorkers))
	j.begin(Progress{Phase: phase, Total: int64(janus.Tables * ranges)})
	return cells.Survey(ctx, j.space, ranges)
}

// deleteCells surveys the graph and deletes what it found, until a survey finds nothing.
func (j *job) deleteCells(ctx context.Context) error {
	e := j.entry
	var lease ledger.Lease
	session, closeSession, err := j.leased(ctx, &lease)
	if err != nil {
		return err
	}
	defer closeSession()

	for pass := range maxUndoPasses {
		plan, err := j.surveyOwnCells(ctx, session, []string{"survey", "confirm"}[min(pass, 1)])
		if obstacle, ok := errors.AsType[undo.Obstacle](err); ok {
			if err = j.refuseUndo(obstacle.Error() + "; remove what was added to the job's elements first"); pass > 0 {
				err = fmt.Errorf("the undo stopped halfway: %v", err)
			}
		}
		if err != nil || plan.Len() == 0 && e.State != ledger.Writing {
			return err
		}
		if err := j.keepReadable(ctx, plan, j.info.Settings.Time(time.Now())); err != nil {
			return err
		}

		if err := j.ledger.Save(ctx, e, ledger.Undoing); err != nil {
			return err
		}
		lease.Bind(j.ledger.Holder())
		j.begin(Progress{Phase: "delete", Total: plan.Len()})
		if err := lease.While(ctx, plan.Apply); err != nil {
			return err
		}
		lease.Unbind() // the next survey only reads
	}
	return fmt.Errorf("cells of the job %s keep arriving; stop what is writing or delivering it, and run the same command again", e.ID)
}
