package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/client/groovy"
)

// FirstGraph is the name of the graph that every home has.
const FirstGraph = "graph"

const (
	firstKeyspace = "janusgraph"
	// keyspacePrefix keeps a graph's name clear of CQL's keywords, and of keyspaces that exist.
	keyspacePrefix = "graph_"
	maxGraphName   = 48 - len(keyspacePrefix) // Cassandra's limit
)

var (
	graphName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	// takenName matches what the server or its scripts use as variables already.
	takenName = regexp.MustCompile(`^(g|out|context|binding|jgload[A-Z].*|.*_traversal|(?i:ConfigurationManagementGraph))$`)
)

func keyspaceOf(graph string) string {
	if graph == FirstGraph {
		return firstKeyspace
	}
	return keyspacePrefix + strings.ToLower(graph)
}

// graphNames lists the home's graphs, the first one first.
func (s settings) graphNames() []string {
	return append([]string{FirstGraph}, slices.Sorted(maps.Keys(s.OtherGraphs))...)
}

func (s settings) hasGraph(name string) bool { return slices.Contains(s.graphNames(), name) }

// setFor returns a copy of what --set has given a graph.
func (s settings) setFor(graph string) map[string]string {
	values := map[string]string{}
	if graph == FirstGraph {
		maps.Copy(values, s.Graph)
	}
	maps.Copy(values, s.OtherGraphs[graph])
	return values
}

// withGraph returns settings that have the graph, with these values of --set.
func (s settings) withGraph(name string, values map[string]string) settings {
	if name == FirstGraph {
		s.Graph = values
		return s
	}
	others := map[string]map[string]string{}
	maps.Copy(others, s.OtherGraphs)
	others[name] = values
	s.OtherGraphs = others
	return s
}

// checkGraphName accepts a graph of the home, and a name that is fit for a new one: for a keyspace, a file and a variable.
func (s settings) checkGraphName(name string) error {
	switch {
	case s.hasGraph(name):
		return nil
	case !graphName.MatchString(name):
		return optionErrorf("--graph %q: a local graph's name starts with a letter, and has only a-z, A-Z, 0-9 and _, as in air_routes", name)
	case len(name) > maxGraphName:
		return optionErrorf("--graph %s is too long: a local graph's name has at most %d characters", name, maxGraphName)
	case takenName.MatchString(name) || groovy.IsKeyword(name):
		return optionErrorf("--graph %s: that name has a meaning in the server's scripts already: choose another", name)
	}
	for _, other := range s.graphNames() {
		if strings.EqualFold(name, other) {
			return optionErrorf("--graph %s differs only in case from the graph %s: give that name, or choose another", name, other)
		}
	}
	return nil
}

// requireGraph keeps a slip of the finger from passing for a deletion.
func (s settings) requireGraph(name string) error {
	if s.hasGraph(name) {
		return nil
	}
	return optionErrorf("the local servers have no graph %q, only %s: `jgload local up --graph NAME` adds one",
		name, strings.Join(s.graphNames(), ", "))
}

// addGraph opens a new graph in the server that runs, so that the work on the others goes on.
func (s *servers) addGraph(ctx context.Context) error {
	ports, keyspace := s.wanted.Ports, keyspaceOf(s.graph)
	existed, err := keyspaceExists(ctx, ports, keyspace)
	if err != nil {
		return err
	}
	s.notice("Adding the graph " + s.graph)
	if err := s.makeIndexDirectories(s.wanted.setFor(s.graph)); err != nil {
		return err
	}
	file := filepath.Join(s.janusGraph.confDir(), propertiesFile(s.graph))
	if err := writeProperties(file, s.wanted.properties(s.graph)); err != nil {
		return err
	}
	opened, err := runScript(ctx, ports, FirstGraph, "open-graph.groovy", map[string]any{"name": s.graph, "file": file})
	if err != nil {
		if !existed && ctx.Err() == nil {
			// It may have stored the very settings that it fails with.
			err = errors.Join(err, dropKeyspaces(ctx, ports, keyspace))
		}
		return fmt.Errorf("add the graph %s: %w", s.graph, err)
	}
	if !slices.Equal(opened, []any{keyspace}) {
		return optionErrorf("--graph %s: a script has opened another graph of that name in the server: choose another", s.graph)
	}
	return nil
}
