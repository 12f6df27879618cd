package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// searchBackend is an index backend of a graph in Elasticsearch or OpenSearch. The user runs that server.
type searchBackend struct {
	Name     string            `json:"name"`
	Settings map[string]string `json:"settings"`         // those below index.NAME
	Mixed    []string          `json:"mixed,omitempty"`  // its mixed indexes in lower case, if the open graph has told them
	Delete   []string          `json:"delete,omitempty"` // the indexes that a visit deletes

	graph string
}

var (
	backendKey     = regexp.MustCompile(`^index\.([^.]+)\.backend$`)
	elasticBackend = regexp.MustCompile(`^((?i:elasticsearch|es)|org\.janusgraph\.diskstorage\.es\.ElasticSearchIndex)$`)
	searchPrefix   = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)
)

// searchBackendNames lists the backends that graph settings put in a search server.
func searchBackendNames(values map[string]string) []string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if match := backendKey.FindStringSubmatch(key); match != nil && elasticBackend.MatchString(values[key]) {
			names = append(names, match[1])
		}
	}
	return names
}

// ownPrefix starts the names of a graph's indexes, unless the user sets another. JanusGraph's default is one for all graphs.
func (s settings) ownPrefix(graph string) string { return strings.ToLower(graph) + "-" + s.InstanceID }

// searchBackends returns the backends that --set has given some graphs.
func (s settings) searchBackends(graphs ...string) []searchBackend {
	var backends []searchBackend
	for _, graph := range graphs {
		values := s.tunables(graph)
		for _, name := range searchBackendNames(values) {
			backend := searchBackend{Name: name, Settings: map[string]string{}, graph: graph}
			for key, value := range values {
				if below, ok := strings.CutPrefix(key, backend.key("")); ok {
					backend.Settings[below] = value
				}
			}
			backends = append(backends, backend)
		}
	}
	return backends
}

func (b searchBackend) key(below string) string { return "index." + b.Name + "." + below }

func (b searchBackend) prefix() string { return b.Settings["index-name"] }

func (b searchBackend) address() string {
	hosts := strings.Split(cmp.Or(b.Settings["hostname"], "127.0.0.1"), ",")
	for i, host := range hosts {
		if !strings.Contains(host, ":") {
			hosts[i] += ":" + cmp.Or(b.Settings["port"], "9200")
		}
	}
	return strings.Join(hosts, ",")
}

// checkSearchSettings refuses what JanusGraph would misread, and index names that another graph of the home may use.
func (s settings) checkSearchSettings(graph string) error {
	for _, backend := range s.searchBackends(graph) {
		if strings.ContainsAny(backend.Settings["hostname"], "/@") {
			return optionErrorf("--set %s: expected HOST or HOST:PORT, not a URL. For HTTPS, add --set %s=true",
				backend.key("hostname"), backend.key("elasticsearch.ssl.enabled"))
		}
		if !searchPrefix.MatchString(backend.prefix()) {
			return optionErrorf("--set %s: the name starts with a-z or 0-9, and has only those and . _ -", backend.key("index-name"))
		}
		for _, other := range s.searchBackends(s.graphNames()...) {
			mine, theirs := backend.prefix()+"_", other.prefix()+"_"
			if other.graph != graph && (strings.HasPrefix(mine, theirs) || strings.HasPrefix(theirs, mine)) {
				return optionErrorf("--set %s=%s: the indexes of the graph %q start with %s, so the two could share one: give another name, or none",
					backend.key("index-name"), backend.prefix(), other.graph, theirs)
			}
		}
	}
	return nil
}

// searchVisit is what a backend's server has answered.
type searchVisit struct {
	Indexes map[string]bool // those under the prefix, and whether each has the alias that JanusGraph gives its own
	Failure string
	Status  int // of HTTP, if the failure is a reply

	backend searchBackend
}

// visitSearchServers needs neither of the local servers.
func (s *servers) visitSearchServers(ctx context.Context, backends []searchBackend) ([]searchVisit, error) {
	if len(backends) == 0 {
		return nil, nil
	}
	var visits []searchVisit
	if err := s.runGroovy(ctx, "search-servers.groovy", backends, &visits); err != nil {
		return nil, fmt.Errorf("ask the search server at %s: %w", backends[0].address(), err)
	}
	for i := range visits {
		visits[i].backend = backends[i]
	}
	return visits, nil
}

// reachSearchServers fails if a graph of the settings could not open for the sake of its search server.
func (s *servers) reachSearchServers(ctx context.Context, with settings) ([]searchVisit, error) {
	visits, err := s.visitSearchServers(ctx, with.searchBackends(with.graphNames()...))
	for _, visit := range visits {
		err = errors.Join(err, visit.explain())
	}
	return visits, err
}

// explain returns the failure, if there is one, with its cure.
func (v searchVisit) explain() error {
	if v.Failure == "" {
		return nil
	}
	b := v.backend
	set := "`jgload local up --graph " + b.graph + " --set "
	cure := "Start it, or name another with " + set + b.key("hostname") + "=HOST:PORT`"
	switch {
	case v.Status == http.StatusUnauthorized || v.Status == http.StatusForbidden:
		cure = "Give a login that it accepts, in the settings " + b.key("elasticsearch.http.auth.") + "type, basic.username and basic.password"
	case strings.Contains(v.Failure, "certifica"):
		cure = "Name a Java store that trusts its certificate, in " + b.key("elasticsearch.ssl.truststore.") + "location and password"
	case strings.Contains(v.Failure, "server major version"):
		cure = "JanusGraph knows the versions 6 to 8 of Elasticsearch. OpenSearch 3 cannot pass for one of them. " +
			"To have OpenSearch 2 do so, put `compatibility.override_main_response_version: true` in its opensearch.yml, and restart it"
	}
	return fmt.Errorf("the graph %q cannot use its search server at %s: %s\n%s", b.graph, b.address(), v.Failure, cure)
}
