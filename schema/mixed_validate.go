package schema

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/client/groovy"
	"jgload/internal/definitions"
)

// JanusGraph gives a search server each field as it is added, and no rollback takes that back. So all fields are checked first.

// newField is a key that a mixed index is to get, as the script takes it.
type newField struct {
	Backend     string `json:"backend"`
	Key         string `json:"key"`
	Type        string `json:"type"`
	Cardinality string `json:"cardinality"`
	Mapping     string `json:"mapping,omitempty"`
}

// fieldVerdict is what the backend makes of a newField.
type fieldVerdict struct {
	IsSupported bool
	// Name is the field's by default. It is empty if that is the key's id.
	Name string
	// BadName says why the backend cannot name a field after the key.
	BadName string
	// HasAllField says that JanusGraph has the backend copy every value into the field "all".
	HasAllField bool
}

// elasticFields are those that Elasticsearch keeps for itself.
var elasticFields = []string{"_id", "_index", "_type", "_source", "_routing", "_version", "_seq_no", "_field_names", "_ignored"}

// validateFields has the backends judge the keys that the steps would give them.
func (g *Graph) validateFields(ctx context.Context, want *Schema, steps []step, live *definitions.All) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !s.isMixed() || !s.isNew() })
	if len(steps) == 0 {
		return nil
	}
	known := map[ref]item{}
	for _, it := range slices.Concat(want.items(), liveItems(live)) {
		known[it.ref()] = it
	}
	var fields []newField
	for _, s := range steps {
		for _, name := range s.Keys {
			key := known[ref{kindPropertyKey, name}]
			fields = append(fields, newField{s.Backend, name, key.Type, key.Cardinality, s.Mappings[name]})
		}
	}
	packed, err := pack(fields)
	if err != nil {
		return err
	}
	var verdicts []fieldVerdict
	if err := g.run(ctx, requestTimeout, groovy.JudgeFields, map[string]any{"packed": packed}, &verdicts); err != nil {
		return fmt.Errorf("checking the keys of the mixed indexes: %w", err)
	}
	if len(verdicts) != len(fields) {
		return fmt.Errorf("the server has judged %d keys of mixed indexes, of %d", len(verdicts), len(fields))
	}
	for _, s := range steps {
		count := len(s.Keys)
		if err := cmp.Or(s.validateElasticName(known), s.validateVerdicts(fields[:count], verdicts[:count])); err != nil {
			return want.errorAt(s.item, err)
		}
		fields = fields[count:]
		verdicts = verdicts[count:]
	}
	return nil
}

// reachSearchServers fails if JanusGraph cannot use a search server that the steps need, whoever fills the indexes.
func (g *Graph) reachSearchServers(ctx context.Context, steps []step) error {
	var backends []string
	for _, s := range steps {
		if s.isElastic {
			backends = append(backends, s.Backend)
		}
	}
	for _, backend := range sortedSet(backends) {
		script := "JgloadMixed.reach(graph, backend); '{}'" + groovy.Mixed
		if err := g.run(ctx, requestTimeout, script, map[string]any{"backend": backend}, &struct{}{}); err != nil {
			return err
		}
	}
	return nil
}

// validateElasticName checks the name of a new index, which in lower case ends that of the search server's.
func (s step) validateElasticName(known map[ref]item) error {
	if !s.isElastic || s.Exists {
		return nil
	}
	if i := strings.IndexAny(s.Name, `\/*?"<>| ,#:`); i >= 0 {
		return fmt.Errorf("the search server allows no %q in the name of an index; choose another name", s.Name[i])
	}
	serverName := strings.ToLower(s.Name)
	for _, other := range known {
		if other.Backend == s.Backend && other.Name != s.Name && strings.ToLower(other.Name) == serverName {
			return fmt.Errorf("the search server would keep it and the %v in one index, as it ignores case; choose another name", other.ref())
		}
	}
	return nil
}

// namedField is a field in a backend, with the key whose values it holds.
type namedField struct{ name, key string }

func (s step) validateVerdicts(fields []newField, verdicts []fieldVerdict) error {
	var taken []namedField
	for _, field := range s.graphFields {
		taken = append(taken, fieldNames(field.MappedName, field.Name, field.Mapping)...)
	}
	for i, field := range fields {
		name := verdicts[i].Name
		given, isRenamed := s.Parameters[field.Key][mappedName]
		switch {
		case !verdicts[i].IsSupported:
			return field.unsupported()
		case isRenamed && json.Unmarshal(given, &name) != nil:
			return fmt.Errorf("the %s of %q must be text; put it in quotes", mappedName, field.Key)
		case !isRenamed && verdicts[i].BadName != "":
			return fmt.Errorf("the backend %q cannot name a field after %q (%s); %s", s.Backend, field.Key, verdicts[i].BadName, field.renaming())
		case s.isElastic && slices.Contains(elasticFields, name), verdicts[i].HasAllField && name == "all":
			return fmt.Errorf("the backend %q has a field %q of its own; %s", s.Backend, name, field.renaming())
		}
		for _, next := range fieldNames(name, field.Key, field.Mapping) {
			if at := slices.IndexFunc(taken, func(other namedField) bool { return s.clash(next.name, other.name) }); at >= 0 {
				return fmt.Errorf("the field %q of %q would clash with the field %q of %q; %s",
					next.name, next.key, taken[at].name, taken[at].key, field.renaming())
			}
			taken = append(taken, next)
		}
	}
	return nil
}

// fieldNames returns none for a name that is not known yet.
func fieldNames(name, key, mapping string) []namedField {
	switch {
	case name == "":
		return nil
	case mapping == twinMapping:
		return []namedField{{name, key}, {name + definitions.TwinSuffix, key}}
	}
	return []namedField{{name, key}}
}

// clash reports whether the backend cannot have both fields. To Elasticsearch, a.b is a part of the object a.
func (s step) clash(one, other string) bool {
	return one == other || s.isElastic && (strings.HasPrefix(one, other+".") || strings.HasPrefix(other, one+"."))
}

func (f newField) renaming() string {
	return fmt.Sprintf("name the field yourself, with parameters: {%s: {%s: NAME}}", scalar(f.Key), mappedName)
}

func (f newField) unsupported() error {
	key := item{Type: f.Type, Cardinality: f.Cardinality}
	return fmt.Errorf("the backend %q cannot index %q %s%s",
		f.Backend, f.Key, key.definition(), textIf(f.Mapping != "", " with the mapping "+f.Mapping))
}
