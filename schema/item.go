package schema

import (
	"cmp"
	"fmt"
	"slices"

	"jgload/internal/definitions"
)

const (
	kindVertexLabel = "vertex label"
	kindEdgeLabel   = "edge label"
	kindPropertyKey = "property key"
	kindIndex       = "index"
	kindEdgeIndex   = "edge index"

	kindPropertyIndex = "property index"
)

// section is a part of a schema file, with the kind of its definitions.
type section struct{ name, kind string }

// sections are the parts of a schema file, in the order in which they are created.
var sections = []section{
	{"vertexLabels", kindVertexLabel},
	{"edgeLabels", kindEdgeLabel},
	{"propertyKeys", kindPropertyKey},
	{"indexes", kindIndex},
	{"edgeIndexes", kindEdgeIndex},
	{"propertyIndexes", kindPropertyIndex},
}

func sectionNumber(kind string) int {
	return slices.IndexFunc(sections, func(s section) bool { return s.kind == kind })
}

const (
	ascending  = "ASC"
	descending = "DESC"
)

// item is one definition of any kind, in the words that files and scripts use. Fields of other kinds are empty.
type item struct {
	Kind         string   `json:"kind"`
	Name         string   `json:"name"`
	Multiplicity string   `json:"multiplicity,omitempty"`
	Type         string   `json:"type,omitempty"`
	Cardinality  string   `json:"cardinality,omitempty"`
	Element      string   `json:"element,omitempty"`
	Keys         []string `json:"keys,omitempty"`
	Unique       bool     `json:"unique,omitempty"`
	Label        string   `json:"label,omitempty"` // of a property index, its key
	Backend      string   `json:"backend,omitempty"`
	Direction    string   `json:"direction,omitempty"`
	Order        string   `json:"order,omitempty"`
	Settings

	// Exists tells the server that only the constraints of a label, or the keys of a mixed index, are to be added.
	Exists bool `json:"exists,omitempty"`

	// Only a graph's own items have these.
	id     uint64
	status string   // of an index
	extras []string // settings that a file cannot express

	// graphFields are the keys that a mixed index has in the graph. A step for such an index has them too.
	graphFields []definitions.Field
}

// ref names an item.
type ref struct{ kind, name string }

func (r ref) String() string { return fmt.Sprintf("%s %q", r.kind, r.name) }

func (it item) ref() ref { return ref{it.Kind, it.Name} }

// identity tells items apart. Vertex-centric indexes may share a name if they belong to different labels or keys.
type identity struct {
	ref
	owner string
}

func (it item) identity() identity { return identity{it.ref(), textIf(it.isVertexCentric(), it.Label)} }

func (it item) isVertexCentric() bool {
	return it.Kind == kindEdgeIndex || it.Kind == kindPropertyIndex
}

func (it item) isIndex() bool { return it.Kind == kindIndex || it.isVertexCentric() }

// retired reports whether it is an index that was disabled or discarded.
func (it item) retired() bool {
	return it.isIndex() && it.status != definitions.Installed && it.status != definitions.Registered && it.status != definitions.Enabled
}

// labelRef names the label or key that an index is limited to.
func (it item) labelRef() ref {
	switch {
	case it.Element == Vertex.String():
		return ref{kindVertexLabel, it.Label}
	case it.Element == Property.String() || it.Kind == kindPropertyIndex:
		return ref{kindPropertyKey, it.Label}
	}
	return ref{kindEdgeLabel, it.Label}
}

// needs lists all that an item refers to.
func (it item) needs() []ref {
	refs := it.indexed()
	for _, key := range slices.Concat(it.Signature, it.SortKey, it.Properties, it.InlineKeys) {
		refs = append(refs, ref{kindPropertyKey, key})
	}
	for _, c := range it.Connections {
		refs = append(refs, ref{kindVertexLabel, c.From}, ref{kindVertexLabel, c.To})
	}
	return refs
}

