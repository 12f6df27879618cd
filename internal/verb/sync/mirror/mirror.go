// Package mirror turns the changes of rows into those of a graph, so that it stays what a load of the tables would give.
//
// A row names vertices, gives them values, and links them. A change withdraws what the row gave before, and gives what
// it has now. A vertex or a value goes when no row gives it any more; unless the row's primary key settles that, the
// source is asked. Its answer may be ahead of the change, which does no harm, as each later withdrawal asks again.
//
// Others may write to the same graph, so a change withdraws only what package owners allows. A vertex goes only if nothing
// of anybody else's is left on it, unless its mapping owns it.
//
// Where the binlog cannot tell what the rows have become, the vertices in question are Suspects. A Reconciliation then
// compares them, or all vertices, with the tables.
//
// Changes are made in two steps. Plan reads the graph, and returns bytes that name each element by its id. Apply writes
// them, and may be repeated. So a plan that is stored before it is applied takes effect exactly once.
//
// A Mirror belongs to one goroutine.
package mirror

import (
	"context"
	"slices"
	"time"

	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/source/binlog"
	"jgload/internal/source/file"
	"jgload/internal/stage/coverage"
	"jgload/internal/stage/mapping"
	"jgload/internal/store"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// catalogLife is how long an index that somebody adds can go unnoticed.
const catalogLife = 5 * time.Second

// Source is a table with what it does to the graph.
type Source struct {
	Name       string // for messages
	Table      *binlog.Table
	Mapping    *parsers.Mapping // nil if it has only statements
	Options    parsers.Options
	Statements map[binlog.Kind][]string
	// List tells its statements from those of the job's other sources, however the job is reordered.
	List string

	columns []string // that the mapping reads
	rules   []*rule
	file    *mapping.File
}

// Config is a Mirror's job and its connections.
type Config struct {
	Sources   []*Source
	Mapping   mapping.Options
	OnMissing rules.Policy

	MySQL        *binlog.Source
	Transactions store.Transactions
	Reference    store.Reference
	Writer       store.Writer   // nil if all goes through the server
	Sweeper      *erase.Sweeper // likewise
	Cells        store.Reader
	DeletedRows  int64 // as in stored.Graph
	Space        *work.Space
	TempDir      string
	// ByGremlin, if not empty, is why the server must make all changes. Forced forbids that for any other reason.
	ByGremlin string
	Forced    bool

	// Self is this sync, whose Reach the mirror fills in. Marked says that it has marks in the Ledger.
	Self   *owners.Sync
	Marked bool
	Ledger *ledger.Ledger
	// DryRun is for a mirror whose plans are only counted.
	DryRun bool

	// Describe gives the graph a schema, unless that is nil, and returns its description.
	Describe func(context.Context, *schema.Schema) (*store.Info, error)
	// ClaimIDs returns at least so many ids, which it has added to those of Self.
	ClaimIDs func(ctx context.Context, vertices, relations uint64) (ledger.Claim, error)
	Notice   func(string)
}

// Mirror plans and applies changes.
type Mirror struct {
	Config
	// Time is the timestamp of the last plan's cells.
	Time int64
	// Partners are the other syncs that may name the same vertices.
	Partners []*owners.Sync

	info      *store.Info
	mapping   *mapping.Mapping
	graph     *stored.Graph
	bound     time.Time
	probed    bool
	scratch   *scratch
	pools     [janus.Namespaces]pool
	script    store.SyncScript
	hints     hints
	rehearsed idSet // the vertices that a dry run has removed

	rules     []*rule
	edgeKeys  map[*janus.RelationType][]*janus.RelationType // that the mappings write, by label
	hasUnique bool
}

// New creates what the graph's schema lacks, and checks the job.
func New(ctx context.Context, c Config) (_ *Mirror, err error) {
	m := &Mirror{Config: c}
	if m.scratch, err = newScratch(c.TempDir); err != nil {
		return nil, err
	}
	for _, s := range m.Sources {
		if len(s.Statements) > 0 && m.ByGremlin == "" {
			m.ByGremlin = "the job has statements"
		}
	}
	if err = m.bind(ctx); err == nil {
		err = m.checkStatements(ctx)
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close frees the mirror's file.
func (m *Mirror) Close() { m.scratch.Close() }

// bind reads the catalog, and ties the mappings to it.
func (m *Mirror) bind(ctx context.Context) (err error) {
	if m.info, err = m.Describe(ctx, nil); err != nil {
		return err
	}
	var files []*file.File
	mapped := slices.DeleteFunc(slices.Clone(m.Sources), func(s *Source) bool { return s.Mapping == nil })
	for _, s := range mapped {
		s.columns = s.Mapping.UsedColumns()
		file, err := m.scratch.inspect(ctx, s, s.Mapping, s.Table.Layout.Columns, nil)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	if m.mapping, err = mapping.New(files, m.info.Catalog, m.Mapping); err != nil {
		return err
	}
	for i, s := range mapped {
		s.file = m.mapping.Files[i]
		if err := m.mapping.UseAll(s.file, s.Mapping, s.Options); err != nil {
			return err
		}
	}
	if err := m.compileRules(mapped); err != nil {
		return err
	}
	m.bound = time.Now()
	return m.complete(ctx)
}

// complete creates the keys and labels that have been used and that the graph lacks, and chooses the way to write.
func (m *Mirror) complete(ctx context.Context) error {
	inferred, err := m.mapping.Inferred()
	if err == nil && inferred != nil {
		m.info, err = m.Describe(ctx, inferred)
	}
	if err != nil {
		return err
	} else if err := m.mapping.Bind(m.info.Catalog); err != nil {
		return err
	}
	m.graph = &stored.Graph{Cells: m.Cells, Decoder: janus.NewDecoder(m.info.Catalog), IDs: m.info.Settings.IDLayout(), DeletedRows: m.DeletedRows}
	m.edgeKeys, m.hasUnique = map[*janus.RelationType][]*janus.RelationType{}, slices.ContainsFunc(m.mapping.Slots, (*mapping.Slot).IsUnique)
	for _, slot := range m.mapping.Slots {
		if slot.Used() && slot.Key.Type == schema.Untyped {
			return work.Refuse("the property key %q has the type %s, whose values sync cannot compare", slot.Name, slot.Key.TypeName)
		}
	}
	for _, label := range m.mapping.VertexLabels.List {
		if label.Used() && label.Vertex.Namespace() != janus.VertexIDs {
			return work.Refuse("the vertex label %q is static or partitioned, which sync does not cover", label.Name)
		}
	}
	return m.chooseWay(ctx)
}

func (m *Mirror) chooseWay(ctx context.Context) error {
	if m.DryRun {
		return nil
	}
	if m.ByGremlin == "" {
		m.ByGremlin = m.obstacle()
		if m.ByGremlin != "" && m.Forced {
			return work.Refuse("%s, so only the server can write the changes; leave out --engine", m.ByGremlin)
		}
	}
	if m.ByGremlin == "" && m.info.Cache && !m.Forced {
		m.ByGremlin = "it has cache.db-cache=true, and would else answer without them"
	}
	if m.ByGremlin != "" {
		m.Notice("changes go through JanusGraph Server, as " + m.ByGremlin)
		return nil
	} else if m.probed {
		return nil
	} else if m.info.Cache {
		m.Notice("the server has cache.db-cache=true, so it may answer without the latest changes; --engine gremlin writes through it")
	}
	m.probed = true
	return coverage.Probe(ctx, m.Reference, m.graph.IDs, m.mapping)
}

// obstacle looks at the whole catalog, since a vertex that goes takes with it what others have given it.
func (m *Mirror) obstacle() string {
	c := m.info.Catalog
	switch {
	case slices.ContainsFunc(c.Indexes, func(ix *janus.Index) bool { return ix.Mixed }):
		return "the graph has a mixed index"
	case slices.ContainsFunc(c.Keys, func(key *janus.RelationType) bool { return key.Type == schema.Untyped }):
		return "the graph has a property key whose values jgload cannot read"
	case slices.ContainsFunc(c.VertexLabels, func(label *janus.VertexLabel) bool { return label.Partitioned }):
		return "the graph has a partitioned label"
	case slices.ContainsFunc(c.EdgeLabels, func(label *janus.RelationType) bool { return len(label.SortKeyIDs) > 0 }):
		return "an edge label has a sort key of its own"
	}
	return coverage.Obstacle(m.mapping, c, false, false, true)
}
