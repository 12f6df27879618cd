package loader

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// record creates the inferred schema, claims the ids, and enters the job in the ledger.
func (j *job) record(ctx context.Context) error {
	j.begin(Progress{Phase: "record"})
	j.count(func(t *Totals) { t.Vertices, t.Edges = j.result.Vertices, j.result.Edges })
	if err := j.checkDisk(); err != nil {
		return err
	}
	inferred, err := j.mapping.Inferred()
	if err == nil && inferred != nil {
		err = j.applySchema(ctx, inferred, "inferred schema")
		j.allowForSchema(ctx, inferred)
	}
	if err != nil {
		return err
	}
	if j.opt.DryRun {
		return j.endDryRun(ctx)
	}
	if err := j.mapping.Bind(j.info.Catalog); err != nil {
		return err
	}
	// The catalog was read again with the inferred schema, and may show more.
	if err := j.checkCoverage(); err != nil {
		return err
	}
	if err := j.earlyClaim(); err != nil {
		return err
	}

	plan := j.plan()
	if j.entry.State == ledger.Planned && (j.entry.Plan != plan || !j.timestampHolds(ctx)) {
		j.notice("the graph has changed since the job " + j.entry.ID + " was planned, so this is a new job")
		continues := j.entry.Continues
		j.entry = j.newEntry()
		j.entry.Continues = continues
	}
	if j.entry.State == "" {
		if err := j.enter(ctx, plan); err != nil {
			return err
		}
	}
	j.result.Job = j.entry.ID
	if err := j.keepPipes(); err != nil {
		return err
	}
	return j.writeRejects(ctx)
}

// plan sums up all that the job's cells depend on beside its input and its entry.
func (j *job) plan() string {
	return digestOf(j.result.Vertices, j.result.Edges, j.keys.Vertices, j.keys.Relations, j.keys.StoredDigest,
		j.info.Settings.IDLayout(), j.shapes(j.info.Catalog), j.result.Updates, j.byGremlin())
}

// shapes describes the keys and edge labels that the job uses, with their indexes, as a catalog has them.
func (j *job) shapes(catalog *janus.Catalog) (shapes []string) {
	for _, slot := range j.mapping.Slots {
		if key := catalog.Key(slot.Name); key != nil && slot.Used() {
			shapes = append(shapes, key.Shape())
		}
	}
	for _, label := range catalog.EdgeLabels {
		if j.mapping.EdgeLabels.Uses(label.Name) {
			shapes = append(shapes, label.Shape())
		}
	}
	return shapes
}

// sharesColumns reports whether the job writes columns that hold none of its ids, so that another writer may use the same.
func (j *job) sharesColumns() bool {
	return j.result.Updates > 0 || slices.ContainsFunc(j.mapping.Slots, (*mapping.Slot).IsUnique) ||
		slices.ContainsFunc(j.mapping.EdgeLabels.List, func(l *mapping.Label) bool { return l.Used() && l.Multiplicity() != "MULTI" })
}

// timestampHolds reports whether a planned job's cells can still be seen. Had somebody since written and deleted one of
// its columns, the later deletion would hide the job's cell. An undo deletes whole rows, and so hides any.
// The mark does not show SSTables, so the ledger must show that no other job has written.
func (j *job) timestampHolds(ctx context.Context) bool {
	if j.ledger.Latest(func(other *ledger.Job) bool {
		return other.Serial > j.entry.Serial && (other.Buried || other.Began && j.sharesColumns())
	}) != nil {
		return false
	}
	return !j.sharesColumns() || j.entry.Mark != "" && j.entry.Mark == j.writeMark(ctx)
}

func (j *job) enter(ctx context.Context, plan string) error {
	if err := j.refuseOverlap(); err != nil {
		return err
	}
	needs := [janus.Namespaces]uint64{janus.RelationIDs: uint64(j.spool.EdgeRecords) + j.keys.Relations}
	for _, label := range j.mapping.VertexLabels.List {
		if label.Used() {
			needs[label.Vertex.Namespace()] = j.keys.Vertices
		}
	}
	if err := j.claimIDs(ctx, needs); err != nil {
		return err
	}
	e := j.entry
	e.Plan, e.Engine, e.StartedEmpty = plan, j.route.engine, j.found.graph == nil
	e.Vertices, e.Edges, e.Updates = ledger.Tally(j.result.Vertices), ledger.Tally(j.result.Edges), j.result.Updates
	if j.route.delivery == deliverNone && j.sharesColumns() {
		e.Mark = j.writeMark(ctx)
	}
	e.Timestamp = j.info.Settings.WriteTime(time.Now())
	e.Parts, e.Shards = j.countParts(), j.opt.Shards
	e.KeyProperties = j.keyProperties()
	e.PassedOver = work.Policy(j.opt.OnExistingVertex) == work.Keep || j.earlier.unfinished()
	j.noteFolders()
	for _, slot := range j.mapping.Slots {
		if slot.Used() {
			e.Properties = append(e.Properties, slot.Name)
		}
	}
	for _, ix := range j.info.Catalog.Indexes {
		shares := slices.ContainsFunc(ix.Fields, func(key *janus.RelationType) bool { return slices.Contains(e.Properties, key.Name) })
		if ix.Mixed && shares && !slices.Contains(j.mixedIndexes(), ix) {
			e.MixedIndexes = append(e.MixedIndexes, ix.Name)
		}
	}
	if err := j.ledgerReady(); err != nil {
		return err
	}
	if err := j.noteTaken(ctx); err != nil {
		return err
	}
	if err := j.storeReceipts(ctx); err != nil {
		return err
	}
	if half := j.ledger.HalfWritten(); half != nil && half.ID == e.Continues {
		if err := j.ledger.Save(ctx, half, ledger.Superseded); err != nil {
			return err
		}
	}
	return j.ledger.Save(ctx, e, ledger.Planned)
}

func (j *job) noteTaken(ctx context.Context) error {
	for i := 0; i < len(j.keys.Taken) && j.keys.Updates > 0; i++ {
		for row := range j.keys.Taken[i].Drain().All {
			if err := j.ledger.NoteTaken(ctx, j.entry, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// claimIDs extends the entry's pools to at least so many ids.
func (j *job) claimIDs(ctx context.Context, needs [janus.Namespaces]uint64) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, pool := range j.entry.Pools() {
		group.Go(func() (err error) {
			if space := janus.Namespace(i); j.session == nil || space == janus.StaticIDs || space == janus.PartitionedIDs {
				*pool, err = ids.ExtendThrough(ctx, j.server, j.info.Settings.IDLayout(), space, *pool, needs[i])
			} else {
				*pool, err = j.authority(j.entry).Extend(ctx, space, *pool, needs[i])
			}
			return err
		})
	}
	return group.Wait()
}
