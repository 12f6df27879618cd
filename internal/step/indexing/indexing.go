// Package indexing fills indexes past the server, for package schema, which creates and enables them.
//
// A new composite or vertex-centric index is filled from one scan, as soon as every writer maintains it. If the write mark then
// proves that nobody has written since before it was created, it is right. Any other such index is compared with the graph, and mended
// until each place that differed has been seen to be right. Package entries says why applications always win.
//
// A mixed index in Elasticsearch is always compared, and package documents writes what differs.
//
// The job keeps nothing in the ledger but its lease. After a kill, the index exists and is not enabled, and so is compared.
package indexing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/definitions"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/stage/entries"
	"jgload/internal/step"
	"jgload/internal/step/amend"
	"jgload/internal/store"
)

// The fingerprints of the jobs. Any build may take over from another, since it relies on nothing that the other has done.
const ownCommand, partOfLoad = "schema", "load"

// Filled tells of an index that a Builder was given.
type Filled struct {
	definitions.IndexName
	// WhyServer is set if it was left to the server, which gives no counts.
	WhyServer string
	entries.Counts
}

// Builder implements definitions.Filler. It reaches Cassandra only once there is something to do.
type Builder struct {
	Filled []Filled

	run         *job.Run
	fingerprint string
	open        func(context.Context) (step.Target, error)
	target      step.Target
	obstacle    error  // to all that it is asked
	mark        string // the write mark from before the indexes were created
}

// New returns a builder that opens the graph itself.
func New(run *job.Run, opener graph.Opener, asked route.Options, dryRun bool) *Builder {
	return &Builder{run: run, fingerprint: ownCommand, open: func(ctx context.Context) (step.Target, error) {
		return amend.Open(ctx, run, opener, asked, dryRun)
	}}
}

// ForLoad returns a builder that shares a load's graph and ledger. It chooses its own engine, unless the user has named one.
func ForLoad(t step.Target) *Builder {
	return &Builder{run: t.Run, fingerprint: partOfLoad, open: func(context.Context) (_ step.Target, err error) {
		if t.Shard.HasPeers() {
			return t, errors.New("the load has shards; `jgload schema apply` before the load is much faster")
		}
		asked := t.Route.Asked
		if asked.Deliver == route.None {
			asked.Deliver = ""
		}
		t.Route, err = route.New(t.Run, asked)
		if err != nil || t.DryRun {
			return t, err
		}
		return t, t.Graph.AwaitLedger()
	}}
}

// CloseLeftover ends the job in which an earlier load was killed while it built an index. The load's schema then finishes the index.
func CloseLeftover(ctx context.Context, t step.Target) error {
	half := t.Graph.Ledger.HalfWritten()
	if half == nil || half.Kind != ledger.Index || half.Fingerprint != partOfLoad || t.DryRun {
		return nil
	}
	t.Run.Notice("closing the job " + half.ID + ", in which a load began to fill an index")
	return t.Graph.EndJob(ctx, half, ledger.Abandoned, t.Route.Dir)
}

// connect returns why the server must do the work, if it must. Whatever keeps jgload from Cassandra is such a reason.
func (b *Builder) connect(ctx context.Context) error {
	if b.open == nil {
		return b.obstacle
	}
	b.target, b.obstacle = b.open(ctx)
	b.open = nil
	if b.obstacle == nil && !b.target.Graph.IsDirect() {
		b.obstacle = errors.New("the graph is reached through its server alone" + b.target.Graph.WhyServer)
	}
	return b.obstacle
}

// BeforeCreating implements definitions.Filler.
func (b *Builder) BeforeCreating(ctx context.Context, backends []string) error {
	if b.connect(ctx) != nil {
		return nil
	}
	b.mark = b.target.Graph.Marks.WriteMark(ctx)
	return b.target.Graph.ReachSearch(ctx, backends)
}

// CheckUnique implements definitions.Filler.
func (b *Builder) CheckUnique(ctx context.Context, indexes []definitions.Unique) (isChecked bool, _ error) {
	why := b.connect(ctx)
	if why == nil {
		why = b.findDuplicates(ctx, indexes)
		if !isUncovered(why) {
			return true, why
		}
	}
	if ctx.Err() == nil {
		b.run.Notice(fmt.Sprintf("the server looks for those vertices, as %v", why))
	}
	return false, context.Cause(ctx)
}

