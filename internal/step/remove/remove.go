// Package remove takes a set of stored elements out of a graph, for a delete or for a load that deletes.
//
// The ledger has the set by id before the first cell goes, so any later command can finish the work, with no input. Each cell
// is deleted as of its own time. What applications write to the elements meanwhile thus stays, until the next survey finds it.
//
// A verb calls AwaitSyncs, Survey and Check, and Record before it saves the job's entry. Once it holds the job, it calls Apply.
package remove

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/graph"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/janus"
	"jgload/internal/stage/removal"
	"jgload/internal/step"
	"jgload/internal/store"
	"jgload/internal/work"
)

// maxPasses is for applications that go on writing to elements whose ids they hold.
const maxPasses = 5

// Removal is a set of elements, and what the graph has of them.
type Removal struct {
	step.Target
	entry   *ledger.Job
	set     *removal.Set
	found   *removal.Found
	catalog *janus.Catalog // may be later than the graph's Info, which a load is bound to
	mark    string         // from before the latest survey

	hasDeleted bool
	latest     int64 // the time of any deletion that a survey has planned
}

// Input returns what the pass reads of a graph, with a set.
func Input(t step.Target, set *removal.Set) removal.Input {
	g := t.Graph
	cut := func(ctx context.Context) ([]store.TokenRange, error) {
		ranges, _, err := g.WholeRanges(ctx, t.Run.Space.Workers)
		return ranges, err
	}
	return removal.Input{Graph: g.Elements(), Catalog: g.Info.Catalog, Set: set, Ranges: cut}
}

// AwaitSyncs comes before a new job looks for its elements. A sync writes the changes that it has stored without another look,
// which would make ghosts of the vertices that have gone since. A job that has begun must get to its end all the same.
func AwaitSyncs(ctx context.Context, t step.Target) error {
	if t.DryRun || t.Graph.Ledger.HalfWritten() != nil {
		return nil
	}
	return t.Graph.AwaitPlans(ctx, time.Now(), "which could bring back pieces of what this deletes")
}

// Survey finds the cells of a set, for a job that has deleted none yet.
func Survey(ctx context.Context, t step.Target, entry *ledger.Job, set *removal.Set) (*Removal, error) {
	r := &Removal{Target: t, entry: entry, set: set}
	return r, r.survey(ctx, false)
}

// Resume finds what is left of the set in a job's entry.
func Resume(ctx context.Context, t step.Target, entry *ledger.Job) (*Removal, error) {
	if t.Route.ByServer() && !entry.ByServer() {
		return nil, work.Refuse("the job %s wrote to Cassandra itself, and only so can be finished; leave out --engine and --server-only",
			entry.ID)
	}
	ids := entry.Removal.IDs
	set, err := removal.ReadSet(t.Run.Space, t.Graph.Info.Settings.IDLayout(), t.Graph.Ledger.OpenBlobs(ctx, ids), ids.Size)
	if err != nil {
		return nil, err
	}
	r := &Removal{Target: t, entry: entry, set: set}
	return r, r.survey(ctx, entry.Began)
}

// Counts are those of the latest survey.
func (r *Removal) Counts() removal.Counts { return r.found.Counts }

// Deletions is the number of those that the latest survey planned.
func (r *Removal) Deletions() int64 { return r.found.Deletions.Len() }

// survey starts again if the graph has gained a label or an index, whose cells it would have passed over.
func (r *Removal) survey(ctx context.Context, mayBeInPieces bool) error {
	r.catalog = cmp.Or(r.catalog, r.Graph.Info.Catalog)
	for range maxPasses {
		if err := r.surveyOnce(ctx, mayBeInPieces); err != nil {
			return err
		}
		now, err := r.Graph.Describe(ctx)
		if err != nil || slices.Equal(placesOfCells(now.Catalog), placesOfCells(r.catalog)) {
			return err
		}
		r.found.Discard()
		r.catalog = now.Catalog
	}
	return errors.New("somebody keeps changing the graph's labels or indexes; run the same command again once that is over")
}

// placesOfCells returns the ids of all under which an element may have cells outside its own row.
func placesOfCells(catalog *janus.Catalog) (ids []uint64) {
	for _, t := range slices.Concat(catalog.EdgeLabels, catalog.Copies()) {
		ids = append(ids, t.ID)
	}
	for _, ix := range catalog.Indexes {
		ids = append(ids, ix.ID)
	}
	slices.Sort(ids)
	return ids
}