// indexed lists the label and the keys that an element needs to be in an index.
func (it item) indexed() []ref {
	var refs []ref
	if it.Label != "" {
		refs = append(refs, it.labelRef())
	}
	for _, key := range it.Keys {
		refs = append(refs, ref{kindPropertyKey, key})
	}
	return refs
}

// items lists the definitions in the order of sections.
func (s *Schema) items() []item {
	var items []item
	for _, name := range s.VertexLabels {
		items = append(items, item{Kind: kindVertexLabel, Name: name, Settings: s.VertexLabelSettings[name]})
	}
	for _, l := range s.EdgeLabels {
		items = append(items, item{Kind: kindEdgeLabel, Name: l.Name, Multiplicity: l.Multiplicity.String(), Settings: l.Settings})
	}
	for _, k := range s.PropertyKeys {
		items = append(items, item{
			Kind: kindPropertyKey, Name: k.Name, Type: cmp.Or(k.Class, k.Type.String()), Cardinality: k.Cardinality.String(), Settings: k.Settings,
		})
	}
	for _, x := range s.Indexes {
		items = append(items, item{
			Kind: kindIndex, Name: x.Name, Element: x.Element.String(), Keys: x.Keys, Unique: x.Unique, Label: x.Label, Backend: x.Backend,
			Settings: x.Settings,
		})
	}
	for _, x := range s.EdgeIndexes {
		items = append(items, item{
			Kind: kindEdgeIndex, Name: x.Name, Label: x.Label, Keys: x.Keys, Direction: x.Direction.String(), Order: orderName(x.Descending),
		})
	}
	for _, x := range s.PropertyIndexes {
		items = append(items, item{Kind: kindPropertyIndex, Name: x.Name, Label: x.Key, Keys: x.Keys, Order: orderName(x.Descending)})
	}
	return items
}

func orderName(isDescending bool) string {
	if isDescending {
		return descending
	}
	return ascending
}

// add appends a definition. A word that is absent or unknown gives the default.
func (s *Schema) add(it item) {
	switch it.Kind {
	case kindVertexLabel:
		s.addVertexLabel(it.Name, it.Settings)
	case kindEdgeLabel:
		s.EdgeLabels = append(s.EdgeLabels, EdgeLabel{
			Name: it.Name, Multiplicity: constant[Multiplicity](multiplicityNames, it.Multiplicity), Settings: it.Settings,
		})
	case kindPropertyKey:
		s.PropertyKeys = append(s.PropertyKeys, PropertyKey{
			Name: it.Name, Type: constant[Type](typeNames, it.Type), Cardinality: constant[Cardinality](cardinalityNames, it.Cardinality),
			Class: textIf(slices.Contains(classNames, it.Type), it.Type), Settings: it.Settings,
		})
	case kindIndex:
		s.Indexes = append(s.Indexes, Index{
			Name: it.Name, Element: constant[Element](elementNames, it.Element), Keys: it.Keys, Unique: it.Unique, Label: it.Label,
			Backend: it.Backend, Settings: it.Settings,
		})
	case kindEdgeIndex:
		s.EdgeIndexes = append(s.EdgeIndexes, EdgeIndex{
			Name: it.Name, Label: it.Label, Keys: it.Keys, Direction: constant[Direction](directionNames, it.Direction),
			Descending: it.Order == descending,
		})
	case kindPropertyIndex:
		s.PropertyIndexes = append(s.PropertyIndexes, PropertyIndex{
			Name: it.Name, Key: it.Label, Keys: it.Keys, Descending: it.Order == descending,
		})
	}
}

func (s *Schema) addVertexLabel(name string, settings Settings) {
	s.VertexLabels = append(s.VertexLabels, name)
	if settings.isPlain() {
		return
	}
	if s.VertexLabelSettings == nil {
		s.VertexLabelSettings = map[string]Settings{}
	}
	s.VertexLabelSettings[name] = settings
}

func constant[T ~uint8](names []string, name string) T { return T(max(0, slices.Index(names, name))) }
