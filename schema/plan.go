package schema

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/definitions"
)

const (
	actionCreate  = "create"
	actionEnable  = "enable"
	actionExtend  = "extend"
	actionReindex = "reindex"
)

// Change is one step from what a graph has to what a schema asks for.
type Change struct {
	// Action is "create", "enable" for an index that an earlier run left unfinished, "extend" for a label's constraints
	// or further keys of a mixed index, or "reindex".
	Action     string `json:"action"`
	Kind       string `json:"kind"` // "vertex label", "edge label", "property key", "index", "edge index" or "property index"
	Name       string `json:"name"`
	Definition string `json:"definition,omitempty"` // as in a schema file
	Reindex    bool   `json:"reindex,omitempty"`    // the step scans the whole graph
}

func (c Change) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s %s %s %s", c.Action, c.Kind, scalar(c.Name), c.Definition))
	if c.Reindex && c.Action != actionReindex {
		text += " (reindexes the graph)"
	}
	return text
}

// step is a Change with what it takes to make it.
type step struct {
	item
	action  string
	reindex bool
	// isElastic is set for a mixed index in Elasticsearch or OpenSearch.
	isElastic bool
}

// Plan returns what Apply would change. It fails with a *ConflictError or a *FileError where Apply would.
func (g *Graph) Plan(ctx context.Context, want *Schema) ([]Change, error) {
	steps, err := g.plan(ctx, want)
	if err != nil {
		return nil, err
	}
	if err := g.refuseDuplicates(ctx, steps, ApplyOptions{}); err != nil {
		return nil, err
	}
	return changes(steps), nil
}

func changes(steps []step) []Change {
	var changes []Change
	for _, s := range steps {
		changes = append(changes, Change{s.action, s.Kind, s.Name, s.definition(), s.reindex})
	}
	return changes
}

func (g *Graph) plan(ctx context.Context, want *Schema) ([]step, error) {
	if err := want.validate(); err != nil {
		return nil, err
	}
	live, err := g.describe(ctx, want.hasSettings())
	if err != nil {
		return nil, err
	}
	steps, err := compare(want, live)
	if err != nil {
		return nil, err
	}
	steps = markElastic(steps, live)
	return steps, g.validateFields(ctx, want, steps, live)
}

func markElastic(steps []step, live *definitions.All) []step {
	for i, s := range steps {
		steps[i].isElastic = slices.Contains(live.ElasticBackends, s.Backend)
	}
	return steps
}

func (s *Schema) hasSettings() bool {
	return slices.ContainsFunc(s.items(), func(it item) bool { return !it.isPlain() })
}

func compare(want *Schema, live *definitions.All) ([]step, error) {
	builtIn := item{Kind: kindVertexLabel, Name: definitions.DefaultLabel}
	existing := map[identity]item{builtIn.inNamespace(): builtIn}
	known := map[ref]item{}
	for _, it := range liveItems(live) {
		existing[it.inNamespace()] = it
		known[it.ref()] = it
	}

	var steps []step
	var conflicts []string
	created := map[ref]bool{}
	for _, it := range want.items() {
		have, exists := existing[it.inNamespace()]
		lacking := it.constraintsBeyond(have.Settings)
		switch {
		case !exists:
			known[it.ref()] = it
			created[it.ref()] = true
			steps = append(steps, step{item: it, action: actionCreate, reindex: it.needsReindex(created)})
		case !it.sameAs(have) || have.retired():
			conflicts = append(conflicts, want.describeConflict(it, have))
		case it.isMixed() && have.sharedWith(it).retired():
			conflicts = append(conflicts, want.describeConflict(it, have.sharedWith(it)))
		case it.isMixed():
			if s, isNeeded := it.mixedStep(have, created); isNeeded {
				steps = append(steps, s)
			}
		case it.isIndex() && have.status != definitions.Enabled:
			steps = append(steps, step{item: it, action: actionEnable, reindex: true})
		case !lacking.isPlain():
			steps = append(steps, step{item: item{Kind: it.Kind, Name: it.Name, Settings: lacking, Exists: true}, action: actionExtend})
		}
	}
	if len(conflicts) > 0 {
		return nil, &ConflictError{
			"the schema conflicts with the graph, and nothing was changed", conflicts,
			"A definition cannot be altered: use the graph's (`jgload schema dump` prints them) or another name, " +
				"or remove the graph's with `jgload schema drop NAME`.",
		}
	}
	for _, it := range want.items() {
		if err := it.validateMappedTypes(known); err != nil {
			return nil, want.errorAt(it, err)
		}
	}
	for _, s := range steps {
		if err := s.validateAgainst(known, live); err != nil {
			return nil, want.errorAt(s.item, err)
		}
	}
	return steps, nil
}

// inNamespace gives names that JanusGraph cannot tell apart one identity.
func (it item) inNamespace() identity {
	if it.Kind == kindEdgeLabel {
		it.Kind = kindPropertyKey
	}
	return it.identity()
}

// sameAs reports whether the graph's item is all that this one asks for, but for what can be added.
func (it item) sameAs(other item) bool {
	switch {
	case it.isMixed():
		it.Keys = other.Keys
	case it.Kind == kindIndex:
		// The server orders the fields of a graph index as it likes.
		it.Keys = slices.Sorted(slices.Values(it.Keys))
		other.Keys = slices.Sorted(slices.Values(other.Keys))
	}
	met := it.metBy(other.Settings) && other.meetsFields(it)
	it.Settings = Settings{}
	other.Settings = Settings{}
	return met && it.Kind == other.Kind && it.definition() == other.definition()
}

// needsReindex reports whether elements that belong in a new index may exist already.
func (it item) needsReindex(created map[ref]bool) bool {
	switch {
	case !it.isIndex():
		return false
	case it.isVertexCentric():
		// It holds every edge of the label or value of the key, with or without the keys.
		return !created[it.labelRef()]
	case it.isMixed():
		// Each key has a status of its own.
		return slices.ContainsFunc(it.Keys, func(key string) bool { return !created[ref{kindPropertyKey, key}] })
	}
	return !slices.ContainsFunc(it.indexed(), func(need ref) bool { return created[need] })
}

func (s *Schema) describeConflict(want, have item) string {
	place := "the schema"
	if s.source != nil && s.source.lines[want.identity()] > 0 {
		place = fmt.Sprintf("%s:%d", s.source.file, s.source.lines[want.identity()])
	}
	status := ""
	if have.retired() {
		status = ", which is " + have.status + "; `jgload schema drop` removes such an index, and frees its name"
	}
	return fmt.Sprintf("  %s\n    %s has %s %s\n    the graph has %s %s%s\n",
		scalar(want.Name), place, want.Kind, want.definition(), have.Kind, have.definition(), status)
}
