package schema

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"jgload/internal/definitions"
	"jgload/internal/yamlfile"
)

// validateSettings finds what JanusGraph would refuse of an item's settings, as far as that needs no graph.
func (it item) validateSettings() error {
	for _, one := range it.fields() {
		if one.text != "" && !slices.Contains(one.kinds, it.Kind) {
			return fmt.Errorf("it cannot have the setting %s", one.name)
		}
	}
	multiplicity := constant[Multiplicity](multiplicityNames, it.Multiplicity)
	constrained := multiplicity != Multi || it.Kind == kindPropertyKey && it.Cardinality != List.String()
	switch {
	case it.TTL < 0 || it.TTL%time.Second != 0 || it.TTL > math.MaxInt32*time.Second:
		return fmt.Errorf("its ttl is %v; expected whole seconds, from 1 to %d", it.TTL, math.MaxInt32)
	case it.TTL > 0 && it.Kind == kindVertexLabel && !it.Static:
		return errors.New("only a static vertex label can have a ttl; add static: true")
	case it.Static && it.Partitioned:
		return errors.New("it cannot be both static and partitioned")
	case it.Unidirected && (multiplicity == One2Many || multiplicity == One2One):
		return fmt.Errorf("a unidirected label cannot be %v, since its edges are not stored at their targets", multiplicity)
	case it.Consistency != "" && !slices.Contains(consistencyNames, it.Consistency):
		return fmt.Errorf("its consistency is %q; expected %s", it.Consistency, yamlfile.OneOf(consistencyNames))
	case it.Consistency == fork && constrained:
		return errors.New("only a MULTI label or a LIST key can have the consistency FORK")
	case len(it.SortKey) > 0 && constrained:
		return errors.New("only a MULTI label or a LIST key can have a sortKey")
	case it.SortDescending && len(it.SortKey) == 0:
		return errors.New("its sortOrder needs a sortKey")
	case repeats(slices.Concat(it.Signature, it.SortKey)) || repeats(it.Properties) || repeats(it.InlineKeys):
		return errors.New("it lists a key twice")
	case it.Backend != "" && (it.Consistency != "" || len(it.InlineKeys) > 0):
		return errors.New("a mixed index can have neither consistency nor inlineKeys")
	case it.Backend == "" && len(it.Mappings)+len(it.Parameters) > 0:
		return errors.New("only a mixed index has mappings and parameters; add backend")
	}
	for _, c := range it.Connections {
		if c.From == "" || c.To == "" || c.From == definitions.DefaultLabel || c.To == definitions.DefaultLabel {
			return errors.New("a connection needs two vertex labels other than the default, such as {from: person, to: city}")
		}
	}
	return it.validateMappings()
}

// validateMappings checks the mappings and parameters of a mixed index.
func (it item) validateMappings() error {
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(it.Mappings)), slices.Sorted(maps.Keys(it.Parameters))) {
		mapping, mapped := it.Mappings[key]
		switch {
		case !slices.Contains(it.Keys, key):
			return fmt.Errorf("it has a mapping or parameters for %q, which is not among its keys", key)
		case mapped && !slices.Contains(mappingNames, mapping):
			return fmt.Errorf("the mapping of %q is %q; expected %s", key, mapping, yamlfile.OneOf(mappingNames))
		}
		for name, value := range it.Parameters[key] {
			switch {
			case definitions.CheckParameterName(name) != nil:
				return fmt.Errorf("%q cannot have a parameter named %q", key, name)
			case literal(value) == "" || literal(value) == `""` || !utf8.Valid(value):
				return fmt.Errorf("the parameter %q of %q must be text that is not empty, a number, true or false", name, key)
			}
		}
	}
	return nil
}

// validateSettingsAgainst checks an item's settings against the graph and the keys that they name.
func (it item) validateSettingsAgainst(known map[ref]item, live *definitions.All) error {
	switch {
	case it.TTL > 0 && !live.HasTTL:
		return errors.New("the graph's storage backend has no TTLs; remove ttl")
	case len(it.InlineKeys) > 0 && !live.HasInlineKeys:
		return errors.New("inlineKeys need JanusGraph 1.1 or later")
	case it.Kind == kindPropertyKey && needsItself(it, known):
		return errors.New("it needs itself, by its signature or sortKey")
	}
	for _, name := range it.Signature {
		if known[ref{kindPropertyKey, name}].Type == "Object" {
			return fmt.Errorf("a signature cannot have %q, which is of type Object", name)
		}
	}
	for _, name := range it.Properties {
		if it.Kind == kindEdgeLabel && known[ref{kindPropertyKey, name}].Cardinality != Single.String() {
			return fmt.Errorf("an edge cannot have %q, which is not SINGLE", name)
		}
	}
	return nil
}

// validateMappedTypes checks that each mapping suits its key, if that is declared.
func (it item) validateMappedTypes(known map[ref]item) error {
	for _, name := range slices.Sorted(maps.Keys(it.Mappings)) {
		needed := Geoshape
		if slices.Contains(stringMappings, it.Mappings[name]) {
			needed = String
		}
		if key, isKnown := known[ref{kindPropertyKey, name}]; isKnown && key.Type != needed.String() {
			return fmt.Errorf("the mapping %s is for keys of type %v, and %q is not one", it.Mappings[name], needed, name)
		}
	}
	return nil
}

func needsItself(it item, known map[ref]item) bool {
	seen := map[ref]bool{}
	for pending := it.needs(); len(pending) > 0; pending = pending[1:] {
		if !seen[pending[0]] {
			seen[pending[0]] = true
			pending = append(pending, known[pending[0]].needs()...)
		}
	}
	return seen[it.ref()]
}

func repeats(names []string) bool { return len(sortedSet(names)) < len(names) }
