package memory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// schemaStore implements store.Schema. It goes by names alone, and so sees no conflict between two definitions of one.
type schemaStore struct{ *connection }

func (s schemaStore) Describe(ctx context.Context, assumed *schema.Schema) (*store.Info, error) {
	info, err := ask(ctx, s.connection, (*Graph).info)
	if err != nil {
		return nil, err
	}
	return info, info.LinkCatalog(assumed)
}

func (g *Graph) info() *store.Info {
	return &store.Info{
		Settings: g.Settings, Definitions: g.schema.defined, Catalog: janus.NewCatalog(&g.schema.defined),
		Version: "1.1.0", StoreManager: store.CassandraManager, StorageVersion: "2", AssignsTime: true,
	}
}

func (s schemaStore) Dump(ctx context.Context) (*schema.Schema, error) {
	state, err := ask(ctx, s.connection, func(g *Graph) schemaState { return g.schema.clone() })
	return &state.declared, err
}

func (s schemaStore) Apply(ctx context.Context, want *schema.Schema, opt schema.ApplyOptions) (changes []schema.Change, err error) {
	if opt.Filler != nil && !opt.DryRun {
		if err := opt.Filler.BeforeCreating(ctx, nil); err != nil {
			return nil, err
		}
	}
	var order definitions.FillOrder
	err = s.use(ctx, func(g *Graph) (err error) {
		next := g.schema.clone()
		changes, err = next.extend(want)
		if err != nil || opt.DryRun {
			return err
		}
		if len(g.tables[janus.EdgeStore]) > 0 {
			order = next.register(want, changes)
		}
		if len(order.Indexes) > 0 && opt.Filler == nil {
			return fmt.Errorf("filling a new index: %w", errNeedsServer)
		}
		g.schema = next
		return nil
	})
	if err != nil || len(order.Indexes) == 0 {
		return changes, err
	}
	return changes, s.fill(ctx, order, opt.Filler)
}

func (schemaStore) Rows(context.Context) (map[string][][]byte, error) { return nil, nil }

// The low bits of an id say what kind of definition it names.
const (
	keyBits         = 0b000101
	edgeLabelBits   = 0b010101
	vertexLabelBits = 0b001101
	indexBits       = 0b001001
)

// schemaState is a schema as it was declared, and with the ids that it was given.
type schemaState struct {
	declared schema.Schema
	defined  definitions.All
	count    uint64 // of the ids
}

// clone returns a state that can be extended without a change to this one.
func (s schemaState) clone() schemaState {
	s.declared = schema.Schema{
		VertexLabels: slices.Clone(s.declared.VertexLabels), VertexLabelSettings: maps.Clone(s.declared.VertexLabelSettings),
		EdgeLabels: slices.Clone(s.declared.EdgeLabels), PropertyKeys: slices.Clone(s.declared.PropertyKeys),
		Indexes:     slices.Clone(s.declared.Indexes),
		EdgeIndexes: slices.Clone(s.declared.EdgeIndexes), PropertyIndexes: slices.Clone(s.declared.PropertyIndexes),
	}
	s.defined = definitions.All{
		VertexLabels: slices.Clone(s.defined.VertexLabels), EdgeLabels: slices.Clone(s.defined.EdgeLabels),
		Keys: slices.Clone(s.defined.Keys), Indexes: slices.Clone(s.defined.Indexes),
	}
	return s
}

// extend adds what the state lacks of a schema.
func (s *schemaState) extend(want *schema.Schema) ([]schema.Change, error) {
	e := &extension{schemaState: s, lastOldID: s.count<<6 | 0b111111}
	for _, name := range want.VertexLabels {
		e.addVertexLabel(name, want.VertexLabelSettings[name])
	}
	for _, key := range want.PropertyKeys {
		e.addKey(key)
	}
	for _, label := range want.EdgeLabels {
		e.addEdgeLabel(label)
	}
	for _, index := range want.Indexes {
		e.addIndex(index)
	}
	for _, index := range want.EdgeIndexes {
		if e.addCopies("edge index", e.defined.EdgeLabels, index.Label, index.Name, index.Keys, index.Descending, index.Direction) {
			e.declared.EdgeIndexes = append(e.declared.EdgeIndexes, index)
		}
	}
	for _, index := range want.PropertyIndexes {
		if e.addCopies("property index", e.defined.Keys, index.Key, index.Name, index.Keys, index.Descending, schema.Out) {
			e.declared.PropertyIndexes = append(e.declared.PropertyIndexes, index)
		}
	}
	return e.changes, e.err
}

// extension is one call of extend.
type extension struct {
	*schemaState
	lastOldID uint64
	changes   []schema.Change
	err       error
}

func (e *extension) create(kind, name string, bits uint64) definitions.Ref {
	e.count++
	e.changes = append(e.changes, schema.Change{Action: "create", Kind: kind, Name: name})
	return definitions.Ref{ID: e.count<<6 | bits, Name: name}
}

func find(types []definitions.RelationType, name string) *definitions.RelationType {
	if i := slices.IndexFunc(types, func(t definitions.RelationType) bool { return t.Name == name }); i >= 0 {
		return &types[i]
	}
	return nil
}

