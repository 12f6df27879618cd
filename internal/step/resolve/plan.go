package resolve

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/stage/coverage"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/step"
	"jgload/internal/step/find"
	"jgload/internal/step/input"
	"jgload/internal/step/remove"
	"jgload/internal/work"
)

// Plan is the vertices and edges that a job creates, updates or deletes.
type Plan struct {
	*input.Records
	Stored Stored
	Keys   *keymap.Map
	Edges  *edges.Set
	// Deleted is what the records that delete have found. It is nil if there are none, or no graph.
	Deleted *find.Found
	// Removal has the cells of those elements. The verb sets it, unless there are none or an earlier command has begun the job.
	Removal *remove.Removal
	Totals  Totals
	// Mixed are the mixed indexes that may cover its elements. FitEngine sets them.
	Mixed []*graph.MixedIndex
	// AllCells says that the shuffle is to hold cells, and no compact records.
	AllCells bool
}

// Totals says what becomes of a job's records.
type Totals struct {
	Vertices, Edges job.Counts
	// Updates is the number of stored vertices and edges that the input has values for.
	Updates int64
	Changes job.Changes
}

// TotalsOf returns those that the ledger has of a job.
func TotalsOf(entry *ledger.Job) Totals {
	return Totals{Vertices: entry.Vertices, Edges: entry.Edges, Updates: entry.Updates, Changes: entry.Changes}
}

// Elements is the number of vertices and edges that are created or updated.
func (t Totals) Elements() int64 { return t.Vertices.Created + t.Edges.Created + t.Updates }

// Digest sums up all that the job's cells depend on beside its input and its entry.
func (p *Plan) Digest(t step.Target) string {
	info := t.Graph.Info
	return job.Digest(p.Totals.Vertices, p.Totals.Edges, p.Keys.Vertices, p.Keys.Relations, p.Keys.StoredDigest,
		info.Settings.IDLayout(), p.Shapes(info.Catalog), p.Totals.Updates, t.Route.ByServer())
}

// Shapes describes the keys and edge labels that the job uses, with their indexes, as a catalog has them.
func (p *Plan) Shapes(catalog *janus.Catalog) (shapes []string) {
	for _, slot := range p.Mapping.Slots {
		if key := catalog.Key(slot.Name); key != nil && slot.Touched() {
			shapes = append(shapes, key.Shape()+catalog.InlineShape(key))
		}
	}
	for _, label := range catalog.EdgeLabels {
		if p.Mapping.EdgeLabels.Uses(label.Name) {
			shapes = append(shapes, label.Shape())
		}
	}
	return shapes
}

// BuildsOn returns the jobs whose vertices and edges the plan has found in the graph, as ledger.Job has them.
func (p *Plan) BuildsOn(g *graph.Graph) []string {
	met := p.Stored.met
	for id := range exchange.In(p.Keys.Matches).ReadUint64s {
		met.Meet(met.StretchOf(janus.NamespaceOf(id), id))
	}
	return g.JobsMet(met)
}

// SharesColumns reports whether the job writes columns that hold none of its ids, so that another writer may use the same.
func (p *Plan) SharesColumns() bool {
	isConstrained := func(l *mapping.Label) bool { return l.Used() && rules.IsLimited(l.Edge) }
	return p.Totals.Updates > 0 ||
		slices.ContainsFunc(p.Mapping.Slots, (*mapping.Slot).IsUnique) ||
		slices.ContainsFunc(p.Mapping.EdgeLabels.List, isConstrained)
}

// MayRenumberLists reports whether writing an entry's cells again could double LIST values, whose ids are in their columns.
// Without KeepsGaps those ids depend on the workers and the memory that the job first had, which the ledger does not say.
func (p *Plan) MayRenumberLists(entry *ledger.Job) bool {
	isMeta := func(s *mapping.Slot) bool { return s.Used() && s.OnProperties }
	isList := func(s *mapping.Slot) bool { return s.Used() && s.Key != nil && rules.IsList(s.Key) }
	hasGaps := p.Mapping.Restores() || slices.ContainsFunc(p.Mapping.Slots, isMeta)
	return !entry.KeepsGaps && !entry.ByServer() && hasGaps && slices.ContainsFunc(p.Mapping.Slots, isList)
}

// obstacle says why the direct engines cannot write the plan, or nothing.
func (p *Plan) obstacle(t step.Target) string {
	if obstacle := coverage.Obstacle(p.Mapping, t.Graph.Info.Catalog, p.Keys.Partitioned, p.Totals.Updates > 0); obstacle != "" {
		return obstacle
	}
	for _, ix := range p.Mixed {
		if ix.IsDirect() || t.Route.Reindex {
			continue
		}
		why := ""
		if ix.IsElastic {
			why = ", and " + ix.WhyServer
		}
		return fmt.Sprintf("the mixed index %q covers what is loaded%s (for a large load, --reindex writes directly and then fills it)",
			ix.Name, why)
	}
	return ""
}

// FitEngine turns the job to the gremlin engine if the direct ones cannot write the plan, and the user has left the choice open.
// It fails if a search server that the plan needs is absent, or refuses the login.
func (p *Plan) FitEngine(ctx context.Context, t step.Target, entry *ledger.Job) (err error) {
	p.Mixed, err = t.Graph.OpenAllMixed(ctx, coverage.MixedIndexes(p.Mapping))
	if err != nil {
		return err
	}
	obstacle := p.obstacle(t)
	switch {
	case obstacle == "" || t.Route.ByServer():
		return nil
	case entry.Began:
		return step.Outdated{Reason: obstacle}
	case t.Route.Asked.MayUseServer():
		return t.UseServer(", as " + obstacle)
	case entry.Continues != "":
		return work.Refuse("%s; the sstable and cql engines cannot write that; leave out --engine and --deliver", obstacle)
	}
	return work.Refuse("%s; the sstable and cql engines cannot write that, and nothing was loaded; use --engine gremlin", obstacle)
}

// Discard frees the disk of all that no step has taken. The plan may be nil.
func (p *Plan) Discard() {
	if p != nil {
		p.Records.Discard()
		p.Keys.Discard()
		p.Edges.Discard()
	}
}
