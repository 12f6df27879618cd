package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/magiconair/properties"
)

// wiring returns the graph settings that --set may not change.
func (s settings) wiring(graph string) map[string]string {
	return map[string]string{
		"gremlin.graph":                "org.janusgraph.core.JanusGraphFactory",
		"storage.backend":              "cql",
		"storage.hostname":             "127.0.0.1",
		"storage.port":                 strconv.Itoa(s.Ports.CQL),
		"storage.cql.keyspace":         keyspaceOf(graph),
		"storage.cql.local-datacenter": "datacenter1",
		// With one id across restarts, a killed server leaves no registration behind to block a new index.
		"graph.unique-instance-id":         s.InstanceID,
		"graph.replace-instance-if-exists": "true",
	}
}

// tunables returns the rest of the graph's settings: the user's, over our defaults.
func (s settings) tunables(graph string) map[string]string {
	// On a busy machine, a CREATE TABLE of the first start can outlast JanusGraph's own 12 s.
	values := map[string]string{"schema.default": "none", "storage.cql.request-timeout": "60000"}
	set := s.setFor(graph)
	for _, name := range searchBackendNames(set) {
		values["index."+name+".index-name"] = s.ownPrefix(graph)
	}
	maps.Copy(values, set)
	return values
}

// properties returns all that a graph is opened with.
func (s settings) properties(graph string) map[string]string {
	values := s.tunables(graph)
	maps.Copy(values, s.wiring(graph))
	return values
}

func writeProperties(path string, values map[string]string) error {
	file := properties.NewProperties()
	file.DisableExpansion = true
	for _, key := range slices.Sorted(maps.Keys(values)) {
		file.MustSet(key, values[key])
	}
	var text bytes.Buffer
	if _, err := file.Write(&text, properties.ISO_8859_1); err != nil {
		return err
	}
	return writeFile(path, text.Bytes())
}

// graphChanges maps the key of each graph setting that changes to its new text, or to nil if it goes.
type graphChanges map[string]any

func diffGraphSettings(from, to settings, graph string) graphChanges {
	before, after := from.tunables(graph), to.tunables(graph)
	changes := graphChanges{}
	for key := range before {
		if _, ok := after[key]; !ok {
			changes[key] = nil
		}
	}
	for key, value := range after {
		if old, ok := before[key]; !ok || old != value {
			changes[key] = value
		}
	}
	return changes
}

// checkChanges has JanusGraph's own classes judge the changes.
// It returns those that the properties file cannot make once the graph exists.
func (s *servers) checkChanges(ctx context.Context, changes graphChanges) (stored graphChanges, err error) {
	if len(changes) == 0 {
		return nil, nil
	}
	var verdicts map[string]struct{ Mutability, Objection string }
	if err := s.runGroovy(ctx, "check-settings.groovy", changes, &verdicts); err != nil {
		return nil, fmt.Errorf("check the graph settings: %w", err)
	}

	stored = graphChanges{}
	var objections []error
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		switch verdict := verdicts[key]; {
		case verdict.Objection != "":
			objections = append(objections, optionErrorf("--set %s: %s", key, strings.Join(strings.Fields(verdict.Objection), " ")))
		case verdict.Mutability == "LOCAL":
		case verdict.Mutability == "MASKABLE" && changes[key] != nil:
			// The file masks the copy that the graph stored when it was created. Without the file's, that must go too.
		default:
			stored[key] = changes[key]
		}
	}
	return stored, errors.Join(objections...)
}

// store writes the changes to the open graph. They take effect when its server restarts.
func (changes graphChanges) store(ctx context.Context, ports Ports, graph string) error {
	fixed, err := runScript(ctx, ports, graph, "store-settings.groovy", map[string]any{"changes": changes})
	if err != nil {
		return fmt.Errorf("change the graph's stored settings: %w", err)
	}
	if len(fixed) > 0 {
		return optionErrorf("the graph was created with %s, which JanusGraph cannot change afterwards: "+
			"give the same flags to `jgload local reset --graph %s`, which deletes its data", strings.Trim(fmt.Sprint(fixed), "[]"), graph)
	}
	return nil
}