func (e *extension) need(types []definitions.RelationType, name string) *definitions.RelationType {
	t := find(types, name)
	if t == nil {
		e.err = fmt.Errorf("the schema uses %q before it defines it", name)
		return &definitions.RelationType{}
	}
	return t
}

func (e *extension) keys(names []string) (refs []definitions.Ref) {
	for _, name := range names {
		refs = append(refs, e.need(e.defined.Keys, name).Ref)
	}
	return refs
}

func (e *extension) layout(ref definitions.Ref, direction schema.Direction, settings schema.Settings) definitions.Layout {
	l := definitions.Layout{
		Ref: ref, Status: definitions.Enabled, Direction: direction.String(),
		SortKey: e.keys(settings.SortKey), SortOrder: "ASC", Signature: e.keys(settings.Signature),
	}
	if settings.SortDescending {
		l.SortOrder = "DESC"
	}
	return l
}

func (e *extension) addVertexLabel(name string, settings schema.Settings) {
	if name == janus.DefaultLabel || slices.Contains(e.declared.VertexLabels, name) {
		return
	}
	e.declared.VertexLabels = append(e.declared.VertexLabels, name)
	if settings.Static || settings.Partitioned {
		if e.declared.VertexLabelSettings == nil {
			e.declared.VertexLabelSettings = map[string]schema.Settings{}
		}
		e.declared.VertexLabelSettings[name] = settings
	}
	e.defined.VertexLabels = append(e.defined.VertexLabels, definitions.VertexLabel{
		Ref: e.create("vertex label", name, vertexLabelBits), Static: settings.Static, Partitioned: settings.Partitioned,
		TTL: int(settings.TTL.Seconds()),
	})
}

func (e *extension) addKey(key schema.PropertyKey) {
	if find(e.defined.Keys, key.Name) != nil {
		return
	}
	e.declared.PropertyKeys = append(e.declared.PropertyKeys, key)
	e.defined.Keys = append(e.defined.Keys, definitions.RelationType{
		Layout: e.layout(e.create("property key", key.Name, keyBits), schema.Out, key.Settings),
		Type:   cmp.Or(key.Class, key.Type.String()), Cardinality: key.Cardinality.String(), TTL: int(key.Settings.TTL.Seconds()),
	})
}

func (e *extension) addEdgeLabel(label schema.EdgeLabel) {
	if find(e.defined.EdgeLabels, label.Name) != nil {
		return
	}
	direction := schema.Both
	if label.Settings.Unidirected {
		direction = schema.Out
	}
	e.declared.EdgeLabels = append(e.declared.EdgeLabels, label)
	e.defined.EdgeLabels = append(e.defined.EdgeLabels, definitions.RelationType{
		Layout:       e.layout(e.create("edge label", label.Name, edgeLabelBits), direction, label.Settings),
		Multiplicity: label.Multiplicity.String(), TTL: int(label.Settings.TTL.Seconds()),
	})
}

func (e *extension) addIndex(index schema.Index) {
	if slices.ContainsFunc(e.defined.Indexes, func(other definitions.Index) bool { return other.Name == index.Name }) {
		return
	}
	if index.Backend != "" {
		e.err = fmt.Errorf("the mixed index %q: %w", index.Name, errNeedsServer)
	}
	defined := definitions.Index{
		Ref: e.create("index", index.Name, indexBits), On: strings.ToUpper(index.Element.String()), Only: index.Label,
		Status: definitions.Enabled, Cardinality: schema.Set.String(), InlineKeys: index.Settings.InlineKeys,
	}
	hasNewKey := false
	for _, name := range index.Keys {
		key := e.need(e.defined.Keys, name)
		defined.Fields = append(defined.Fields, definitions.Field{Ref: key.Ref})
		hasNewKey = hasNewKey || key.ID > e.lastOldID
		if key.Cardinality != schema.Single.String() {
			defined.Cardinality = schema.List.String()
		}
	}
	if index.Unique {
		defined.Cardinality = schema.Single.String()
	}
	e.changes[len(e.changes)-1].Reindex = !hasNewKey && !e.isNewLabel(index.Label)
	e.declared.Indexes = append(e.declared.Indexes, index)
	e.defined.Indexes = append(e.defined.Indexes, defined)
}

func (e *extension) isNewLabel(name string) bool {
	return slices.ContainsFunc(e.changes, func(c schema.Change) bool { return c.Name == name && strings.HasSuffix(c.Kind, "label") })
}

// addCopies adds a vertex-centric index to one of some types, and reports whether that lacked it.
func (e *extension) addCopies(
	kind string, types []definitions.RelationType, owner, name string, keys []string, descending bool, direction schema.Direction,
) bool {
	t := e.need(types, owner)
	if slices.ContainsFunc(t.Indexes, func(other definitions.Layout) bool { return other.Name == name }) {
		return false
	}
	index := e.layout(e.create(kind, name, t.ID&0b111111), direction, schema.Settings{SortKey: keys, SortDescending: descending})
	index.Signature = slices.DeleteFunc(slices.Clone(t.Signature), func(key definitions.Ref) bool { return slices.Contains(keys, key.Name) })
	e.changes[len(e.changes)-1].Reindex = t.ID <= e.lastOldID
	t.Indexes = append(slices.Clone(t.Indexes), index)
	return true
}
