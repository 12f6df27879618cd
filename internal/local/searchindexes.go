package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkSearchServers comes before Up. It refuses to give the graph indexes that exist already, since it would answer from them.
func (s *servers) checkSearchServers(ctx context.Context) error {
	visits, err := s.reachSearchServers(ctx, s.wanted)
	if err != nil {
		return errors.Join(err, s.keepMendedSettings(ctx, visits))
	}
	had := s.saved.searchBackends(s.graph)
	for _, visit := range visits {
		isOld := slices.ContainsFunc(had, func(old searchBackend) bool { return old.prefix() == visit.backend.prefix() })
		if visit.backend.graph == s.graph && !isOld && len(visit.Indexes) > 0 {
			return visit.refuseIndexes(slices.Sorted(maps.Keys(visit.Indexes)), "")
		}
	}
	return nil
}

// keepMendedSettings saves the graph's new way to its search server, if only other graphs fail. One command mends one graph, so
// graphs whose server has moved could otherwise never all be mended.
func (s *servers) keepMendedSettings(ctx context.Context, visits []searchVisit) error {
	own := slices.DeleteFunc(slices.Clone(visits), func(v searchVisit) bool { return v.backend.graph != s.graph })
	isSame := func(v searchVisit, old searchBackend) bool { return maps.Equal(v.backend.Settings, old.Settings) }
	if len(own) == 0 || !s.saved.hasGraph(s.graph) || len(s.storedChanges) > 0 ||
		slices.ContainsFunc(own, func(v searchVisit) bool { return v.Failure != "" }) ||
		slices.EqualFunc(own, s.saved.searchBackends(s.graph), isSame) {
		return nil
	}
	if err := stopAll(ctx, s.notice, s.janusGraph); err != nil {
		return err
	}
	s.notice(fmt.Sprintf("The graph %q keeps its new settings. JanusGraph Server can start once the other graphs are mended too", s.graph))
	return s.saved.withGraph(s.graph, s.wanted.setFor(s.graph)).save(s.home)
}

func (v searchVisit) refuseIndexes(indexes []string, advice string) error {
	return optionErrorf("the search server at %s has indexes that the graph %q would answer from, and that may be another graph's: %s\n"+
		"%sDelete them there, or give --graph %s --set %s=NAME",
		v.backend.address(), v.backend.graph, strings.Join(indexes, ", "), advice, v.backend.graph, v.backend.key("index-name"))
}

// searchIndexesToDelete returns the backends of some graphs, each with the indexes that are provably the graph's.
// It tells of any others. If the graphs are to open again, it refuses those that they would answer from.
func (s *servers) searchIndexesToDelete(ctx context.Context, graphs []string, reopens bool) ([]searchBackend, error) {
	var backends []searchBackend
	advice := ""
	for _, graph := range graphs {
		inForce, isOpen := s.searchBackendsInForce(ctx, graph)
		if !isOpen {
			inForce = s.saved.searchBackends(graph)
			advice = "If they are its own, run `jgload local up` first, so that the graph can say so. "
		}
		backends = append(backends, inForce...)
	}
	visits, err := s.visitSearchServers(ctx, backends)
	if err != nil {
		return nil, err
	}
	var own []string
	for i, visit := range visits {
		backends[i].Delete = visit.ownIndexes(s.saved.ownPrefix(visit.backend.graph))
		for _, index := range backends[i].Delete {
			own = append(own, visit.backend.address()+"/"+index)
		}
	}
	if reopens {
		wanted, err := s.reachSearchServers(ctx, s.wanted)
		if err != nil {
			return nil, err
		}
		for _, visit := range wanted {
			if left := visit.indexesBut(own); slices.Contains(graphs, visit.backend.graph) && len(left) > 0 {
				return nil, visit.refuseIndexes(left, advice)
			}
		}
	}
	for _, visit := range visits {
		b := visit.backend
		if visit.Failure != "" {
			s.notice(fmt.Sprintf("The indexes of the graph %q stay in the search server at %s (%s). Their names start with %s_: "+
				"delete them there before a graph uses those names again", b.graph, b.address(), visit.Failure, b.prefix()))
		} else if left := visit.indexesBut(own); len(left) > 0 {
			s.notice(fmt.Sprintf("These indexes stay in the search server at %s, since they may be another graph's: %s",
				b.address(), strings.Join(left, ", ")))
		}
	}
	return slices.DeleteFunc(backends, func(b searchBackend) bool { return len(b.Delete) == 0 }), nil
}

// searchBackendsInForce asks the open graph, which knows its schema, and any settings that a script has stored in it.
func (s *servers) searchBackendsInForce(ctx context.Context, graph string) (backends []searchBackend, isOpen bool) {
	results := s.askOpenGraph(ctx, graph, "search-backends.groovy")
	if len(results) != 1 || json.Unmarshal([]byte(fmt.Sprint(results[0])), &backends) != nil {
		return nil, false
	}
	for i := range backends {
		backends[i].graph = graph
	}
	return slices.DeleteFunc(backends, func(b searchBackend) bool { return !elasticBackend.MatchString(b.Settings["backend"]) }), true
}

// ownIndexes returns those that the graph's schema names, and those that JanusGraph has made under a prefix of the graph alone.
func (v searchVisit) ownIndexes(ownPrefix string) []string {
	var own []string
	prefix := v.backend.prefix()
	for index, hasAlias := range v.Indexes {
		if slices.Contains(v.backend.Mixed, strings.TrimPrefix(index, prefix+"_")) || hasAlias && prefix == ownPrefix {
			own = append(own, index)
		}
	}
	slices.Sort(own)
	return own
}

// indexesBut returns the server's indexes that are not among some ADDRESS/INDEX.
func (v searchVisit) indexesBut(some []string) []string {
	isAmong := func(index string) bool { return slices.Contains(some, v.backend.address()+"/"+index) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.Indexes)), isAmong)
}

func (s *servers) deleteSearchIndexes(ctx context.Context, backends []searchBackend) error {
	for _, backend := range backends {
		s.notice(fmt.Sprintf("Deleting in the search server at %s: %s", backend.address(), strings.Join(backend.Delete, ", ")))
	}
	visits, err := s.visitSearchServers(ctx, backends)
	for _, visit := range visits {
		if visit.Failure != "" {
			return fmt.Errorf("delete the indexes of the graph %q in the search server at %s: %s\nThe graph's data is still in Cassandra",
				visit.backend.graph, visit.backend.address(), visit.Failure)
		}
	}
	return err
}