func (b *Builder) findDuplicates(ctx context.Context, indexes []definitions.Unique) error {
	defer b.run.EndPhase()
	info, err := b.target.Graph.Describe(ctx)
	if err != nil {
		return err
	}
	set, err := entries.NewUniqueSet(info, indexes)
	if err != nil {
		return err
	}
	from, err := sourceOf(ctx, b.target)
	if err != nil {
		return err
	}
	b.run.BeginSteps("find duplicates", set.Steps(from, entries.OnlyShared))
	shared, err := set.Compare(ctx, b.run.Space, from, entries.OnlyShared)
	if err != nil {
		return err
	}
	defer shared.Discard()
	return shared.RefuseDuplicates(ctx, from.Cells)
}

func sourceOf(ctx context.Context, t step.Target) (entries.Source, error) {
	ranges, vertices, err := t.Graph.WholeRanges(ctx, t.Run.Space.Workers)
	return entries.Source{Cells: t.Graph.Cells, Ranges: ranges, Vertices: vertices, Edges: t.Graph.Elements().KnownEdges}, err
}

func isUncovered(err error) bool {
	_, isOfEntries := errors.AsType[entries.Uncovered](err)
	_, isOfStore := errors.AsType[store.Uncovered](err)
	return isOfEntries || isOfStore
}

// Fill implements definitions.Filler.
func (b *Builder) Fill(ctx context.Context, order definitions.FillOrder) (left []definitions.IndexName, _ error) {
	defer b.run.EndPhase()
	if why := b.connect(ctx); why != nil {
		if err := b.closeEarlier(ctx, order.Indexes); err != nil {
			return nil, err
		}
		return b.leave(ctx, order.Indexes, why)
	}
	if order.AreMixed {
		return b.fillMixed(ctx, order)
	}
	info, err := b.target.Graph.Describe(ctx)
	if err != nil {
		return nil, err
	}
	order.Indexes, left, err = b.divide(ctx, info, order.Indexes)
	if err != nil || len(order.Indexes) == 0 {
		return left, err
	}
	counts, err := b.build(ctx, info, order)
	return b.conclude(ctx, order.Indexes, left, counts, err)
}

// conclude notes how the filling of some indexes has ended, and returns those that are left to the server by then.
func (b *Builder) conclude(
	ctx context.Context, indexes, left []definitions.IndexName, counts []entries.Counts, failure error,
) ([]definitions.IndexName, error) {
	if isUncovered(failure) {
		more, err := b.leave(ctx, indexes, failure)
		return slices.Concat(left, more), err
	}
	if failure != nil {
		return nil, failure
	}
	for i, name := range indexes {
		b.Filled = append(b.Filled, Filled{IndexName: name, Counts: counts[i]})
	}
	return left, nil
}

// closeEarlier ends an unfinished job for the indexes that the server is about to fill, since no later command would.
func (b *Builder) closeEarlier(ctx context.Context, indexes []definitions.IndexName) error {
	t := b.target
	if t.Graph == nil || t.DryRun || b.fingerprint != ownCommand {
		return nil
	}
	half := t.Graph.Ledger.HalfWritten()
	if half == nil || half.Kind != ledger.Index || half.Subject != subjectOf(indexes) {
		return nil
	}
	t.Run.Notice("closing the job " + half.ID + ", as the server takes over from it")
	return t.Graph.EndJob(ctx, half, ledger.Abandoned, t.Route.Dir)
}

func subjectOf(indexes []definitions.IndexName) string {
	var names []string
	for _, index := range indexes {
		names = append(names, index.Name)
	}
	return strings.Join(names, ", ")
}

// divide leaves those indexes to the server whose definitions call for it.
func (b *Builder) divide(ctx context.Context, info *store.Info, all []definitions.IndexName) (own, left []definitions.IndexName, _ error) {
	for one := range slices.Chunk(all, 1) {
		switch _, err := entries.NewSet(info, one); {
		case err == nil:
			own = append(own, one...)
		case !isUncovered(err):
			return nil, nil, err
		default:
			b.leave(ctx, one, err)
			left = append(left, one...)
		}
	}
	return own, left, nil
}

// leave says why the server fills some indexes, and returns them.
func (b *Builder) leave(ctx context.Context, indexes []definitions.IndexName, why error) ([]definitions.IndexName, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for _, name := range indexes {
		b.run.Notice(fmt.Sprintf("the server fills the %v, which is slower and removes no stale entry, as %v", name, why))
		b.Filled = append(b.Filled, Filled{IndexName: name, WhyServer: why.Error()})
	}
	return indexes, nil
}
