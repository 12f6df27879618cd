package janus

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"jgload/internal/definitions"
	"jgload/schema"
)

// DefaultLabel is the label of a vertex that has none. It has no id and no cell.
const DefaultLabel = definitions.DefaultLabel

// Catalog is a graph's schema with the ids and details that decide its bytes. Call NewCatalog or fill the lists, then call Link.
type Catalog struct {
	Keys         []*RelationType
	EdgeLabels   []*RelationType
	VertexLabels []*VertexLabel
	Indexes      []*Index
	// ElasticBackends names the indexing backends that are Elasticsearch or OpenSearch.
	ElasticBackends []string

	relationTypes map[string]*RelationType
	vertexLabels  map[string]*VertexLabel
}

// VertexLabel is a kind of vertex.
type VertexLabel struct {
	ID          uint64
	Name        string
	Static      bool
	Partitioned bool
	TTL         int
}

// IDOrZero is 0 for the default label, which is nil.
func (l *VertexLabel) IDOrZero() uint64 {
	if l == nil {
		return 0
	}
	return l.ID
}

// NameOrDefault takes nil for the default label.
func (l *VertexLabel) NameOrDefault() string {
	if l == nil {
		return DefaultLabel
	}
	return l.Name
}

// Namespace is the pool from which vertices with the label, which may be nil, get their ids.
func (l *VertexLabel) Namespace() Namespace {
	switch {
	case l != nil && l.Partitioned:
		return PartitionedIDs
	case l != nil && l.Static:
		return StaticIDs
	}
	return VertexIDs
}

// RelationType is a property key, an edge label, or a vertex-centric index on one of them.
type RelationType struct {
	ID           uint64
	Name         string
	TypeName     string // of a key: the simple name of its Java class
	Cardinality  string // of a key
	Multiplicity string // of an edge label
	Direction    string // the ends at which an edge has a cell
	SortKeyIDs   []uint64
	SortOrder    string
	SignatureIDs []uint64
	Status       string
	TTL          int
	Copies       []*RelationType

	Type    schema.Type // Untyped if the encoder does not cover the class
	Indexes []*Index    // of a key: the indexes that the server maintains on it
	// SortWidth is the most fields in any sort key that this key is part of, or 0.
	SortWidth int

	layouts []layout // the relation itself, then its copies
	plain   bool
	order   int      // of a key: its place among all keys by column
	leads   []*Index // the composite indexes whose first field this key is
}

// Index is a graph index.
type Index struct {
	ID       uint64
	Name     string
	On       string // VERTEX, EDGE or PROPERTY
	Only     string // the one label that is indexed, if any
	FieldIDs []uint64
	Mixed    bool
	Card     string // SINGLE if unique; LIST if some field has many values; else SET
	Status   string // a mixed index reports none but Installed
	Inline   []string

	// Of a mixed index: the fields that answer queries, and how the backend holds each key, also a disabled one, by its id.
	EnabledIDs []uint64
	Mapped     map[uint64]MappedField

	// Backend is the name of a mixed index's indexing backend. IsElastic says that this is Elasticsearch or OpenSearch.
	Backend   string
	IsElastic bool
	// IsOpenSearch tells the two apart. It is found out only for an index with a key for which HasShapeLists is true.
	IsOpenSearch bool

	Fields []*RelationType

	prefix []byte
}

// What an index can be on.
const (
	OnVertex   = "VERTEX"
	OnEdge     = "EDGE"
	OnProperty = "PROPERTY"
)

// Unique reports whether the index allows one vertex per value.
func (ix *Index) Unique() bool { return ix.Card == "SINGLE" }

// IsMaintained reports whether writes give the index entries.
func (ix *Index) IsMaintained() bool { return ix.Status != definitions.Disabled }

// Covers reports whether elements of this kind and label get entries.
func (ix *Index) Covers(on, label string) bool {
	return ix.On == on && (ix.Only == "" || ix.Only == label)
}

// FieldNames returns those of the index's Fields.
func (ix *Index) FieldNames() (names []string) {
	for _, key := range ix.Fields {
		names = append(names, key.Name)
	}
	return names
}

