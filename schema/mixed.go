package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"jgload/internal/definitions"
)

// Each key of a mixed index has its own mapping, parameters and status, and JanusGraph can add one. So a schema is compared with
// the graph key by key, and asks nothing of the keys that it does not list.

const mappedName = "mapped-name"

func (it item) isMixed() bool { return it.Backend != "" }

// withFields returns a graph's mixed index as if it had just these keys.
func (it item) withFields(fields []definitions.Field) item {
	it.graphFields = fields
	it.Keys = fieldKeys(fields)
	it.status = mixedStatus(fields)
	it.Settings, it.extras = mixedSettings(fields)
	return it
}

// mixedStatus is the status of the field that lags most on the way to use.
func mixedStatus(fields []definitions.Field) string {
	if len(fields) == 0 {
		return definitions.Enabled
	}
	for _, status := range []string{definitions.Installed, definitions.Registered, definitions.Enabled} {
		if slices.ContainsFunc(fields, func(f definitions.Field) bool { return f.Status == status }) {
			return status
		}
	}
	return fields[0].Status
}

// mixedSettings returns the mappings and parameters of a mixed index, and in words what a file cannot express.
func mixedSettings(fields []definitions.Field) (s Settings, extras []string) {
	s = Settings{Mappings: map[string]string{}, Parameters: map[string]map[string]json.RawMessage{}}
	for _, field := range fields {
		if field.Status == definitions.Disabled || field.Status == definitions.Discarded {
			extras = append(extras, fmt.Sprintf("that %q is %s", field.Name, field.Status))
		}
		if unlessDefault(field.Mapping) != "" {
			s.Mappings[field.Name] = field.Mapping
		}
		values := map[string]json.RawMessage{}
		for _, p := range field.Parameters {
			if p.Value == nil {
				extras = append(extras, fmt.Sprintf("the parameter %s=%s of %q", p.Name, p.Text, field.Name))
				continue
			}
			values[p.Name] = p.Value
		}
		if len(values) > 0 {
			s.Parameters[field.Name] = values
		}
	}
	return s, extras
}

// sharedWith returns a graph's mixed index with just those keys that another lists too.
func (it item) sharedWith(other item) item {
	isUnlisted := func(field definitions.Field) bool { return !slices.Contains(other.Keys, field.Name) }
	return it.withFields(slices.DeleteFunc(slices.Clone(it.graphFields), isUnlisted))
}

// meetsFields reports whether a graph's index has what a schema asks of the keys that both have. Any other index has it.
func (it item) meetsFields(want item) bool {
	for _, field := range it.graphFields {
		// Every backend takes a String without a mapping as TEXT.
		mapping := cmp.Or(it.Mappings[field.Name], textMapping)
		if cmp.Or(want.Mappings[field.Name], mapping) != mapping {
			return false
		}
		for name, value := range want.Parameters[field.Name] {
			have := literal(it.Parameters[field.Name][name])
			if name == mappedName && have == "" { // the graph does not list a name that JanusGraph would give by itself
				have = strconv.Quote(field.MappedName)
			}
			if literal(value) != have {
				return false
			}
		}
	}
	return true
}

// mixedStep returns what it takes to give a graph's mixed index all keys of this one, enabled. It is false if it has them.
func (it item) mixedStep(have item, created map[ref]bool) (_ step, isNeeded bool) {
	isUnfinished := have.sharedWith(it).status != definitions.Enabled
	it.graphFields = have.graphFields
	added := without(it.Keys, have.Keys)
	if len(added) == 0 {
		return step{item: it, action: actionEnable, reindex: true}, isUnfinished
	}
	it.Exists = true
	it.Keys = added
	it.Mappings = onlyOf(it.Mappings, added)
	it.Parameters = onlyOf(it.Parameters, added)
	it.status = textIf(have.status == definitions.Installed, have.status)
	return step{item: it, action: actionExtend, reindex: isUnfinished || it.needsReindex(created)}, true
}

func onlyOf[V any](byKey map[string]V, keys []string) map[string]V {
	some := maps.Clone(byKey)
	maps.DeleteFunc(some, func(key string, _ V) bool { return !slices.Contains(keys, key) })
	return some
}

// filledKeys are those of a graph index that its filling covers. A key that somebody else adds meanwhile is not among them.
func (it item) filledKeys() []string {
	return sortedSet(slices.Concat(it.Keys, fieldKeys(it.graphFields)))
}

// fieldsBeyond writes the keys, mappings and parameters of a graph's mixed index that a schema does not mention, if there are any.
func (it item) fieldsBeyond(want item) string {
	rest := Settings{Mappings: onlyOf(it.Mappings, without(it.Keys, slices.Collect(maps.Keys(want.Mappings))))}
	rest.Parameters = map[string]map[string]json.RawMessage{}
	for key, values := range it.Parameters {
		unset := without(slices.Collect(maps.Keys(values)), slices.Collect(maps.Keys(want.Parameters[key])))
		rest.Parameters[key] = onlyOf(values, unset)
	}
	return item{Keys: without(it.Keys, want.Keys), Settings: rest}.definition()
}
