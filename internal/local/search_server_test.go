//go:build servers

package local

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"jgload/internal/testing/testgraph"
)

// searchServer is the shared OpenSearch, with a prefix of the test's own.
type searchServer struct {
	testgraph.Search
	t *testing.T
}

func newSearchServer(t *testing.T) searchServer {
	address, err := testgraph.SearchURL()
	must(t, err)
	search := searchServer{testgraph.Search{URL: address, Prefix: "local-" + strings.ToLower(rand.Text()[:12])}, t}
	search.clearAtEnd(search.Prefix)
	return search
}

func (s searchServer) clearAtEnd(prefix string) {
	s.t.Cleanup(func() { must(s.t, (&testgraph.Search{URL: s.URL, Prefix: prefix}).Clear()) })
}

func (s searchServer) expect(prefix string, mixed ...string) {
	s.t.Helper()
	var indexes map[string]any
	s.Request(s.t, http.MethodGet, "/"+prefix+"_*/_alias", nil, &indexes)
	var want []string
	for _, name := range mixed {
		want = append(want, prefix+"_"+name)
	}
	if got := slices.Sorted(maps.Keys(indexes)); !slices.Equal(got, want) {
		s.t.Fatalf("the search server has %q, want %q", got, want)
	}
}

func TestAnUnusableSearchServerIsNamedBeforeAnythingStarts(t *testing.T) {
	ctx, h, search := t.Context(), newTestHome(t), newSearchServer(t)
	mock := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	absent := fmt.Sprint("127.0.0.1:", h.ports.JMX)
	locked := mock(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	version2 := mock(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"version": {"number": "2.19.1"}}`) })
	withTLS := httptest.NewTLSServer(http.NotFoundHandler())
	defer withTLS.Close()
	set := []string{"index.s3.elasticsearch.ssl.enabled=true"}
	for i, address := range []string{absent, locked, version2, withTLS.Listener.Addr().String()} {
		set = append(set, fmt.Sprintf("index.s%d.backend=elasticsearch", i), fmt.Sprintf("index.s%d.hostname=%s", i, address))
	}
	wantError(t, Up(ctx, h.dir, Options{Ports: h.ports, Set: set}),
		"at "+absent+": Connection refused\nStart it, or name another with `jgload local up --graph graph --set index.s0.hostname=",
		"at "+locked+": HTTP/1.1 401 Unauthorized\nGive a login",
		"at "+version2+": Unsupported", "compatibility.override_main_response_version: true",
		"index.s3.elasticsearch.ssl.truststore.location")

	search.Put(t, "byName", "1", map[string]any{"name": "Ann"})
	set = append(testgraph.SearchSettings(search.URL), "index.search.index-name="+search.Prefix)
	wantError(t, Up(ctx, h.dir, Options{Ports: h.ports, Set: set}), "may be another graph's: "+search.Index("byName"))
	if alive, err := cassandraProcess(h.dir).alive(); alive || err != nil {
		t.Errorf("Cassandra was started: %v, %v", alive, err)
	}
}

func TestGraphsFollowAMovedSearchServerOneByOne(t *testing.T) {
	ctx, h, search := t.Context(), newTestHome(t), newSearchServer(t)
	saved, err := loadSettings(h.dir)
	must(t, err)
	for _, graph := range []string{FirstGraph, "two"} {
		saved = saved.withGraph(graph, map[string]string{
			"index.search.backend": "elasticsearch", "index.search.hostname": fmt.Sprint("127.0.0.1:", h.ports.JMX),
		})
	}
	must(t, saved.save(h.dir))

	moved := strings.TrimPrefix(search.URL, "http://")
	wantError(t, Up(ctx, h.dir, Options{Ports: h.ports, Set: []string{"index.search.hostname=" + moved}}), `the graph "two" cannot use`)
	saved, err = loadSettings(h.dir)
	must(t, err)
	if got := saved.setFor(FirstGraph)["index.search.hostname"]; got != moved {
		t.Errorf("the first graph has the address %s, want %s", got, moved)
	}
}
