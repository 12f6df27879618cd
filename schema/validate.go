package schema

import (
	"errors"
	"fmt"
	"slices"

	"jgload/internal/definitions"
	"jgload/internal/yamlfile"
)

// keyTypeNames are the types that a file can give a property key.
var keyTypeNames = slices.Concat(typeNames[String:], classNames)

// validate finds the mistakes that need no graph to be seen.
func (s *Schema) validate() error {
	declared := map[identity]bool{}
	for _, it := range s.items() {
		err := it.validate()
		switch {
		case declared[it.identity()]:
			err = errors.New("it is declared twice")
		case it.Kind == kindPropertyKey && declared[item{Kind: kindEdgeLabel, Name: it.Name}.identity()]:
			err = errors.New("an edge label has this name too, and JanusGraph keeps both in one namespace; rename one")
		}
		if err != nil {
			return s.errorAt(it, err)
		}
		declared[it.identity()] = true
	}
	for name := range s.VertexLabelSettings {
		label := item{Kind: kindVertexLabel, Name: name}
		if !declared[label.identity()] {
			return s.errorAt(label, errors.New("it has settings, but is not among the VertexLabels"))
		}
	}
	return nil
}

func (it item) validate() error {
	if err := it.validateSettings(); err != nil {
		return err
	}
	switch {
	case it.isIndex():
		return it.validateIndex()
	case it.Kind == kindVertexLabel && it.Name == definitions.DefaultLabel && it.isPlain():
		return nil
	case it.Kind == kindPropertyKey && !slices.Contains(keyTypeNames, it.Type):
		return fmt.Errorf("it needs a type: %s", yamlfile.OneOf(keyTypeNames))
	}
	return definitions.CheckTypeName(it.Name)
}

func (it item) validateIndex() error {
	switch {
	case len(it.Keys) == 0:
		return errors.New("it needs keys, such as keys: [name]")
	case repeats(it.Keys):
		return errors.New("it lists a key twice")
	case it.Kind == kindEdgeIndex && it.Label == "":
		return errors.New("it needs the label of the edges that it orders")
	case it.Kind == kindPropertyIndex && it.Label == "":
		return errors.New("it needs the key whose values it orders")
	case it.isVertexCentric():
		return definitions.CheckVertexCentricName(it.Name)
	case it.Unique && it.Backend != "":
		return errors.New("a mixed index cannot be unique; remove unique or backend")
	case it.Unique && it.Element != Vertex.String():
		return errors.New("only an index on vertices can be unique")
	case it.labelRef() == ref{kindVertexLabel, definitions.DefaultLabel}:
		return errors.New("JanusGraph cannot limit an index to the default label; remove label")
	}
	return definitions.CheckIndexName(it.Name)
}

// validateAgainst checks a new item against everything that the graph and the schema declare between them.
func (it item) validateAgainst(known map[ref]item, live *definitions.All) error {
	for _, need := range it.needs() {
		if _, ok := known[need]; !ok {
			return fmt.Errorf("neither the schema nor the graph declares the %v", need)
		}
	}
	if it.Backend != "" && !slices.Contains(live.Backends, it.Backend) {
		return fmt.Errorf("the graph has no indexing backend %q (it has %q); set index.%s.backend in the graph's properties",
			it.Backend, live.Backends, it.Backend)
	}
	if err := it.validateSettingsAgainst(known, live); err != nil {
		return err
	}
	if err := it.validateSortKey(known); err != nil {
		return err
	}
	return it.validateOwner(known[it.labelRef()])
}

func (it item) validateSortKey(known map[ref]item) error {
	sortKey := it.SortKey
	if it.isVertexCentric() {
		sortKey = it.Keys
	}
	for _, name := range sortKey {
		key := known[ref{kindPropertyKey, name}]
		if t := constant[Type](typeNames, key.Type); t == Untyped || t == Instant || t == Geoshape {
			return fmt.Errorf("JanusGraph cannot sort by %q, whose type is %s", name, key.Type)
		}
	}
	return nil
}

// validateOwner refuses a vertex-centric index that would have nothing to order in its label or key.
func (it item) validateOwner(owner item) error {
	m := constant[Multiplicity](multiplicityNames, owner.Multiplicity)
	switch {
	case it.Kind == kindPropertyIndex && owner.Cardinality == Single.String():
		return fmt.Errorf("%q is SINGLE, so a vertex has at most one such value to order", it.Label)
	case it.Kind != kindEdgeIndex:
		return nil
	case m == One2One, m == Many2One && it.Direction == Out.String(), m == One2Many && it.Direction == In.String():
		return fmt.Errorf("%q is %v, so a vertex has at most one such edge to order in direction %s", it.Label, m, it.Direction)
	case owner.Unidirected && it.Direction != Out.String():
		return fmt.Errorf("%q is unidirected; set direction: OUT", it.Label)
	}
	return nil
}

func (s *Schema) errorAt(it item, err error) error {
	fileErr := &FileError{Err: fmt.Errorf("%v: %w", it.ref(), err)}
	if s.source != nil {
		fileErr.File, fileErr.Line = s.source.file, s.source.lines[it.identity()]
	}
	return fileErr
}