// Link resolves the references between the catalog's parts and prepares it for encoding.
func (c *Catalog) Link() error {
	c.relationTypes = map[string]*RelationType{}
	c.vertexLabels = map[string]*VertexLabel{}
	for _, label := range c.VertexLabels {
		c.vertexLabels[label.Name] = label
	}
	// The server lists them in no fixed order.
	slices.SortFunc(c.Indexes, func(a, b *Index) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(c.EdgeLabels, byID)
	keys := keysByID{}
	for _, key := range c.Keys {
		keys[key.ID] = key
		for t := schema.String; t <= schema.Geoshape; t++ {
			if t.String() == key.TypeName {
				key.Type = t
			}
		}
	}
	for _, t := range slices.Concat(c.Keys, c.EdgeLabels) {
		c.relationTypes[t.Name] = t
		slices.SortFunc(t.Copies, byID)
		for i, version := range append([]*RelationType{t}, t.Copies...) {
			if i > 0 && version.Status == definitions.Disabled {
				continue
			}
			l, err := newLayout(version, t.TypeName == "", i > 0, keys)
			if err != nil {
				return fmt.Errorf("%s: %w", version.Name, err)
			}
			t.layouts = append(t.layouts, l)
			if i > 0 {
				version.layouts = []layout{l}
			}
		}
		t.plain = t.canBePlain()
	}
	byHead := func(a, b *RelationType) int { return bytes.Compare(a.Head(schema.Out), b.Head(schema.Out)) }
	for i, key := range slices.SortedFunc(slices.Values(c.Keys), byHead) {
		key.order = i
	}
	for _, ix := range c.Indexes {
		fields, err := keys.all(ix.FieldIDs)
		if err != nil {
			return fmt.Errorf("index %s: %w", ix.Name, err)
		}
		ix.Fields = fields
		ix.IsElastic = slices.Contains(c.ElasticBackends, ix.Backend)
		if !ix.IsMaintained() {
			continue
		}
		ix.prefix = appendUnsigned(nil, ix.ID)
		for i, key := range ix.Fields {
			key.Indexes = append(key.Indexes, ix)
			if i == 0 && !ix.Mixed {
				key.leads = append(key.leads, ix)
			}
		}
	}
	return nil
}

// Shape is a text that changes whenever the cells of this type's relations would.
func (t *RelationType) Shape() string {
	shape := fmt.Sprint(t.ID)
	for _, l := range t.layouts {
		shape += fmt.Sprintf(" %x", l.heads)
	}
	for _, ix := range t.Indexes {
		shape += fmt.Sprintf(" %q %q", ix.Name, ix.Inline)
	}
	return shape
}

// Key returns the property key of that name, or nil.
func (c *Catalog) Key(name string) *RelationType {
	if t := c.relationTypes[name]; t != nil && t.TypeName != "" {
		return t
	}
	return nil
}

// EdgeLabel returns the edge label of that name, or nil.
func (c *Catalog) EdgeLabel(name string) *RelationType {
	if t := c.relationTypes[name]; t != nil && t.TypeName == "" {
		return t
	}
	return nil
}

// VertexLabel returns the vertex label of that name, or nil, as it does for DefaultLabel.
func (c *Catalog) VertexLabel(name string) *VertexLabel { return c.vertexLabels[name] }

// VertexLabelByID returns nil for 0, which stands for DefaultLabel.
func (c *Catalog) VertexLabelByID(id uint64) *VertexLabel {
	if i := slices.IndexFunc(c.VertexLabels, func(l *VertexLabel) bool { return l.ID == id }); i >= 0 {
		return c.VertexLabels[i]
	}
	return nil
}

func byID(a, b *RelationType) int { return cmp.Compare(a.ID, b.ID) }

type keysByID map[uint64]*RelationType

func (k keysByID) all(ids []uint64) ([]*RelationType, error) {
	keys := make([]*RelationType, len(ids))
	for i, id := range ids {
		keys[i] = k[id]
		if keys[i] == nil {
			return nil, fmt.Errorf("it refers to %d, which is not one of the graph's property keys", id)
		}
	}
	return keys, nil
}