func (r *Removal) surveyOnce(ctx context.Context, mayBeInPieces bool) (err error) {
	in := Input(r.Target, r.set)
	in.Catalog = r.catalog
	in.Graph.IsDirect = !r.Route.ByServer()
	in.Quiet, err = r.quiet(ctx)
	if err != nil {
		return err
	}
	in.MayBeInPieces = mayBeInPieces
	r.mark = r.Graph.Marks.WriteMark(ctx)
	r.found, err = removal.Survey(ctx, r.Run, in)
	if err == nil {
		r.latest = max(r.latest, r.found.Deletions.Latest())
	}
	return err
}

// quiet returns a time of which every cell has arrived, and which is before all that this job or a sync has yet to write.
// Like an undo, it takes a commit for over that began before a job which has ended since.
func (r *Removal) quiet(ctx context.Context) (int64, error) {
	quiet := erase.Settled(r.Graph.Info.Settings)
	for _, other := range r.Graph.Ledger.Jobs {
		if other.State == ledger.Done {
			quiet = max(quiet, other.Timestamp)
		}
	}
	return r.Graph.BeforePlans(ctx, min(quiet, r.until()))
}

// until is the latest time that a range may have. A load writes its own cells afterwards.
func (r *Removal) until() int64 {
	if r.entry.Kind == ledger.Load && r.entry.Timestamp != 0 {
		return r.entry.Timestamp - 1
	}
	return r.Graph.Info.Settings.Time(time.Now())
}

// Check refuses a removal that would leave a row unreadable, or cannot reach its documents. It changes nothing.
func (r *Removal) Check(ctx context.Context) error {
	if r.entry.Began { // It can only go on, and no index can be made anew until it has ended.
		if err := r.found.Documents.ForgetMissing(ctx, r.Graph); err != nil {
			return err
		}
	}
	if err := r.found.Documents.Check(ctx, r.Graph); err != nil {
		return err
	}
	by := graph.Deleter{Job: r.entry.ID, Until: r.until()}
	if r.Route.ByServer() {
		by.ServerRemedy = "leave out --engine and --server-only, or " + graph.RaiseLimit
	}
	return r.Graph.KeepReadable(ctx, r.Run, r.found.Deletions, by)
}

// Record stores the set, and names it in the job's entry for the caller to save. The ledger's table must exist.
func (r *Removal) Record(ctx context.Context) error {
	ids := r.set.Bytes()
	blob := ledger.Blob{Name: r.entry.ID + "/removal", Size: int64(len(ids))}
	if err := r.Graph.Ledger.WriteBlob(ctx, blob, bytes.NewReader(ids)); err != nil {
		return fmt.Errorf("storing the ids of the elements to delete: %w", err)
	}
	r.entry.Removal = &ledger.Removal{IDs: blob, Vertices: r.found.Vertices, Edges: r.found.Edges}
	return nil
}

// Apply makes the checked deletions, and goes on until the graph has nothing of the set. It also clears the ledger of keys.
// The lease must be bound, and the deleter is not used if the server deletes. The caller clears the server's cache.
func (r *Removal) Apply(ctx context.Context, lease *ledger.Lease, deleter store.Deleter) error {
	if err := r.Graph.Ledger.ForgetKeys(ctx); err != nil {
		return err
	}
	for range maxPasses {
		if err := lease.While(ctx, func(ctx context.Context) error { return r.delete(ctx, lease, deleter) }); err != nil {
			return err
		}
		r.hasDeleted = true
		r.found.Discard()
		if r.Route.Engine == route.SSTable && r.Graph.IsUndisturbed(ctx, r.mark) {
			return nil
		}
		if isGone, err := r.lookAgain(ctx); isGone || err != nil {
			return err
		}
	}
	return fmt.Errorf("somebody keeps writing to the elements that the job %s deletes; stop that, and run the same command again", r.entry.ID)
}

// lookAgain first looks in the cheapest way. Whatever that finds is only a piece of an element.
func (r *Removal) lookAgain(ctx context.Context) (isGone bool, _ error) {
	if err := r.survey(ctx, false); err != nil || r.Deletions() == 0 {
		return true, err
	}
	if !r.found.WasScanned {
		r.found.Discard()
		if err := r.survey(ctx, true); err != nil {
			return false, err
		}
	}
	return false, r.Check(ctx)
}

func (r *Removal) delete(ctx context.Context, lease *ledger.Lease, deleter store.Deleter) error {
	// Only the cells tell which edges a vertex had, so the documents go first. The server would drop them last, and might fail to.
	if stale := r.found.Documents; stale.Len() > 0 {
		r.Run.Begin("delete documents", stale.Len())
		if err := stale.Remove(ctx, r.Graph); err != nil {
			return err
		}
	}
	if r.Route.ByServer() {
		return r.dropElements(ctx, lease)
	}
	r.Run.Begin("delete", r.Deletions())
	return r.found.Deletions.Apply(ctx, deleter)
}
